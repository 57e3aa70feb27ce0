//! Between text and other values, as in Python.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use regex::Regex;

use crate::ir::value::{MAX_TEXT_BYTES, text_fits};
use crate::ir::{Evaluated, List, Value};

/// All but the unreserved characters of RFC 3986.
pub(super) const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const BYTES_OF_A_NUMBER: usize = 8;

pub(super) fn join(values: &[Value], separator: &str) -> Evaluated {
    let guess = |value: &Value| value.as_str().map_or(BYTES_OF_A_NUMBER, str::len) + separator.len();
    let length = values.iter().map(guess).fold(0, usize::saturating_add);
    let mut text = String::with_capacity(length.min(MAX_TEXT_BYTES));
    for (index, value) in values.iter().enumerate() {
        text += if index == 0 { "" } else { separator };
        value.write_python_text(&mut text);
        text_fits(text.len())?;
    }
    Ok(text.into())
}

/// The parts of a text, as a list.
pub(super) fn texts<'a>(parts: impl Iterator<Item = &'a str>) -> Evaluated {
    List::gather(parts.map(|part| Ok(part.into()))).map(Value::List)
}

pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

/// Python's `int(text)`.
pub fn parse_int(text: &str) -> Option<i64> {
    parse_number(text)
}

/// Python's `float(text)`.
pub fn parse_float(text: &str) -> Option<f64> {
    parse_number(text)
}

fn parse_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let text = text.trim();
    if !text.is_ascii() {
        return parse_number(&text.chars().map(as_ascii).collect::<Option<String>>()?);
    }
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let separates_digits = |(at, _): (usize, _)| is_digit(at.wrapping_sub(1)) && is_digit(at + 1);
    text.parse().ok().or_else(|| {
        text.match_indices('_').all(separates_digits).then(|| text.replace('_', "").parse().ok())?
    })
}

/// A digit of any script as its ASCII one.
fn as_ascii(character: char) -> Option<char> {
    static DIGIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d").expect("it is a pattern"));
    if character.is_ascii() {
        return Some(character);
    }
    // Unicode has its digits in runs from zero to nine.
    let is_digit = |digit: &char| digit.is_numeric() && DIGIT.is_match(digit.encode_utf8(&mut [0; 4]));
    let before = ('\0'..=character).rev().take_while(is_digit).count().checked_sub(1)?;
    char::from_digit(before as u32 % 10, 10)
}

pub(super) fn to_int(value: &Value) -> Evaluated {
    let number = match value {
        Value::Str(text) => parse_int(text),
        Value::Float(number) => (number.abs() < i64::MAX as f64).then_some(*number as i64),
        other => other.as_int(),
    };
    number.map(Value::Int).ok_or_else(|| not_a("an integer", value))
}

pub(super) fn to_float(value: &Value) -> Evaluated {
    value
        .as_str()
        .map_or_else(|| value.as_number(), parse_float)
        .map(Value::Float)
        .ok_or_else(|| not_a("a number", value))
}

fn not_a(wanted: &str, value: &Value) -> String {
    match value {
        Value::Str(text) if text.len() < 80 => format!("{} is not {wanted}", value.to_json()),
        _ => format!("cannot make {wanted} of {}", value.kind()),
    }
}
