//! Operators on lists, records and the characters of a text.

use std::cmp::Ordering;

use crate::diagnostic::words;
use crate::ir::value::list_fits;
use crate::ir::{Evaluated, Kinds, Record, Value};

pub(super) fn contains(whole: &Value, part: &Value) -> Evaluated {
    match (whole, part) {
        (Value::Unset, _) => Ok(false.into()),
        (Value::Str(text), Value::Str(part)) => Ok(text.contains(part.as_str()).into()),
        (Value::List(items), _) => Ok(items.iter().any(|item| item.equals(part)).into()),
        (Value::Record(fields), _) if !part.kind().meets(Kinds::LIST | Kinds::RECORD) => {
            Ok(part.as_str().is_some_and(|key| fields.contains_key(key)).into())
        }
        _ => Err(format!("cannot look for {} in {}", part.kind(), whole.kind())),
    }
}

pub(super) fn length(value: &Value) -> Evaluated {
    match value {
        Value::Unset => Ok(0.into()),
        Value::Str(text) => Ok(text.chars().count().into()),
        Value::List(items) => Ok(items.len().into()),
        Value::Record(fields) => Ok(fields.len().into()),
        _ => Err(format!("{} has no length", value.kind())),
    }
}

pub(super) fn lookup(value: &Value, key: &Value) -> Option<Value> {
    fn nth<T>(mut all: impl DoubleEndedIterator<Item = T>, index: i64) -> Option<T> {
        if index < 0 {
            all.nth_back(usize::try_from(!index).ok()?)
        } else {
            all.nth(usize::try_from(index).ok()?)
        }
    }
    match value {
        Value::Record(fields) => fields.get(key.as_str()?).cloned(),
        Value::List(items) => nth(items.iter(), key.as_int()?).cloned(),
        Value::Str(text) => nth(text.chars(), key.as_int()?).map(|character| character.to_string().into()),
        _ => None,
    }
}

pub(super) fn why_missing(value: &Value, key: &Value) -> String {
    match (value, key) {
        (Value::List(items), Value::Int(index)) => {
            format!("index {index} is outside a list of {}", words::count(items.len(), "item"))
        }
        (Value::Record(fields), Value::Str(name)) if !fields.is_empty() => {
            format!("the record has no field `{name}`; it has {}", words::names(fields.keys(), "and"))
        }
        (_, Value::Str(name)) => format!("{} has no field `{name}`", value.kind()),
        _ => format!("{} has no item {}", value.kind(), key.to_json()),
    }
}

pub(super) fn slice(value: &Value, start: &Value, stop: &Value) -> Evaluated {
    let within = |length: usize| {
        let clamp = |end: &Value, default| match end.as_int() {
            Some(index) if index < 0 => Ok(length.saturating_sub(index.unsigned_abs() as usize)),
            Some(index) => Ok(length.min(index as usize)),
            None if *end == Value::Null => Ok(default),
            None => Err(format!("the ends of a slice are integers, not {}", end.kind())),
        };
        let start = clamp(start, 0)?;
        Ok::<_, String>(start..clamp(stop, length)?.max(start))
    };
    match value {
        Value::List(items) => Ok(Value::List(items.part(within(items.len())?))),
        Value::Str(text) => {
            let range = within(text.chars().count())?;
            Ok(text.chars().skip(range.start).take(range.len()).collect::<String>().into())
        }
        _ => Err(format!("cannot slice {}", value.kind())),
    }
}

pub(super) fn merge(records: &[Value]) -> Evaluated {
    let mut merged = Record::default();
    for record in records {
        let fields = record.as_record().ok_or_else(|| format!("{} has no fields", record.kind()))?;
        merged.extend(fields.iter().map(|(key, value)| (key.clone(), value.clone())));
    }
    Ok(merged.into())
}

pub(super) fn extreme(operands: &[Value], wanted: Ordering) -> Evaluated {
    let values = match operands {
        [only] => only.as_list().ok_or_else(|| format!("expected a list, found {}", only.kind()))?,
        several => several,
    };
    let mut best = values.first().ok_or("an empty list has no least or greatest item")?;
    for value in &values[1..] {
        if value.compare(best)? == Some(wanted) {
            best = value;
        }
    }
    Ok(best.clone())
}

pub(super) fn range(start: &Value, stop: &Value, step: &Value) -> Evaluated {
    let [Some(start), Some(stop), Some(step)] = [start, stop, step].map(|end| end.as_int().map(i128::from))
    else {
        return Err("a range takes integers".into());
    };
    if step == 0 {
        return Err("a range cannot step by zero".into());
    }
    let length = ((stop - start + step - step.signum()) / step).max(0);
    list_fits(usize::try_from(length).unwrap_or(usize::MAX))?;
    Ok(Value::list((0..length).map(|index| Value::Int((start + index * step) as i64))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_count_from_the_back_and_are_clamped() {
        let list = range(&0.into(), &5.into(), &1.into()).unwrap();
        assert_eq!(slice(&list, &(-2).into(), &9.into()).unwrap().to_json(), "[3,4]");
        assert_eq!(slice(&"añb".into(), &1.into(), &Value::Null), Ok("ñb".into()));
        assert_eq!(lookup(&list, &(-1).into()), Some(4.into()));
        assert_eq!(lookup(&list, &5.into()), None);
        assert_eq!(range(&5.into(), &0.into(), &(-2).into()).unwrap().to_json(), "[5,3,1]");
    }
}
