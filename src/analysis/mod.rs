//! Facts about a workflow, each computed once. No wording lives here.
//!
//! The graph is put in order (`flow`) and in single-assignment form (`program`), and its terms get
//! their possible values (`values`). Routes and loops are judged by those, and `cost` adds up.

pub mod availability;
mod bound;
mod budget;
mod cost;
mod flow;
mod guard;
pub mod joins;
pub mod loops;
pub mod mismatches;
mod possible;
mod program;
mod queries;
pub mod routes;
mod solved;
mod trie;
mod values;

use std::sync::{Mutex, OnceLock};

use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef, Walker};
use rustc_hash::FxHashSet;

use crate::ir::{Action, Exit, Expr, NodeId, Purpose, VarId, Workflow};
pub use bound::{Bound, Quantity};
pub use cost::{Cost, turns};
use cost::{Plan, Tally};
use flow::Flow;
use loops::{Judged, Judgement};
pub use loops::{Loop, Verdict};
use mismatches::Mismatch;
pub use possible::Possible;
pub use program::typed_needs;
use queries::Queries;
pub use routes::DeadRoute;
use routes::{Routes, SkippedLoop};
use solved::Solved;

#[derive(Debug, Default)]
pub struct Facts {
    pub stuck: Vec<joins::Stuck>,
    pub dead_routes: Vec<DeadRoute>,
    /// Every loop that a run can enter, for-each loops too; a loop comes before those inside it.
    pub loops: Vec<Loop>,
    pub skipped_loops: Vec<SkippedLoop>,
    pub mismatches: Vec<Mismatch>,
    /// The inputs that bounds take to keep their default.
    pub kept_defaults: Vec<VarId>,
    reachable: Vec<bool>,
    live: Vec<bool>,
    dead_exits: FxHashSet<(NodeId, Exit)>,
    /// For each node, an index into `loops`.
    innermost: Vec<Option<usize>>,
    flow: Flow,
    plan: Plan,
    queries: OnceLock<Option<Mutex<Queries>>>,
}

impl Facts {
    /// Whether edges lead to it from the entry, whatever their conditions.
    pub fn is_reachable(&self, node: NodeId) -> bool {
        self.reachable[node.index()]
    }

    /// Whether it is reachable over routes that are not dead, and joins that fire.
    pub fn is_live(&self, node: NodeId) -> bool {
        self.live[node.index()]
    }

    pub fn is_dead(&self, node: NodeId, exit: Exit) -> bool {
        self.dead_exits.contains(&(node, exit))
    }

    pub fn innermost_loop(&self, node: NodeId) -> Option<&Loop> {
        Some(&self.loops[(*self.innermost.get(node.index())?)?])
    }

    /// Whether the innermost loop around a node is proved to end.
    pub fn is_proved_to_end(&self, node: NodeId) -> bool {
        self.innermost_loop(node).is_some_and(|each| each.verdict == Verdict::Bounded)
    }

    /// The most that a run takes. A part that could not be read may take anything.
    pub fn cost(&self, workflow: &Workflow) -> Cost {
        if workflow.is_incomplete {
            return Cost::by_unit(|_| Bound::UNBOUNDED);
        }
        Cost::by_unit(|unit| Tally::new(&self.flow, &self.plan, &unit.weights(workflow, &self.flow)).scope(0))
    }

    /// The most steps that count against the step limit together.
    pub fn longest_stretch(&self, workflow: &Workflow) -> Bound {
        cost::longest_stretch(workflow, &self.flow, &self.plan)
    }

    /// What an expression can be as a node starts, whatever a caller gives.
    pub fn value_at(&self, workflow: &Workflow, node: NodeId, expr: &Expr) -> Possible {
        let queries = self.queries.get_or_init(|| Queries::new(workflow, &self.flow).map(Mutex::new));
        match (queries.as_ref().and_then(|queries| queries.lock().ok()), self.flow.point_of(node)) {
            (Some(mut queries), Some(point)) => queries.value_at(workflow, &self.flow, point, expr),
            _ => crate::ir::Kinds::ALL.into(),
        }
    }

    fn add_decisions(&mut self, workflow: &Workflow, mut solved: Solved) {
        let flow = solved.flow;
        let Judged { plan, judgements, is_taken, kept_defaults } = loops::judge(&mut solved);
        let is_at_fault = |each: &Judgement| match each.verdict {
            Verdict::Endless => true,
            Verdict::Unguarded => each.doubt.as_ref().is_some_and(|doubt| doubt.miss.is_some()),
            _ => false,
        };
        let is_explained = |id: usize| {
            let mut left = flow
                .cycles_around(flow.moves[id].from)
                .take_while(|&cycle| !flow.cycles[cycle].points.contains(&flow.moves[id].to));
            !is_taken[id] && left.any(|cycle| judgements[cycle].as_ref().is_some_and(is_at_fault))
        };
        let Routes { dead, skipped_loops, .. } = Routes::new(&solved, &is_taken, is_explained);
        (self.dead_routes, self.skipped_loops, self.mismatches) =
            (dead, skipped_loops, mismatches::find(&solved));
        self.loops = loops::list(workflow, flow, &plan, judgements);
        (self.plan, self.kept_defaults) = (plan, [solved.kept_defaults(), kept_defaults].concat());
    }

    /// Claims nothing but that the loops are there.
    fn add_shape(&mut self, workflow: &Workflow, flow: &Flow) {
        let judgement = || {
            if workflow.is_incomplete {
                Judgement::new(Verdict::Unproved, None)
            } else {
                Judgement::out_of_budget()
            }
        };
        self.plan = Plan::blind(workflow, flow);
        self.loops =
            loops::list(workflow, flow, &self.plan, flow.cycles.iter().map(|_| Some(judgement())).collect());
    }
}

pub fn analyse(workflow: &Workflow) -> Facts {
    let mut facts = Facts { stuck: joins::stuck(workflow), ..Facts::default() };
    let stuck: FxHashSet<_> = facts.stuck.iter().map(|stuck| stuck.node).collect();
    let flow = Flow::new(workflow, &stuck);
    let can_prove = !workflow.is_incomplete && !flow.is_tangled;
    match (can_prove && needs_values(workflow, &flow)).then(|| Solved::new(workflow, &flow)).flatten() {
        Some(solved) => facts.add_decisions(workflow, solved),
        None => facts.add_shape(workflow, &flow),
    }
    facts.dead_exits = facts.dead_routes.iter().map(|route| (route.node, route.exit)).collect();
    facts.reachable = reached(workflow, |_, _, _| true);
    facts.live = reached(workflow, |from, exit, to| !facts.is_dead(from, exit) && !stuck.contains(&to));
    facts.innermost = vec![None; if facts.loops.is_empty() { 0 } else { workflow.graph.node_count() }];
    for (index, each) in facts.loops.iter().enumerate() {
        each.members.iter().for_each(|member| facts.innermost[member.index()] = Some(index));
    }
    Facts { flow, ..facts }
}

/// Most workflows decide nothing, and are spared the work.
fn needs_values(workflow: &Workflow, flow: &Flow) -> bool {
    let decides = |node: &crate::ir::Node| match &node.action {
        Action::Branch(cases) => cases.iter().any(|case| case.purpose != Purpose::Internal),
        action => matches!(action, Action::ForEach(_)),
    };
    !flow.cycles.is_empty()
        || workflow.graph.node_weights().any(|node| decides(node) || typed_needs(node).next().is_some())
}

fn reached(workflow: &Workflow, is_open: impl Fn(NodeId, Exit, NodeId) -> bool) -> Vec<bool> {
    let open = EdgeFiltered::from_fn(&workflow.graph, |edge| {
        is_open(edge.source(), edge.weight().exit, edge.target())
    });
    let mut reached = vec![false; workflow.graph.node_count()];
    Dfs::new(&open, workflow.entry).iter(&open).for_each(|node| reached[node.index()] = true);
    reached
}
