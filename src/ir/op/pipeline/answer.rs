//! What a pipeline shows to its user, and what an agent gives to its pipeline.

use super::convert::{has_role, serialize};
use super::model::said;
use crate::ir::Value;

/// What `printer_output` holds once the user has gone on.
pub const PRINTER_DONE: &str = "PRINTER_COMPLETED";

/// Whether a variable is kept from a run's answer, and from passing between a pipeline and its agents.
pub fn is_internal(name: &str) -> bool {
    matches!(name, "messages" | "output" | "input" | "chat_history" | "thread_id" | "execution_finished")
        || matches!(name, "context_info" | "state_types" | "hitl_decisions" | "hitl_interrupt")
        || matches!(name, "elitea_response" | "printer_output" | "tool_outcomes" | "last_tool_outcome")
        || matches!(name, "_auto_routing" | "parallel_tasks" | "_pipeline_blocked")
}

pub(super) fn of_run(last: &[Value], printed: &Value, messages: &[Value], all: &[Value]) -> String {
    let printed = printed.as_str().filter(|text| *text != PRINTER_DONE);
    let replies = messages.iter().filter(|each| !has_role(each, "user"));
    last_shown(last.iter())
        .or_else(|| printed.map(String::from))
        .or_else(|| last_shown(replies.filter_map(|reply| reply.get("content"))))
        .or_else(|| last_shown(all.iter()))
        .unwrap_or_default()
}

fn last_shown<'a>(values: impl DoubleEndedIterator<Item = &'a Value>) -> Option<String> {
    values.rev().map(shown).find(|text| !text.trim().is_empty())
}

/// A list that holds texts is taken for the blocks of one message, and run together.
fn shown(value: &Value) -> String {
    fn block(item: &Value) -> Option<&str> {
        let is_text = match item.get("type") {
            Some(kind) => kind.as_str() == Some("text"),
            None => item.as_record().is_some_and(|all| all.keys().all(|key| key == "text" || key == "index")),
        };
        if is_text { item.get("text")?.as_str() } else { item.as_str() }
    }
    match value {
        Value::Null => String::new(),
        Value::List(items) => {
            let text: String = items.iter().filter_map(block).collect();
            if text.is_empty() && !items.iter().all(|item| block(item).is_some()) {
                serialize(value)
            } else {
                text
            }
        }
        _ => serialize(value),
    }
}

pub(super) fn of_agent(reply: &Value) -> Value {
    match reply.get("output") {
        None => said(reply),
        Some(Value::Null) => "".into(),
        Some(Value::List(parts)) => parts.iter().map(serialize).collect::<Vec<_>>().join("\n\n").into(),
        Some(output) => serialize(output).into(),
    }
}

pub(super) fn state_of_agent(reply: &Value, outputs: &[String]) -> Value {
    let fields = reply.as_record().filter(|fields| fields.contains_key("output")).into_iter().flatten();
    let passed = fields
        .filter(|(name, value)| !(is_internal(name) || **value == Value::Null && outputs.contains(name)));
    Value::record(passed.map(|(name, value)| (name, value.clone())))
}
