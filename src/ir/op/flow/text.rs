//! Between text and other values, as in JavaScript.

use crate::ir::{Kinds, Value};

/// The YAML parser is slow on deep input, and lenient JSON is typed by hand.
const MOST_LENIENT_BYTES: usize = 16 << 10;

pub fn string(value: &Value) -> String {
    match value {
        Value::Unset => "undefined".into(),
        Value::Str(text) => text.to_string(),
        Value::Float(number) if number.is_finite() => number.to_string(),
        Value::List(items) => {
            let item =
                |item: &Value| if item.kind().meets(Kinds::NULL) { String::new() } else { string(item) };
            items.iter().map(item).collect::<Vec<_>>().join(",")
        }
        Value::Record(_) => "[object Object]".into(),
        other => other.to_json(),
    }
}

pub fn pretty(value: &Value) -> Value {
    match value {
        Value::List(_) | Value::Record(_) => serde_json::to_string_pretty(value).unwrap_or_default().into(),
        other => other.clone(),
    }
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { Value::Int(value as i64) } else { Value::Float(value) }
}

pub fn leading_number(value: &Value) -> Value {
    let text = match value {
        Value::Int(_) | Value::Float(_) => return value.clone(),
        Value::Str(text) => text.trim_start(),
        _ => "",
    };
    let length = text.bytes().take(64).take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    number((1..=length).rev().find_map(|end| text[..end].parse().ok()).unwrap_or(0.0))
}

pub fn decimal(value: &Value) -> Value {
    let is_decimal = |text: &&str| {
        let digits = text.strip_prefix('-').unwrap_or(text);
        !digits.ends_with('.') && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    match value {
        Value::Int(_) | Value::Float(_) => value.clone(),
        _ => number(value.as_str().filter(is_decimal).and_then(|text| text.parse().ok()).unwrap_or(f64::NAN)),
    }
}

/// JSON, or a list or record with single quotes, bare keys or trailing commas.
pub fn lenient_json(text: &str) -> Option<Value> {
    Value::from_json(text).ok().or_else(|| {
        let text = unescaped(text.trim());
        let is_tried = text.starts_with(['[', '{']) && text.len() <= MOST_LENIENT_BYTES;
        is_tried.then(|| serde_yaml::from_str(&text).ok())?
    })
}

/// Older editors saved brackets and quotes with Markdown's escapes.
fn unescaped(text: &str) -> String {
    let escapes = ["\\\"", "\\[", "\\]", "\\{", "\\}", "\\\\"];
    escapes.iter().fold(text.to_owned(), |text, escape| text.replace(escape, &escape[1..]))
}

pub fn argument(value: &Value) -> Value {
    let Some(text) = value.as_str().map(unescaped) else { return value.clone() };
    let parsed =
        matches!(text.as_bytes(), [b'[', .., b']'] | [b'{', .., b'}']).then(|| Value::from_json(&text));
    parsed.and_then(Result::ok).unwrap_or_else(|| text.into())
}

pub fn matches(text: &str, pattern: &str) -> bool {
    let pieces =
        pattern.split("\\\\").map(|piece| piece.replace("\\[", "[").replace("\\]", "]").replace("\\*", "*"));
    regex::Regex::new(&pieces.collect::<Vec<_>>().join("\\")).is_ok_and(|pattern| pattern.is_match(text))
}
