//! Values to and from monty.

use monty_types::{ExcType, MontyDateTime, MontyException, MontyObject as Object};
use ruff_python_ast::{Expr, Number, UnaryOp};

use crate::ir::Value;

pub(super) fn give(value: &Value) -> Object {
    match value {
        Value::Unset | Value::Null => Object::None,
        Value::Bool(value) => Object::Bool(*value),
        Value::Int(value) => Object::Int(*value),
        Value::Float(value) => Object::Float(*value),
        Value::Str(text) => Object::String(text.to_string()),
        Value::List(items) => Object::List(items.iter().map(give).collect()),
        Value::Record(fields) => Object::Dict(
            fields.iter().map(|(key, field)| (Object::String(key.clone()), give(field))).collect(),
        ),
    }
}

pub(super) fn take(object: Object) -> Value {
    match object {
        Object::None => Value::Null,
        Object::Bool(value) => value.into(),
        Object::Int(value) => value.into(),
        Object::BigInt(value) => value.to_string().parse().map_or(Value::Null, Value::Float),
        Object::Float(value) => value.into(),
        Object::String(text) => text.into(),
        Object::List(items)
        | Object::Tuple(items)
        | Object::Set(items)
        | Object::FrozenSet(items)
        | Object::NamedTuple { values: items, .. } => Value::list(items.into_iter().map(take)),
        Object::Dict(pairs) => Value::record(
            pairs.into_iter().map(|(key, field)| (take(key).python_text().into_owned(), take(field))),
        ),
        Object::Date(date) => format!("{:04}-{:02}-{:02}", date.year, date.month, date.day).into(),
        Object::DateTime(moment) => iso_format(&moment).into(),
        other => Value::record([("type", "not_serializable".into()), ("repr", other.py_repr().into())]),
    }
}

fn iso_format(moment: &MontyDateTime) -> String {
    let MontyDateTime { year, month, day, hour, minute, second, microsecond, .. } = moment;
    let fraction = if *microsecond == 0 { String::new() } else { format!(".{microsecond:06}") };
    let zone = moment.offset_seconds.map_or(String::new(), |offset| {
        format!(
            "{}{:02}:{:02}",
            if offset < 0 { '-' } else { '+' },
            offset.abs() / 3600,
            offset.abs() / 60 % 60
        )
    });
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}{zone}")
}

/// `ast.literal_eval`.
pub(super) fn literal(text: &str) -> Result<Object, MontyException> {
    let raise = |kind, message: &str| MontyException::new(kind, Some(message.into()));
    let parsed = ruff_python_parser::parse_expression(text.trim_start_matches([' ', '\t']));
    let parsed = parsed.map_err(|_| raise(ExcType::SyntaxError, "invalid syntax"))?;
    constant(parsed.expr()).ok_or_else(|| raise(ExcType::ValueError, "malformed node or string"))
}

fn constant(expr: &Expr) -> Option<Object> {
    let all = |items: &[Expr]| items.iter().map(constant).collect::<Option<Vec<_>>>();
    Some(match expr {
        Expr::NoneLiteral(_) => Object::None,
        Expr::BooleanLiteral(truth) => Object::Bool(truth.value),
        Expr::StringLiteral(text) => Object::String(text.value.to_string()),
        Expr::NumberLiteral(number) => match &number.value {
            Number::Int(whole) => Object::Int(whole.as_i64()?),
            number => Object::Float(*number.as_float()?),
        },
        Expr::UnaryOp(minus) if minus.op == UnaryOp::USub => match constant(&minus.operand)? {
            Object::Int(whole) => Object::Int(whole.checked_neg()?),
            Object::Float(number) => Object::Float(-number),
            _ => return None,
        },
        Expr::List(list) => Object::List(all(&list.elts)?),
        Expr::Tuple(tuple) => Object::Tuple(all(&tuple.elts)?),
        Expr::Set(set) => Object::Set(all(&set.elts)?),
        Expr::Dict(dict) => {
            let pairs =
                dict.items.iter().map(|item| Some((constant(item.key.as_ref()?)?, constant(&item.value)?)));
            Object::Dict(pairs.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
