//! What nodes make of an answer, whether it is a script's object of outputs or real text.

use super::text;
use crate::ir::{Evaluated, Value};

pub fn content(outputs: &Value) -> Value {
    text::string(&text::pretty(outputs.get("content").unwrap_or(outputs))).into()
}

/// An exact match wins, then a prefix, then a part; with no match, the last scenario.
pub fn scenario(outputs: &Value, scenarios: &[Value]) -> usize {
    let is_fulfilled = |condition: &Value| condition.get("isFulfilled").is_some_and(Value::is_truthy);
    let conditions = outputs.get("conditions").and_then(Value::as_list).unwrap_or_default();
    let wanted = chosen_name(outputs).trim().to_lowercase();
    let names: Vec<_> = scenarios.iter().map(|name| text::string(name).to_lowercase()).collect();
    (conditions.iter().position(is_fulfilled))
        .or_else(|| names.iter().position(|name| *name == wanted))
        .or_else(|| names.iter().position(|name| name.starts_with(&wanted)))
        .or_else(|| names.iter().position(|name| name.contains(&wanted) || wanted.contains(name)))
        .unwrap_or(names.len().saturating_sub(1))
}

/// A model answers `{"output": NAME}`, often inside a code fence.
fn chosen_name(outputs: &Value) -> String {
    let said = outputs.get("output").map_or_else(|| text::string(&content(outputs)), text::string);
    let braced = said.find('{').zip(said.rfind('}')).and_then(|(start, end)| said.get(start..=end));
    let named = braced.and_then(|json| Value::from_json(json).ok()?.get("output").map(text::string));
    named.unwrap_or(said)
}

/// The first word decides, and any text after it is feedback.
pub fn answer(answer: &Value) -> Evaluated {
    let said = text::string(answer.get("type").or(answer.get("content")).unwrap_or(answer));
    let (word, rest) = said.trim().split_once([' ', ':', ',']).unwrap_or((said.trim(), ""));
    let verdict = match &*word.to_lowercase() {
        "proceed" | "yes" | "y" => "proceed",
        "reject" | "no" | "n" => "reject",
        _ => return Err(format!("the answer must start with `proceed` or `reject`, and is `{said}`")),
    };
    let given = answer.get("feedback").or(answer.get("type").and(answer.get("content")));
    let feedback = given.and_then(Value::as_str).unwrap_or(rest).trim();
    let content = if feedback.is_empty() { verdict } else { feedback };
    Ok(Value::record([("type", verdict.into()), ("content", content.into())]))
}
