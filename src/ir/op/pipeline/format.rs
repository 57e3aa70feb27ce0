//! Python's `str.format`, which fills `fstring` mappings and tasks.

use std::ops::Range;

use crate::ir::Value;
use crate::ir::value::MAX_TEXT_BYTES;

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
        formatted(&value, self.format)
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
        (value, path) = (crate::ir::Op::Index.apply(&[value, index])?, rest);
    }
    Ok(value)
}

/// `[[fill]align][0][width][,][.precision][type]`, for the types `s`, `d`, `f` and `%`.
fn formatted(value: &Value, format: &str) -> Option<String> {
    let (padding, rest) = match format.char_indices().take(2).filter(|(_, each)| "<>^".contains(*each)).last()
    {
        Some((at, _)) => format.split_at(at + 1),
        None => ("", format),
    };
    let (width, rest) = digits(rest);
    let (is_grouped, rest) = rest.strip_prefix(',').map_or((false, rest), |rest| (true, rest));
    let (precision, kind) = rest.strip_prefix('.').map_or(("", rest), digits);
    let precision = precision.parse::<u16>().ok().map(usize::from);
    let text = match (value, kind, value.as_number()) {
        (Value::Str(text), "" | "s", _) if !is_grouped => {
            text.chars().take(precision.unwrap_or(usize::MAX)).collect()
        }
        (Value::Int(_), "" | "d", _) | (Value::Float(_), "", _) if precision.is_none() => {
            value.python_text().into_owned()
        }
        (_, "f", Some(number)) => format!("{number:.*}", precision.unwrap_or(6)),
        (_, "%", Some(number)) => format!("{:.*}%", precision.unwrap_or(6), number * 100.0),
        _ => return None,
    };
    let text = if is_grouped { grouped(&text) } else { text };
    let mut padding = padding.chars().rev();
    let align = padding.next().unwrap_or(if value.as_str().is_some() { '<' } else { '>' });
    let fill = padding.next().unwrap_or(if width.starts_with('0') { '0' } else { ' ' }).to_string();
    let width =
        if width.is_empty() { 0 } else { width.parse().ok().filter(|&n: &usize| n < MAX_TEXT_BYTES)? };
    let gap = width.saturating_sub(text.chars().count());
    let before = match align {
        '<' => 0,
        '^' => gap / 2,
        _ => gap,
    };
    Some(fill.repeat(before) + &text + &fill.repeat(gap - before))
}

fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|each: char| !each.is_ascii_digit()).unwrap_or(text.len()))
}

fn grouped(number: &str) -> String {
    let sign = usize::from(number.starts_with('-'));
    let whole = digits(&number[sign..]).0.len();
    let mut text = number.to_owned();
    for from_end in (3..whole).step_by(3) {
        text.insert(sign + whole - from_end, ',');
    }
    text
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
