//! Facts about a workflow, each computed once. No wording lives here.

pub mod availability;
pub mod joins;

use crate::ir::Workflow;

#[derive(Debug)]
pub struct Facts {}

pub fn analyse(_workflow: &Workflow) -> Facts {
    Facts {}
}
