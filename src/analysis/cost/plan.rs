//! How often each part of the flow can run. The loop analysis makes it, and any weight can be added up over it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::bound::Bound;
use crate::analysis::flow::{Cycle, CycleId, Flow, MoveId, Point, PointId};
use crate::ir::{Action, Workflow};

#[derive(Debug, Default)]
pub struct Plan {
    /// For each move, whether a run can make it.
    pub is_taken: Vec<bool>,
    /// For each cycle.
    pub ranks: Vec<Rank>,
    pub unrolled: Vec<Unrolled>,
    /// How many items each for-each has.
    pub items: FxHashMap<PointId, Bound>,
}

/// The laps of a cycle, in groups: a lap is in the first group that has one of its moves.
#[derive(Debug, Default)]
pub struct Rank {
    pub groups: Vec<Group>,
    /// The index of what it has been unrolled in, which replaces the groups.
    pub unrolled: Option<usize>,
}

#[derive(Debug)]
pub struct Group {
    /// Sorted.
    pub moves: Vec<MoveId>,
    /// How many of its laps one entry makes.
    pub laps: Bound,
    /// Whether its counter takes steps of one size, so that `laps` is likely to be reached.
    pub is_even: bool,
    /// The branch that tests nothing but its counter, if that starts from one number and takes one
    /// step in each lap. Then `laps` is exact.
    pub sole_test: Option<PointId>,
    pub shared: Option<Shared>,
    /// The sorted points that are reached only past its test. A run that ends there uses up one of its laps.
    pub guarded: Vec<PointId>,
}

/// The laps of a group for one entry to an outer cycle, which never resets its counter.
#[derive(Debug)]
pub struct Shared {
    pub cycle: CycleId,
    pub laps: Bound,
    /// The sorted points past both its test and its step. A run that leaves there uses up a lap too.
    pub spent: Vec<PointId>,
}

/// Every state that a run can have in a range of points. No state comes back.
#[derive(Debug)]
pub struct Unrolled {
    pub points: Range<PointId>,
    /// The point of each state.
    pub states: Vec<PointId>,
    pub starts: Vec<usize>,
    /// Those into a state come before those out of it.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub from: usize,
    pub by: MoveId,
    /// `None` if it leaves the range.
    pub to: Option<usize>,
}

impl Group {
    pub fn unbounded(moves: Vec<MoveId>) -> Self {
        Self {
            moves,
            laps: Bound::UNBOUNDED,
            is_even: false,
            sole_test: None,
            shared: None,
            guarded: Vec::new(),
        }
    }
}

impl Rank {
    pub fn laps(&self) -> Bound {
        self.groups.iter().fold(0.into(), |sum: Bound, group| sum.plus(&group.laps))
    }

    pub fn is_bounded(&self) -> bool {
        self.unrolled.is_some() || !self.laps().is_unbounded()
    }
}

impl Plan {
    /// The plan that knows nothing: every move is taken, and every loop is unbounded.
    pub fn blind(workflow: &Workflow, flow: &Flow) -> Self {
        let rank = |cycle: &Cycle| {
            let group = Group::unbounded(cycle.returns.clone());
            Rank { groups: vec![group], ..Rank::default() }
        };
        let items = |(point, place): (PointId, &Point)| match &workflow.graph[place.node].action {
            Action::ForEach(each) if !place.is_seam => {
                Some((point, Bound::UNBOUNDED.capped(each.max.map(u64::from))))
            }
            _ => None,
        };
        Self {
            is_taken: vec![true; flow.moves.len()],
            ranks: flow.cycles.iter().map(rank).collect(),
            items: flow.points.iter().enumerate().filter_map(items).collect(),
            unrolled: Vec::new(),
        }
    }
}
