//! The filters that go through a list, a text or the keys of a record.

use std::cmp::Ordering;

use super::arguments::Arguments;
use super::methods::{METHOD_PREFIX, attribute, pairs};
use crate::ir::op::add_in_place;
use crate::ir::value::list_fits;
use crate::ir::{Evaluated, List, Op, Value};

pub(super) fn items(value: &Value) -> Result<List, String> {
    match value {
        Value::Unset => Ok(List::default()),
        Value::List(items) => Ok(items.clone()),
        Value::Str(text) if text.starts_with(METHOD_PREFIX) => Err(format!("cannot go through {text}")),
        Value::Str(text) => {
            list_fits(text.chars().count())?;
            Ok(text.chars().map(|character| Value::from(character.to_string())).collect::<Vec<_>>().into())
        }
        Value::Record(fields) => Ok(fields.keys().map(|key| key.as_str().into()).collect::<Vec<_>>().into()),
        _ => Err(format!("cannot go through {}", value.kind())),
    }
}

pub(super) fn unpack(value: &Value, count: i64) -> Evaluated {
    match items(value)? {
        items if items.len() as i64 == count => Ok(Value::List(items)),
        items => Err(format!("expected {count} values to unpack, found {}", items.len())),
    }
}

pub(super) fn stride(value: &Value, [start, stop, step]: [&Value; 3]) -> Evaluated {
    if !matches!(value, Value::Str(_) | Value::List(_)) {
        return Err(format!("cannot slice {}", value.kind()));
    }
    let all = items(value)?;
    let bounds = [start.clone(), stop.clone(), step.clone()];
    let bounds = Arguments::positional(&bounds);
    let (length, step) = (all.len() as i64, bounds.integer(2, "step", 1)?);
    let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let end = |position, name, is_high| {
        let index = bounds.integer(position, name, if is_high { i64::MAX } else { i64::MIN })?;
        Ok::<Value, String>(if index < 0 { index + length } else { index }.clamp(lowest, highest).into())
    };
    let indices = Op::Range.apply(&[end(0, "start", step < 0)?, end(1, "stop", step > 0)?, step.into()])?;
    let indices = indices.as_list().unwrap_or(&[]).iter().filter_map(Value::as_int);
    let picked = Value::list(indices.map(|index| all[index as usize].clone()));
    if value.as_str().is_some() { Op::Join.apply(&[picked, "".into()]) } else { Ok(picked) }
}

/// Reads a path such as `user.tags.0`.
pub(super) fn follow(item: &Value, path: &Value, default: Option<&Value>) -> Evaluated {
    let key = |step: &str| step.parse::<u32>().map_or_else(|_| step.into(), |index| i64::from(index).into());
    let steps = path.as_str().map_or_else(|| vec![path.clone()], |path| path.split('.').map(key).collect());
    steps.into_iter().try_fold(item.clone(), |value, step| {
        if !value.is_set() {
            return Err(format!("an undefined value has no `{}`", step.python_text()));
        }
        let found = match (&value, step.as_str()) {
            (Value::List(_), Some(name)) => attribute(&value, name)?,
            _ => Op::Lookup.apply(&[value, step])?,
        };
        Ok(default.filter(|_| !found.is_set()).cloned().unwrap_or(found))
    })
}

/// Gives `None` if it has no filter of this name.
pub(super) fn filter(name: &str, value: &Value, arguments: Arguments) -> Result<Option<Value>, String> {
    let keyed = |case, path| {
        keyed(&items(value)?, arguments.flag(case, "case_sensitive"), arguments.given(path, "attribute"))
    };
    Ok(Some(match name {
        "list" => Value::List(items(value)?),
        "first" => items(value)?.first().cloned().unwrap_or_default(),
        "last" => items(value)?.last().cloned().unwrap_or_default(),
        "random" => {
            let (all, seed) = (items(value)?, arguments.integer(0, "seed", 0)?);
            let pick = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as usize;
            pick.checked_rem(all.len()).map_or(Value::Unset, |index| all[index].clone())
        }
        "reverse" => match value {
            Value::Str(text) => text.chars().rev().collect::<String>().into(),
            _ => Value::list(items(value)?.iter().rev().cloned()),
        },
        "items" if !value.is_set() => Value::list([]),
        "items" => pairs(value)?.into(),
        "join" => {
            let separator = arguments.get(0, "d").map_or("".into(), Value::python_text);
            Op::Join.apply(&[
                attributes(value, arguments.given(1, "attribute"))?.into(),
                separator.as_ref().into(),
            ])?
        }
        "sum" => {
            let mut sum = arguments.get(1, "start").cloned().unwrap_or(0.into());
            for item in attributes(value, arguments.given(0, "attribute"))? {
                add_in_place(&mut sum, &item)?;
            }
            sum
        }
        "min" | "max" => {
            sorted(keyed(0, 1)?, name == "max")?.next().map(|(_, item)| item).unwrap_or_default()
        }
        "sort" => Value::list(sorted(keyed(1, 2)?, arguments.flag(0, "reverse"))?.map(|(_, item)| item)),
        "batch" => batch(&items(value)?, arguments)?,
        "slice" => slices(&items(value)?, arguments)?,
        "groupby" => groups(&items(value)?, arguments)?,
        "unique" => unique(keyed(0, 1)?)?,
        "dictsort" => {
            let by = Value::Int((arguments.get(1, "by").and_then(Value::as_str) == Some("value")).into());
            let keyed = self::keyed(&pairs(value)?, arguments.flag(0, "case_sensitive"), Some(&by))?;
            Value::list(sorted(keyed, arguments.flag(2, "reverse"))?.map(|(_, pair)| pair))
        }
        _ => return Ok(None),
    }))
}

fn batch(all: &[Value], arguments: Arguments) -> Evaluated {
    let size = positive(arguments, "linecount")?;
    let filled = |chunk: &[Value]| {
        let filler = arguments.given(1, "fill_with").into_iter().cycle();
        List::gather(chunk.iter().chain(filler).take(size).cloned().map(Ok)).map(Value::List)
    };
    List::gather(all.chunks(size).map(filled)).map(Value::List)
}

/// So many lists, of which the first ones take an item more.
fn slices(all: &[Value], arguments: Arguments) -> Evaluated {
    let count = positive(arguments, "slices")?;
    list_fits(count)?;
    let (least, longer) = (all.len() / count, all.len() % count);
    let start = |slice: usize| slice * least + slice.min(longer);
    let slice = |slice| {
        let filler = arguments.given(1, "fill_with").filter(|_| slice >= longer);
        Ok(Value::list(all[start(slice)..start(slice + 1)].iter().chain(filler).cloned()))
    };
    List::gather((0..count).map(slice)).map(Value::List)
}

fn positive(arguments: Arguments, name: &str) -> Result<usize, String> {
    Some(arguments.count(0, name, 0)?)
        .filter(|count| *count > 0)
        .ok_or_else(|| format!("`{name}` must be above zero"))
}

fn groups(all: &[Value], arguments: Arguments) -> Evaluated {
    let (path, minds_case) = (arguments.required(0, "attribute")?, arguments.flag(2, "case_sensitive"));
    let grouper = |item: &Value| follow(item, path, arguments.given(1, "default"));
    let keyed = all.iter().map(|item| Ok((comparable(grouper(item)?, minds_case), item.clone())));
    let in_order: Vec<_> = sorted(keyed.collect::<Result<_, String>>()?, false)?.collect();
    let group = |run: &[(Value, Value)]| {
        Ok(Value::list([grouper(&run[0].1)?, Value::list(run.iter().map(|(_, item)| item.clone()))]))
    };
    List::gather(in_order.chunk_by(|(a, _), (b, _)| a.equals(b)).map(group)).map(Value::List)
}

fn comparable(value: Value, minds_case: bool) -> Value {
    match value {
        Value::Str(text) if !minds_case => text.to_lowercase().into(),
        other => other,
    }
}

fn attributes(value: &Value, path: Option<&Value>) -> Result<Vec<Value>, String> {
    items(value)?.iter().map(|item| path.map_or(Ok(item.clone()), |path| follow(item, path, None))).collect()
}

/// Each item after the list of values by which it is compared. A path may be several, as in `age,name`.
fn keyed(items: &[Value], minds_case: bool, path: Option<&Value>) -> Result<Vec<(Value, Value)>, String> {
    let paths: Vec<_> = match path {
        Some(Value::Str(paths)) => paths.split(',').map(|path| Some(path.into())).collect(),
        other => vec![other.cloned()],
    };
    let part = |item: &Value, path: &Option<Value>| {
        Ok(comparable(path.as_ref().map_or(Ok(item.clone()), |path| follow(item, path, None))?, minds_case))
    };
    let key = |item| paths.iter().map(|path| part(item, path)).collect::<Result<Vec<_>, String>>();
    items.iter().map(|item| Ok((key(item)?.into(), item.clone()))).collect()
}

/// A merge sort, because the standard one may panic where the order is not total.
pub(super) fn sorted(
    mut all: Vec<(Value, Value)>,
    is_descending: bool,
) -> Result<std::vec::IntoIter<(Value, Value)>, String> {
    if all.len() < 2 {
        return Ok(all.into_iter());
    }
    let mut back = sorted(all.split_off(all.len() / 2), is_descending)?.peekable();
    let mut merged = Vec::new();
    let overtakes = Some(if is_descending { Ordering::Greater } else { Ordering::Less });
    for entry in sorted(all, is_descending)? {
        while back.peek().map_or(Ok(None), |next| next.0.compare(&entry.0))? == overtakes {
            merged.extend(back.next());
        }
        merged.push(entry);
    }
    merged.extend(back);
    Ok(merged.into_iter())
}

fn unique(all: Vec<(Value, Value)>) -> Evaluated {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut kept = Vec::new();
    for (key, item) in all {
        let identity = match key.as_list().and_then(<[_]>::first) {
            Some(key @ (Value::List(_) | Value::Record(_))) => {
                return Err(format!("cannot tell whether {} is unique", key.kind()));
            }
            key => {
                key.and_then(Value::as_number).map_or_else(|| format!("{key:?}"), |number| number.to_string())
            }
        };
        if seen.insert(identity) {
            kept.push(item);
        }
    }
    Ok(kept.into())
}
