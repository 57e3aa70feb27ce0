//! Methods by name, and those of lists and dicts that leave them as they are.

use super::arguments::Arguments;
use super::strings;
use crate::ir::{Evaluated, Kinds, Value};

/// How Python starts to print a method that is not called.
pub(super) const METHOD_PREFIX: &str = "<built-in method ";

#[rustfmt::skip]
const METHODS: [(Kinds, &str, &[&str]); 3] = [
    (Kinds::RECORD, "dict", &["clear", "copy", "get", "items", "keys", "pop", "setdefault", "update", "values"]),
    (Kinds::LIST, "list", &[
        "append", "clear", "copy", "count", "extend", "index", "insert", "pop", "remove", "reverse", "sort",
    ]),
    (Kinds::STR, "str", &[
        "capitalize", "center", "count", "find", "format", "index", "join", "lower", "replace", "split", "strip",
        "title", "upper",
    ]),
];

/// The names of the two items of each pair that `groupby` gives.
const GROUP_FIELDS: [&str; 2] = ["grouper", "list"];

/// Whether `value.name` may be a method or the like, and so differ from `value['name']`.
pub fn is_method(name: &str) -> bool {
    GROUP_FIELDS.contains(&name) || METHODS.iter().any(|(_, _, names)| names.contains(&name))
}

pub fn is_mutating(name: &str) -> bool {
    matches!(
        name,
        "append"
            | "clear"
            | "extend"
            | "insert"
            | "pop"
            | "remove"
            | "reverse"
            | "setdefault"
            | "sort"
            | "update"
    )
}

pub(super) fn attribute(value: &Value, name: &str) -> Evaluated {
    match METHODS.iter().find(|(kind, _, names)| *kind == value.kind() && names.contains(&name)) {
        Some((_, class, _)) => Ok(format!("{METHOD_PREFIX}{name} of {class} object>").into()),
        None if let (Some(group @ [_, Value::List(_)]), Some(index)) =
            (value.as_list(), GROUP_FIELDS.iter().position(|field| *field == name)) =>
        {
            Ok(group[index].clone())
        }
        None if value.is_set() => Ok(value.get(name).cloned().unwrap_or_default()),
        None => Err(format!("an undefined value has no `{name}`")),
    }
}

pub(super) fn pairs(value: &Value) -> Result<Vec<Value>, String> {
    let fields = value.as_record().ok_or_else(|| format!("{} has no fields", value.kind()))?;
    Ok(fields.iter().map(|(key, field)| Value::list([key.as_str().into(), field.clone()])).collect())
}

pub(super) fn apply(name: &str, value: &Value, arguments: Arguments) -> Evaluated {
    match (value, name, arguments.positional) {
        (Value::Str(own), ..) => strings::method(name, own, arguments),
        (Value::Record(_) | Value::List(_), "copy", []) => Ok(value.clone()),
        (Value::Record(_), "items", []) => Ok(pairs(value)?.into()),
        (Value::Record(fields), "keys", []) => Ok(Value::list(fields.keys().map(|key| key.as_str().into()))),
        (Value::Record(fields), "values", []) => Ok(Value::list(fields.values().cloned())),
        (Value::Record(_), "get", [key, default @ ..]) => Ok(key
            .as_str()
            .and_then(|key| value.get(key))
            .or(default.first())
            .cloned()
            .unwrap_or(Value::Null)),
        (Value::List(items), "count", [wanted]) => {
            Ok(items.iter().filter(|item| item.equals(wanted)).count().into())
        }
        (Value::List(items), "index", [wanted]) => {
            let position = items.iter().position(|item| item.equals(wanted));
            position.map(Value::from).ok_or_else(|| format!("{} is not in the list", wanted.python_repr()))
        }
        _ => Err(format!("{} has no method `{name}`", value.kind())),
    }
}
