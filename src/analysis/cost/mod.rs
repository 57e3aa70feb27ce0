//! The most that a run, or one entry to a loop, can take.

mod forks;
mod plan;
mod tally;

use super::bound::Bound;
use super::flow::{Flow, PointId};
use crate::ir::{Call, Callee, Node, Workflow};
pub use plan::{Group, Plan, Rank, Shared, Step, Unrolled};
pub use tally::{Pauses, Tally};

#[derive(Clone, Debug, Default)]
pub struct Cost {
    pub model_calls: Bound,
    pub tool_calls: Bound,
    pub steps: Bound,
}

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    ModelCalls,
    ToolCalls,
    Steps,
}

impl Cost {
    pub(super) fn by_unit(mut count: impl FnMut(Unit) -> Bound) -> Self {
        Self {
            model_calls: count(Unit::ModelCalls),
            tool_calls: count(Unit::ToolCalls),
            steps: count(Unit::Steps),
        }
    }
}

/// How often one call may ask a model, if that is up to the model: by its own limit, else the run's.
pub fn turns(workflow: &Workflow, callee: &Callee) -> Option<Bound> {
    let own = match callee {
        Callee::Agent { turns, .. } => *turns,
        _ => callee.bound_tools()?.turns,
    };
    let habits = &workflow.habits;
    Some(
        own.map(u64::from)
            .or(habits.step_limit.filter(|_| !habits.turns_are_unlimited))
            .map_or(Bound::UNBOUNDED, Bound::from),
    )
}

impl Unit {
    /// What a point takes by itself.
    pub(super) fn weights(self, workflow: &Workflow, flow: &Flow) -> impl Fn(PointId) -> Bound {
        move |point| match &flow.points[point] {
            point if point.is_seam => 0.into(),
            point => self.of_node(workflow, &workflow.graph[point.node]),
        }
    }

    fn of_node(self, workflow: &Workflow, node: &Node) -> Bound {
        match (self, node.action.as_call()) {
            (Self::Steps, _) => u64::from(node.is_step).into(),
            (_, Some(call)) => {
                self.of_attempt(workflow, call).times(&(1 + u64::from(call.retry.times)).into())
            }
            (_, None) => 0.into(),
        }
    }

    fn of_attempt(self, workflow: &Workflow, call: &Call) -> Bound {
        match (self, &call.callee, turns(workflow, &call.callee)) {
            (Self::ModelCalls, _, Some(turns)) | (Self::ToolCalls, Callee::Model(_), Some(turns)) => turns,
            (Self::ModelCalls, Callee::Model(_), _) => 1.into(),
            (
                Self::ToolCalls,
                Callee::Tool(_) | Callee::Agent { .. } | Callee::Http | Callee::Platform { .. },
                _,
            ) => 1.into(),
            _ => 0.into(),
        }
    }
}

/// The most steps that count against the limit together, where a platform counts afresh after a
/// pause or for each item.
pub(super) fn longest_stretch(workflow: &Workflow, flow: &Flow, plan: &Plan) -> Bound {
    let (habits, weights) = (&workflow.habits, Unit::Steps.weights(workflow, flow));
    let is_pause = |point| flow.asks_a_person(workflow, point);
    let restarts_count = habits.steps_restart_after_pause && (0..flow.points.len()).any(is_pause);
    let stretch = |restarts| {
        let mut tally = Tally::new(flow, plan, &weights);
        tally.pauses = restarts_count.then_some(Pauses { is_pause: &is_pause, restarts });
        tally.items_apart = habits.steps_count_per_item.then(Bound::default);
        let whole = tally.scope(0);
        tally.items_apart.map_or(whole.clone(), |item| whole.or(&item))
    };
    let first = stretch(false);
    if restarts_count {
        first.or(&stretch(true).beyond(&habits.extra_steps_after_pause.into()))
    } else {
        first
    }
}
