//! The values of a run: JSON, and "unset".

pub mod exact;
mod extent;
mod json;
mod list;
mod python;

use std::cmp::Ordering;
use std::ops::BitOr;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use extent::{Extent, MAX_LIST_ITEMS, MAX_TEXT_BYTES, list_fits, text_fits};
pub use list::List;

pub type Record = IndexMap<String, Value, rustc_hash::FxBuildHasher>;

/// Cheap to clone. `==` tells `1` from `1.0`; [`Value::equals`] is what workflows compare with.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// What a variable holds before it is written, and what a lenient read of nothing gives.
    #[default]
    Unset,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Arc<String>),
    List(List),
    Record(Arc<Record>),
}

/// A set of kinds of value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Kinds(pub u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const UNSET: Self = Self(1);
    pub const NULL: Self = Self(2);
    pub const BOOL: Self = Self(4);
    pub const INT: Self = Self(8);
    pub const FLOAT: Self = Self(16);
    pub const STR: Self = Self(32);
    pub const LIST: Self = Self(64);
    pub const RECORD: Self = Self(128);
    pub const NUMBER: Self = Self(Self::INT.0 | Self::FLOAT.0);
    /// Any JSON value.
    pub const SET: Self = Self(!Self::UNSET.0);
    pub const ALL: Self = Self(u8::MAX);

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// "text or a list".
impl std::fmt::Display for Kinds {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names = [
            (Self::STR, "text"),
            (Self::NUMBER, "a number"),
            (Self::BOOL, "a boolean"),
            (Self::LIST, "a list"),
            (Self::RECORD, "a record"),
            (Self::NULL, "null"),
            (Self::UNSET, "an undefined value"),
        ];
        let held: Vec<_> =
            names.iter().filter(|(kind, _)| self.meets(*kind)).map(|(_, name)| *name).collect();
        out.write_str(&held.join(" or "))
    }
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(items.into_iter().collect::<Vec<_>>().into())
    }

    pub fn record<K: Into<String>>(fields: impl IntoIterator<Item = (K, Value)>) -> Self {
        fields.into_iter().map(|(key, value)| (key.into(), value)).collect::<Record>().into()
    }

    pub fn kind(&self) -> Kinds {
        match self {
            Self::Unset => Kinds::UNSET,
            Self::Null => Kinds::NULL,
            Self::Bool(_) => Kinds::BOOL,
            Self::Int(_) => Kinds::INT,
            Self::Float(_) => Kinds::FLOAT,
            Self::Str(_) => Kinds::STR,
            Self::List(_) => Kinds::LIST,
            Self::Record(_) => Kinds::RECORD,
        }
    }

    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Unset)
    }

    /// As in Python: zero, null and whatever is empty are false.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Unset | Self::Null => false,
            Self::Bool(value) => *value,
            Self::Int(value) => *value != 0,
            Self::Float(value) => *value != 0.0,
            Self::Str(text) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
            Self::Record(fields) => !fields.is_empty(),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn as_record(&self) -> Option<&Record> {
        if let Self::Record(fields) = self { Some(fields) } else { None }
    }

    /// A boolean counts as 0 or 1, as in Python.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(*value),
            Self::Bool(value) => Some(i64::from(*value)),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Float(value) = self { Some(*value) } else { self.as_int().map(|value| value as f64) }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_record()?.get(key)
    }

    /// What tells a list or record from an equal one, for as long as it is held.
    pub fn address(&self) -> Option<usize> {
        match self {
            Self::List(items) => items.address(),
            Self::Record(fields) => Some(Arc::as_ptr(fields).addr()),
            _ => None,
        }
    }

    /// Python's `==`.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(left), Self::List(right)) => {
                left.len() == right.len() && left.iter().zip(right.iter()).all(|(a, b)| a.equals(b))
            }
            (Self::Record(left), Self::Record(right)) => {
                left.len() == right.len()
                    && left.iter().all(|(key, a)| right.get(key).is_some_and(|b| a.equals(b)))
            }
            _ if self.kind() == other.kind() => self == other,
            _ => self.as_number().is_some_and(|number| Some(number) == other.as_number()),
        }
    }

    /// Python's ordering: `None` where a number is NaN, and a failure where the kinds have no order.
    pub fn compare(&self, other: &Self) -> Result<Option<Ordering>, String> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Ok(Some(left.cmp(right))),
            (Self::Str(left), Self::Str(right)) => Ok(Some(left.cmp(right))),
            (Self::List(left), Self::List(right)) => {
                match left.iter().zip(right.iter()).find(|(a, b)| !a.equals(b)) {
                    Some((a, b)) => a.compare(b),
                    None => Ok(Some(left.len().cmp(&right.len()))),
                }
            }
            _ => match (self.as_number(), other.as_number()) {
                (Some(left), Some(right)) => Ok(left.partial_cmp(&right)),
                _ => Err(format!("cannot order {} and {}", self.kind(), other.kind())),
            },
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

value_from! {
    bool => Value::Bool,
    i32 => |number| Value::Int(i64::from(number)),
    i64 => Value::Int,
    usize => |number| Value::Int(number as i64),
    f64 => Value::Float,
    String => |text| Value::Str(Arc::new(text)),
    &str => |text| Value::from(String::from(text)),
    Vec<Value> => |items| Value::List(List::from(items)),
    Record => |fields| Value::Record(Arc::new(fields)),
}
