//! Values as Python prints them, which is what ELITEA and Dify put into text.
//!
//! A list or record is left unfinished once its text is past [`MAX_TEXT_BYTES`], which no operator may give.

use std::borrow::Cow;
use std::fmt::Write;

use super::{MAX_TEXT_BYTES, Value};

impl Value {
    /// Python's `str`. An unset value is empty, as in Jinja.
    pub fn python_text(&self) -> Cow<'_, str> {
        match self {
            Self::Unset => "".into(),
            Self::Str(text) => text.as_str().into(),
            other => other.python_repr().into(),
        }
    }

    /// Appends [`Self::python_text`].
    pub fn write_python_text(&self, out: &mut String) {
        match self {
            Self::Unset | Self::Str(_) => *out += &self.python_text(),
            other => Style::Repr.value(other, out),
        }
    }

    pub fn python_repr(&self) -> String {
        self.written(Style::Repr)
    }

    /// Python's `json.dumps`, with its spaces.
    pub fn python_json(&self, ensure_ascii: bool) -> String {
        self.written(Style::Json { ensure_ascii })
    }

    fn written(&self, style: Style) -> String {
        let mut out = String::new();
        style.value(self, &mut out);
        out
    }
}

#[derive(Clone, Copy)]
enum Style {
    Repr,
    Json { ensure_ascii: bool },
}

impl Style {
    fn word(self, repr: &'static str, json: &'static str) -> &'static str {
        if matches!(self, Self::Repr) { repr } else { json }
    }

    fn value(self, value: &Value, out: &mut String) {
        match value {
            _ if out.len() > MAX_TEXT_BYTES => {}
            Value::Unset => *out += self.word("Undefined", "null"),
            Value::Null => *out += self.word("None", "null"),
            Value::Bool(true) => *out += self.word("True", "true"),
            Value::Bool(false) => *out += self.word("False", "false"),
            Value::Int(number) => _ = write!(out, "{number}"),
            Value::Float(number) => self.float(*number, out),
            Value::Str(text) => self.text(text, out),
            Value::List(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    *out += if index == 0 { "" } else { ", " };
                    self.value(item, out);
                }
                out.push(']');
            }
            Value::Record(fields) => {
                out.push('{');
                for (index, (key, field)) in fields.iter().enumerate() {
                    *out += if index == 0 { "" } else { ", " };
                    self.text(key, out);
                    *out += ": ";
                    self.value(field, out);
                }
                out.push('}');
            }
        }
    }

    fn float(self, number: f64, out: &mut String) {
        if number.is_nan() {
            *out += self.word("nan", "NaN");
        } else if number.is_infinite() {
            *out += if number < 0.0 { "-" } else { "" };
            *out += self.word("inf", "Infinity");
        } else {
            // Rust's debug form turns to an exponent at the same sizes; Python signs and pads it.
            let shortest = format!("{number:?}");
            match shortest.split_once('e') {
                Some((digits, exponent)) => _ = write!(out, "{digits}e{:+03}", exponent.parse().unwrap_or(0)),
                None => *out += &shortest,
            }
        }
    }

    fn text(self, text: &str, out: &mut String) {
        match self {
            Self::Repr => quote_as_python(text, out),
            Self::Json { ensure_ascii } => {
                for character in serde_json::Value::from(text).to_string().chars() {
                    if character < '\x7f' || !ensure_ascii {
                        out.push(character);
                    } else {
                        for unit in character.encode_utf16(&mut [0; 2]) {
                            _ = write!(out, "\\u{unit:04x}");
                        }
                    }
                }
            }
        }
    }
}

fn quote_as_python(text: &str, out: &mut String) {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.push(quote);
    for character in text.chars() {
        match (character, character as u32) {
            ('\n', _) => *out += "\\n",
            ('\r', _) => *out += "\\r",
            ('\t', _) => *out += "\\t",
            _ if character == quote || character == '\\' => out.extend(['\\', character]),
            _ if is_printable(character) => out.push(character),
            (_, code @ ..0x100) => _ = write!(out, "\\x{code:02x}"),
            (_, code @ ..0x10000) => _ = write!(out, "\\u{code:04x}"),
            (_, code) => _ = write!(out, "\\U{code:08x}"),
        }
    }
    out.push(quote);
}

/// Rust escapes the same categories as Python, and combining marks only at the start of a text.
fn is_printable(character: char) -> bool {
    match character {
        ..='\x7f' => !character.is_ascii_control(),
        _ => format!("a{character}").escape_debug().count() == 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_as_python_does() {
        let value =
            Value::from_json(r#"{"a": [1, 2.0, 1e16, 0.00001, null, true], "it's": "é\n\u00a0"}"#).unwrap();
        assert_eq!(value.python_repr(), r#"{'a': [1, 2.0, 1e+16, 1e-05, None, True], "it's": 'é\n\xa0'}"#);
        assert_eq!(
            value.python_json(true),
            r#"{"a": [1, 2.0, 1e+16, 1e-05, null, true], "it's": "\u00e9\n\u00a0"}"#
        );
    }
}
