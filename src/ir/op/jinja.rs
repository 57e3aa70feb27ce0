//! Jinja's filters, and the templates that do not lower whole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cannot_apply;
use crate::ir::{Evaluated, Kinds, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JinjaOp {
    /// The `int` filter: `(value, default)`. An integer stays as it is.
    Int,
}

impl JinjaOp {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        Err(cannot_apply(self, operands))
    }

    pub fn returns(&self) -> Kinds {
        Kinds::ALL
    }
}
