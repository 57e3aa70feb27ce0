//! `last_tool_outcome`.

use crate::ir::Value;

/// The platform cuts a result that is longer than this.
const MAX_RESULT_CHARACTERS: usize = 200_000;

const POLICY: [&str; 7] = [
    "unauthorized",
    "forbidden",
    "permission denied",
    "access denied",
    "authentication failed",
    "invalid credentials",
    "not authorized",
];

const INFRASTRUCTURE: [&str; 10] = [
    "timed out",
    "timeout",
    "connection refused",
    "connection reset",
    "connection aborted",
    "connection error",
    "temporarily unavailable",
    "service unavailable",
    "rate limit",
    "too many requests",
];

pub(super) fn outcome(tool: &str, result: &Value, failure: Option<&str>) -> Value {
    let size = result.python_text().chars().count();
    let is_cut = size > MAX_RESULT_CHARACTERS;
    let reason = failure.unwrap_or_default().to_lowercase();
    let classes = [("policy", &POLICY[..]), ("infrastructure", &INFRASTRUCTURE)];
    let class = classes.into_iter().find(|(_, phrases)| phrases.iter().any(|phrase| reason.contains(phrase)));
    let class = class.map(|(name, _)| name);
    let status = if is_cut { "truncated" } else { "success" };
    Value::record([
        ("status", failure.map_or(status, |_| "error").into()),
        ("message", failure.unwrap_or_default().into()),
        ("tool_name", tool.into()),
        ("error_class", class.map_or(Value::Null, Value::from)),
        ("retriable", (class == Some("infrastructure")).into()),
        ("retry_after", Value::Null),
        ("exception_type", failure.map_or(Value::Null, |_| "RuntimeError".into())),
        ("toolkit_type", Value::Null),
        ("truncated", is_cut.into()),
        ("original_size", if is_cut { size.into() } else { Value::Null }),
    ])
}
