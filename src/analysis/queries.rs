//! Values of any expression at any point, for an editor or a back end. A check never needs them all.

use super::flow::{Flow, PointId};
use super::possible::Possible;
use super::program::Program;
use super::solved::budget_for;
use super::values::{Callers, Reader, Solver, Uses, Values};
use crate::ir::{Expr, Workflow};

#[derive(Debug)]
pub struct Queries {
    program: Program,
    values: Values,
}

impl Queries {
    /// Gives `None` where nothing can be proved.
    pub fn new(workflow: &Workflow, flow: &Flow) -> Option<Self> {
        let budget = &budget_for(flow);
        let program =
            (!workflow.is_incomplete && !flow.is_tangled).then(|| Program::new(workflow, flow, budget))??;
        let (reader, uses) =
            (Reader::new(workflow, &program.terms, Callers::Any, budget), &Uses::of_everything(&program));
        let values = Solver { flow, program: &program, reader, uses, budget, wider: None }.solve()?;
        Some(Self { program, values })
    }

    pub fn value_at(&mut self, workflow: &Workflow, flow: &Flow, point: PointId, expr: &Expr) -> Possible {
        let (term, budget) = (self.program.lower(flow, point, expr), budget_for(flow));
        let reader = Reader::new(workflow, &self.program.terms, Callers::Any, &budget);
        self.values.at(point).map(|knowledge| reader.value(term, knowledge)).unwrap_or_default()
    }
}
