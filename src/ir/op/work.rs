//! What operators cost, so that a runaway expression stops at the same place on every machine.

use super::Op;
use super::format::widths;
use super::jinja::{Call, JinjaOp};
use super::library::LibraryOp;
use crate::ir::value::{Extent, text_fits};
use crate::ir::{Evaluated, Value};

/// In bytes built. It bounds the memory of one expression as well as its time.
const MAX_WORK: u64 = 1 << 30;

/// How many bytes are searched or compared in the time that it takes to build one.
const SCAN_SPEED: u64 = 32;

/// How many bytes one is taken to become where it is escaped.
const ESCAPING: u64 = 4;

/// The work done so far.
#[derive(Default)]
pub struct Work(u64);

impl Work {
    pub fn done(&self) -> u64 {
        self.0
    }

    pub fn add(&mut self, work: u64) -> Result<(), String> {
        self.0 = self.0.saturating_add(work);
        if self.0 <= MAX_WORK {
            Ok(())
        } else {
            Err("an expression does too much work, and is stopped".into())
        }
    }

    /// Applies an operator, unless that is too much work or its result is too large.
    pub fn apply(&mut self, op: &Op, operands: &[Value]) -> Evaluated {
        if operands.iter().any(has_parts) {
            self.add(reading(op, operands))?;
        }
        let result = op.apply(operands)?;
        if has_parts(&result) && !picks(op, operands) {
            text_fits(result.as_str().map_or(0, str::len))?;
            self.add(surface(&result))?;
        }
        Ok(result)
    }
}

impl Op {
    /// Whether a number above `small`, as an operand or in a format, may make the result that long.
    pub fn may_outgrow(&self, operands: &[Value], small: u64) -> bool {
        let is_large = |value: &Value| value.as_int().is_some_and(|number| number.unsigned_abs() > small);
        let is_wide = |value: &Value| widths(&value.python_text()) > small;
        match self {
            Self::Range => operands.iter().any(is_large),
            Self::Mul => operands.iter().any(has_parts) && operands.iter().any(is_large),
            Self::Jinja(JinjaOp::Render(_)) => true,
            Self::Jinja(JinjaOp::Percent) => operands.first().is_some_and(is_wide),
            Self::Jinja(JinjaOp::Call(call)) if !picks(self, operands) => {
                let formats = matches!(call.name.as_str(), "format" | "map");
                operands.iter().skip(1).any(is_large) || formats && operands.first().is_some_and(is_wide)
            }
            _ => false,
        }
    }
}

fn has_parts(value: &Value) -> bool {
    matches!(value, Value::Str(_) | Value::List(_) | Value::Record(_))
}

/// Whether it gives one of its operands, or a part of one, and builds nothing.
fn picks(op: &Op, operands: &[Value]) -> bool {
    match (op, operands) {
        (Op::FirstSet | Op::Index | Op::Lookup | Op::Min | Op::Max | Op::Admit(_), _)
        | (Op::Text | Op::Library(LibraryOp::Text), [Value::Str(_)])
        | (Op::Jinja(JinjaOp::Only(_) | JinjaOp::Attribute), _)
        | (Op::Jinja(JinjaOp::Items | JinjaOp::Unpack), [Value::List(_), ..]) => true,
        (Op::Jinja(JinjaOp::Call(call)), [subject, ..]) => match call.name.as_str() {
            "first" | "last" | "random" => subject.as_list().is_some(),
            name => matches!(name, "d" | "default" | "get"),
        },
        _ => false,
    }
}

/// The work of going through the operands.
fn reading(op: &Op, operands: &[Value]) -> u64 {
    let total = |size: fn(&Value) -> u64| operands.iter().map(size).fold(0, u64::saturating_add);
    match (op, operands) {
        (Op::Len | Op::Slice, [text @ Value::Str(_), ..]) => scan(text),
        (Op::Index | Op::Lookup, [text @ Value::Str(_), Value::Int(index)]) => {
            scan(text).min(index.unsigned_abs())
        }
        (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::StartsWith | Op::EndsWith, [a, b])
            if a.kind() == b.kind() =>
        {
            scan(a).min(scan(b))
        }
        (Op::In, [_, whole @ (Value::Str(_) | Value::List(_))]) => scan(whole),
        (Op::Min | Op::Max | Op::Jinja(JinjaOp::Chain(_)), _) => total(scan),
        (Op::Trim | Op::Int | Op::Float | Op::FromJson | Op::Jinja(JinjaOp::Int), _) => total(surface),
        _ if picks(op, operands) => 0,
        (
            Op::Library(LibraryOp::Text | LibraryOp::ToJson | LibraryOp::UrlEncode | LibraryOp::UrlSegment),
            _,
        ) => total(|value| Extent::of(value).bytes()).saturating_mul(ESCAPING),
        (Op::Jinja(JinjaOp::Call(call)), [subject, rest @ ..]) if takes_each_item(call) => {
            let arguments = rest.iter().map(scan).fold(0, u64::saturating_add);
            let items = subject.as_list().map_or(surface(subject), |items| items.len() as u64);
            items.saturating_mul(arguments).saturating_add(surface(subject) + scan(subject))
        }
        (Op::Jinja(JinjaOp::Call(_) | JinjaOp::Stride) | Op::Library(_), _) => {
            total(surface).saturating_add(total(scan))
        }
        _ => 0,
    }
}

fn takes_each_item(call: &Call) -> bool {
    matches!(call.name.as_str(), "map" | "select" | "reject" | "selectattr" | "rejectattr")
}

/// The bytes of a value but for what its items or fields hold.
fn surface(value: &Value) -> u64 {
    let bytes = match value {
        Value::Str(text) => text.len(),
        Value::List(items) => size_of_val(&items[..]),
        Value::Record(fields) => fields.len() * size_of::<(String, Value)>(),
        _ => 0,
    };
    bytes as u64
}

fn scan(value: &Value) -> u64 {
    Extent::of(value).bytes() / SCAN_SPEED
}
