//! Writes YAML that PyYAML reads back as the same value. Libraries for YAML 1.2 leave `no` and `1:30` bare.

use std::fmt::Write;

use crate::ir::{Record, Value};

/// A collection that would be wider than this in brackets gets a line for each entry.
const FLOW_COLUMNS: usize = 72;

pub(super) fn document(fields: &Record) -> String {
    block(fields) + "\n"
}

/// A map with one line or more for each key, indented as if it began at the margin.
fn block(fields: &Record) -> String {
    let entry = |(key, value): (&String, &Value)| {
        let source = nested(value);
        format!("{}:{}{source}", scalar(key), if source.starts_with('\n') { "" } else { " " })
    };
    Vec::from_iter(fields.iter().map(entry)).join("\n")
}

/// A value as it follows a key.
fn nested(value: &Value) -> String {
    if let Some(literal) = value.as_str().and_then(literal) {
        return indented(&literal);
    }
    let flow = flow(value);
    let fits = flow.len() <= FLOW_COLUMNS;
    match value {
        Value::Record(fields)
            if !fields.is_empty() && (!fits || fields.values().any(|field| field.as_record().is_some())) =>
        {
            indented(&format!("\n{}", block(fields)))
        }
        Value::List(items) if !fits => {
            indented(&String::from_iter(items.iter().map(|each| format!("\n{}", item(each)))))
        }
        _ => flow,
    }
}

pub(super) fn item(value: &Value) -> String {
    format!(
        "- {}",
        value
            .as_record()
            .filter(|fields| !fields.is_empty())
            .map_or_else(|| flow(value), |fields| indented(&block(fields)))
    )
}

/// Indents every line but the first, leaving empty ones empty.
fn indented(source: &str) -> String {
    let mut lines = source.split('\n');
    let first = lines.next().unwrap_or("").to_owned();
    lines.fold(first, |all, line| all + if line.is_empty() { "\n" } else { "\n  " } + line)
}

pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::Str(text) => scalar(text),
        Value::Float(number) if number.is_nan() => ".nan".into(),
        Value::Float(number) if number.is_infinite() => if *number < 0.0 { "-.inf" } else { ".inf" }.into(),
        // YAML 1.1 takes a number with an exponent for a float only if it has a point too.
        Value::Float(_) if !value.python_repr().contains('.') => value.python_repr().replace('e', ".0e"),
        Value::Float(_) => value.python_repr(),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(", ")),
        Value::Record(fields) => {
            let entries = fields.iter().map(|(key, field)| format!("{}: {}", scalar(key), flow(field)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        other => other.to_json(),
    }
}

fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn literal(text: &str) -> Option<String> {
    let (header, content) = text.strip_suffix('\n').map_or(("|-", text), |content| ("|", content));
    let is_exact = content.contains('\n')
        && !content.starts_with(char::is_whitespace)
        && !content.ends_with(char::is_whitespace)
        && content.chars().all(|character| character == '\n' || is_printable(character));
    is_exact.then(|| format!("{header}\n{content}"))
}

fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 7] = ["yes", "no", "on", "off", "true", "false", "null"];
    let is_words = text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !text.ends_with(' ')
        && text.chars().all(|character| character.is_alphanumeric() || "_-. ".contains(character));
    if is_words && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text)) {
        return text.into();
    }
    if text.contains(['"', '\\']) && text.chars().all(is_printable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::new();
    for character in Value::from(text).to_json().chars() {
        _ = if is_printable(character) {
            quoted.write_char(character)
        } else {
            write!(quoted, "\\u{:04x}", character as u32)
        };
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::tree::Tree;
    use crate::source::Snippet;

    #[test]
    fn any_text_reads_back_the_same() {
        let pieces = [
            "no", "1:30", "a", " ", "\n", "\t", "#", ": ", "- ", "'", "\"", "\\", "{", ",", "?", "---", "é",
            "\u{85}", "\r",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text =
                String::from_iter((0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]));
            let inner = Value::record([
                (text.as_str(), text.as_str().into()),
                ("long", "x".repeat(random.usize(..80)).into()),
            ]);
            let fields = Record::from_iter([
                ("nodes".into(), Value::list([inner, 1e16.into()])),
                ("last".into(), text.as_str().into()),
            ]);
            let written = document(&fields);
            assert_eq!(
                Tree::yaml(&Snippet::verbatim(&written, 0)).root().to_value(),
                fields.into(),
                "{written}"
            );
        }
    }
}
