//! Sets of the four values whose kinds have no others: unset, null, false and true.

use std::ops::{BitAnd, BitOr};

use crate::ir::{Kinds, Value};

static VALUES: [Value; 4] = [Value::Unset, Value::Null, Value::Bool(false), Value::Bool(true)];

/// A bit for each of [`VALUES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Atoms(u8);

impl Atoms {
    pub const NONE: Self = Self(0);
    pub const FALSY: Self = Self(0b0111);
    pub const TRUTHY: Self = Self(0b1000);

    /// `None` for a value of another kind.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Unset => Some(Self(0b0001)),
            Value::Null => Some(Self(0b0010)),
            Value::Bool(truth) => Some(Self::booleans(*truth, !truth)),
            _ => None,
        }
    }

    pub fn booleans(has_true: bool, has_false: bool) -> Self {
        Self(u8::from(has_true) << 3 | u8::from(has_false) << 2)
    }

    pub fn of_kinds(kinds: Kinds) -> Self {
        let has = |kind| kinds.meets(kind);
        Self(u8::from(has(Kinds::UNSET)) | u8::from(has(Kinds::NULL)) << 1)
            | Self::booleans(has(Kinds::BOOL), has(Kinds::BOOL))
    }

    pub fn kinds(self) -> Kinds {
        let kind = |bits: u8, kind| if self.0 & bits == 0 { Kinds::NONE } else { kind };
        kind(0b0001, Kinds::UNSET) | kind(0b0010, Kinds::NULL) | kind(0b1100, Kinds::BOOL)
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub fn single(self) -> Option<&'static Value> {
        self.0.is_power_of_two().then(|| &VALUES[self.0.trailing_zeros() as usize])
    }

    pub fn values<'a>(self) -> impl Iterator<Item = &'a Value> + Clone {
        (0..VALUES.len()).filter(move |bit| self.0 >> bit & 1 == 1).map(|bit| &VALUES[bit])
    }
}

impl BitOr for Atoms {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Atoms {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
