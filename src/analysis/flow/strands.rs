//! Which points can run at the same time.
//!
//! A strand is a stretch of a scope that one thread of control passes from a fork or join to the
//! next. A strand has ended before its descendants start, so only a strand that is no relative, or
//! one that is crowded, can run beside another.

use super::{Cycle, Flow, MoveId, PointId};
use crate::ir::{EdgeId, Join, Workflow};

#[derive(Debug, Default)]
pub struct Strands {
    /// Empty where nothing forks.
    of_point: Vec<usize>,
    strands: Vec<Strand>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Strand {
    /// A scope's first strand has none.
    parent: Option<usize>,
    /// Whether it may hold two threads at once, or one that a cycle has left behind.
    is_crowded: bool,
    /// Whether it starts with a join that fires once, however many edges arrive.
    waits: bool,
    /// Its place in a walk of the tree of strands, which covers its descendants'.
    first: usize,
    size: usize,
}

/// Marks the moves that start nothing. A join of groups fires at most as often as any one group
/// arrives, and a join of all edges never fires on an edge that comes back to it.
pub(super) fn absorb(flow: &mut Flow, workflow: &Workflow) {
    for point in flow.points.iter().filter(|point| !point.is_seam) {
        let group = |edge: Option<EdgeId>| workflow.graph[edge?].group;
        let starting = point.incoming.iter().find_map(|&id| group(flow.moves[id].edge));
        for &id in &point.incoming {
            let each = &mut flow.moves[id];
            let comes_back = workflow.graph[point.node].join == Join::All && each.to <= each.from;
            each.is_absorbed = comes_back || group(each.edge).is_some_and(|own| Some(own) != starting);
        }
    }
}

impl Strands {
    pub(super) fn new(flow: &Flow, workflow: &Workflow) -> Self {
        let mut this = Self::default();
        if flow.scopes.iter().any(|scope| scope.forks) {
            (0..flow.points.len()).for_each(|point| this.add_point(flow, workflow, point));
            this.number();
            flow.cycles.iter().for_each(|cycle| this.crowd_what_laps_leave_behind(flow, cycle));
            for id in 0..this.strands.len() {
                this.strands[id].is_crowded |=
                    this.strands[id].parent.is_some_and(|up| this.strands[up].is_crowded);
            }
        }
        this
    }

    fn add_point(&mut self, flow: &Flow, workflow: &Workflow, point: PointId) {
        let own = &flow.points[point];
        // A cycle that is entered at the side has its head in the strand of those entries.
        let entries = flow.headed_by(point).map_or(&own.incoming[..], |cycle| &flow.cycles[cycle].entries);
        let starts = |id: &MoveId| {
            let each = &flow.moves[*id];
            !each.is_absorbed && each.from < point && flow.points[each.from].scope == own.scope
        };
        let moves: Vec<_> = entries.iter().copied().filter(starts).collect();
        let sources = || moves.iter().map(|&id| self.of_point[flow.moves[id].from]);
        let parent = sources().reduce(|a, b| self.common_ancestor(a, b));
        let forks = moves.iter().any(|&id| flow.is_fork(id));
        if let Some(parent) = parent.filter(|&parent| !forks && sources().all(|source| source == parent)) {
            return self.of_point.push(parent);
        }
        let waits = moves.len() > 1 && !own.is_seam && workflow.graph[own.node].join == Join::All;
        let is_crowded = moves.len() > 1 && !waits || sources().any(|source| self.strands[source].is_crowded);
        self.of_point.push(self.strands.len());
        self.strands.push(Strand { parent, is_crowded, waits, first: 0, size: 1 });
    }

    fn common_ancestor(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.strands[a.max(b)].parent.unwrap_or(a.min(b)));
        }
        a
    }

    fn number(&mut self) {
        for id in (0..self.strands.len()).rev() {
            if let Strand { parent: Some(parent), size, .. } = self.strands[id] {
                self.strands[id].first = self.strands[parent].size;
                self.strands[parent].size += size;
            }
        }
        for id in 0..self.strands.len() {
            self.strands[id].first += self.strands[id].parent.map_or(0, |parent| self.strands[parent].first);
        }
    }

    /// A cycle that forks keeps one thread if just one strand comes back. The others outlive their lap.
    fn crowd_what_laps_leave_behind(&mut self, flow: &Flow, cycle: &Cycle) {
        let head = self.of_point[cycle.head()];
        let returns = || cycle.returns.iter().filter(|&&id| !flow.moves[id].is_absorbed);
        let Some(last) = returns().map(|&id| self.of_point[flow.moves[id].from]).max() else { return };
        let is_lone = returns().all(|&id| self.of_point[flow.moves[id].from] == last && !flow.is_fork(id));
        if !is_lone || self.strands[last].is_crowded || !self.descends(last, head) {
            self.strands[head].is_crowded = true;
        }
        for id in flow.own_points(cycle.points.clone()).flat_map(|point| flow.onward(point)) {
            if let Some(&target) = self.of_point.get(flow.moves[id].to)
                && flow.is_fork(id)
                && !self.descends(last, target)
            {
                self.strands[target].is_crowded = true;
            }
        }
    }

    fn descends(&self, strand: usize, ancestor: usize) -> bool {
        let Strand { first, size, .. } = self.strands[ancestor];
        (first..first + size).contains(&self.strands[strand].first)
    }

    pub fn is_crowded(&self, point: PointId) -> bool {
        self.of_point.get(point).is_some_and(|&strand| self.strands[strand].is_crowded)
    }

    /// Whether two points of one scope may run at the same time.
    pub fn may_overlap(&self, a: PointId, b: PointId) -> bool {
        let (first, second) = (self.of_point[a], self.of_point[b]);
        self.is_crowded(a)
            || self.is_crowded(b)
            || !self.descends(first, second) && !self.descends(second, first)
    }

    /// Whether a point is a join that several threads may reach, and that fires once.
    pub fn waits(&self, flow: &Flow, point: PointId) -> bool {
        let Some(&strand) = self.of_point.get(point) else { return false };
        let is_first =
            flow.points[point].incoming.iter().all(|&id| self.of_point[flow.moves[id].from] != strand);
        self.strands[strand].waits && is_first
    }
}
