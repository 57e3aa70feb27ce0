//! Upper bounds on counts, as formulas in a workflow's inputs.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bound(Option<u64>);

impl Bound {
    /// The greatest number that it can be, if there is one.
    pub fn max(&self) -> Option<u64> {
        self.0
    }
}

/// `2 + 3 * len(files)`, or `unbounded`.
impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(max) => write!(out, "{max}"),
            None => out.write_str("unbounded"),
        }
    }
}
