//! Filters by name, and those that work on numbers or decode text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::arguments::{Arguments, text};
use super::{bridge, predicates, sequences, wording};
use crate::ir::op::parse_float;
use crate::ir::{Evaluated, List, Op, Value};

pub(super) fn apply(name: &str, value: &Value, arguments: Arguments) -> Evaluated {
    let zero = Value::Int(0);
    match name {
        "abs" if value.as_number().is_some_and(f64::is_sign_negative) => {
            Op::Neg.apply(std::slice::from_ref(value))
        }
        "abs" => Op::Add.apply(&[zero, value.clone()]),
        "attr" => Ok(Value::Unset),
        "count" | "length" => Op::Len.apply(std::slice::from_ref(value)),
        "d" | "default" if value.is_truthy() || value.is_set() && !arguments.flag(1, "boolean") => {
            Ok(value.clone())
        }
        "d" | "default" => Ok(arguments.get(0, "default_value").cloned().unwrap_or("".into())),
        "float" => Op::Float
            .apply(&[defined(value)?.clone(), arguments.get(0, "default").cloned().unwrap_or(0.0.into())]),
        "int" => int_in_base(
            value,
            arguments.get(0, "default").unwrap_or(&zero),
            arguments.integer(1, "base", 10)?,
        ),
        "filesizeformat" => {
            let bytes = Op::Float.apply(std::slice::from_ref(value))?.as_number().map_or(0.0, f64::trunc);
            bridge::stock_filter(
                name,
                &bytes.into(),
                Arguments::positional(&[arguments.flag(0, "binary").into()]),
            )
        }
        "round" => round(value, arguments),
        "map" => map(value, arguments),
        "select" | "reject" | "selectattr" | "rejectattr" => select(name, value, arguments),
        "json_loads" if arguments.flag(0, "do_replace") => {
            Op::FromJson.apply(&[text(value)?.replace('\'', "\"").into()])
        }
        "json_loads" => Op::FromJson.apply(std::slice::from_ref(value)),
        "from_json" => Op::FromJson.apply(std::slice::from_ref(value)).or_else(|_| Ok(value.clone())),
        "base64_to_string" => Ok(decode_base64(value).unwrap_or_else(|| value.clone())),
        "urlize" | "xmlattr" => Err(format!("wfc cannot run the filter `{name}`")),
        _ => sequences::filter(name, value, arguments)
            .transpose()
            .or_else(|| wording::filter(name, &value.python_text(), value, arguments).transpose())
            .unwrap_or_else(|| Err(format!("there is no filter named `{name}`"))),
    }
}

fn defined(value: &Value) -> Result<&Value, String> {
    if value.is_set() { Ok(value) } else { Err("cannot make a number of an undefined value".into()) }
}

/// Text such as `4.2` goes by way of a float.
pub(super) fn int(value: &Value, default: &Value) -> Evaluated {
    Op::Int.apply(std::slice::from_ref(defined(value)?)).or_else(|_| {
        match value.as_str().and_then(parse_float) {
            Some(number) => Op::Int.apply(&[number.into(), default.clone()]),
            None => Ok(default.clone()),
        }
    })
}

fn int_in_base(value: &Value, default: &Value, base: i64) -> Evaluated {
    let in_base = value.as_str().filter(|_| (2..=36).contains(&base)).and_then(|digits| {
        let prefix = [(2, "0b"), (8, "0o"), (16, "0x")].iter().find(|(own, _)| *own == base);
        let digits = digits.trim().to_lowercase();
        i64::from_str_radix(digits.trim_start_matches(prefix.map_or("+", |prefix| prefix.1)), base as u32)
            .ok()
    });
    in_base.map_or_else(|| int(value, default), |number| Ok(number.into()))
}

fn round(value: &Value, arguments: Arguments) -> Evaluated {
    let number = value.as_number().ok_or_else(|| format!("cannot round {}", value.kind()))?;
    let digits = arguments.integer(0, "precision", 0)?.clamp(-300, 300) as i32;
    let scale = 10f64.powi(digits.abs());
    let scaled = |round: fn(f64) -> f64| match digits {
        0.. => round(number * scale) / scale,
        _ => round(number / scale) * scale,
    };
    Ok(match (arguments.get(1, "method").map_or(Ok("common"), text)?, value.as_int()) {
        ("ceil", _) => (scaled(f64::ceil) + 0.0).into(),
        ("floor", _) => scaled(f64::floor).into(),
        ("common", Some(whole)) if digits >= 0 => whole.into(),
        ("common", Some(_)) => (scaled(f64::round_ties_even) as i64).into(),
        // Printing rounds the exact value, as Python does; scaling would round twice.
        ("common", None) if digits >= 0 => {
            format!("{number:.0$}", digits as usize).parse().unwrap_or(number).into()
        }
        ("common", None) => scaled(f64::round_ties_even).into(),
        _ => return Err("`method` must be `common`, `ceil` or `floor`".into()),
    })
}

pub(super) fn power(base: &Value, exponent: &Value) -> Evaluated {
    match (base.as_int(), exponent.as_int().and_then(|exponent| u32::try_from(exponent).ok())) {
        (Some(base), Some(exponent)) => base
            .checked_pow(exponent)
            .map(Value::Int)
            .ok_or_else(|| "the result does not fit in 64 bits".into()),
        _ => match (base.as_number(), exponent.as_number()) {
            (Some(0.0), Some(..0.0)) => Err("division by zero".into()),
            (Some(base), Some(exponent)) => Ok(base.powf(exponent).into()),
            _ => Err(format!("cannot raise {} to {}", base.kind(), exponent.kind())),
        },
    }
}

/// The items for `map` and `select`, which take any false value for an empty list.
fn items_if_true(value: &Value) -> Result<List, String> {
    if value.is_truthy() { sequences::items(value) } else { Ok(Default::default()) }
}

fn map(value: &Value, arguments: Arguments) -> Evaluated {
    let convert = |item: &Value| match arguments.positional.first() {
        Some(filter) => apply(text(filter)?, item, arguments.without_first(1)),
        None => sequences::follow(item, arguments.required(0, "attribute")?, arguments.given(1, "default")),
    };
    List::gather(items_if_true(value)?.iter().map(convert)).map(Value::List)
}

fn select(name: &str, value: &Value, arguments: Arguments) -> Evaluated {
    let skipped = usize::from(name.ends_with("attr"));
    let mut kept = Vec::new();
    for item in items_if_true(value)?.iter() {
        let tested = match skipped {
            0 => item.clone(),
            _ => sequences::follow(item, arguments.required(0, "attribute")?, None)?,
        };
        let verdict = match arguments.positional.get(skipped) {
            Some(test) => predicates::apply(text(test)?, &tested, arguments.without_first(skipped + 1))?,
            None => tested,
        };
        if verdict.is_truthy() == name.starts_with("select") {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

/// Python passes over the characters that are not of the alphabet.
fn decode_base64(value: &Value) -> Option<Value> {
    let encoded = value.as_str().filter(|text| text.is_ascii())?;
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let bytes = BASE64_STANDARD.decode(encoded.bytes().filter(is_digit).collect::<Vec<_>>()).ok()?;
    String::from_utf8(bytes).ok().map(Value::from)
}
