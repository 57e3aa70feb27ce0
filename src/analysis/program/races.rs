//! The variables that something else may write while a point runs.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Effects;
use crate::analysis::flow::{Flow, PointId, ScopeId};
use crate::ir::{Action, Callee, Statement, VarId, Workflow};

/// With more writers than this in a scope that forks, a variable counts as raced for.
const MOST_WRITERS: usize = 64;

#[derive(Debug, Default)]
pub struct Races {
    /// In a scope that forks, the points of it that write a variable, themselves or in their bodies.
    writers: FxHashMap<(ScopeId, VarId), Vec<PointId>>,
}

/// Every variable that these points may write, sorted.
pub fn written(
    workflow: &Workflow,
    flow: &Flow,
    points: Range<PointId>,
    spread: Option<&Effects>,
) -> Vec<VarId> {
    let (mut variables, mut spreads) = (Vec::new(), false);
    for point in flow.points[points].iter().filter(|point| !point.is_seam) {
        let node = &workflow.graph[point.node];
        node.action.for_each_target(|target| variables.push(target));
        variables.extend(node.error);
        spreads |= matches!(&node.action, Action::Assign(all) if all.iter().any(|each| matches!(each, Statement::Spread(_))));
    }
    variables.extend(spread.filter(|_| spreads).into_iter().flat_map(|effects| effects.declared().values()));
    variables.sort_unstable();
    variables.dedup();
    variables
}

impl Races {
    pub fn new(workflow: &Workflow, flow: &Flow, effects: &Effects) -> Self {
        let mut writers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, scope) in flow.scopes.iter().enumerate().filter(|(_, scope)| scope.forks) {
            for point in flow.own_points(scope.points.clone()) {
                for variable in written(workflow, flow, point..flow.after(point), Some(effects)) {
                    writers.entry((id, variable)).or_default().push(point);
                }
            }
        }
        Self { writers }
    }

    /// Those among the variables that a point reads.
    pub fn at(&self, workflow: &Workflow, flow: &Flow, point: PointId) -> Vec<VarId> {
        let mut raced = Vec::new();
        if self.writers.is_empty() {
            return raced;
        }
        let node = &workflow.graph[flow.points[point].node];
        let mut visit = |expr: &crate::ir::Expr| expr.for_each_read(|variable, _| raced.push(variable));
        match node.action.as_call().map(|call| &call.callee) {
            Some(Callee::Code(code)) => code.summary.iter().for_each(&mut visit),
            Some(_) => {}
            None => node.action.for_each_expr(&mut visit),
        }
        super::typed_needs(node).for_each(|need| visit(&need.value));
        raced.sort_unstable();
        raced.dedup();
        raced.retain(|&variable| self.is_raced(flow, point, variable));
        raced
    }

    pub fn is_raced(&self, flow: &Flow, point: PointId, variable: VarId) -> bool {
        let owner = |&point: &PointId| flow.scopes[flow.points[point].scope].points.start.checked_sub(1);
        std::iter::successors(Some(point), owner).any(|point| {
            let writers =
                self.writers.get(&(flow.points[point].scope, variable)).map_or(&[][..], Vec::as_slice);
            writers.len() > MOST_WRITERS
                || writers.iter().any(|&writer| flow.strands.may_overlap(writer, point))
        })
    }
}
