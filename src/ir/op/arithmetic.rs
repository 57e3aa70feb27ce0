//! Python's arithmetic, on integers of 64 bits.

use std::sync::Arc;

use crate::ir::value::{list_fits, text_fits};
use crate::ir::{Evaluated, List, Value};

pub(super) fn add(left: &Value, right: &Value) -> Evaluated {
    let mut sum = left.clone();
    add_in_place(&mut sum, right)?;
    Ok(sum)
}

/// `left += right`, with no copy where nothing else holds `left`. A failure leaves it as it was.
pub fn add_in_place(left: &mut Value, right: &Value) -> Result<(), String> {
    match (&mut *left, right) {
        (Value::Str(text), Value::Str(more)) => {
            text_fits(text.len() + more.len())?;
            Arc::make_mut(text).push_str(more);
        }
        (Value::List(items), Value::List(more)) => items.extend(more)?,
        _ => *left = numeric("add", left, right, i64::checked_add, |a, b| a + b)?,
    }
    Ok(())
}

pub(super) fn subtract(left: &Value, right: &Value) -> Evaluated {
    numeric("subtract", left, right, i64::checked_sub, |a, b| a - b)
}

pub(super) fn negate(value: &Value) -> Evaluated {
    match value {
        Value::Float(number) => Ok(Value::Float(-number)),
        _ if value.as_int().is_some() => subtract(&Value::Int(0), value),
        _ => Err(format!("cannot negate {}", value.kind())),
    }
}

pub(super) fn multiply(left: &Value, right: &Value) -> Evaluated {
    let (repeated, count) = if left.as_int().is_some() { (right, left) } else { (left, right) };
    match (repeated, count.as_int().map(|count| usize::try_from(count).unwrap_or(0))) {
        (Value::Str(text), Some(times)) => {
            text_fits(text.len().saturating_mul(times))?;
            Ok(text.repeat(times).into())
        }
        (Value::List(items), Some(times)) => {
            let length = items.len().saturating_mul(times);
            list_fits(length)?;
            List::gather(items.iter().cycle().take(length).cloned().map(Ok)).map(Value::List)
        }
        _ => numeric("multiply", left, right, i64::checked_mul, |a, b| a * b),
    }
}

pub(super) fn divide(left: &Value, right: &Value) -> Evaluated {
    let as_float = |value: &Value| value.as_number().map_or_else(|| value.clone(), Value::Float);
    numeric("divide", &as_float(left), nonzero(right)?, |_, _| None, |a, b| a / b)
}

pub(super) fn floor_divide(left: &Value, right: &Value) -> Evaluated {
    let floor = |a: i64, b: i64| Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)));
    numeric("divide", left, nonzero(right)?, floor, |a, b| ((a - float_remainder(a, b)) / b).round())
}

pub(super) fn remainder(left: &Value, right: &Value) -> Evaluated {
    let signed_as_divisor = |a: i64, b: i64| {
        let rest = a.wrapping_rem(b);
        Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
    };
    numeric("divide", left, nonzero(right)?, signed_as_divisor, float_remainder)
}

fn float_remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

fn nonzero(divisor: &Value) -> Result<&Value, String> {
    if divisor.as_number() == Some(0.0) { Err("division by zero".into()) } else { Ok(divisor) }
}

fn numeric(
    verb: &str,
    left: &Value,
    right: &Value,
    on_integers: impl Fn(i64, i64) -> Option<i64>,
    on_floats: impl Fn(f64, f64) -> f64,
) -> Evaluated {
    if let (Some(a), Some(b)) = (left.as_int(), right.as_int()) {
        return on_integers(a, b).map(Value::Int).ok_or_else(|| "the result does not fit in 64 bits".into());
    }
    match (left.as_number(), right.as_number()) {
        (Some(a), Some(b)) => Ok(Value::Float(on_floats(a, b))),
        _ => Err(format!("cannot {verb} {} and {}", left.kind(), right.kind())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_rounds_down_as_in_python() {
        assert_eq!(floor_divide(&(-7).into(), &2.into()), Ok((-4).into()));
        assert_eq!(remainder(&(-7).into(), &2.into()), Ok(1.into()));
        assert_eq!(remainder(&7.5.into(), &(-2).into()), Ok((-0.5).into()));
        assert_eq!(divide(&6.into(), &3.into()), Ok(2.0.into()));
        assert!(floor_divide(&i64::MIN.into(), &(-1).into()).is_err());
        assert!(divide(&1.into(), &0.0.into()).is_err());
    }
}
