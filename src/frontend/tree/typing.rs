//! The kinds of value, and which an unquoted scalar is in YAML 1.1, by the patterns of PyYAML's resolver.

use std::fmt;

use crate::ir::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What [`super::Node::at`] gives for a key that is not there.
    Absent,
    Null,
    Bool,
    Int,
    Float,
    /// An unquoted YAML date or time.
    Date,
    Str,
    List,
    Map,
}

/// "a list", for messages.
impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Absent => "missing",
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Int | Self::Float => "a number",
            Self::Date => "a date",
            Self::Str => "text",
            Self::List => "a list",
            Self::Map => "a mapping",
        })
    }
}

pub fn kind(text: &str) -> Kind {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Kind::Bool,
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Kind::Bool,
        _ if !matches!(text.as_bytes()[0], b'0'..=b'9' | b'+' | b'-' | b'.') => Kind::Str,
        _ if is_int(unsigned(text)) => Kind::Int,
        _ if is_float(text) => Kind::Float,
        _ if date_fields(text).is_some() => Kind::Date,
        _ => Kind::Str,
    }
}

/// The value of a scalar of a known kind. JSON's scalars are written the same way.
pub fn value(kind: Kind, text: &str) -> Value {
    match kind {
        Kind::Absent => Value::Unset,
        Kind::Null => Value::Null,
        Kind::Bool => ["true", "yes", "on"].iter().any(|word| text.eq_ignore_ascii_case(word)).into(),
        Kind::Int => int(text).unwrap_or(Value::Null),
        Kind::Float => float(text).map_or(Value::Null, Value::Float),
        _ => text.into(),
    }
}

/// Whether PyYAML can build a value of this kind from the text. It cannot from `0x_` or `2024-13-01`.
pub fn is_buildable(kind: Kind, text: &str) -> bool {
    match kind {
        Kind::Bool => self::kind(&text.to_ascii_lowercase()) == Kind::Bool,
        Kind::Int => int(text).is_some(),
        Kind::Float => float(text).is_some(),
        Kind::Date => date_fields(text).is_some_and(is_real_date),
        _ => true,
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn all_digits(text: &str, radix: u32) -> bool {
    text.bytes().all(|byte| byte == b'_' || char::from(byte).is_digit(radix))
}

/// Decimal digits, then any base-60 places such as `:30`.
fn is_whole(text: &str) -> bool {
    let mut places = text.split(':');
    let is_place = |place: &str| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    text.starts_with(|first: char| first.is_ascii_digit())
        && places.next().is_some_and(|first| all_digits(first, 10))
        && places.all(is_place)
}

fn split_radix(text: &str) -> (u32, &str) {
    match text.as_bytes() {
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    }
}

fn is_int(text: &str) -> bool {
    match split_radix(text) {
        (10, digits) => is_whole(digits),
        (radix, digits) => !digits.is_empty() && all_digits(digits, radix),
    }
}

fn is_float(text: &str) -> bool {
    let Some((whole, rest)) = unsigned(text).split_once('.') else { return false };
    if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return true;
    }
    let (fraction, exponent) = rest.split_once(['e', 'E']).map_or((rest, None), |(a, b)| (a, Some(b)));
    let is_exponent = |text: &str| {
        let digits = text.strip_prefix(['+', '-']).unwrap_or("");
        !whole.contains(':') && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let starts_well = match whole {
        "" => matches!(text.as_bytes(), [b'.', b'0'..=b'9', ..]),
        _ => is_whole(whole),
    };
    starts_well && all_digits(fraction, 10) && exponent.is_none_or(is_exponent)
}

/// An integer past 64 bits becomes a float.
fn int(text: &str) -> Option<Value> {
    if !text.starts_with(['0', '+', '-'])
        && let Ok(number) = text.parse::<i64>()
    {
        return Some(number.into());
    }
    let digits = unsigned(text).replace('_', "");
    let (radix, digits) = split_radix(&digits);
    let add = |sum: i128, place| sum.checked_mul(60)?.checked_add(i128::from_str_radix(place, radix).ok()?);
    let Some(size) = digits.split(':').try_fold(0, add) else {
        return float(text).filter(|_| radix == 10 && is_whole(digits)).map(Value::Float);
    };
    let number = if text.starts_with('-') { -size } else { size };
    Some(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
}

fn float(text: &str) -> Option<f64> {
    let digits = unsigned(text).replace('_', "").to_ascii_lowercase();
    let size = match &*digits {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        _ => digits.split(':').try_fold(0.0, |sum, place| Some(sum * 60.0 + place.parse::<f64>().ok()?))?,
    };
    Some(if text.starts_with('-') { -size } else { size })
}

/// Year, month, day, hour, minute, second and the zone's hours.
fn date_fields(text: &str) -> Option<[u32; 7]> {
    let rest = &mut &*text;
    let year = digits(rest, "", 4, 4)?;
    let (month, day) = (digits(rest, "-", 1, 2)?, digits(rest, "-", 1, 2)?);
    if rest.is_empty() {
        return (text.len() == 10).then_some([year, month, day, 0, 0, 0, 0]);
    }
    *rest =
        rest.strip_prefix(['T', 't']).or_else(|| Some(rest.strip_prefix(' ')?.trim_start_matches(' ')))?;
    let (hour, minute, second) =
        (digits(rest, "", 1, 2)?, digits(rest, ":", 2, 2)?, digits(rest, ":", 2, 2)?);
    if let Some(fraction) = rest.strip_prefix('.') {
        *rest = fraction.trim_start_matches(|digit: char| digit.is_ascii_digit());
    }
    *rest = rest.trim_start_matches(' ');
    let mut zone = 0;
    if !matches!(*rest, "" | "Z") {
        *rest = rest.strip_prefix(['+', '-'])?;
        zone = digits(rest, "", 1, 2)?;
        if !rest.is_empty() {
            digits(rest, ":", 2, 2).filter(|_| rest.is_empty())?;
        }
    }
    Some([year, month, day, hour, minute, second, zone])
}

/// Takes `before` and a number of `fewest` to `most` digits off `rest`.
fn digits(rest: &mut &str, before: &str, fewest: usize, most: usize) -> Option<u32> {
    let text = rest.strip_prefix(before)?;
    let length = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    *rest = &text[length..];
    text[..length].parse().ok().filter(|_| length >= fewest)
}

fn is_real_date([year, month, day, hour, minute, second, zone]: [u32; 7]) -> bool {
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    year > 0 && (1..=days).contains(&day) && hour < 24 && minute < 60 && second < 60 && zone < 24
}
