//! Values to and from minijinja, and those of its filters that agree with Jinja2's.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use minijinja::value::{Enumerator, Kwargs, Object, ObjectRepr, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value as Foreign};
use rustc_hash::FxHashMap;

use super::arguments::Arguments;
use super::crashes::contained;
use crate::ir::{Evaluated, Record, Value};

/// About one for each instruction and each value converted.
pub(super) const FUEL: u64 = 30_000_000;

/// How much text, or other work, takes a unit of fuel.
pub(super) const BYTES_A_UNIT: u64 = 24;

/// Bounds how deep lists can be put into each other, as freeing them recurses.
pub(super) const FUEL_FOR_A_CONTAINER: u64 = 100;

/// A list that holds itself is deeper than any limit.
const MAX_DEPTH: usize = 200;

/// A list that a template may change in place, as Python's.
#[derive(Debug)]
pub(super) struct List(Mutex<Vec<Foreign>>);

#[derive(Debug)]
pub(super) struct Dict(Mutex<IndexMap<Foreign, Foreign>>);

impl List {
    pub fn of(items: impl IntoIterator<Item = Foreign>) -> Foreign {
        Foreign::from_object(Self(Mutex::new(items.into_iter().collect())))
    }

    pub fn items(&self) -> MutexGuard<'_, Vec<Foreign>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Dict {
    pub fn of(fields: impl IntoIterator<Item = (Foreign, Foreign)>) -> Foreign {
        Foreign::from_object(Self(Mutex::new(fields.into_iter().collect())))
    }

    pub fn fields(&self) -> MutexGuard<'_, IndexMap<Foreign, Foreign>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Foreign) -> Option<Foreign> {
        self.items().get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items().len())
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter) -> fmt::Result {
        print(Foreign::from_dyn_object(self.clone()), out)
    }
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Foreign) -> Option<Foreign> {
        self.fields().get(as_key(key).ok()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.fields().keys().cloned().collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.fields().len())
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter) -> fmt::Result {
        print(Foreign::from_dyn_object(self.clone()), out)
    }
}

fn print(value: Foreign, out: &mut fmt::Formatter) -> fmt::Result {
    out.write_str(&take(&STOCK.empty_state(), &value).map_or("...".into(), |value| value.python_repr()))
}

pub(super) fn as_key(key: &Foreign) -> Result<&Foreign, Error> {
    if key.as_object().is_none() { Ok(key) } else { Err(failure("a list or dict cannot be a key")) }
}

pub(super) fn failure(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.into())
}

pub(super) fn why(error: Error) -> String {
    match error.kind() {
        ErrorKind::OutOfFuel => "the template does too much work, and is stopped".into(),
        kind => error.detail().map_or_else(|| kind.to_string(), String::from),
    }
}

pub(super) fn give(value: &Value) -> Foreign {
    Origins::default().give(value)
}

pub(super) fn take(state: &State, value: &Foreign) -> Result<Value, Error> {
    Origins::default().take(state, value, 0)
}

/// The list or dict that each one inside an operator's operands was taken from. Where the result holds
/// one, the template gets its own back and not a copy, so that a change to it shows in both.
#[derive(Default)]
pub(super) struct Origins(FxHashMap<usize, (Value, Foreign)>);

impl Origins {
    pub fn give(&self, value: &Value) -> Foreign {
        if let Some((_, origin)) = value.address().and_then(|address| self.0.get(&address)) {
            return origin.clone();
        }
        match value {
            Value::Unset => Foreign::UNDEFINED,
            Value::Null => ().into(),
            Value::Bool(value) => (*value).into(),
            Value::Int(value) => (*value).into(),
            Value::Float(value) => (*value).into(),
            Value::Str(text) => text.as_str().into(),
            Value::List(items) => List::of(items.iter().map(|item| self.give(item))),
            Value::Record(fields) => {
                Dict::of(fields.iter().map(|(key, field)| (key.as_str().into(), self.give(field))))
            }
        }
    }

    /// `depth` is 0 for a value of which the operator may give a copy.
    pub fn take(&mut self, state: &State, value: &Foreign, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(failure("a value is nested too deeply"));
        }
        state.consume_fuel(1 + value.as_str().map_or(0, str::len) as u64 / BYTES_A_UNIT)?;
        let mut inner = |value: &Foreign| self.take(state, value, depth + 1);
        let taken = match value.kind() {
            ValueKind::Undefined => Value::Unset,
            ValueKind::None => Value::Null,
            ValueKind::Bool => value.is_true().into(),
            ValueKind::Number => match value.as_i64().filter(|_| value.is_integer()) {
                Some(whole) => whole.into(),
                None => f64::try_from(value.clone())?.into(),
            },
            ValueKind::Seq | ValueKind::Iterable => {
                value.try_iter()?.map(|item| inner(&item)).collect::<Result<Vec<_>, _>>()?.into()
            }
            ValueKind::Map => {
                let field = |key: Foreign| Ok((key.to_string(), inner(&value.get_item(&key)?)?));
                value.try_iter()?.map(field).collect::<Result<Record, Error>>()?.into()
            }
            _ => value.to_string().into(),
        };
        if let Some(address) = taken.address().filter(|_| depth > 0) {
            self.0.insert(address, (taken.clone(), value.clone()));
        }
        Ok(taken)
    }
}

static STOCK: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment::new();
    minijinja_contrib::add_to_environment(&mut environment);
    environment.set_fuel(Some(FUEL));
    environment
});

pub(super) fn stock_filter(name: &str, value: &Value, arguments: Arguments) -> Evaluated {
    let mut given: Vec<_> = [value].into_iter().chain(arguments.positional).map(give).collect();
    if arguments.named().next().is_some() {
        given.push(arguments.named().map(|(name, value)| (name, give(value))).collect::<Kwargs>().into());
    }
    let mut state = STOCK.empty_state();
    contained(|| state.apply_filter(name, &given).and_then(|result| take(&state, &result)).map_err(why))
}
