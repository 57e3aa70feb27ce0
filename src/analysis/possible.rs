//! The values that something can have.

use std::fmt;

use crate::ir::{Kinds, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Possible {}

impl Possible {
    /// None at all where no run gets here, or the expression always fails.
    pub fn kinds(&self) -> Kinds {
        Kinds::ALL
    }

    /// Every value, where they are few.
    pub fn values(&self) -> Option<Vec<Value>> {
        None
    }

    pub fn can_be(&self, _truth: bool) -> bool {
        true
    }
}

/// `an integer from 0 to 3`, `"bug" or "idea"`, `anything`.
impl fmt::Display for Possible {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("anything")
    }
}
