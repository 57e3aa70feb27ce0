//! The ways once round a cycle, as a graph with no cycle.

use crate::analysis::flow::{CycleId, Flow, MoveId, PointId};
use crate::analysis::values::Values;

/// Leaves out the returns of inner cycles, which only add to a lap.
#[derive(Clone)]
pub struct Laps {
    head: PointId,
    /// The number that stands for the head as the end of a lap.
    end: usize,
    /// In the order of their sources.
    pub legs: Vec<Leg>,
}

/// A move, between points that are numbered from the head.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub id: MoveId,
    from: usize,
    to: usize,
    /// Whether it lies wholly in an inner cycle.
    pub is_inner: bool,
}

impl Laps {
    /// Holds the moves that stay in the cycle, whether or not they lead round.
    pub fn new(flow: &Flow, values: &Values, cycle: CycleId) -> Self {
        let points = flow.cycles[cycle].points.clone();
        let (head, end, mut legs) = (points.start, points.len(), Vec::new());
        let moves = flow.own_points(points.clone()).flat_map(|point| flow.onward(point));
        for (id, each) in moves
            .map(|id| (id, flow.moves[id]))
            .filter(|(id, each)| values.is_taken(*id) && !each.is_absorbed)
        {
            if !points.contains(&each.to) || each.to <= each.from && each.to != head {
                continue;
            }
            let inner = || {
                flow.cycles_around(each.to)
                    .take_while(|&inner| inner != cycle)
                    .map(|inner| &flow.cycles[inner])
            };
            let is_inner = inner().any(|inner| inner.points.contains(&each.from));
            let leg = |to: PointId| Leg {
                id,
                from: each.from - head,
                to: if to == head { end } else { to - head },
                is_inner,
            };
            // From the side of an inner cycle, a run can go on to that one's head.
            let entered =
                inner().filter(|inner| !inner.points.contains(&each.from) && inner.head() != each.to);
            legs.extend(entered.map(|inner| leg(inner.head())).chain([leg(each.to)]));
        }
        Self { head, end, legs }
    }

    /// Only the moves that lead round.
    pub fn closed(&self) -> Self {
        self.without(|_| false)
    }

    /// Without these moves, and without all that then lead nowhere.
    pub fn without(&self, is_removed: impl Fn(MoveId) -> bool) -> Self {
        let rest =
            Self { legs: self.legs.iter().copied().filter(|leg| !is_removed(leg.id)).collect(), ..*self };
        let (before, after) = (rest.forward(0, |_, so_far| so_far), rest.backward(0, |_, so_far| so_far));
        Self {
            legs: rest.legs.into_iter().filter(|leg| before[leg.from].and(after[leg.to]).is_some()).collect(),
            ..*self
        }
    }

    /// For each point, the least that `step` makes of `start` on a way from the head.
    fn forward(&self, start: i128, step: impl Fn(MoveId, i128) -> i128) -> Vec<Option<i128>> {
        let legs = self.legs.iter().map(|leg| (leg.id, leg.from, leg.to));
        self.least(0, start, legs, step)
    }

    /// The same on a way back from the end.
    fn backward(&self, start: i128, step: impl Fn(MoveId, i128) -> i128) -> Vec<Option<i128>> {
        let legs = self.legs.iter().rev().map(|leg| (leg.id, leg.to, leg.from));
        self.least(self.end, start, legs, step)
    }

    fn least(
        &self,
        source: usize,
        start: i128,
        legs: impl Iterator<Item = (MoveId, usize, usize)>,
        step: impl Fn(MoveId, i128) -> i128,
    ) -> Vec<Option<i128>> {
        let mut least = vec![None; self.end + 1];
        least[source] = Some(start);
        for (id, from, to) in legs {
            least[to] = least[from].map(|so_far| step(id, so_far)).into_iter().chain(least[to]).min();
        }
        least
    }

    /// The least of a quantity that each move changes by `step`, in both directions.
    pub fn least_both_ways(&self, start: i128, step: impl Fn(MoveId, i128) -> i128) -> Least {
        Least { head: self.head, before: self.forward(start, &step), after: self.backward(start, &step) }
    }

    /// The moves of one lap, through `wanted` if that is on one.
    pub fn example(&self, wanted: Option<MoveId>) -> Vec<MoveId> {
        let misses = self.backward(1, |id, so_far| if Some(id) == wanted { 0 } else { so_far });
        let (mut at, mut lap) = (0, Vec::new());
        loop {
            let out = self.legs[self.legs.partition_point(|leg| leg.from < at)..]
                .iter()
                .take_while(|leg| leg.from == at);
            let Some(leg) = out.min_by_key(|leg| (Some(leg.id) != wanted, misses[leg.to])) else {
                return lap;
            };
            lap.push(leg.id);
            at = leg.to;
        }
    }
}

/// For each point, the least of a quantity on the ways to it and from it.
pub struct Least {
    head: PointId,
    before: Vec<Option<i128>>,
    after: Vec<Option<i128>>,
}

impl Least {
    /// On the way from the head to a point.
    pub fn before(&self, point: PointId) -> Option<i128> {
        self.before[point - self.head]
    }

    /// On the way from a point to the end of the lap.
    pub fn after(&self, point: PointId) -> Option<i128> {
        self.after[point - self.head]
    }

    pub fn before_leg(&self, leg: &Leg) -> Option<i128> {
        self.before[leg.from]
    }

    /// Before a leg and after it, if it is on a lap.
    pub fn around(&self, leg: &Leg) -> Option<(i128, i128)> {
        self.before[leg.from].zip(self.after[leg.to])
    }

    /// Over a whole lap, if there is one.
    pub fn whole(&self) -> Option<i128> {
        self.after[0]
    }
}
