//! Jinja2's filters, tests and odd operators, and the templates that do not lower whole.

mod arguments;
mod bridge;
mod crashes;
mod filters;
mod in_place;
mod methods;
mod predicates;
mod render;
mod sequences;
mod signatures;
mod strings;
mod wording;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cannot_apply;
use super::format::printf;
use crate::ir::{Evaluated, Kinds, Op, Value, is_default};
use arguments::Arguments;
pub use crashes::CRASHED;
pub use methods::{is_method, is_mutating};
pub use predicates::TESTS;
pub use render::Render;
pub use signatures::{FILTERS, keywords_of};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JinjaOp {
    /// The `int` filter: `(value, default)`. An integer stays as it is.
    Int,
    /// `(value, message)`: the value if it is of these kinds. Otherwise fails with the message.
    Only(Kinds),
    /// What a `for` goes through, as a list. A list stays as it is.
    Items,
    /// `(value, count)`: its items, of which there must be so many.
    Unpack,
    /// `(value, name)`: a method of that name, as Python prints one, or else the field.
    Attribute,
    /// `(text or list, start, stop, step)`.
    Stride,
    Power,
    /// `a < b <= c`: each operator, with whether it is negated, between two of the operands.
    Chain(Vec<(Op, bool)>),
    /// `(left, right…)`: formats a text with the other operands, or divides a number.
    Percent,
    Call(Box<Call>),
    /// Takes the values of the template's names.
    Render(Box<Render>),
}

/// Its operands are the subject, the positional arguments, and the values of the keywords.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    pub role: Role,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub keywords: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Filter,
    Test,
    Method,
}

impl JinjaOp {
    pub fn call(role: Role, name: &str, keywords: Vec<String>) -> Self {
        Self::Call(Box::new(Call { role, name: name.into(), keywords }))
    }

    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        match (self, operands) {
            (Self::Int, [value, default]) => filters::int(value, default),
            (Self::Only(kinds), [value, _]) if kinds.meets(value.kind()) => Ok(value.clone()),
            (Self::Only(_), [_, message]) => Err(message.python_text().into_owned()),
            (Self::Items, [value]) => sequences::items(value).map(Value::List),
            (Self::Unpack, [value, Value::Int(count)]) => sequences::unpack(value, *count),
            (Self::Attribute, [value, Value::Str(name)]) => methods::attribute(value, name),
            (Self::Stride, [value, start, stop, step]) => sequences::stride(value, [start, stop, step]),
            (Self::Power, [base, exponent]) => filters::power(base, exponent),
            (Self::Chain(links), _) => {
                let mut pairs = links.iter().zip(operands.windows(2));
                let holds = pairs.try_fold(true, |holds, ((op, is_negated), pair)| {
                    Ok::<_, String>(holds && op.apply(pair)?.is_truthy() != *is_negated)
                });
                holds.map(Value::from)
            }
            (Self::Percent, [Value::Str(format), values @ ..]) => printf(format, values).map(Value::from),
            (Self::Percent, _) => Op::Mod.apply(operands),
            (Self::Call(call), [subject, rest @ ..]) if rest.len() >= call.keywords.len() => {
                let apply = match call.role {
                    Role::Filter => filters::apply,
                    Role::Test => predicates::apply,
                    Role::Method => methods::apply,
                };
                apply(&call.name, subject, Arguments::new(rest, &call.keywords))
            }
            (Self::Render(render), _) => render.apply(operands),
            _ => Err(cannot_apply(self, operands)),
        }
    }

    pub fn returns(&self) -> Kinds {
        match self {
            Self::Only(kinds) => *kinds,
            Self::Items | Self::Unpack => Kinds::LIST,
            Self::Stride => Kinds::STR | Kinds::LIST,
            Self::Power => Kinds::NUMBER,
            Self::Percent => Kinds::NUMBER | Kinds::STR,
            Self::Call(call) if call.role == Role::Test => Kinds::BOOL,
            Self::Chain(_) => Kinds::BOOL,
            Self::Render(_) => Kinds::STR,
            Self::Int | Self::Attribute | Self::Call(_) => Kinds::ALL,
        }
    }
}
