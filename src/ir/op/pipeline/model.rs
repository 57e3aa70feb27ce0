//! What goes to a model, and what is made of its reply.

use super::convert::{as_list, as_messages, has_role, message};
use crate::ir::op::{parse_float, parse_int};
use crate::ir::{Evaluated, Record, Type, Value};

const RESPONSE: &str = "elitea_response";

pub(super) fn prompt(system: &Value, history: &Value, task: &Value) -> Evaluated {
    if [system, task].iter().any(|part| matches!(part, Value::Null | Value::Unset)) {
        return Err("LLMNode requires 'system' and 'task' parameters in input mapping".into());
    }
    let system = system.python_text();
    let mut messages = Vec::from_iter((!system.is_empty()).then(|| message("system", (*system).into())));
    match history {
        Value::List(earlier) => messages.extend_from_slice(earlier),
        Value::Str(text) => messages.extend(text.chars().map(|each| each.to_string().into())),
        Value::Record(fields) => messages.extend(fields.keys().map(|key| key.as_str().into())),
        _ => return Err(format!("`chat_history` is {}, not a list", history.kind())),
    }
    let task = if task.as_list().is_some() { task.python_json(false) } else { task.python_text().into() };
    let task = message("user", task.into());
    if messages.last() != Some(&task) {
        messages.push(task);
    }
    Ok(messages.into())
}

pub(super) fn conversation(messages: &[Value]) -> Evaluated {
    let system = messages.iter().find(|message| has_role(message, "system"));
    let others = messages.iter().filter(|message| !has_role(message, "system"));
    let sent: Vec<_> = system.into_iter().chain(others).cloned().collect();
    match sent.last() {
        None => Err("LLMNode requires 'messages' in state for chat-based interaction".into()),
        Some(last) if has_role(last, "user") => Ok(sent.into()),
        Some(_) => Err("LLMNode requires the last message to be a HumanMessage".into()),
    }
}

pub(super) fn unseen(sent: &[Value], known: usize) -> Evaluated {
    as_messages(&Value::list(sent.iter().filter(|each| !has_role(each, "system")).skip(known).cloned()))
}

pub(super) fn said(reply: &Value) -> Value {
    if reply.as_str().is_some() { reply.clone() } else { reply.python_json(true).into() }
}

pub(super) fn structured(fields: &[(String, Type)], reply: &Value) -> Evaluated {
    let text = said(reply);
    let text = text.as_str().unwrap_or_default();
    let fit = |json: &str| fit(fields, &Value::from_json(json).ok()?);
    if let Some(record) = fit(text) {
        return Ok(record.into());
    }
    let record = first_object(text).and_then(fit).unwrap_or_else(|| {
        let nulls = fields.iter().map(|(name, _)| (name.clone(), Value::Null));
        nulls.chain([(RESPONSE.into(), text.trim().into())]).collect()
    });
    // The platform's second try has no text of its own to show, and raises on that.
    if record[RESPONSE].is_truthy() {
        Ok(record.into())
    } else {
        Err("'LLMOutput' object has no attribute 'content'".into())
    }
}

fn fit(fields: &[(String, Type)], reply: &Value) -> Option<Record> {
    let given = reply.as_record()?;
    let response = given.get(RESPONSE).map_or(Some(Value::Null), |text| coerce(&Type::Str, text));
    let fields = fields.iter().map(|(name, ty)| Some((name.clone(), coerce(ty, given.get(name)?)?)));
    fields.chain([response.map(|text| (RESPONSE.into(), text))]).collect()
}

/// Pydantic's lax mode.
fn coerce(ty: &Type, value: &Value) -> Option<Value> {
    match (ty, value) {
        (Type::Int, Value::Str(text)) => {
            let whole = text.split_once('.').filter(|(_, rest)| rest.trim_end().trim_matches('0').is_empty());
            parse_int(whole.map_or(text, |(whole, _)| whole)).map(Value::Int)
        }
        (Type::Int, Value::Bool(_)) => value.as_int().map(Value::Int),
        (Type::Float, Value::Str(text)) => parse_float(text).map(Value::Float),
        (Type::Float, _) => value.as_number().map(Value::Float),
        (Type::Bool, _) => as_flag(value).map(Value::Bool),
        _ => ty.conform(value).ok(),
    }
}

/// A boolean, as Pydantic reads one.
pub fn as_flag(value: &Value) -> Option<bool> {
    match value.as_str().map(str::to_lowercase).as_deref() {
        Some("true" | "t" | "yes" | "y" | "on" | "1") => Some(true),
        Some("false" | "f" | "no" | "n" | "off" | "0") => Some(false),
        _ => value.as_number().filter(|number| [0.0, 1.0].contains(number)).map(|number| number == 1.0),
    }
}

/// Counts braces as the platform does, inside strings too.
fn first_object(text: &str) -> Option<&str> {
    let text = &text[text.find('{')?..];
    let mut depth = 0;
    let (end, _) = text.match_indices(['{', '}']).find(|(_, brace)| {
        depth += if *brace == "{" { 1 } else { -1 };
        depth == 0
    })?;
    Some(&text[..=end])
}

pub(super) fn arguments(reply: &Value) -> Evaluated {
    let Some(text) = reply.as_str() else {
        return if reply.as_record().is_some() { Ok(reply.clone()) } else { arguments(&said(reply)) };
    };
    let parsed = first_object(text).and_then(|json| Value::from_json(json).ok());
    parsed.ok_or_else(|| "the model's answer holds no JSON object of arguments".into())
}

pub(super) fn calls(reply: &Value) -> Evaluated {
    let Some(text) = reply.as_str() else { return Ok(as_list(reply.clone())) };
    let fenced = text.split_once("```json").and_then(|(_, rest)| rest.rsplit_once("```"));
    let parsed = Value::from_json(fenced.map_or(text, |(json, _)| json).trim());
    parsed.map(as_list).map_err(|why| format!("the model's list of arguments is not JSON: {why}"))
}
