//! The filters that give text.

use std::fmt::Write;

use percent_encoding::utf8_percent_encode;

use super::arguments::{Arguments, text};
use super::{bridge, methods, strings};
use crate::ir::op::format::printf;
use crate::ir::op::text::{RESERVED, is_space};
use crate::ir::value::{list_fits, text_fits};
use crate::ir::{Evaluated, List, Op, Value};

/// Wrapping takes many times the memory of its text.
const MAX_WRAPPED_BYTES: usize = 4 << 20;

/// Gives `None` if it has no filter of this name. `written` is `value` as Python's `str` gives it.
pub(super) fn filter(
    name: &str,
    written: &str,
    value: &Value,
    arguments: Arguments,
) -> Result<Option<Value>, String> {
    let as_text = |position, name| arguments.required(position, name).map(Value::python_text);
    text_fits(written.len())?;
    Ok(Some(match name {
        "string" | "safe" => written.into(),
        "lower" | "upper" | "capitalize" => strings::method(name, written, arguments)?,
        "trim" => strings::method("strip", written, arguments)?,
        "center" => strings::method(
            name,
            written,
            Arguments::positional(&[arguments.integer(0, "width", 80)?.into()]),
        )?,
        "replace" => strings::replace(
            written,
            &as_text(0, "old")?,
            &as_text(1, "new")?,
            arguments.integer(2, "count", -1)?,
        )?,
        "title" => {
            strings::title(written, |character| character.is_whitespace() || "-({[<".contains(character))
                .into()
        }
        "e" | "escape" | "forceescape" => escape(written).into(),
        "wordcount" => {
            let is_gap = |character: char| !character.is_alphanumeric() && character != '_';
            written.split(is_gap).filter(|word| !word.is_empty()).count().into()
        }
        "format" if arguments.named().next().is_some() => {
            printf(written, &[arguments.record_of_named().into()])?.into()
        }
        "format" => printf(written, arguments.positional)?.into(),
        "striptags" => strip_tags(written).into(),
        "urlencode" => url_encode(value, written)?,
        "wordwrap" => wrap(text(value)?, arguments)?,
        "indent" => indent(text(value)?, arguments)?,
        "truncate" => truncate(value, arguments)?,
        "pprint" => with_sorted_keys(value).python_repr().into(),
        "tojson" => to_json(value, arguments.given(0, "indent"))?,
        "split_by_words" => {
            let words: Vec<_> = text(value)?.split_whitespace().collect();
            let size = arguments.count(0, "chunk_size", 100)?;
            if size == 0 {
                return Err("`chunk_size` must be above zero".into());
            }
            Value::list(words.chunks(size).map(|chunk| chunk.join(" ").into()))
        }
        "split_by_regex" => split_by_regex(text(value)?, text(arguments.required(0, "pattern")?)?)?,
        _ => return Ok(None),
    }))
}

pub(super) fn escape(text: &str) -> String {
    html_escape::encode_text(text).replace('"', "&#34;").replace('\'', "&#39;")
}

fn strip_tags(html: &str) -> String {
    let without = |text: &str, opener, closer| {
        let (mut kept, mut rest) = (String::new(), text);
        while let Some((before, inside)) = rest.split_once(opener)
            && let Some((_, after)) = inside.split_once(closer)
        {
            kept += before;
            rest = after;
        }
        kept + rest
    };
    let prose = without(&without(html, "<!--", "-->"), "<", ">");
    let words: Vec<_> = prose.split(is_space).filter(|word| !word.is_empty()).collect();
    html_escape::decode_html_entities(&words.join(" ")).into()
}

/// A text as a path, and a dict or a list of pairs as a query.
fn url_encode(value: &Value, written: &str) -> Evaluated {
    let encode = |part: &str| utf8_percent_encode(part, RESERVED).to_string();
    let pairs = match value {
        Value::Record(_) => methods::pairs(value)?,
        Value::List(pairs) => pairs.to_vec(),
        _ => return Ok(encode(written).replace("%2F", "/").into()),
    };
    let field = |pair: &Value| match pair.as_list() {
        Some([key, value]) => {
            Ok([key, value].map(|part| encode(&part.python_text())).join("=").replace("%20", "+").into())
        }
        _ => Err(format!("a query is made of pairs, not of {}", pair.kind())),
    };
    Op::Join.apply(&[Value::List(List::gather(pairs.iter().map(field))?), "&".into()])
}

fn wrap(prose: &str, arguments: Arguments) -> Evaluated {
    if prose.len() > MAX_WRAPPED_BYTES {
        return Err(format!("`wordwrap` takes at most {} MB", MAX_WRAPPED_BYTES >> 20));
    }
    let options = [
        arguments.integer(0, "width", 79)?.into(),
        arguments.get(1, "break_long_words").is_none_or(Value::is_truthy).into(),
        arguments.get(3, "break_on_hyphens").is_none_or(Value::is_truthy).into(),
    ];
    let keywords = ["width", "break_long_words", "break_on_hyphens"].map(String::from);
    let wrapped = bridge::stock_filter("wordwrap", &prose.into(), Arguments::new(&options, &keywords))?;
    strings::replace(text(&wrapped)?, "\n", arguments.given(2, "wrapstring").map_or(Ok("\n"), text)?, -1)
}

fn indentation(width: &Value) -> Result<String, String> {
    let spaces =
        if width.as_str().is_some() { width.clone() } else { Op::Mul.apply(&[" ".into(), width.clone()])? };
    Ok(spaces.python_text().into_owned())
}

fn indent(text: &str, arguments: Arguments) -> Evaluated {
    let margin = indentation(arguments.get(0, "width").unwrap_or(&4.into()))?;
    let (indents_first, indents_blank) = (arguments.flag(1, "first"), arguments.flag(2, "blank"));
    let mut indented = String::new();
    for (index, line) in strings::lines(&format!("{text}\n"), false).enumerate() {
        let is_indented = if index == 0 { indents_first } else { indents_blank || !line.is_empty() };
        indented.extend([if index == 0 { "" } else { "\n" }, if is_indented { &margin } else { "" }, line]);
        text_fits(indented.len())?;
    }
    Ok(indented.into())
}

fn truncate(value: &Value, arguments: Arguments) -> Evaluated {
    let length = arguments.count(0, "length", 255)?;
    let end = arguments.get(2, "end").map_or(Ok("..."), text)?;
    let room = length.checked_sub(end.chars().count()).ok_or("`length` is shorter than `end`")?;
    let longest = Value::from(length.saturating_add(arguments.count(3, "leeway", 5)?).min(i64::MAX as usize));
    if Op::Le.apply(&[Op::Len.apply(std::slice::from_ref(value))?, longest])?.is_truthy() {
        return Ok(value.clone());
    }
    let kept: String = text(value)?.chars().take(room).collect();
    let last_space = kept.rfind(' ').filter(|_| !arguments.flag(1, "killwords"));
    Ok(format!("{}{end}", &kept[..last_space.unwrap_or(kept.len())]).into())
}

fn with_sorted_keys(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(with_sorted_keys)),
        Value::Record(fields) => {
            let mut fields: Vec<_> =
                fields.iter().map(|(key, field)| (key, with_sorted_keys(field))).collect();
            fields.sort_by_key(|(key, _)| *key);
            Value::record(fields)
        }
        plain => plain.clone(),
    }
}

/// Jinja2 sorts the keys, and escapes what would end an HTML attribute or script.
fn to_json(value: &Value, indent: Option<&Value>) -> Evaluated {
    let mut json = String::new();
    write_json(&with_sorted_keys(value), indent.map(indentation).transpose()?.as_deref(), 0, &mut json)?;
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '<' | '>' | '&' | '\'' => _ = write!(escaped, "\\u{:04x}", character as u32),
            _ => escaped.push(character),
        }
    }
    Ok(escaped.into())
}

fn write_json(value: &Value, indent: Option<&str>, depth: usize, out: &mut String) -> Result<(), String> {
    let (entries, brackets): (Vec<_>, _) = match value {
        Value::Unset => return Err("an undefined value cannot be written as JSON".into()),
        Value::List(items) if !items.is_empty() => {
            (items.iter().map(|item| (None, item)).collect(), ['[', ']'])
        }
        Value::Record(fields) if !fields.is_empty() => {
            (fields.iter().map(|(key, field)| (Some(key), field)).collect(), ['{', '}'])
        }
        plain => {
            *out += &plain.python_json(true);
            return Ok(());
        }
    };
    let line = |depth| indent.map(|indent| format!("\n{}", indent.repeat(depth)));
    out.push(brackets[0]);
    for (index, (key, entry)) in entries.into_iter().enumerate() {
        *out += if index == 0 { "" } else { "," };
        *out += line(depth + 1).as_deref().unwrap_or(if index == 0 { "" } else { " " });
        out.extend(key.map(|key| Value::from(key.as_str()).python_json(true) + ": "));
        text_fits(out.len())?;
        write_json(entry, indent, depth + 1, out)?;
    }
    out.extend(line(depth));
    out.push(brackets[1]);
    Ok(())
}

/// As in Python, what the groups match comes between the parts.
fn split_by_regex(text: &str, pattern: &str) -> Evaluated {
    let pattern = regex::Regex::new(pattern).map_err(|why| format!("wfc cannot use the pattern: {why}"))?;
    let (mut parts, mut start) = (Vec::new(), 0);
    for found in pattern.captures_iter(text) {
        let whole = found.get_match();
        parts.push(Value::from(&text[start..whole.start()]));
        parts.extend(
            found.iter().skip(1).map(|group| group.map_or(Value::Null, |group| group.as_str().into())),
        );
        list_fits(parts.len())?;
        start = whole.end();
    }
    parts.push(text[start..].into());
    Ok(parts.into())
}
