//! Chooses what to unroll: the largest ranges that are likely to be small enough.

use std::ops::Range;

use super::unroll::unroll;
use crate::analysis::budget::Budget;
use crate::analysis::cost::{Plan, Rank, Unrolled};
use crate::analysis::flow::{CycleId, MoveId, Part, PointId};
use crate::analysis::solved::Solved;
use crate::analysis::values::Callers;

/// The work allowed for a lone counter loop, whose formula is nearly always exact already.
const PLAIN_ROOM: usize = 3_000;
/// For loops whose number of rounds cannot be guessed.
const BLIND_ROOM: usize = 25_000;
/// For any others, and for all of a workflow.
const ROOM: usize = 100_000;
const WHOLE_ROOM: usize = 150_000;
/// Each cycle's costs are read off all the states of its range.
const MOST_CYCLES: usize = 16;
/// About what one state takes, with its terms.
const WORK_PER_STATE: usize = 12;

/// Makes the plan exact where that is cheap, and leaves out the moves that then prove dead.
pub fn refine(solved: &Solved, plan: &mut Plan, is_taken: &mut [bool]) {
    let mut unroller = Unroller { solved, plan, is_taken, room: WHOLE_ROOM };
    solved.flow.scopes.iter().for_each(|scope| unroller.scope(scope.points.clone(), scope.forks));
}

struct Unroller<'a> {
    solved: &'a Solved<'a>,
    plan: &'a mut Plan,
    is_taken: &'a mut [bool],
    room: usize,
}

impl Unroller<'_> {
    fn inner_cycles(&self, points: Range<PointId>) -> Vec<CycleId> {
        self.solved
            .flow
            .parts(points)
            .filter_map(|part| if let Part::Cycle(cycle) = part { Some(cycle) } else { None })
            .collect()
    }

    /// Loops that follow each other may share a counter, so a scope with several is tried whole.
    fn scope(&mut self, points: Range<PointId>, forks: bool) {
        let cycles = self.inner_cycles(points.clone());
        let callers = self.solved.callers_at(points.start);
        if forks || cycles.len() < 2 || !self.attempt(points, &[], callers) {
            cycles.into_iter().for_each(|cycle| self.cycle(cycle));
        }
    }

    fn cycle(&mut self, cycle: CycleId) {
        let (flow, own) = (self.solved.flow, &self.solved.flow.cycles[cycle]);
        let has_one_thread = !flow.forks_in(cycle) && !flow.strands.is_crowded(own.head());
        if !(has_one_thread && self.attempt(own.points.clone(), &own.entries, self.solved.callers_in(cycle)))
        {
            self.inner_cycles(own.points.clone()).into_iter().for_each(|inner| self.cycle(inner));
        }
    }

    fn cycles_in(&self, points: &Range<PointId>) -> Vec<CycleId> {
        self.solved
            .flow
            .own_points(points.clone())
            .filter_map(|point| self.solved.flow.headed_by(point))
            .collect()
    }

    /// Whether plain counters make all the decisions of a range, so that unrolling would add nothing.
    fn is_exact(&self, points: &Range<PointId>, cycles: &[CycleId]) -> bool {
        let sole_test = |&cycle: &CycleId| {
            if let [only] = &self.plan.ranks[cycle].groups[..] { only.sole_test } else { None }
        };
        let Some(tests) = cycles.iter().map(sole_test).collect::<Option<Vec<_>>>() else { return false };
        let flow = self.solved.flow;
        let decides = |point| {
            !self.solved.cases(point).is_empty()
                && flow.onward(point).filter(|&id| self.plan.is_taken[id]).count() > 1
        };
        flow.own_points(points.clone()).all(|point| !decides(point) || tests.contains(&point))
    }

    /// The work that is worth spending on a range; none where it is sure to take more.
    fn room_for(&self, points: &Range<PointId>, cycles: &[CycleId]) -> Option<usize> {
        if cycles.len() > MOST_CYCLES || self.is_exact(points, cycles) {
            return None;
        }
        let (flow, ranks) = (self.solved.flow, &self.plan.ranks);
        let is_guessable = |rank: &Rank| rank.groups.iter().all(|group| group.is_even);
        let (mut states, mut is_blind) = (0usize, false);
        for point in flow.own_points(points.clone()) {
            let mut passes = 1usize;
            for rank in flow
                .cycles_around(point)
                .take_while(|&cycle| flow.cycles[cycle].head() >= points.start)
                .map(|cycle| &ranks[cycle])
            {
                let laps = rank.laps();
                let laps = if laps.is_unbounded() { 1 } else { laps.constant()? as usize };
                is_blind |= !is_guessable(rank);
                passes = passes.saturating_mul(if is_guessable(rank) { laps.max(1) } else { 1 });
            }
            states = states.saturating_add(passes);
        }
        let room = match cycles {
            _ if is_blind => BLIND_ROOM,
            [only] if ranks[*only].groups.len() <= 1 => PLAIN_ROOM,
            _ => ROOM,
        };
        Some(room.min(self.room)).filter(|room| states <= room / WORK_PER_STATE)
    }

    fn attempt(&mut self, points: Range<PointId>, entries: &[MoveId], callers: Callers) -> bool {
        let cycles = self.cycles_in(&points);
        let Some(allowed) = self.room_for(&points, &cycles) else { return false };
        let room = Budget::new(allowed);
        let unrolled = unroll(self.solved, callers, points, entries, &room);
        self.room -= allowed - room.left();
        let Some(unrolled) = unrolled.filter(|unrolled| !unrolled.starts.is_empty()) else { return false };
        self.keep_only_its_moves(&unrolled, callers);
        cycles.into_iter().for_each(|cycle| self.plan.ranks[cycle].unrolled = Some(self.plan.unrolled.len()));
        self.plan.unrolled.push(unrolled);
        true
    }

    fn keep_only_its_moves(&mut self, unrolled: &Unrolled, callers: Callers) {
        let flow = self.solved.flow;
        let made: rustc_hash::FxHashSet<_> = unrolled.steps.iter().map(|step| step.by).collect();
        let moves = flow.own_points(unrolled.points.clone()).flat_map(|point| flow.onward(point));
        for id in moves.filter(|id| !made.contains(id)) {
            self.plan.is_taken[id] = false;
            self.is_taken[id] &= callers == Callers::Usual;
        }
    }
}
