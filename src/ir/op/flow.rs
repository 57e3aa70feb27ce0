//! How Flowise and JavaScript compare and write values.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cannot_apply;
use crate::ir::{Evaluated, Kinds, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlowOp {
    /// `Number(value)`. A number stays as it is.
    Number,
}

impl FlowOp {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        Err(cannot_apply(self, operands))
    }

    pub fn returns(&self) -> Kinds {
        Kinds::ALL
    }
}
