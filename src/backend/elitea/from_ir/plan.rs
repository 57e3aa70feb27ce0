//! A pipeline before its nodes have names: variables, and steps that lead to each other.

use std::collections::BTreeSet;

use crate::backend::elitea::names::Names;
use crate::backend::elitea::nodes::Fields;
use crate::ir::{Kinds, Value};

pub(super) type StepId = usize;
pub(super) type SlotId = usize;

/// A variable of the pipeline.
pub(super) struct Slot {
    pub name: String,
    /// Of all that is written to it.
    pub kinds: Kinds,
    pub origin: Origin,
}

pub(super) enum Origin {
    Own,
    /// A parameter, with its declaration.
    Caller(Value),
    /// One that always exists.
    Runtime,
}

/// An expression in each language that can compute it.
#[derive(Clone, Default)]
pub(super) struct Formula {
    pub python: String,
    /// Present only where Jinja gives the same value and cannot fail.
    pub jinja: Option<String>,
    /// A template that renders as its text, where one reads better than `{{ jinja }}`.
    pub template: Option<String>,
    pub reads: BTreeSet<SlotId>,
    pub kinds: Kinds,
    pub can_fail: bool,
}

#[derive(Clone)]
pub(super) struct Assignment {
    pub target: SlotId,
    pub value: Formula,
    /// Where a failure goes, with its message in [`Plan::failure`]. Absent if there can be none.
    pub on_failure: Option<StepId>,
    pub next: StepId,
}

#[derive(Clone)]
pub(super) enum Step {
    Jump(StepId),
    Assign(Assignment),
    /// Each condition has its Jinja.
    Route {
        hint: String,
        cases: Vec<(Formula, StepId)>,
        default: StepId,
    },
    Node {
        hint: String,
        fields: Fields,
        next: StepId,
    },
    End,
}

pub(super) struct Plan {
    pub names: Names,
    pub slots: Vec<Slot>,
    pub steps: Vec<Step>,
    pub entry: StepId,
    failure: Option<SlotId>,
}

impl Formula {
    /// An expression that reads the same in Python and Jinja, and cannot fail.
    pub fn plain(text: impl Into<String>, kinds: Kinds, reads: impl IntoIterator<Item = SlotId>) -> Self {
        let python = text.into();
        Self {
            jinja: Some(python.clone()),
            python,
            kinds,
            reads: reads.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn as_jinja(&self) -> &str {
        self.jinja.as_deref().expect("only a formula that has Jinja is put in a template")
    }
}

impl Step {
    pub fn targets(&mut self) -> Vec<&mut StepId> {
        match self {
            Self::Jump(next) | Self::Node { next, .. } => vec![next],
            Self::Assign(assignment) => {
                [&mut assignment.next].into_iter().chain(&mut assignment.on_failure).collect()
            }
            Self::Route { cases, default, .. } => {
                cases.iter_mut().map(|(_, target)| target).chain([default]).collect()
            }
            Self::End => Vec::new(),
        }
    }
}

impl Plan {
    pub fn new() -> Self {
        Self { names: Names::default(), slots: Vec::new(), steps: Vec::new(), entry: 0, failure: None }
    }

    pub fn add(&mut self, step: Step) -> StepId {
        self.steps.push(step);
        self.steps.len() - 1
    }

    pub fn add_node(&mut self, hint: impl Into<String>, fields: Fields, next: StepId) -> StepId {
        self.add(Step::Node { hint: hint.into(), fields, next })
    }

    /// The unhappy way is the default, which is never reported as a dead route.
    pub fn add_test(&mut self, hint: impl Into<String>, test: Formula, yes: StepId, no: StepId) -> StepId {
        self.add(Step::Route { hint: hint.into(), cases: vec![(test, yes)], default: no })
    }

    pub fn add_slot(&mut self, hint: &str, kinds: Kinds) -> SlotId {
        let name = self.names.fresh(hint);
        self.add_named_slot(&name, kinds, Origin::Own)
    }

    pub fn add_named_slot(&mut self, name: &str, kinds: Kinds, origin: Origin) -> SlotId {
        self.names.reserve(name);
        self.slots.push(Slot { name: name.into(), kinds, origin });
        self.slots.len() - 1
    }

    /// The variable in which code leaves the message of a failure, or empty text.
    pub fn failure(&mut self) -> SlotId {
        let slot = self.failure.unwrap_or_else(|| self.add_slot("failure", Kinds::STR));
        *self.failure.insert(slot)
    }

    pub fn name(&self, slot: SlotId) -> &str {
        &self.slots[slot].name
    }

    pub fn names_of<'a>(&self, slots: impl IntoIterator<Item = &'a SlotId>) -> Vec<&str> {
        slots.into_iter().map(|&slot| self.name(slot)).collect()
    }
}
