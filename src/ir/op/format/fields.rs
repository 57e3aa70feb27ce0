//! `str.format`: a template's pieces, and the fields between its braces.

use std::ops::Range;

use super::spec::Spec;
use crate::ir::value::text_fits;
use crate::ir::{Op, Record, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// What stands between a pair of braces.
    Field(&'a str),
    /// Where Python raises a `ValueError`. It ends the pieces.
    Fault(&'static str),
}

/// The pieces of a template with their ranges. Python reads no further than the first that fails.
pub fn pieces(template: &str) -> impl Iterator<Item = (Range<usize>, Piece<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &template[at..];
        let (length, piece) = match rest.as_bytes() {
            [] => return None,
            [b'{', b'{', ..] | [b'}', b'}', ..] => (2, Piece::Text(&rest[..1])),
            [b'}', ..] => (1, Piece::Fault("this `}` closes nothing")),
            [b'{', ..] => match field_length(&rest.as_bytes()[1..]) {
                Ok(length) => (length + 2, Piece::Field(&rest[1..=length])),
                Err(why) => (1, Piece::Fault(why)),
            },
            bytes => {
                let length = memchr::memchr2(b'{', b'}', bytes).unwrap_or(bytes.len());
                (length, Piece::Text(&rest[..length]))
            }
        };
        let range = at..at + length;
        at = if matches!(piece, Piece::Fault(_)) { template.len() } else { range.end };
        Some((range, piece))
    })
}

/// The length of a name with its keys and attributes, up to a conversion, format or brace.
fn path_length(field: &[u8]) -> usize {
    let mut in_key = false;
    let ends_path = |&byte: &u8| {
        in_key = byte == b'[' || in_key && byte != b']';
        !in_key && b"{}:!".contains(&byte)
    };
    field.iter().position(ends_path).unwrap_or(field.len())
}

fn field_length(rest: &[u8]) -> Result<usize, &'static str> {
    let path = path_length(rest);
    match rest[path..] {
        [b'{', ..] => return Err("another `{` comes before this one is closed"),
        [b'!', _, after, ..] if !b":}".contains(&after) => return Err("a `!` follows this `{`"),
        _ => {}
    }
    let mut depth = 1;
    let closes = |&byte: &u8| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    rest[path..].iter().position(closes).map(|length| path + length).ok_or("this `{` is never closed")
}

/// `name[key].attribute!conversion:format`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    pub name: &'a str,
    /// The keys and attributes after the name.
    pub path: &'a str,
    conversion: &'a str,
    format: &'a str,
}

impl<'a> Field<'a> {
    pub fn new(field: &'a str) -> Self {
        let (head, tail) = field.split_at(path_length(field.as_bytes()));
        let (name, path) = head.split_at(head.find(['.', '[']).unwrap_or(head.len()));
        let (conversion, format) = tail.split_once(':').unwrap_or((tail, ""));
        Self { name, path, conversion, format }
    }

    pub fn is_bare(&self) -> bool {
        [self.path, self.conversion, self.format] == [""; 3]
    }

    pub fn render(&self, value: &Value) -> Result<String, String> {
        let value = follow(value, self.path)?;
        let value = match self.conversion {
            "" => value,
            "!s" => value.python_text().into_owned().into(),
            "!r" | "!a" => value.python_repr().into(),
            other => return Err(format!("`{other}` is no conversion")),
        };
        if self.format.is_empty() {
            return Ok(value.python_text().into_owned());
        }
        Spec::parse(self.format)
            .and_then(|spec| spec.write(&value))
            .ok_or_else(|| format!("the format `{}` does not fit {}", self.format, value.kind()))
    }
}

fn follow(value: &Value, mut path: &str) -> Result<Value, String> {
    let mut value = value.clone();
    while !path.is_empty() {
        let Some((key, rest)) = path.strip_prefix('[').and_then(|path| path.split_once(']')) else {
            return Err(format!("{} has no attribute `{}`", value.kind(), path.trim_start_matches('.')));
        };
        let index = key.parse::<u32>().map_or_else(|_| key.into(), |index| Value::Int(index.into()));
        (value, path) = (Op::Index.apply(&[value, index])?, rest);
    }
    Ok(value)
}

/// `template.format(*positional, **named)`.
pub fn fill(template: &str, positional: &[Value], named: &Record) -> Result<String, String> {
    let mut unused = positional.iter();
    let mut find = |name: &str| {
        let found = match name.parse::<usize>() {
            Ok(place) => positional.get(place),
            Err(_) if name.is_empty() => unused.next(),
            Err(_) => named.get(name),
        };
        found.ok_or_else(|| format!("there is no value for `{{{name}}}`"))
    };
    expand(template, |field| {
        let value = find(field.name)?;
        let format = expand(field.format, |inner| inner.render(find(inner.name)?))?;
        Field { format: &format, ..field }.render(value)
    })
}

fn expand(template: &str, mut render: impl FnMut(Field) -> Result<String, String>) -> Result<String, String> {
    let mut text = String::new();
    for (_, piece) in pieces(template) {
        match piece {
            Piece::Text(plain) => text += plain,
            Piece::Field(field) => text += &render(Field::new(field))?,
            Piece::Fault(why) => return Err(format!("in the format, {why}")),
        }
        text_fits(text.len())?;
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_reads_as_one_field_and_a_lone_brace_as_a_fault() {
        let read = |template| pieces(template).map(|(_, piece)| piece).collect::<Vec<_>>();
        assert_eq!(read(r#"{"a": {"b": 1}}"#), [Piece::Field(r#""a": {"b": 1}"#)]);
        assert_eq!(read("{{x}}"), [Piece::Text("{"), Piece::Text("x"), Piece::Text("}")]);
        assert!(matches!(read("a { b")[..], [Piece::Text("a "), Piece::Fault(_)]));
    }

    #[test]
    fn fields_render_as_in_python() {
        let render = |field, value: Value| Field::new(field).render(&value).ok();
        assert_eq!(render("x:*^7.2", "abc".into()).unwrap(), "**ab***");
        assert_eq!(render("x:,.1f", (-1234567.25).into()).unwrap(), "-1,234,567.2");
        assert_eq!(render("x[1]!r", Value::list(["a".into(), "b".into()])).unwrap(), "'b'");
        assert_eq!(render("x:.2f", "1.5".into()), None);
        assert_eq!(render("x.key", "text".into()), None);
    }
}
