//! How Flowise and JavaScript compare and write values.

mod markdown;
mod replies;
mod text;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cannot_apply;
use crate::ir::{Evaluated, Kinds, Value};
pub use text::lenient_json;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlowOp {
    /// `parseFloat(value) || 0`. A whole number is an integer.
    Number,
    /// A number, or a text that is nothing but a decimal number; else NaN.
    Decimal,
    /// `String(value)`.
    Text,
    /// `(value, fallback)`: as text, a list or record as JSON; the fallback for null and unset.
    Shown,
    /// A list or record as indented JSON; any other value as it is.
    Pretty,
    /// A text without its Markdown.
    Plain,
    /// `(text, pattern)`. A pattern that does not compile matches nothing.
    Matches,
    /// A list, or the list that a text holds as lenient JSON.
    Items,
    /// A text that holds a JSON list or record becomes that value.
    Argument,

    /// A text as a part of a JSON string.
    JsonPart,
    /// What a node's outputs say: their `content`, else all of them as JSON.
    Content,
    /// `(outputs, scenarios)`: the position of the scenario that a model chose.
    Scenario,
    /// A person's answer as `{type, content}`, where `type` is `proceed` or `reject`.
    Answer,
}

impl FlowOp {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        Ok(match (self, operands) {
            (Self::Number, [value]) => text::leading_number(value),
            (Self::Decimal, [value]) => text::decimal(value),
            (Self::Text, [value]) => text::string(value).into(),
            (Self::Shown, [Value::Unset | Value::Null, fallback]) => fallback.clone(),
            (Self::Shown, [text @ Value::Str(_), _]) => text.clone(),
            (Self::Shown, [value @ (Value::List(_) | Value::Record(_)), _]) => value.to_json().into(),
            (Self::Shown, [value, _]) => text::string(value).into(),
            (Self::Pretty, [value]) => text::pretty(value),
            (Self::Plain, [Value::Str(text)]) => markdown::remove(text).into(),
            (Self::Matches, [Value::Str(text), Value::Str(pattern)]) => text::matches(text, pattern).into(),
            (Self::Items, [list @ Value::List(_)]) => list.clone(),
            (Self::Items, [value]) => {
                let parsed = value.as_str().and_then(lenient_json);
                parsed
                    .filter(|list| list.as_list().is_some())
                    .ok_or("the input of the iteration is no JSON array")?
            }
            (Self::Argument, [value]) => text::argument(value),
            (Self::JsonPart, [text @ Value::Str(_)]) => {
                let quoted = text.to_json();
                quoted[1..quoted.len() - 1].into()
            }
            (Self::Content, [outputs]) => replies::content(outputs),
            (Self::Scenario, [outputs, Value::List(scenarios)]) => {
                replies::scenario(outputs, scenarios).into()
            }
            (Self::Answer, [answer]) => replies::answer(answer)?,
            _ => return Err(cannot_apply(self, operands)),
        })
    }

    pub fn returns(&self) -> Kinds {
        match self {
            Self::Number | Self::Decimal => Kinds::NUMBER,
            Self::Text | Self::Shown | Self::Plain | Self::JsonPart | Self::Content => Kinds::STR,
            Self::Pretty => Kinds::ALL.without(Kinds::LIST | Kinds::RECORD),
            Self::Matches => Kinds::BOOL,
            Self::Items => Kinds::LIST,
            Self::Argument => Kinds::ALL,
            Self::Scenario => Kinds::INT,
            Self::Answer => Kinds::RECORD,
        }
    }
}
