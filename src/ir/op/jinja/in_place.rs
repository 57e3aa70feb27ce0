//! The methods that change a list or dict, or give what it holds and not a copy.

use minijinja::value::ValueKind;
use minijinja::{Error, State, Value as Foreign};

use super::bridge::{Dict, FUEL_FOR_A_CONTAINER, List, as_key, failure, give, take};
use super::{methods, sequences};

/// Gives `None` for any other method.
pub(super) fn apply(
    state: &State,
    subject: &Foreign,
    name: &str,
    arguments: &[Foreign],
) -> Result<Option<Foreign>, Error> {
    state.consume_fuel(FUEL_FOR_A_CONTAINER)?;
    match (subject.downcast_object_ref::<List>(), subject.downcast_object_ref::<Dict>()) {
        (Some(list), _) if methods::is_mutating(name) => of_list(state, list, name, arguments).map(Some),
        (_, Some(dict)) => of_dict(state, dict, name, arguments),
        _ => Ok(None),
    }
}

fn of_list(state: &State, list: &List, name: &str, arguments: &[Foreign]) -> Result<Foreign, Error> {
    let length = list.items().len();
    let place = |index: &Foreign| {
        let index = i64::try_from(index.clone())?;
        Ok::<_, Error>(if index < 0 { index + length as i64 } else { index })
    };
    let values = || {
        let items = list.items().clone();
        items.iter().map(|item| take(state, item)).collect::<Result<Vec<_>, _>>()
    };
    match (name, arguments) {
        ("append", [item]) => list.items().push(item.clone()),
        ("extend", [more]) => {
            let more: Vec<_> = more.try_iter()?.collect();
            state.consume_fuel(4 * more.len() as u64)?;
            list.items().extend(more);
        }
        ("insert", [index, item]) => {
            list.items().insert(place(index)?.clamp(0, length as i64) as usize, item.clone())
        }
        ("pop", [] | [_]) => {
            let index = usize::try_from(place(arguments.first().unwrap_or(&(-1).into()))?);
            let index = index.ok().filter(|index| *index < length);
            return Ok(list.items().remove(index.ok_or_else(|| failure("the list has no such item"))?));
        }
        ("remove", [item]) => {
            let (item, values) = (take(state, item)?, values()?);
            let index = values.iter().position(|each| each.equals(&item));
            list.items().remove(index.ok_or_else(|| failure("the list has no such item"))?);
        }
        ("clear", []) => list.items().clear(),
        ("reverse", []) => list.items().reverse(),
        ("sort", _) => {
            let is_descending = arguments
                .first()
                .is_some_and(|named| named.get_attr("reverse").is_ok_and(|flag| flag.is_true()));
            let keyed = values()?.into_iter().map(|item| (item.clone(), item)).collect();
            *list.items() = sequences::sorted(keyed, is_descending)
                .map_err(failure)?
                .map(|(item, _)| give(&item))
                .collect();
        }
        _ => return Err(failure(format!("a list has no method `{name}` with these arguments"))),
    }
    Ok(().into())
}

fn of_dict(state: &State, dict: &Dict, name: &str, arguments: &[Foreign]) -> Result<Option<Foreign>, Error> {
    let second = || arguments.get(1).cloned().unwrap_or(().into());
    Ok(Some(match (name, arguments) {
        ("get", [key, ..]) => dict.fields().get(as_key(key)?).cloned().unwrap_or_else(second),
        ("setdefault", [key, ..]) => dict.fields().entry(as_key(key)?.clone()).or_insert_with(second).clone(),
        ("pop", [key, default @ ..]) => {
            let removed = dict.fields().shift_remove(as_key(key)?).or(default.first().cloned());
            removed.ok_or_else(|| failure(format!("the dict has no key `{key}`")))?
        }
        ("keys" | "values" | "items", []) => {
            state.consume_fuel(dict.fields().len() as u64)?;
            List::of(dict.fields().clone().into_iter().map(|(key, value)| match name {
                "keys" => key,
                "values" => value,
                _ => List::of([key, value]),
            }))
        }
        ("update", _) => {
            for more in arguments {
                for entry in more.try_iter()?.collect::<Vec<_>>() {
                    state.consume_fuel(1)?;
                    let (value, key) = match more.kind() {
                        ValueKind::Map => (more.get_item(&entry)?, entry),
                        _ => (entry.get_item_by_index(1)?, entry.get_item_by_index(0)?),
                    };
                    dict.fields().insert(as_key(&key)?.clone(), value);
                }
            }
            ().into()
        }
        ("clear", []) => {
            dict.fields().clear();
            ().into()
        }
        _ => return Ok(None),
    }))
}
