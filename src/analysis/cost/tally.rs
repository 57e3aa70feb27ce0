//! Adds up a weight along the heaviest run.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Group, Plan, Unrolled};
use crate::analysis::bound::Bound;
use crate::analysis::flow::{CycleId, Flow, MoveId, Part, PointId, ScopeId};

pub struct Tally<'a> {
    pub(super) flow: &'a Flow,
    pub(super) plan: &'a Plan,
    weight: &'a dyn Fn(PointId) -> Bound,
    /// Sorted moves of one cycle that weigh one each.
    pub tolls: Option<(CycleId, &'a [MoveId])>,
    pub pauses: Option<Pauses<'a>>,
    /// If present, items do not add to their for-each, and this is the heaviest of any.
    pub items_apart: Option<Bound>,
    /// The heaviest way to each cycle that is directly in a scope.
    pub before: FxHashMap<CycleId, Bound>,
    passages: FxHashMap<CycleId, Passage>,
    bodies: FxHashMap<PointId, Bound>,
}

/// Points at which a path ends.
#[derive(Clone, Copy)]
pub struct Pauses<'a> {
    pub is_pause: &'a dyn Fn(PointId) -> bool,
    /// Whether other paths start after them.
    pub restarts: bool,
}

/// The weight of one entry to a cycle.
#[derive(Clone, Debug, Default)]
pub(super) struct Passage {
    /// If it ends by this exit.
    pub exits: Vec<(MoveId, Bound)>,
    pub total: Bound,
    /// What is left out of those, because an outer cycle pays it once for all its entries.
    owed: Vec<(CycleId, Bound)>,
}

/// The weight up to and with each move of a range.
struct Paths {
    first: MoveId,
    /// Of the heaviest path, and of the heaviest that has a marked move.
    to: Vec<[Option<Bound>; 2]>,
    /// Up to and with each part, by its first point.
    stops: Vec<(PointId, Bound)>,
}

pub(super) fn heaviest<'b>(bounds: impl IntoIterator<Item = &'b Bound>) -> Option<Bound> {
    bounds
        .into_iter()
        .fold(None, |most: Option<Bound>, each| Some(most.map_or_else(|| each.clone(), |most| most.or(each))))
}

impl Paths {
    fn heaviest(&self, moves: &[MoveId], is_marked: bool) -> Option<Bound> {
        heaviest(
            moves
                .iter()
                .filter_map(|id| self.to.get(id.checked_sub(self.first)?)?[usize::from(is_marked)].as_ref()),
        )
    }
}

impl<'a> Tally<'a> {
    pub fn new(flow: &'a Flow, plan: &'a Plan, weight: &'a dyn Fn(PointId) -> Bound) -> Self {
        let (before, passages, bodies) = Default::default();
        Self { flow, plan, weight, tolls: None, pauses: None, items_apart: None, before, passages, bodies }
    }

    pub fn scope(&mut self, scope: ScopeId) -> Bound {
        let own = &self.flow.scopes[scope];
        if own.forks {
            return self.forking_scope(own.points.clone());
        }
        let whole = self.plan.unrolled.iter().find(|unrolled| unrolled.points == own.points);
        let stops = self.paths(own.points.clone(), None, &|_| Some(false)).stops;
        let by_paths = heaviest(stops.iter().map(|(_, weight)| weight)).unwrap_or_default();
        let restarts = self.pauses.is_some_and(|pauses| pauses.restarts);
        whole
            .filter(|_| !restarts)
            .map_or(by_paths, |unrolled| self.replay(unrolled, own.points.clone(), None).total)
    }

    /// All of one entry to a cycle.
    pub fn cycle(&mut self, cycle: CycleId) -> Bound {
        let passage = self.passage(cycle);
        passage.owed.iter().fold(passage.total.clone(), |sum, (_, owed)| sum.plus(owed))
    }

    /// A point with the body that it runs.
    pub fn point(&mut self, point: PointId) -> Bound {
        let Some(body) = self.flow.points[point].body else { return (self.weight)(point) };
        if !self.bodies.contains_key(&point) {
            let mut weight = self.scope(body);
            match (self.plan.items.get(&point), &mut self.items_apart) {
                (Some(_), Some(most)) => *most = most.or(&std::mem::take(&mut weight)),
                (Some(items), None) => weight = weight.times(items),
                (None, _) => {}
            }
            self.bodies.insert(point, weight.plus(&(self.weight)(point)));
        }
        self.bodies[&point].clone()
    }

    fn is_pause(&self, point: PointId) -> bool {
        self.pauses.is_some_and(|pauses| (pauses.is_pause)(point))
    }

    fn toll(&self, cycle: Option<CycleId>, id: MoveId) -> Bound {
        u64::from(
            self.tolls.is_some_and(|(own, moves)| Some(own) == cycle && moves.binary_search(&id).is_ok()),
        )
        .into()
    }

    pub(super) fn passage(&mut self, cycle: CycleId) -> &Passage {
        if !self.passages.contains_key(&cycle) {
            let points = self.flow.cycles[cycle].points.clone();
            let passage = match self.plan.ranks[cycle].unrolled {
                Some(index) => self.replay(&self.plan.unrolled[index], points, Some(cycle)),
                None if self.flow.is_tangled || self.flow.forks_in(cycle) => {
                    let total = self.every_point_each_pass(cycle);
                    let exits = self.flow.cycles[cycle].exits.iter().map(|&id| (id, total.clone())).collect();
                    Passage { exits, total, owed: Vec::new() }
                }
                None => self.by_laps(cycle),
            };
            self.passages.insert(cycle, passage);
        }
        &self.passages[&cycle]
    }

    /// The laps of each group at their heaviest, and then a part of one: to an exit, or to wherever a run stops.
    fn by_laps(&mut self, cycle: CycleId) -> Passage {
        let (flow, own, groups) = (self.flow, &self.flow.cycles[cycle], &self.plan.ranks[cycle].groups);
        let paths = self.paths(own.points.clone(), Some(cycle), &|_| Some(false));
        let any_lap = paths.heaviest(&own.returns, false).unwrap_or_default();
        let mut fixed = if flow.has_side_entry(cycle) { any_lap.clone() } else { 0.into() };
        let mut owed = self.owed_within(cycle);
        owed.extract_if(.., |(to, _)| *to == cycle).for_each(|(_, weight)| fixed = fixed.plus(&weight));
        let (mut paid, mut shared) = (Vec::new(), Vec::new());
        for (index, group) in groups.iter().enumerate() {
            // A question that an inner cycle asks marks no way through this one, so any lap may have it.
            let is_inner = |&id: &MoveId| flow.points[flow.moves[id].from].cycle != Some(cycle);
            let may_be_any =
                groups.len() == 1 || group.laps.is_unbounded() && group.moves.iter().any(is_inner);
            let lap = if may_be_any { any_lap.clone() } else { self.lap_of_group(cycle, index) };
            match &group.shared {
                Some(own) => {
                    owed.push((own.cycle, own.laps.times(&lap)));
                    shared.push((&group.guarded, &own.spent, lap));
                }
                None => paid.push((group, lap)),
            }
        }
        let ending_at = |point: PointId, last: Bound, stops: bool| {
            let guard = paid.iter().position(|(group, _)| group.guarded.binary_search(&point).is_ok());
            let weight = |(index, (group, lap)): (usize, &(&Group, Bound))| match group.laps.constant() {
                _ if guard != Some(index) => group.laps.times(lap),
                Some(laps) => lap.times(&laps.saturating_sub(1).into()).plus(&last),
                None => group.laps.times(lap).plus(&last.beyond(lap)),
            };
            // A part of a lap that uses up a shared one is paid for with those.
            let prepaid = shared.iter().find(|(guarded, spent, _)| {
                if stops { guarded } else { spent }.binary_search(&point).is_ok()
            });
            let start = match (guard, prepaid) {
                (Some(_), _) => fixed.clone(),
                (None, Some((.., lap))) => fixed.plus(&last.beyond(lap)),
                (None, None) => fixed.plus(&last),
            };
            paid.iter().enumerate().map(weight).fold(start, |sum, weight| sum.plus(&weight))
        };
        let exit =
            |&id: &MoveId| Some((id, ending_at(flow.moves[id].from, paths.heaviest(&[id], false)?, false)));
        let exits: Vec<_> = own.exits.iter().filter_map(exit).collect();
        let stops: Vec<_> =
            paths.stops.into_iter().map(|(point, last)| ending_at(point, last, true)).collect();
        let total = heaviest(exits.iter().map(|(_, weight)| weight).chain(&stops)).unwrap_or_default();
        Passage { exits, total, owed }
    }

    fn owed_within(&mut self, cycle: CycleId) -> Vec<(CycleId, Bound)> {
        let mut owed = Vec::new();
        for part in self.flow.parts(self.flow.cycles[cycle].points.clone()) {
            if let Part::Cycle(inner) = part {
                owed.extend_from_slice(&self.passage(inner).owed);
            }
        }
        owed
    }

    fn lap_of_group(&mut self, cycle: CycleId, index: usize) -> Bound {
        let (own, groups) = (&self.flow.cycles[cycle], &self.plan.ranks[cycle].groups);
        let is_marked =
            |id| match groups[..=index].iter().position(|group| group.moves.binary_search(&id).is_ok()) {
                Some(earlier) if earlier < index => None,
                found => Some(found.is_some()),
            };
        self.paths(own.points.clone(), Some(cycle), &is_marked)
            .heaviest(&own.returns, true)
            .unwrap_or_default()
    }

    /// Goes once through a range. `is_marked` gives `None` for a move that is to be left out.
    fn paths(
        &mut self,
        points: Range<PointId>,
        cycle: Option<CycleId>,
        is_marked: &dyn Fn(MoveId) -> Option<bool>,
    ) -> Paths {
        let (flow, moves) = (self.flow, self.flow.moves_from(&points));
        let mut paths = Paths { first: moves.start, to: vec![[None, None]; moves.len()], stops: Vec::new() };
        let restarts = cycle.is_none() && self.pauses.is_some_and(|pauses| pauses.restarts);
        for part in flow.parts(points.clone()) {
            let (first, entries) = match part {
                Part::Point(point) => (point, &flow.points[point].incoming[..]),
                Part::Cycle(inner) => (flow.cycles[inner].head(), &flow.cycles[inner].entries[..]),
            };
            let starts = first == points.start
                || entries.iter().any(|&id| self.plan.is_taken[id] && (restarts || id < moves.start));
            let Some(any) = paths.heaviest(entries, false).or_else(|| starts.then(Bound::default)) else {
                continue;
            };
            let marked = paths.heaviest(entries, true);
            let (total, ways) = self.ways_through(part);
            paths.stops.push((first, any.plus(&total)));
            for (id, weight) in
                ways.into_iter().filter(|&(id, _)| self.plan.is_taken[id] && !flow.moves[id].is_absorbed)
            {
                let (Some(is_marked), weight) = (is_marked(id), weight.plus(&self.toll(cycle, id))) else {
                    continue;
                };
                let marked = if is_marked { Some(&any) } else { marked.as_ref() };
                paths.to[id - moves.start] =
                    [Some(any.plus(&weight)), marked.map(|marked| marked.plus(&weight))];
            }
            if let (Part::Cycle(inner), None) = (part, cycle) {
                self.before.insert(inner, any);
            }
        }
        paths
    }

    /// The weight of a part, and its weight for each way out.
    pub(super) fn ways_through(&mut self, part: Part) -> (Bound, Vec<(MoveId, Bound)>) {
        match part {
            Part::Point(point) => {
                let weight = self.point(point);
                let ways = self
                    .flow
                    .onward(point)
                    .filter(|_| !self.is_pause(point))
                    .map(|id| (id, weight.clone()))
                    .collect();
                (weight, ways)
            }
            Part::Cycle(cycle) => {
                let passage = self.passage(cycle);
                (passage.total.clone(), passage.exits.clone())
            }
        }
    }

    /// The heaviest way through the states that lie in a range.
    fn replay(&mut self, unrolled: &Unrolled, points: Range<PointId>, cycle: Option<CycleId>) -> Passage {
        let is_inside = |state: usize| points.contains(&unrolled.states[state]);
        let mut before: Vec<Option<Bound>> = vec![None; unrolled.states.len()];
        let entering = unrolled.steps.iter().filter(|step| !is_inside(step.from)).filter_map(|step| step.to);
        entering
            .chain(unrolled.starts.iter().copied())
            .filter(|&state| is_inside(state))
            .for_each(|state| before[state] = Some(0.into()));
        let (mut exits, mut total) = (std::collections::BTreeMap::<MoveId, Bound>::new(), Bound::default());
        for step in &unrolled.steps {
            let (Some(so_far), point) = (&before[step.from], unrolled.states[step.from]) else { continue };
            let weight = so_far.plus(&self.point(point)).plus(&self.toll(cycle, step.by));
            total = total.or(&weight);
            let most = match step.to.filter(|&to| is_inside(to)) {
                _ if self.is_pause(point) => continue,
                Some(to) => before[to].get_or_insert_default(),
                None => exits.entry(step.by).or_default(),
            };
            *most = most.or(&weight);
        }
        Passage { exits: exits.into_iter().collect(), total, owed: Vec::new() }
    }
}
