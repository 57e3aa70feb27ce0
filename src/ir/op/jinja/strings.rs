//! The methods of Python's texts.

use rustc_hash::FxHashSet;

use super::arguments::{Arguments, text};
use crate::ir::op::format::fill;
use crate::ir::op::text::{is_space, texts};
use crate::ir::value::text_fits;
use crate::ir::{Evaluated, Op, Value};

pub(super) fn method(name: &str, own: &str, arguments: Arguments) -> Evaluated {
    let part = || text(arguments.required(0, "sub")?);
    Ok(match (name, arguments.positional) {
        (_, []) if let Some(verdict) = test(name, own) => verdict.into(),
        ("lower" | "casefold", []) => own.to_lowercase().into(),
        ("upper", []) => own.to_uppercase().into(),
        ("capitalize", []) => title(own, |_| false).into(),
        ("title", []) => title(own, is_uncased).into(),
        ("swapcase", []) => own.chars().map(swap_case).collect::<String>().into(),
        ("strip" | "lstrip" | "rstrip", [] | [_]) => {
            strip(name, own, arguments.given(0, "chars").map(text).transpose()?).into()
        }
        ("removeprefix", [_]) => own.strip_prefix(part()?).unwrap_or(own).into(),
        ("removesuffix", [_]) => own.strip_suffix(part()?).unwrap_or(own).into(),
        ("count" | "find" | "rfind" | "index" | "rindex" | "startswith" | "endswith", [_, ..]) => {
            search(name, own, arguments)?
        }
        ("partition" | "rpartition", [Value::Str(separator)]) if !separator.is_empty() => {
            let (halves, otherwise) = match name {
                "partition" => (own.split_once(&**separator), [own, "", ""]),
                _ => (own.rsplit_once(&**separator), ["", "", own]),
            };
            texts(halves.map_or(otherwise, |(before, after)| [before, separator, after]).into_iter())?
        }
        ("split" | "rsplit", _) => split(own, name == "rsplit", arguments)?,
        ("splitlines", _) => texts(lines(own, arguments.flag(0, "keepends")))?,
        ("replace", [old, new, ..]) => {
            replace(own, text(old)?, text(new)?, arguments.integer(2, "count", -1)?)?
        }
        ("join", [all]) => {
            let all = super::JinjaOp::Items.apply(std::slice::from_ref(all))?;
            all.as_list().unwrap_or_default().iter().try_for_each(|item| text(item).map(drop))?;
            Op::Join.apply(&[all, own.into()])?
        }
        ("center" | "ljust" | "rjust" | "zfill", _) => pad(name, own, arguments)?,
        ("format", values) => fill(own, values, &arguments.record_of_named())?.into(),
        _ => return Err(format!("text has no method `{name}` with these arguments")),
    })
}

fn test(name: &str, own: &str) -> Option<bool> {
    let all = |holds: fn(char) -> bool| !own.is_empty() && own.chars().all(holds);
    let [has_lower, has_upper] =
        [char::is_lowercase, char::is_uppercase].map(|case| move || own.contains(case));
    Some(match name {
        "isalnum" => all(char::is_alphanumeric),
        "isalpha" => all(char::is_alphabetic),
        "isascii" => own.is_ascii(),
        "isdecimal" | "isdigit" | "isnumeric" => all(char::is_numeric),
        "isspace" => all(is_space),
        "islower" => has_lower() && !has_upper(),
        "isupper" => has_upper() && !has_lower(),
        "istitle" => has_upper() && title(own, is_uncased) == own,
        _ => return None,
    })
}

fn is_uncased(character: char) -> bool {
    !character.is_lowercase() && !character.is_uppercase()
}

fn swap_case(character: char) -> String {
    if character.is_lowercase() {
        character.to_uppercase().collect()
    } else {
        character.to_lowercase().collect()
    }
}

/// With no `characters`, white space.
fn strip<'a>(name: &str, own: &'a str, characters: Option<&str>) -> &'a str {
    let unwanted: Option<FxHashSet<_>> = characters.map(|characters| characters.chars().collect());
    let is_unwanted = |next| unwanted.as_ref().map_or(is_space(next), |unwanted| unwanted.contains(&next));
    match name {
        "lstrip" => own.trim_start_matches(is_unwanted),
        "rstrip" => own.trim_end_matches(is_unwanted),
        _ => own.trim_matches(is_unwanted),
    }
}

/// The methods that take a part, and perhaps where to start and end.
fn search(name: &str, own: &str, arguments: Arguments) -> Evaluated {
    let end = |position, name| arguments.get(position, name).cloned().unwrap_or(Value::Null);
    let slice = |start, stop| Op::Slice.apply(&[own.into(), start, stop]);
    let (within, skipped) = match arguments.positional {
        [_] => (None, 0),
        _ => {
            let before = slice(Value::Null, arguments.integer(1, "start", 0)?.into())?;
            (Some(slice(end(1, "start"), end(2, "end"))?), text(&before)?.chars().count())
        }
    };
    let (within, wanted) = (within.as_ref().map_or(Ok(own), text)?, arguments.required(0, "sub")?);
    if name.ends_with("with") {
        let parts = wanted.as_list().unwrap_or(std::slice::from_ref(wanted));
        let parts = parts.iter().map(text).collect::<Result<Vec<_>, _>>()?;
        let fits =
            |part| if name == "startswith" { within.starts_with(part) } else { within.ends_with(part) };
        return Ok(parts.into_iter().any(fits).into());
    }
    let part = text(wanted)?;
    if name == "count" {
        return Ok(within.matches(part).count().into());
    }
    match if name.starts_with('r') { within.rfind(part) } else { within.find(part) } {
        Some(at) => Ok((skipped + within[..at].chars().count()).into()),
        None if name.ends_with("find") => Ok((-1).into()),
        None => Err("the text has no such part".into()),
    }
}

fn split(own: &str, is_from_end: bool, arguments: Arguments) -> Evaluated {
    let most = usize::try_from(arguments.integer(1, "maxsplit", -1)?).map_or(usize::MAX, |splits| splits + 1);
    let parts = match arguments.given(0, "sep").map(text).transpose()? {
        Some("") => return Err("the separator is empty".into()),
        Some(separator) if is_from_end => texts(own.rsplitn(most, separator))?,
        Some(separator) => texts(own.splitn(most, separator))?,
        None => texts(words(own, is_from_end, most))?,
    };
    Ok(if is_from_end {
        Value::list(parts.as_list().unwrap_or_default().iter().rev().cloned())
    } else {
        parts
    })
}

/// At most so many, of which the last is all that is left.
fn words(mut rest: &str, is_from_end: bool, most: usize) -> impl Iterator<Item = &str> {
    (0..most).rev().map_while(move |left| {
        rest = if is_from_end { rest.trim_end_matches(is_space) } else { rest.trim_start_matches(is_space) };
        let split = if is_from_end {
            rest.rsplit_once(is_space).map(|(a, b)| (b, a))
        } else {
            rest.split_once(is_space)
        };
        let word;
        (word, rest) = split.filter(|_| left > 0).unwrap_or((rest, ""));
        (!word.is_empty()).then_some(word)
    })
}

pub(super) fn lines(mut rest: &str, keeps_ends: bool) -> impl Iterator<Item = &str> {
    let is_break = |next| matches!(next, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    std::iter::from_fn(move || {
        let (length, found) = rest.match_indices(is_break).next().unwrap_or((rest.len(), ""));
        let line;
        (line, rest) =
            rest.split_at(length + if rest[length..].starts_with("\r\n") { 2 } else { found.len() });
        (!line.is_empty()).then(|| if keeps_ends { line } else { &line[..length] })
    })
}

/// A negative `count` is no limit.
pub(super) fn replace(own: &str, old: &str, new: &str, count: i64) -> Evaluated {
    let most = usize::try_from(count).unwrap_or(usize::MAX);
    text_fits(own.matches(old).take(most).count().saturating_mul(new.len()))?;
    Ok(own.replacen(old, new, most).into())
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
