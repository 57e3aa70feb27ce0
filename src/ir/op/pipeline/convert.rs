//! Results on their way into the state.

use std::borrow::Cow;

use crate::ir::op::{parse_float, parse_int};
use crate::ir::{Evaluated, Record, Value};

pub fn read_as(value: &Value, current: &Value) -> Value {
    if let (Value::Int(_), Value::Int(_)) | (Value::Str(_), Value::Str(_)) = (value, current) {
        return value.clone();
    }
    let text = value.python_text();
    let converted = match current {
        Value::Unset | Value::Null => Some(Value::Null),
        Value::Bool(_) => Some(matches!(&*text.to_lowercase(), "true" | "1" | "yes" | "on").into()),
        Value::Int(_) => parse_int(&text).map(Value::Int),
        Value::Float(_) => parse_float(&text).map(Value::Float),
        Value::List(_) | Value::Record(_) => Value::from_json(&text).ok(),
        Value::Str(_) => None,
    };
    converted.unwrap_or_else(|| text.into_owned().into())
}

pub(super) fn unescape(value: &Value) -> Value {
    match value {
        Value::Str(text) if text.contains("\\n") => text.replace("\\n", "\n").into(),
        Value::Record(fields) => Value::record(fields.iter().map(|(name, field)| (name, unescape(field)))),
        _ => value.clone(),
    }
}

pub(super) fn serialize(value: &Value) -> String {
    match value {
        Value::List(_) | Value::Record(_) => value.python_json(false),
        _ => value.python_text().into_owned(),
    }
}

/// The platform hands the result to `dict.update`, after `json.loads` if it is text.
pub(super) fn code_fields(result: &Value) -> Evaluated {
    let nothing = || Ok(Record::default().into());
    let refusal = || Err(format!("structured output takes a dict, not {}", result.kind()));
    let pair = |item: &Value| match item.as_list()? {
        [name, value] => Some((name.python_text().into_owned(), value.clone())),
        _ => None,
    };
    match result {
        Value::Record(_) => Ok(result.clone()),
        Value::List(_) => Ok(Value::record([("result", result.clone())])),
        Value::Null | Value::Unset => nothing(),
        Value::Str(text) => match Value::from_json(text) {
            Ok(record @ Value::Record(_)) => Ok(record),
            Ok(Value::List(items)) => {
                items.iter().map(pair).collect::<Option<Record>>().map_or_else(refusal, |all| Ok(all.into()))
            }
            Ok(Value::Str(inner)) if inner.is_empty() => nothing(),
            Ok(_) => refusal(),
            Err(_) => nothing(),
        },
        _ => refusal(),
    }
}

pub(super) fn message(role: &str, content: Value) -> Value {
    Value::record([("role", role.into()), ("content", content)])
}

pub(super) fn has_role(message: &Value, role: &str) -> bool {
    message.get("role").and_then(Value::as_str) == Some(role)
}

/// LangGraph takes one message or a list of them, and bare text as the user's.
pub fn as_messages(value: &Value) -> Evaluated {
    let convert = |item: &Value| {
        let role = item.get("role").or_else(|| item.get("type")).and_then(Value::as_str);
        match (item, role, item.get("content")) {
            (Value::Str(_), ..) => Ok(message("user", item.clone())),
            (_, Some("human"), Some(content)) => Ok(message("user", content.clone())),
            (_, Some("ai"), Some(content)) => Ok(message("assistant", content.clone())),
            (_, Some(role), Some(content)) => Ok(message(role, content.clone())),
            _ => Err(format!("`messages` cannot hold {} with no `role` and `content`", item.kind())),
        }
    };
    let items = value.as_list().unwrap_or(std::slice::from_ref(value));
    Ok(items.iter().map(convert).collect::<Result<Vec<_>, _>>()?.into())
}

pub(super) fn as_list(value: Value) -> Value {
    if value.as_list().is_some() { value } else { Value::list([value]) }
}

pub(super) fn items(result: &Value) -> Evaluated {
    let items = as_list(result.clone());
    match items.as_list().unwrap_or_default().iter().find(|item| item.as_record().is_none()) {
        Some(item) => Err(format!("each item must be an object, but the tool gave {}", item.python_repr())),
        None => Ok(items),
    }
}

pub(super) fn join(results: &[Value], write: fn(&Value) -> Cow<str>) -> Value {
    results.iter().flat_map(|result| [write(result), "\n\n".into()]).collect::<String>().into()
}

pub(super) fn item_message(result: &Value) -> Cow<'_, str> {
    let filled = |key| result.get(key).filter(|value| value.is_truthy());
    match (result, filled("output"), filled("messages").and_then(Value::as_list)) {
        (_, Some(output), _) => output.python_text(),
        (_, _, Some(messages)) => {
            let contents = messages.iter().filter_map(|message| message.get("content"));
            contents.map(Value::python_text).collect::<Vec<_>>().join("\n\n").into()
        }
        (Value::Record(_), ..) => result.python_json(true).into(),
        _ => result.python_text(),
    }
}
