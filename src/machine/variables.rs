//! The values of the variables in one scope.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::ir::value::exact;
use crate::ir::{List, Value, VarId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Variables {
    #[serde(with = "exact::each")]
    values: Vec<Value>,
    /// Each write since they were copied, until there are as many as values.
    #[serde(skip)]
    written: Vec<VarId>,
}

impl Variables {
    pub fn get_mut(&mut self, variable: VarId) -> &mut Value {
        if self.written.len() < self.values.len() {
            self.written.push(variable);
        }
        &mut self.values[variable.index()]
    }

    /// Makes a copy of `original`, which has not changed since, equal to it again. The time goes with
    /// the number of writes, so an item of a for-each does not pay for the size of the whole workflow.
    pub fn reset_to(mut self, original: &Self) -> Self {
        if self.written.len() == self.values.len() {
            self.values.clone_from(&original.values);
        } else {
            for index in self.written.iter().map(|variable| variable.index()) {
                self.values[index] = original.values[index].clone();
            }
        }
        self.written.clear();
        self
    }

    /// Appends to a list that some of these may hold too, such as what a `retry` has saved.
    pub fn extend_list(&mut self, list: &mut List, more: &[Value]) -> Result<(), String> {
        list.extend_beside(more, &mut self.values)
    }
}

impl From<Vec<Value>> for Variables {
    fn from(values: Vec<Value>) -> Self {
        Self { values, written: Vec::new() }
    }
}

impl Deref for Variables {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}
