//! How ELITEA converts and formats values.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cannot_apply;
use crate::ir::{Evaluated, Kinds, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PipelineOp {
    /// `(value, current)`: writes `value` as text and reads that back as the kind that `current`
    /// is of, or else keeps the text. So an integer stays as it is where `current` is an integer.
    ReadAs,
}

impl PipelineOp {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        Err(cannot_apply(self, operands))
    }

    pub fn returns(&self) -> Kinds {
        Kinds::ALL
    }
}
