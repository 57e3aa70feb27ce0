//! Operators: pure functions of their operands. Runs and proofs both go through [`Op::apply`].
//!
//! The common ones behave as in Python, and the analysis reasons about them. Each family holds the
//! habits of one language; of those the analysis needs only `apply` and `returns`.

mod arithmetic;
pub mod canvas;
mod collection;
pub mod flow;
pub mod format;
pub mod jinja;
pub mod library;
pub mod pipeline;
mod text;
mod work;

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evaluated, Kinds, Type, Value};
pub use arithmetic::add_in_place;
pub use text::{parse_float, parse_int};
pub use work::Work;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// Adds numbers, and joins two texts or two lists. An integer that leaves 64 bits fails.
    Add,
    Sub,
    /// Multiplies numbers, and repeats a text or list.
    Mul,
    /// Always gives a float.
    Div,
    FloorDiv,
    Mod,
    Neg,
    Eq,
    Ne,
    /// The orderings fail on kinds that have no order, such as text and a number.
    Lt,
    Le,
    Gt,
    Ge,
    /// `(part, whole)`: an item of a list, a key of a record or a part of a text. Nothing is in unset.
    In,
    Not,
    /// Whether the operand is true, as a boolean.
    Bool,
    /// Whether the operand is of one of these kinds.
    Is(Kinds),
    /// The first operand that is set, else unset.
    FirstSet,
    /// Characters of a text, items of a list or fields of a record; 0 for unset.
    Len,
    /// `(value, key)`: an item, from the end if negative, or a field. Fails where there is none.
    Index,
    /// As `Index`, but gives unset where that fails.
    Lookup,
    /// `(text or list, start, stop)`, each end null or an integer.
    Slice,
    /// The fields of all these records; the last of a name wins.
    Merge,
    /// The least of the operands or, if there is one, of its items.
    Min,
    Max,
    /// `(start, stop)` or `(start, stop, step)`, as a list.
    Range,
    /// Each operand as Python's `str` writes it, joined. Unset is empty.
    Text,
    /// Python's `int`. A second operand is the result where that fails.
    Int,
    /// Python's `float`. A second operand is the result where that fails.
    Float,
    Lower,
    Upper,
    Trim,
    /// `(text, prefix)`.
    StartsWith,
    EndsWith,
    /// `(list, separator)`, each item as in `Text`.
    Join,
    FromJson,
    /// The operand if it is of this type, or is text that holds JSON of this type. Otherwise fails.
    Admit(Box<Type>),
    /// Fails, with the operand as the message.
    Fail,
    Library(library::LibraryOp),
    Jinja(jinja::JinjaOp),
    Pipeline(pipeline::PipelineOp),
    Canvas(canvas::CanvasOp),
    Flow(flow::FlowOp),
}

impl Op {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        let ordered = |left: &Value, right, holds: fn(Ordering) -> bool| {
            Ok(left.compare(right)?.is_some_and(holds).into())
        };
        match (self, operands) {
            (Self::Add, [left, right]) => arithmetic::add(left, right),
            (Self::Sub, [left, right]) => arithmetic::subtract(left, right),
            (Self::Mul, [left, right]) => arithmetic::multiply(left, right),
            (Self::Div, [left, right]) => arithmetic::divide(left, right),
            (Self::FloorDiv, [left, right]) => arithmetic::floor_divide(left, right),
            (Self::Mod, [left, right]) => arithmetic::remainder(left, right),
            (Self::Neg, [value]) => arithmetic::negate(value),
            (Self::Eq, [left, right]) => Ok(left.equals(right).into()),
            (Self::Ne, [left, right]) => Ok((!left.equals(right)).into()),
            (Self::Lt, [left, right]) => ordered(left, right, Ordering::is_lt),
            (Self::Le, [left, right]) => ordered(left, right, Ordering::is_le),
            (Self::Gt, [left, right]) => ordered(left, right, Ordering::is_gt),
            (Self::Ge, [left, right]) => ordered(left, right, Ordering::is_ge),
            (Self::In, [part, whole]) => collection::contains(whole, part),
            (Self::Not, [value]) => Ok((!value.is_truthy()).into()),
            (Self::Bool, [value]) => Ok(value.is_truthy().into()),
            (Self::Is(kinds), [value]) => Ok(kinds.meets(value.kind()).into()),
            (Self::FirstSet, values) => {
                Ok(values.iter().find(|value| value.is_set()).cloned().unwrap_or_default())
            }
            (Self::Len, [value]) => collection::length(value),
            (Self::Index, [value, key]) => {
                collection::lookup(value, key).ok_or_else(|| collection::why_missing(value, key))
            }
            (Self::Lookup, [value, key]) => Ok(collection::lookup(value, key).unwrap_or_default()),
            (Self::Slice, [value, start, stop]) => collection::slice(value, start, stop),
            (Self::Merge, records) => collection::merge(records),
            (Self::Min, values) => collection::extreme(values, Ordering::Less),
            (Self::Max, values) => collection::extreme(values, Ordering::Greater),
            (Self::Range, [start, stop]) => collection::range(start, stop, &Value::Int(1)),
            (Self::Range, [start, stop, step]) => collection::range(start, stop, step),
            (Self::Text, [text @ Value::Str(_)]) => Ok(text.clone()),
            (Self::Text, values) => text::join(values, ""),
            (Self::Int, [value, fallback @ ..]) => {
                text::to_int(value).or_else(|why| fallback.first().cloned().ok_or(why))
            }
            (Self::Float, [value, fallback @ ..]) => {
                text::to_float(value).or_else(|why| fallback.first().cloned().ok_or(why))
            }
            (Self::Lower, [Value::Str(text)]) => Ok(text.to_lowercase().into()),
            (Self::Upper, [Value::Str(text)]) => Ok(text.to_uppercase().into()),
            (Self::Trim, [Value::Str(text)]) => Ok(text.trim_matches(text::is_space).into()),
            (Self::StartsWith, [Value::Str(text), Value::Str(part)]) => {
                Ok(text.starts_with(part.as_str()).into())
            }
            (Self::EndsWith, [Value::Str(text), Value::Str(part)]) => {
                Ok(text.ends_with(part.as_str()).into())
            }
            (Self::Join, [Value::List(items), Value::Str(separator)]) => text::join(items, separator),
            (Self::FromJson, [Value::Str(text)]) => {
                Value::from_json(text).map_err(|why| format!("the text is not JSON: {why}"))
            }
            (Self::Admit(ty), [value]) => ty.admit(value.clone()).map_err(|mismatch| mismatch.of("value")),
            (Self::Fail, [message]) => Err(message.text_or_json().into_owned()),
            (Self::Library(op), _) => op.apply(operands),
            (Self::Jinja(op), _) => op.apply(operands),
            (Self::Pipeline(op), _) => op.apply(operands),
            (Self::Canvas(op), _) => op.apply(operands),
            (Self::Flow(op), _) => op.apply(operands),
            _ => Err(cannot_apply(self, operands)),
        }
    }

    /// Every kind of value that it can give.
    pub fn returns(&self) -> Kinds {
        match self {
            Self::Add | Self::Mul => Kinds::NUMBER | Kinds::STR | Kinds::LIST,
            Self::Sub | Self::FloorDiv | Self::Mod | Self::Neg => Kinds::NUMBER,
            Self::Div => Kinds::FLOAT,
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge | Self::In => Kinds::BOOL,
            Self::Not | Self::Bool | Self::Is(_) | Self::StartsWith | Self::EndsWith => Kinds::BOOL,
            Self::Len => Kinds::INT,
            Self::FirstSet | Self::Index | Self::Lookup | Self::Min | Self::Max | Self::Int | Self::Float => {
                Kinds::ALL
            }
            Self::Slice => Kinds::STR | Kinds::LIST,
            Self::Merge => Kinds::RECORD,
            Self::Range => Kinds::LIST,
            Self::Text | Self::Lower | Self::Upper | Self::Trim | Self::Join => Kinds::STR,
            Self::FromJson => Kinds::SET,
            Self::Admit(ty) if ty.is_any() => Kinds::ALL,
            Self::Admit(ty) => ty.kinds(),
            Self::Fail => Kinds::NONE,
            Self::Library(op) => op.returns(),
            Self::Jinja(op) => op.returns(),
            Self::Pipeline(op) => op.returns(),
            Self::Canvas(op) => op.returns(),
            Self::Flow(op) => op.returns(),
        }
    }
}

/// The failure of an operator that is given operands it does not take.
pub fn cannot_apply(op: &impl std::fmt::Debug, operands: &[Value]) -> String {
    let kinds: Vec<_> = operands.iter().map(|operand| operand.kind().to_string()).collect();
    format!("`{}` cannot take {}", format!("{op:?}").to_lowercase(), kinds.join(" and "))
}

macro_rules! families {
    ($($variant:ident($family:ty),)*) => {$(
        impl From<$family> for Op {
            fn from(op: $family) -> Self {
                Self::$variant(op)
            }
        }
    )*};
}

families! {
    Library(library::LibraryOp),
    Jinja(jinja::JinjaOp),
    Pipeline(pipeline::PipelineOp),
    Canvas(canvas::CanvasOp),
    Flow(flow::FlowOp),
}
