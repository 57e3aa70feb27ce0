//! How Dify writes, collects and verifies values.

mod code_result;
mod request;
mod text;

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cannot_apply;
use crate::ir::{Evaluated, Kinds, Record, Type, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CanvasOp {
    /// A value as it appears in a prompt or parameter.
    Text,
    /// A value as it appears in an answer.
    Markdown,
    /// A value as a model's context, or as a variable of a Jinja prompt: one passage a line.
    Passages,
    /// The files among the operands and their items.
    Files,
    /// Joins the lists of a list, if it holds nothing else but nulls.
    Flatten,
    /// `(list, field)`: in the order of that field of each item, or of the items if it is empty.
    Sort { descending: bool },
    /// `(outputs, more)`: merges two records, but adds to an `answer` that is there.
    Respond,
    /// The class of a failure, from its message.
    ErrorType,
    /// What a real tool gave, as the outputs of its node.
    ToolOutputs,
    /// What a program returned, if it has exactly these outputs. Otherwise fails.
    CodeOutputs(Vec<(String, Type)>),
    /// Text as one segment of a URL's path or one value of its query.
    UrlPart,
    /// The operands, each one line of `name: value`, as a record.
    Headers,
    /// `user:password` as HTTP's basic scheme sends it.
    BasicCredentials,
    /// A value as part of a JSON text, inside or outside quotes.
    JsonPart { is_quoted: bool },
    /// Names and values in turn, as the `type` and `body` of a multipart form.
    Multipart,
}

impl CanvasOp {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        match (self, operands) {
            (Self::Text, [text @ Value::Str(_)]) => Ok(text.clone()),
            (Self::Text, [value]) => Ok(text::plain(value).into()),
            (Self::Markdown, [value]) => Ok(text::markdown(value).into()),
            (Self::Passages, [value]) => Ok(text::passages(value).into()),
            (Self::Files, values) => Ok(files(values)),
            (Self::Flatten, [Value::List(items)]) => flatten(items),
            (Self::Sort { descending }, [Value::List(items), Value::Str(field)]) => {
                sort(items, field, *descending)
            }
            (Self::Respond, [Value::Record(outputs), Value::Record(more)]) => respond(outputs, more),
            (Self::ErrorType, [Value::Str(message)]) => Ok(error_type(message).into()),
            (Self::ToolOutputs, [value]) => Ok(tool_outputs(value)),
            (Self::CodeOutputs(declared), [value]) => code_result::verify(declared, value),
            (Self::UrlPart, [Value::Str(text)]) => request::url_part(text),
            (Self::Headers, lines) => request::headers(lines),
            (Self::BasicCredentials, [Value::Str(text)]) => Ok(request::basic_credentials(text).into()),
            (Self::JsonPart { is_quoted }, [value]) => Ok(request::json_part(value, *is_quoted).into()),
            (Self::Multipart, fields) => Ok(request::multipart(fields)),
            _ => Err(cannot_apply(self, operands)),
        }
    }

    pub fn returns(&self) -> Kinds {
        match self {
            Self::Text | Self::Markdown | Self::Passages | Self::ErrorType => Kinds::STR,
            Self::UrlPart | Self::BasicCredentials | Self::JsonPart { .. } => Kinds::STR,
            Self::Files | Self::Flatten | Self::Sort { .. } => Kinds::LIST,
            Self::Respond | Self::ToolOutputs | Self::CodeOutputs(_) | Self::Headers | Self::Multipart => {
                Kinds::RECORD
            }
        }
    }
}

fn files(values: &[Value]) -> Value {
    let items = values.iter().flat_map(|value| value.as_list().unwrap_or(std::slice::from_ref(value)));
    Value::list(items.filter(|item| text::is_file(item)).cloned())
}

fn flatten(items: &[Value]) -> Evaluated {
    let lists = || items.iter().filter(|item| **item != Value::Null).map(Value::as_list);
    if lists().next().is_none() || lists().any(|list| list.is_none()) {
        return Ok(items.to_vec().into());
    }
    crate::ir::value::list_fits(lists().flatten().map(<[Value]>::len).sum())?;
    Ok(Value::list(lists().flatten().flatten().cloned()))
}

fn sort(items: &[Value], field: &str, descending: bool) -> Evaluated {
    let key = |item: &Value| item.get(field).unwrap_or(item).clone();
    let mut keyed: Vec<_> = items.iter().map(|item| (key(item), item)).collect();
    let are_all = |kinds| keyed.iter().all(|(key, _)| key.kind().is_within(kinds));
    if !are_all(Kinds::STR) && !are_all(Kinds::NUMBER | Kinds::BOOL) {
        return Err("only texts, numbers and booleans can be put in order".into());
    }
    keyed.sort_by(|(left, _), (right, _)| {
        let order: Ordering = match (left.as_number(), right.as_number()) {
            (Some(left), Some(right)) => left.total_cmp(&right),
            _ => left.as_str().cmp(&right.as_str()),
        };
        if descending { order.reverse() } else { order }
    });
    Ok(Value::list(keyed.into_iter().map(|(_, item)| item.clone())))
}

fn respond(outputs: &Record, more: &Record) -> Evaluated {
    let mut merged = outputs.clone();
    for (name, value) in more {
        let value = match outputs.get(name) {
            Some(said) if name == "answer" && said.is_truthy() => {
                super::text::join(&[said.clone(), value.clone()], "")?
            }
            _ => value.clone(),
        };
        merged.insert(name.clone(), value);
    }
    Ok(merged.into())
}

fn error_type(message: &str) -> &str {
    match message.split_once(':') {
        Some((class, _)) if class.ends_with("Error") && class.chars().all(char::is_alphanumeric) => class,
        _ if message.starts_with("Request failed with status code") => "HTTPResponseCodeError",
        _ => "Error",
    }
}

fn tool_outputs(given: &Value) -> Value {
    let mut outputs = given.as_record().cloned().unwrap_or_default();
    let json = match given {
        Value::Record(_) => Value::list([given.clone()]),
        Value::List(_) => given.clone(),
        _ => Value::list([]),
    };
    outputs.entry("text".into()).or_insert_with(|| given.text_or_json().into_owned().into());
    outputs.entry("files".into()).or_insert_with(|| Value::list([]));
    outputs.entry("json".into()).or_insert(json);
    outputs.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(op: CanvasOp, operands: &str) -> Result<String, String> {
        let operands = Value::from_json(operands).unwrap();
        op.apply(operands.as_list().unwrap()).map(|value| value.text_or_json().into_owned())
    }

    #[test]
    fn only_a_list_of_lists_is_flattened() {
        assert_eq!(applied(CanvasOp::Flatten, "[[[1], null, [2, [3]]]]").unwrap(), "[1,2,[3]]");
        assert_eq!(applied(CanvasOp::Flatten, "[[[1], 2]]").unwrap(), "[[1],2]");
        assert_eq!(applied(CanvasOp::Flatten, "[[null]]").unwrap(), "[null]");
    }

    #[test]
    fn a_value_cannot_leave_its_place_in_a_request() {
        assert_eq!(applied(CanvasOp::UrlPart, r#"["a/b?c=d&e#é"]"#).unwrap(), "a%2Fb%3Fc%3Dd%26e%23%C3%A9");
        assert!(applied(CanvasOp::UrlPart, r#"[".."]"#).is_err());
        assert_eq!(applied(CanvasOp::Headers, r#"["A: b:c "]"#).unwrap(), r#"{"A":"b:c"}"#);
        assert!(applied(CanvasOp::Headers, r#"["A: b\nC: d"]"#).is_err());
        assert_eq!(applied(CanvasOp::JsonPart { is_quoted: true }, r#"["a\"\n"]"#).unwrap(), r#"a\"\n"#);
        assert_eq!(applied(CanvasOp::JsonPart { is_quoted: false }, r#"["1, 2"]"#).unwrap(), r#""1, 2""#);
    }

    #[test]
    fn code_returns_exactly_what_it_declares() {
        let verify = |result| applied(CanvasOp::CodeOutputs(vec![("n".into(), Type::Float)]), result);
        assert_eq!(verify(r#"[{"n": true}]"#).unwrap(), r#"{"n":1}"#);
        assert_eq!(verify(r#"[{"n": null}]"#).unwrap(), r#"{"n":null}"#);
        assert!(verify(r#"[{"n": "1"}]"#).is_err());
        assert!(verify("[{}]").unwrap_err().contains("`n`"));
        assert!(verify(r#"[{"n": 1, "m": 2}]"#).unwrap_err().contains("`m`"));
    }
}
