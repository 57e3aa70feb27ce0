//! The three ways in which Dify turns a value into text.

use crate::ir::{Kinds, Value};

/// Dify's API describes a file by a record with this field.
pub(super) fn is_file(value: &Value) -> bool {
    value.get("transfer_method").is_some()
}

pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::List(items) if items.iter().all(is_file) => String::new(),
        Value::List(items) if items.iter().all(|item| item.kind() == Kinds::STR) => value.python_json(false),
        Value::Record(_) if is_file(value) => String::new(),
        Value::Record(_) => value.python_json(false),
        _ => value.python_text().into_owned(),
    }
}

pub(super) fn markdown(value: &Value) -> String {
    match value {
        Value::List(items) if items.iter().all(is_file) => lines(items, link),
        Value::List(items) => lines(items, |item| format!("- {}", item.python_text())),
        Value::Record(_) if is_file(value) => link(value),
        Value::Record(_) => serde_json::to_string_pretty(value).expect("every key of a record is text"),
        _ => plain(value),
    }
}

pub(super) fn passages(value: &Value) -> String {
    let passage = |item: &Value| match (item.get("content"), item) {
        (Some(content), _) => content.python_text().into_owned(),
        (None, Value::Record(_)) => item.python_json(false),
        (None, _) => item.python_text().into_owned(),
    };
    match value {
        Value::List(items) => lines(items, passage).trim().into(),
        _ => plain(value),
    }
}

fn lines(items: &[Value], write: impl Fn(&Value) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join("\n")
}

fn link(file: &Value) -> String {
    let field = |name| file.get(name).and_then(Value::as_str);
    let url = field("url").unwrap_or("");
    match (field("type"), field("name")) {
        (Some("image"), name) => format!("![{}]({url})", name.unwrap_or("")),
        (_, name) => format!("[{}]({url})", name.unwrap_or(url)),
    }
}
