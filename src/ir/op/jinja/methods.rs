//! The methods of Python's texts, lists and dicts that leave them as they are.

use rustc_hash::FxHashSet;

use super::arguments::{Arguments, text};
use super::{bridge, formats};
use crate::ir::op::text::texts;
use crate::ir::value::text_fits;
use crate::ir::{Evaluated, Kinds, Op, Value};

/// How Python starts to print a method that is not called.
pub(super) const METHOD_PREFIX: &str = "<built-in method ";

#[rustfmt::skip]
const METHODS: [(Kinds, &str, &[&str]); 3] = [
    (Kinds::RECORD, "dict", &["clear", "copy", "get", "items", "keys", "pop", "setdefault", "update", "values"]),
    (Kinds::LIST, "list", &[
        "append", "clear", "copy", "count", "extend", "index", "insert", "pop", "remove", "reverse", "sort",
    ]),
    (Kinds::STR, "str", &[
        "capitalize", "center", "count", "find", "format", "index", "join", "lower", "replace", "split", "strip",
        "title", "upper",
    ]),
];

/// The names of the two items of each pair that `groupby` gives.
const GROUP_FIELDS: [&str; 2] = ["grouper", "list"];

/// Whether `value.name` may be a method or the like, and so differ from `value['name']`.
pub fn is_method(name: &str) -> bool {
    GROUP_FIELDS.contains(&name) || METHODS.iter().any(|(_, _, names)| names.contains(&name))
}

pub fn is_mutating(name: &str) -> bool {
    matches!(
        name,
        "append"
            | "clear"
            | "extend"
            | "insert"
            | "pop"
            | "remove"
            | "reverse"
            | "setdefault"
            | "sort"
            | "update"
    )
}

pub(super) fn attribute(value: &Value, name: &str) -> Evaluated {
    match METHODS.iter().find(|(kind, _, names)| *kind == value.kind() && names.contains(&name)) {
        Some((_, class, _)) => Ok(format!("{METHOD_PREFIX}{name} of {class} object>").into()),
        None if let (Some(group @ [_, Value::List(_)]), Some(index)) =
            (value.as_list(), GROUP_FIELDS.iter().position(|field| *field == name)) =>
        {
            Ok(group[index].clone())
        }
        None if value.is_set() => Ok(value.get(name).cloned().unwrap_or_default()),
        None => Err(format!("an undefined value has no `{name}`")),
    }
}

pub(super) fn pairs(value: &Value) -> Result<Vec<Value>, String> {
    let fields = value.as_record().ok_or_else(|| format!("{} has no fields", value.kind()))?;
    Ok(fields.iter().map(|(key, field)| Value::list([key.as_str().into(), field.clone()])).collect())
}

pub(super) fn apply(name: &str, value: &Value, arguments: Arguments) -> Evaluated {
    match (value, name, arguments.positional) {
        (Value::Str(own), ..) => of_text(name, own, value, arguments),
        (Value::Record(_) | Value::List(_), "copy", []) => Ok(value.clone()),
        (Value::Record(_), "items", []) => Ok(pairs(value)?.into()),
        (Value::Record(fields), "keys", []) => Ok(Value::list(fields.keys().map(|key| key.as_str().into()))),
        (Value::Record(fields), "values", []) => Ok(Value::list(fields.values().cloned())),
        (Value::Record(_), "get", [key, default @ ..]) => Ok(key
            .as_str()
            .and_then(|key| value.get(key))
            .or(default.first())
            .cloned()
            .unwrap_or(Value::Null)),
        (Value::List(items), "count", [wanted]) => {
            Ok(items.iter().filter(|item| item.equals(wanted)).count().into())
        }
        (Value::List(items), "index", [wanted]) => {
            let position = items.iter().position(|item| item.equals(wanted));
            position.map(Value::from).ok_or_else(|| format!("{} is not in the list", wanted.python_repr()))
        }
        _ => Err(format!("{} has no method `{name}`", value.kind())),
    }
}

fn of_text(name: &str, own: &str, value: &Value, arguments: Arguments) -> Evaluated {
    let part = || text(arguments.required(0, "sub")?);
    let position = |at: Option<usize>| at.map(|at| Value::from(own[..at].chars().count()));
    Ok(match (name, arguments.positional) {
        ("strip", []) => Op::Trim.apply(std::slice::from_ref(value))?,
        ("isdigit" | "isdecimal", []) => (!own.is_empty() && own.chars().all(char::is_numeric)).into(),
        ("islower", []) => {
            (own.chars().any(char::is_lowercase) && !own.chars().any(char::is_uppercase)).into()
        }
        ("isupper", []) => {
            (own.chars().any(char::is_uppercase) && !own.chars().any(char::is_lowercase)).into()
        }
        ("title", []) => title(own, |character| !character.is_alphabetic()).into(),
        ("casefold", []) => own.to_lowercase().into(),
        ("removeprefix", [_]) => own.strip_prefix(part()?).unwrap_or(own).into(),
        ("removesuffix", [_]) => own.strip_suffix(part()?).unwrap_or(own).into(),
        ("find", [_]) => position(own.find(part()?)).unwrap_or((-1).into()),
        ("rfind", [_]) => position(own.rfind(part()?)).unwrap_or((-1).into()),
        ("index", [_]) => position(own.find(part()?)).ok_or("the text has no such part")?,
        ("partition", [separator]) => match own.split_once(part()?) {
            Some((before, after)) => Value::list([before.into(), separator.clone(), after.into()]),
            None => Value::list([own, "", ""].map(Value::from)),
        },
        ("rsplit", [Value::Str(separator), ..]) => {
            let splits = usize::try_from(arguments.integer(1, "maxsplit", -1)?);
            let parts = own.rsplitn(splits.map_or(usize::MAX, |splits| splits + 1), separator.as_str());
            Value::list(texts(parts)?.as_list().unwrap_or_default().iter().rev().cloned())
        }
        ("split", [Value::Str(separator)]) if !separator.is_empty() => texts(own.split(separator.as_str()))?,
        ("strip" | "lstrip" | "rstrip", [Value::Str(characters)]) => strip(name, own, characters).into(),
        ("format", _) => {
            formats::fields_fit(own, arguments)?;
            bridge::stock_method(name, value, arguments)?
        }
        ("replace", [Value::Str(old), Value::Str(new), ..]) => {
            let most = usize::try_from(arguments.integer(2, "count", -1)?).unwrap_or(usize::MAX);
            text_fits(own.matches(old.as_str()).take(most).count().saturating_mul(new.len()))?;
            own.replacen(old.as_str(), new, most).into()
        }
        ("join", [Value::List(items)]) => {
            items.iter().try_for_each(|item| text(item).map(drop))?;
            Op::Join.apply(&[arguments.positional[0].clone(), value.clone()])?
        }
        ("center" | "ljust" | "rjust" | "zfill", _) => pad(name, own, arguments)?,
        _ => bridge::stock_method(name, value, arguments)?,
    })
}

fn strip<'a>(name: &str, own: &'a str, characters: &str) -> &'a str {
    let unwanted: FxHashSet<_> = characters.chars().collect();
    let is_unwanted = |character| unwanted.contains(&character);
    match name {
        "lstrip" => own.trim_start_matches(is_unwanted),
        "rstrip" => own.trim_end_matches(is_unwanted),
        _ => own.trim_matches(is_unwanted),
    }
}

fn pad(name: &str, own: &str, arguments: Arguments) -> Evaluated {
    let width = arguments.count(0, "width", 0)?;
    let fill = arguments.get(1, "fillchar").map_or(Ok(if name == "zfill" { "0" } else { " " }), text)?;
    text_fits(width.saturating_mul(fill.len()))?;
    let missing = width.saturating_sub(own.chars().count());
    let before = match name {
        "ljust" => 0,
        "center" => missing / 2 + (missing & width & 1),
        _ => missing,
    };
    let (sign, rest) = own.split_at(usize::from(name == "zfill" && own.starts_with(['+', '-'])));
    Ok([sign, &fill.repeat(before), rest, &fill.repeat(missing - before)].concat().into())
}

pub(super) fn title(text: &str, is_gap: fn(char) -> bool) -> String {
    let mut titled = String::new();
    let mut starts_word = true;
    for character in text.chars() {
        if starts_word {
            titled.extend(character.to_uppercase());
        } else {
            titled.extend(character.to_lowercase());
        }
        starts_word = is_gap(character);
    }
    titled
}
