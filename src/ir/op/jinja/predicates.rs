//! Jinja2's tests.

use super::arguments::Arguments;
use super::methods;
use crate::ir::{Evaluated, Kinds, Op, Value};

#[rustfmt::skip]
pub const TESTS: &[&str] = &[
    "boolean", "callable", "defined", "divisibleby", "eq", "equalto", "escaped", "even", "false", "filter",
    "float", "ge", "greaterthan", "gt", "in", "integer", "iterable", "le", "lessthan", "lower", "lt",
    "mapping", "ne", "none", "number", "odd", "sameas", "sequence", "string", "test", "true", "undefined",
    "upper",
];

impl super::JinjaOp {
    /// The common operator that a test is, with the number of arguments that it takes.
    pub fn common_test(name: &str) -> Option<(Op, usize)> {
        let is = |kinds| (Op::Is(kinds), 0);
        Some(match name {
            "defined" => is(Kinds::SET),
            "undefined" => is(Kinds::UNSET),
            "none" => is(Kinds::NULL),
            "boolean" => is(Kinds::BOOL),
            "integer" => is(Kinds::INT),
            "float" => is(Kinds::FLOAT),
            "number" => is(Kinds::NUMBER | Kinds::BOOL),
            "string" => is(Kinds::STR),
            "mapping" => is(Kinds::RECORD),
            "sequence" | "iterable" => is(Kinds::STR | Kinds::LIST | Kinds::RECORD | Kinds::UNSET),
            // Calling an undefined value fails, but Python counts it as callable.
            "callable" => is(Kinds::UNSET),
            "eq" | "equalto" | "==" => (Op::Eq, 1),
            "ne" | "!=" => (Op::Ne, 1),
            "lt" | "lessthan" | "<" => (Op::Lt, 1),
            "le" | "<=" => (Op::Le, 1),
            "gt" | "greaterthan" | ">" => (Op::Gt, 1),
            "ge" | ">=" => (Op::Ge, 1),
            "in" => (Op::In, 1),
            _ => return None,
        })
    }
}

pub(super) fn apply(name: &str, value: &Value, arguments: Arguments) -> Evaluated {
    let leaves =
        |divisor: Value, rest: i64| Op::Eq.apply(&[Op::Mod.apply(&[value.clone(), divisor])?, rest.into()]);
    let is_among = |names: &[&str]| Ok(value.as_str().is_some_and(|name| names.contains(&name)).into());
    match (name, super::JinjaOp::common_test(name)) {
        (_, Some((op, _))) => op.apply(&[std::slice::from_ref(value), arguments.positional].concat()),
        ("true" | "false", _) => Ok((*value == Value::Bool(name == "true")).into()),
        ("sameas", _) => Ok((value == arguments.required(0, "other")?).into()),
        ("odd", _) => leaves(2.into(), 1),
        ("even", _) => leaves(2.into(), 0),
        ("divisibleby", _) => leaves(arguments.required(0, "num")?.clone(), 0),
        ("lower" | "upper", _) => {
            methods::apply(&format!("is{name}"), &(*value.python_text()).into(), arguments)
        }
        ("escaped", _) => Ok(false.into()),
        ("filter", _) => is_among(super::signatures::FILTERS),
        ("test", _) => is_among(TESTS),
        _ => Err(format!("there is no test named `{name}`")),
    }
}
