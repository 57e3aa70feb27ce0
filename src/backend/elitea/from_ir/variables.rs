//! The pipeline's variable for each of the workflow's, and how it is declared.

use rustc_hash::FxHashMap;

use super::plan::{Origin, Plan, Slot, SlotId};
use crate::backend::elitea::nodes::{declaration, state_type};
use crate::ir::{Input, Kinds, Value, VarId, Workflow};

pub(super) struct Variables<'p> {
    pub workflow: &'p Workflow,
    pub plan: &'p mut Plan,
    pub slots: &'p mut FxHashMap<VarId, SlotId>,
}

impl Variables<'_> {
    /// A variable that nothing uses is never declared.
    pub fn slot(&mut self, variable: VarId) -> SlotId {
        let name = &self.workflow.variable(variable).name;
        *self.slots.entry(variable).or_insert_with(|| self.plan.add_slot(name, Kinds::NONE))
    }
}

pub(super) fn declared(slot: &Slot) -> Option<Value> {
    match &slot.origin {
        Origin::Own if slot.kinds.is_within(Kinds::NUMBER) && slot.kinds != Kinds::INT => {
            Some(declaration("float"))
        }
        // The platform enforces no type, so a `dict` holds anything.
        Origin::Own => Some(declaration(state_type(slot.kinds).unwrap_or("dict"))),
        Origin::Caller(declaration) => Some(declaration.clone()),
        Origin::Runtime => None,
    }
}

/// A parameter's declaration, and what the platform gives it in place of an absent or empty input.
pub(super) fn parameter(input: &Input, default: &Value) -> (Value, Value) {
    let kinds = input.ty.kinds();
    let with_default =
        |name: &str| (Value::record([("type", name.into()), ("value", default.clone())]), default.clone());
    match default {
        Value::Float(_) => with_default("float"),
        // These two types start as null, so a missing input is noticed and no bound takes it for zero.
        Value::Unset | Value::Null if kinds.is_within(Kinds::NUMBER | Kinds::NULL) => {
            (declaration("number"), Value::Null)
        }
        Value::Unset if kinds == Kinds::STR => (declaration("str"), "".into()),
        Value::Unset if kinds == Kinds::BOOL => (declaration("bool"), false.into()),
        Value::Unset if kinds == Kinds::LIST => (declaration("list"), Value::list([])),
        Value::Unset if kinds == Kinds::RECORD => (declaration("dict"), Value::record::<&str>([])),
        _ => state_type(default.kind()).map_or((declaration("string"), Value::Null), with_default),
    }
}
