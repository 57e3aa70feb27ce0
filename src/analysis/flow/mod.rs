//! The graph as control moves through it: blocks opened up, failures routed to their handlers, and
//! the points in an order in which each cycle and each body is one unbroken range.

mod moves;
mod order;
mod strands;

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::ir::{Callee, EdgeId, Exit, NodeId, Workflow};
pub use strands::Strands;

pub type PointId = usize;
pub type MoveId = usize;
pub type CycleId = usize;
pub type ScopeId = usize;

/// The target of a move after which control stops. It is in no range.
pub const STOP: PointId = usize::MAX;

#[derive(Debug, Default)]
pub struct Flow {
    /// Every move goes to a later point, or else to the head of a cycle that it is in.
    pub points: Vec<Point>,
    /// In the order of the points that they leave.
    pub moves: Vec<Move>,
    /// A cycle comes before those inside it.
    pub cycles: Vec<Cycle>,
    /// The first is the whole workflow.
    pub scopes: Vec<Scope>,
    /// Whether cycles nest past `MAX_CYCLE_DEPTH`, inside which the order does not hold.
    pub is_tangled: bool,
    pub strands: Strands,
    point_of: Vec<Option<PointId>>,
}

#[derive(Debug)]
pub struct Point {
    pub node: NodeId,
    /// Whether it is only the end of a block's body, or the start of a scope, and does nothing.
    pub is_seam: bool,
    pub scope: ScopeId,
    /// The innermost one, which may be in an outer scope.
    pub cycle: Option<CycleId>,
    /// The scope that it runs, whose points follow it.
    pub body: Option<ScopeId>,
    pub incoming: SmallVec<[MoveId; 2]>,
    pub outgoing: Range<MoveId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub from: PointId,
    pub to: PointId,
    pub exit: Exit,
    /// For a failure, it may be an edge of a block around the node.
    pub edge: Option<EdgeId>,
    /// Whether its target only waits for it, and is started by another.
    pub is_absorbed: bool,
}

#[derive(Debug)]
pub struct Cycle {
    /// The first is its head.
    pub points: Range<PointId>,
    pub parent: Option<CycleId>,
    pub entries: Vec<MoveId>,
    /// The moves from inside to its head.
    pub returns: Vec<MoveId>,
    pub exits: Vec<MoveId>,
}

/// The workflow, the body of a for-each, or the body of a block that forks. No move leaves one.
#[derive(Debug)]
pub struct Scope {
    pub points: Range<PointId>,
    pub forks: bool,
}

/// A point or a whole cycle, as seen from just outside it.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Point(PointId),
    Cycle(CycleId),
}

impl Cycle {
    pub fn head(&self) -> PointId {
        self.points.start
    }
}

impl Flow {
    /// Control stops before the nodes in `stuck`, which never start.
    pub fn new(workflow: &Workflow, stuck: &FxHashSet<NodeId>) -> Self {
        let unordered = moves::Unordered::new(workflow, stuck);
        let order = order::order(&unordered);
        let mut flow = Self { is_tangled: order.is_tangled, ..Self::default() };
        flow.point_of = vec![None; unordered.len()];
        for (point, &place) in order.places.iter().enumerate() {
            flow.point_of[place] = Some(point);
        }
        for (from, &place) in order.places.iter().enumerate() {
            let first = flow.moves.len();
            for each in unordered.moves(place) {
                let to = flow.point_of.get(each.to).copied().flatten().unwrap_or(STOP);
                flow.moves.push(Move { from, to, ..*each });
            }
            let (node, is_seam) = unordered.node(place);
            let (incoming, outgoing) = (SmallVec::new(), first..flow.moves.len());
            flow.points.push(Point { node, is_seam, scope: 0, cycle: None, body: None, incoming, outgoing });
        }
        flow.add_scopes(order.scopes, &unordered);
        flow.add_cycles(order.cycles);
        flow.link_moves();
        strands::absorb(&mut flow, workflow);
        flow.strands = Strands::new(&flow, workflow);
        flow
    }

    fn add_scopes(&mut self, bodies: Vec<Range<PointId>>, unordered: &moves::Unordered) {
        self.scopes.push(Scope { points: 0..self.points.len(), forks: unordered.forks(None) });
        for points in bodies {
            let (scope, owner) = (self.scopes.len(), &mut self.points[points.start - 1]);
            owner.body = Some(scope);
            self.scopes.push(Scope { points: points.clone(), forks: unordered.forks(Some(owner.node)) });
            self.points[points].iter_mut().for_each(|point| point.scope = scope);
        }
    }

    fn add_cycles(&mut self, cycles: Vec<Range<PointId>>) {
        for (id, points) in cycles.into_iter().enumerate() {
            let parent = self.points[points.start].cycle;
            self.points[points.clone()].iter_mut().for_each(|point| point.cycle = Some(id));
            self.cycles.push(Cycle {
                points,
                parent,
                entries: Vec::new(),
                returns: Vec::new(),
                exits: Vec::new(),
            });
        }
    }

    fn link_moves(&mut self) {
        for id in 0..self.moves.len() {
            let Move { from, to, .. } = self.moves[id];
            let lacks = |cycle: &CycleId, point| !self.cycles[*cycle].points.contains(&point);
            let left: Vec<_> = self.cycles_around(from).take_while(|cycle| lacks(cycle, to)).collect();
            let entered: Vec<_> = self.cycles_around(to).take_while(|cycle| lacks(cycle, from)).collect();
            left.into_iter().for_each(|cycle| self.cycles[cycle].exits.push(id));
            entered.into_iter().for_each(|cycle| self.cycles[cycle].entries.push(id));
            if let Some(cycle) = self.headed_by(to).filter(|_| to <= from) {
                self.cycles[cycle].returns.push(id);
            }
            if let Some(target) = self.points.get_mut(to) {
                target.incoming.push(id);
            }
        }
    }

    pub fn point_of(&self, node: NodeId) -> Option<PointId> {
        self.point_of[node.index()]
    }

    pub fn asks_a_person(&self, workflow: &Workflow, point: PointId) -> bool {
        let Point { node, is_seam, .. } = self.points[point];
        !is_seam && workflow.graph[node].action.as_call().is_some_and(|call| call.callee == Callee::Person)
    }

    /// The point before this one, if no paths meet here.
    pub fn only_source(&self, point: PointId) -> Option<PointId> {
        if let [only] = self.points[point].incoming[..] { Some(self.moves[only].from) } else { None }
    }

    pub fn headed_by(&self, point: PointId) -> Option<CycleId> {
        self.points.get(point)?.cycle.filter(|&cycle| self.cycles[cycle].head() == point)
    }

    /// The cycles of its own scope that a point is in, from the inside out.
    pub fn cycles_around(&self, point: PointId) -> impl Iterator<Item = CycleId> {
        let own = self.points.get(point);
        let all = std::iter::successors(own.and_then(|own| own.cycle), |&cycle| self.cycles[cycle].parent);
        all.take_while(move |&cycle| {
            Some(self.points[self.cycles[cycle].head()].scope) == own.map(|own| own.scope)
        })
    }

    /// The point after this one and the body that it runs.
    pub fn after(&self, point: PointId) -> PointId {
        self.points[point].body.map_or(point + 1, |body| self.scopes[body].points.end)
    }

    /// The points of a range that are in the scope of its first.
    pub fn own_points(&self, range: Range<PointId>) -> impl Iterator<Item = PointId> {
        let within = move |point: PointId| (point < range.end).then_some(point);
        std::iter::successors(within(range.start), move |&point| within(self.after(point)))
    }

    /// The same, with each cycle that starts after the first point as one part.
    pub fn parts(&self, range: Range<PointId>) -> impl Iterator<Item = Part> {
        std::iter::successors(Some(Part::Point(range.start)), move |part| {
            let next = self.points_of(*part).end;
            (next < range.end).then(|| self.headed_by(next).map_or(Part::Point(next), Part::Cycle))
        })
    }

    pub fn points_of(&self, part: Part) -> Range<PointId> {
        match part {
            Part::Point(point) => point..self.after(point),
            Part::Cycle(cycle) => self.cycles[cycle].points.clone(),
        }
    }

    /// Whether a cycle can be entered elsewhere than at its head.
    pub fn has_side_entry(&self, cycle: CycleId) -> bool {
        let cycle = &self.cycles[cycle];
        cycle.entries.iter().any(|&id| self.moves[id].to != cycle.head())
    }

    pub fn forks_in(&self, cycle: CycleId) -> bool {
        let points = self.cycles[cycle].points.clone();
        self.scopes[self.points[points.start].scope].forks
            && self.own_points(points).flat_map(|point| self.onward(point)).any(|id| self.is_fork(id))
    }

    /// The moves out of a point that stay in its scope or stop.
    pub fn onward(&self, point: PointId) -> impl Iterator<Item = MoveId> {
        let own = &self.points[point];
        own.outgoing.clone().filter(|&id| own.body.is_none() || self.moves[id].exit != Exit::Body)
    }

    /// The moves that leave the points of a range.
    pub fn moves_from(&self, points: &Range<PointId>) -> Range<MoveId> {
        self.points[points.start].outgoing.start..self.points[points.end - 1].outgoing.end
    }

    /// Whether another move leaves by the same exit at the same time.
    pub fn is_fork(&self, id: MoveId) -> bool {
        let own = &self.moves[id];
        let is_twin = |other: &Move| (other.from, other.exit) == (own.from, own.exit);
        [id.wrapping_sub(1), id + 1].iter().any(|&other| self.moves.get(other).is_some_and(is_twin))
    }
}
