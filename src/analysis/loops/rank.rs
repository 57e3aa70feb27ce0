//! Bounds the laps of a cycle, a group at a time. A group's laps all pass a test of some measure and
//! lower it, and no lap that is left raises it: together, a lexicographic ranking function. This
//! simplifies Sinn, Zuleger and Veith, "Difference constraints" (2015).

use rustc_hash::FxHashMap;

use super::comparison::tells_only;
use super::count::{Counter, Place};
use super::laps::{Laps, Least};
use super::linear::Expansion;
use super::measure::{Floor, Gauge, Measure};
use super::proof::{Guard, NONE, Progress, Proof, floors_at_start, prove};
use crate::analysis::bound::Bound;
use crate::analysis::cost::{Group, Rank, Shared};
use crate::analysis::flow::{CycleId, MoveId, PointId};
use crate::analysis::possible::Ints;
use crate::analysis::program::TermId;

/// How many measures that bound some laps are compared.
const MOST_RIVALS: usize = 4;

pub struct Ranking {
    pub rank: Rank,
    pub waits_for_a_person: bool,
    /// The laps that nothing bounds.
    pub left: Laps,
}

impl Gauge<'_, '_> {
    pub fn rank(&mut self, counter: &Counter) -> Ranking {
        let all = Laps::new(self.solved.flow, self.values(), self.id);
        let mut ranking = Ranking { rank: Rank::default(), waits_for_a_person: false, left: all.closed() };
        while !ranking.left.legs.is_empty() {
            let measures = self.measures(&self.deciding(&ranking.left));
            let proved = measures.iter().filter_map(|measure| self.group(measure, &all, &ranking, counter));
            let proved = proved.take(MOST_RIVALS).reduce(tighter);
            let Some(group) = proved.or_else(|| self.waiting(&mut ranking)) else { break };
            ranking.left = ranking.left.without(|id| group.moves.binary_search(&id).is_ok());
            ranking.rank.groups.push(group);
        }
        if !ranking.left.legs.is_empty() {
            ranking.rank.groups.push(Group::unbounded(self.cycle.returns.clone()));
        }
        ranking
    }

    /// The branches on these laps that can leave them, those that leave the cycle first.
    pub fn deciding(&self, laps: &Laps) -> Vec<PointId> {
        let flow = self.solved.flow;
        let is_on_a_lap = |id| laps.legs.binary_search_by_key(&id, |leg| leg.id).is_ok();
        // A way back to the head of a cycle around this one is an exit.
        let repeats_inner =
            |id: MoveId| (self.cycle.head() + 1..=flow.moves[id].from).contains(&flow.moves[id].to);
        let mut branches: Vec<_> = laps.legs.iter().map(|leg| flow.moves[leg.id].from).collect();
        branches.dedup();
        branches.retain(|&point| {
            !self.solved.cases(point).is_empty()
                && flow.onward(point).any(|id| !is_on_a_lap(id) && !repeats_inner(id))
        });
        branches.sort_by_key(|&point| {
            let stays = flow.onward(point).all(|id| self.cycle.points.contains(&flow.moves[id].to));
            (stays, flow.points[point].cycle != Some(self.id))
        });
        branches
    }

    /// The laps that wait for a person, which need no bound.
    fn waiting(&self, ranking: &mut Ranking) -> Option<Group> {
        let flow = self.solved.flow;
        let asks = |id: &MoveId| flow.asks_a_person(self.solved.workflow, flow.moves[*id].from);
        let moves: Vec<_> = ranking.left.legs.iter().map(|leg| leg.id).filter(asks).collect();
        ranking.waits_for_a_person |= !moves.is_empty();
        (!moves.is_empty()).then(|| Group::unbounded(moves))
    }

    pub fn progress(&mut self, measure: &Measure) -> Progress {
        Progress { floors: self.floors(measure), ..self.progress_without_floors(measure) }
    }

    fn progress_without_floors(&mut self, measure: &Measure) -> Progress {
        let (flow, changes) = (self.solved.flow, self.changes(measure, self.cycle));
        let merged = |cycle: CycleId| self.solved.program.points[flow.cycles[cycle].head()].merged.iter();
        let is_carried = |cycle| merged(cycle).any(|(variable, _)| measure.variables.contains(variable));
        let mut falls = FxHashMap::default();
        for &(id, change) in &changes {
            let fall = change
                .most()
                .filter(|&most| most <= 0 || !measure.pops_freely())
                .map_or(NONE, |most| -i128::from(most));
            falls.entry(id).and_modify(|own: &mut i128| *own = fall.min(*own)).or_insert(fall);
            // An inner cycle repeats its rises any number of times, unless each lap undoes them.
            let inner = flow.cycles_around(flow.moves[id].from).take_while(|&inner| inner != self.id).last();
            let is_own_scope = flow.points[flow.moves[id].from].scope == flow.points[self.cycle.head()].scope;
            if let Some(inner) = inner.map(|inner| &flow.cycles[inner]).filter(|_| is_own_scope && fall < 0)
                && flow
                    .cycles_around(flow.moves[id].to)
                    .take_while(|&around| around != self.id)
                    .any(|around| is_carried(around) && inner.points.contains(&flow.cycles[around].head()))
            {
                falls.extend(inner.entries.iter().map(|&entry| (entry, NONE)));
            }
        }
        Progress { floors: Vec::new(), changes, falls }
    }

    fn group(
        &mut self,
        measure: &Measure,
        all: &Laps,
        ranking: &Ranking,
        counter: &Counter,
    ) -> Option<Group> {
        let mut progress = self.progress_without_floors(measure);
        let can_fall = progress.falls.values().any(|fall| *fall > 0);
        (can_fall && self.solved.budget.spend(all.legs.len())).then_some(())?;
        progress.floors = self.floors(measure);
        let guards = self.guards(measure, &progress, all);
        let proof = prove(&ranking.left, &progress, &guards)?;
        let falls = progress.falls(all);
        let mut laps = self.laps_from_entry(measure, &proof, self.id, counter, Some(&falls))?;
        let mut guarded = self.guarded(all, &floors_at_start(all, &falls, &progress, &guards), proof.floor);
        let is_reset = falls.whole().is_some_and(|fall| fall < 0);
        if is_reset {
            let resets = |id: &&MoveId| {
                let before = falls.before(self.solved.flow.moves[**id].from);
                before.is_some_and(|fall| fall + progress.fall(**id) < 0)
            };
            let returns: Vec<_> = self.cycle.returns.iter().filter(resets).map(|&id| (id, 0)).collect();
            let again = self.laps_from(measure, &proof, &returns, counter)?;
            laps = match self.enclosing(ranking) {
                // No lap follows the last reset.
                Some(outer) => {
                    guarded.retain(|point| outer.guarded.binary_search(point).is_ok());
                    outer.laps.times(&laps.or(&again))
                }
                None => laps.plus(&ranking.rank.laps().times(&again)),
            };
        }
        let is_steady = !is_reset && !proof.spares_first_lap;
        let shared =
            is_steady.then(|| self.shared(measure, &proof, counter)).flatten().map(|(cycle, laps)| {
                let has_fallen = |point: &PointId| falls.before(*point) >= Some(proof.fall.into());
                Shared { cycle, laps, spent: guarded.iter().copied().filter(has_fallen).collect() }
            });
        let is_even = progress.changes.iter().all(|(_, change)| change.hi > 0 || change.single().is_some());
        let sole_test = self.sole_test(measure, &progress).filter(|_| is_steady);
        Some(Group { moves: proof.moves, laps, is_even, sole_test, shared, guarded })
    }

    /// The one group so far, if each lap that is left passes its test too.
    fn enclosing<'r>(&self, ranking: &'r Ranking) -> Option<&'r Group> {
        let [outer] = &ranking.rank.groups[..] else { return None };
        let is_guarded = |id: MoveId| outer.guarded.binary_search(&self.solved.flow.moves[id].from).is_ok();
        ranking.left.without(is_guarded).legs.is_empty().then_some(outer)
    }

    /// The points that a lap reaches only past a move that puts this floor under its start.
    fn guarded(&self, all: &Laps, floors: &FxHashMap<MoveId, i128>, floor: i64) -> Vec<PointId> {
        if self.solved.flow.has_side_entry(self.id) {
            return Vec::new();
        }
        let best =
            all.least_both_ways(NONE, |id, so_far| so_far.max(floors.get(&id).copied().unwrap_or(NONE)));
        self.cycle.points.clone().filter(|&point| best.before(point) >= Some(floor.into())).collect()
    }

    /// See [`Group::sole_test`].
    fn sole_test(&mut self, measure: &Measure, progress: &Progress) -> Option<PointId> {
        let (&[branch], &[(_, change)], &[entry]) =
            (&measure.branches[..], &progress.changes[..], &self.cycle.entries[..])
        else {
            return None;
        };
        let start = self.after(&measure.sum, entry)?.range(&self.reader(), self.values().after(entry)?);
        let program = &self.solved.program;
        let tells = |&test: &TermId| {
            program.points[branch].tests.iter().all(|&own| tells_only(&program.terms, own, test))
        };
        let is_sole = measure.tests.iter().any(tells);
        (is_sole && start.single().and(change.single()).is_some()).then_some(branch)
    }

    fn guards(&mut self, measure: &Measure, progress: &Progress, all: &Laps) -> Vec<Guard> {
        let guard = |&(id, floor): &(MoveId, Floor)| {
            let least = match floor {
                Floor::AtLeast(least) | Floor::AfterFirstLap(least) => least,
                Floor::Not(target) => self.floor_above(measure, progress, all, id, target)?,
            };
            let spares_first_lap = matches!(floor, Floor::AfterFirstLap(_));
            (least > 0 || !measure.pops_freely()).then_some(Guard { id, least, spares_first_lap })
        };
        progress.floors.iter().filter_map(guard).collect()
    }

    /// `!=` gives a floor if the measure starts at or above its target and cannot step over it.
    fn floor_above(
        &mut self,
        measure: &Measure,
        progress: &Progress,
        all: &Laps,
        guard: MoveId,
        target: i64,
    ) -> Option<i64> {
        let [(step, change)] = progress.changes[..] else { return None };
        let stride = change.single()?.checked_neg().filter(|stride| *stride > 0)?;
        let is_on_every_lap = |wanted| all.without(|id| id == wanted).legs.is_empty();
        let is_inner = |wanted| all.legs.iter().any(|leg| leg.id == wanted && leg.is_inner);
        let steps_first = step < guard;
        if is_inner(step)
            || !is_on_every_lap(guard)
            || steps_first && !is_on_every_lap(step)
            || self.solved.flow.has_side_entry(self.id)
        {
            return None;
        }
        for &entry in &self.cycle.entries {
            let (start, Some(knowledge)) = (self.after(&measure.sum, entry)?, self.values().after(entry))
            else {
                continue;
            };
            let start = Expansion { reader: &self.reader(), since: 0, stops: &[], pops_freely: false }
                .range(&start, knowledge);
            let ahead =
                start.minus(Ints::just(target)).minus(Ints::just(if steps_first { stride } else { 0 }));
            (ahead.lo >= 0 && (stride == 1 || ahead.single()? % stride == 0)).then_some(())?;
        }
        target.checked_add(stride)
    }

    fn laps_from_entry(
        &mut self,
        measure: &Measure,
        proof: &Proof,
        cycle: CycleId,
        counter: &Counter,
        falls: Option<&Least>,
    ) -> Option<Bound> {
        let flow = self.solved.flow;
        let start = |&id: &MoveId| {
            // On the way from a side entry to the head, the measure may change.
            let side = Some(flow.moves[id].to).filter(|&to| to != flow.cycles[cycle].head());
            let mut ways = side.into_iter().flat_map(|to| {
                flow.cycles_around(to)
                    .take_while(|&inner| inner != cycle)
                    .map(|inner| flow.cycles[inner].head())
                    .chain([to])
            });
            let fall = falls.and_then(|falls| ways.by_ref().filter_map(|to| falls.after(to)).min());
            let is_inner = side.is_some_and(|to| flow.points[to].cycle != Some(cycle));
            let fall = if is_inner && falls.is_some_and(|falls| falls.whole().is_some_and(|fall| fall < 0)) {
                NONE
            } else {
                fall.unwrap_or(0)
            };
            Some((id, i64::try_from(fall).ok()?))
        };
        let starts: Vec<_> = flow.cycles[cycle]
            .entries
            .iter()
            .filter(|&&id| self.values().is_taken(id))
            .map(start)
            .collect::<Option<_>>()?;
        if !proof.spares_first_lap {
            return self.laps_from(measure, proof, &starts, counter);
        }
        let later: Vec<_> =
            starts.into_iter().map(|(id, fall)| (id, fall.saturating_add(proof.fall))).collect();
        Some(self.laps_from(measure, proof, &later, counter)?.plus(&1.into()))
    }

    /// The laps that are left after any of these moves, once the measure has fallen by so much more.
    fn laps_from(
        &mut self,
        measure: &Measure,
        proof: &Proof,
        starts: &[(MoveId, i64)],
        counter: &Counter,
    ) -> Option<Bound> {
        let mut most = Bound::default();
        for &(id, fallen) in starts {
            let room = self
                .after(&measure.sum, id)?
                .plus(-1, &proof.floor.into())
                .plus(-1, &fallen.into())
                .plus(1, &1.into());
            let Some(knowledge) = self.values().after(id) else { continue };
            let place =
                Place { solved: self.solved, callers: self.callers, point: self.cycle.head(), knowledge };
            most = most.or(&counter.steps(&place, &room, proof.fall, measure.pops_freely()));
        }
        (!most.is_unbounded()).then_some(most)
    }

    /// The outermost cycle around this one in which nothing raises the measure.
    fn shared(&mut self, measure: &Measure, proof: &Proof, counter: &Counter) -> Option<(CycleId, Bound)> {
        let (flow, mut found) = (self.solved.flow, None);
        for outer in flow.cycles_around(self.cycle.head()).skip(1).take_while(|&outer| !flow.forks_in(outer))
        {
            let terms = &self.solved.program.terms;
            let is_steady = measure
                .sum
                .parts
                .iter()
                .all(|(atom, _)| terms.is_steady(atom.term, flow.cycles[outer].head()));
            if !is_steady
                || self.changes(measure, &flow.cycles[outer]).iter().any(|(_, change)| change.hi > 0)
            {
                break;
            }
            found = Some(outer);
        }
        Some((found?, self.laps_from_entry(measure, proof, found?, counter, None)?))
    }
}

/// The first group, with what the second says of the same laps.
fn tighter(first: Group, second: Group) -> Group {
    let covers = |a: &Group, b: &Group| b.moves.iter().all(|id| a.moves.binary_search(id).is_ok());
    if !covers(&second, &first) {
        return first;
    }
    match (first.laps.constant(), second.laps.constant()) {
        (Some(own), Some(other)) if other < own => Group { moves: first.moves, ..second },
        (Some(_), Some(_)) => first,
        (own, _) => {
            // A formula says more than a number, which becomes its cap.
            let moves = first.moves.clone();
            let (mut kept, cap) = if own.is_some() { (second, first) } else { (first, second) };
            kept.guarded.retain(|point| cap.guarded.binary_search(point).is_ok());
            Group { moves, laps: kept.laps.capped(cap.laps.max()), ..kept }
        }
    }
}
