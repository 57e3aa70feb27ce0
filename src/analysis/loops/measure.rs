//! Measures: sums of variables, such as `n - i`, that a loop's tests keep above a floor.

use rustc_hash::FxHashMap;

use super::comparison::{Comparison, Mentions, Sign};
use super::linear::{Atom, Expansion, Linear};
use crate::analysis::flow::{Cycle, CycleId, MoveId, PointId};
use crate::analysis::possible::Ints;
use crate::analysis::program::{Store, Term, TermId};
use crate::analysis::solved::Solved;
use crate::analysis::values::{Callers, Knowledge, Reader, Values};
use crate::ir::{Kinds, VarId};

/// Through how many merges a flag is followed back to its test.
const FLAG_DEPTH: usize = 4;

#[derive(Clone, Debug)]
pub struct Measure {
    /// Its atoms hold `Term::Hole`s, or are born before the loop.
    pub sum: Linear,
    pub variables: Vec<VarId>,
    /// The tests that it was read from.
    pub tests: Vec<TermId>,
    /// The branches that rest on those.
    pub branches: Vec<PointId>,
}

/// What a move tells about a measure once it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    AtLeast(i64),
    /// The same, but in the first lap a flag's first value stands in for the test.
    AfterFirstLap(i64),
    Not(i64),
}

/// Asks about measures in one cycle.
pub struct Gauge<'s, 'a> {
    pub solved: &'s mut Solved<'a>,
    pub id: CycleId,
    pub cycle: &'a Cycle,
    pub callers: Callers,
}

impl Measure {
    /// A list's length alone. Past its floor, it does not matter that a list cannot shrink below nothing.
    pub fn pops_freely(&self) -> bool {
        matches!(self.sum.parts[..], [(Atom { is_length: true, .. }, 1)])
    }
}

impl<'s, 'a> Gauge<'s, 'a> {
    pub fn new(solved: &'s mut Solved<'a>, id: CycleId) -> Self {
        Self { cycle: &solved.flow.cycles[id], callers: solved.callers_in(id), solved, id }
    }

    pub fn reader(&self) -> Reader<'_> {
        self.solved.reader(self.callers)
    }

    pub fn values(&self) -> &Values {
        self.solved.values(self.callers)
    }

    pub fn comparison(&self, test: TermId, knowledge: &Knowledge) -> Option<Comparison> {
        let (terms, head) = (&self.solved.program.terms, self.cycle.head());
        // Entries that bring different values make a merge at the head too.
        let is_steady = |term: TermId| match terms[term] {
            Term::Merged(point, variable) if point == head => {
                self.solved.writes_in(variable, &self.cycle.points).is_empty()
            }
            _ => terms.birth(term) < head,
        };
        Comparison::of(&self.reader(), test, is_steady, knowledge)
    }

    fn mentions(&self, roots: impl IntoIterator<Item = TermId>) -> Mentions {
        Mentions::of(&self.solved.program.terms, roots, self.cycle.head())
    }

    /// The measures that these branches test, in both directions.
    pub fn measures(&mut self, branches: &[PointId]) -> Vec<Measure> {
        let (mut measures, mut index) = (Vec::<Measure>::new(), FxHashMap::default());
        for &branch in branches {
            for (test, knowledge) in self.tests_behind(branch) {
                let Some((sum, variables)) = self.sum_tested(test, &knowledge) else { continue };
                for sum in [sum.times(-1), sum] {
                    let at = *index.entry(sum.parts.clone()).or_insert(measures.len());
                    if at == measures.len() {
                        measures.push(Measure {
                            sum,
                            variables: variables.clone(),
                            tests: Vec::new(),
                            branches: Vec::new(),
                        });
                    }
                    measures[at].tests.push(test);
                    if measures[at].branches.last() != Some(&branch) {
                        measures[at].branches.push(branch);
                    }
                }
            }
        }
        measures
    }

    /// The tests of a branch, and those that set its flags, each with what is known where it is made.
    fn tests_behind(&self, branch: PointId) -> Vec<(TermId, Knowledge)> {
        let (flow, program, values) = (self.solved.flow, &self.solved.program, self.values());
        let (mut found, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        let mut pending = vec![(program.points[branch].tests.to_vec(), branch, 0)];
        while let Some((roots, point, depth)) = pending.pop().filter(|_| self.solved.budget.spend(10)) {
            let (Some(knowledge), mentions) = (values.at(point), self.mentions(roots)) else { continue };
            found.extend(mentions.tests.iter().map(|&test| (test, knowledge.clone())));
            let is_flag = |flag: &TermId| {
                let value = self.reader().value(*flag, knowledge);
                // More than two integers are a small counter's.
                let most = if value.is(Kinds::INT) { 2 } else { 4 };
                value.few().is_some_and(|values| values.len() <= most)
            };
            for flag in mentions
                .flags
                .into_iter()
                .filter(|flag| depth < FLAG_DEPTH && seen.insert(*flag) && is_flag(flag))
            {
                let Term::Merged(merge, variable) = program.terms[flag] else { continue };
                for (id, source) in
                    program.sources(flow, merge, variable).filter(|(id, _)| self.is_inside(*id))
                {
                    pending.push((vec![source], flow.moves[id].from, depth + 1));
                    pending.extend(
                        self.solved
                            .branch_above(id)
                            .map(|above| (program.points[above].tests.to_vec(), above, FLAG_DEPTH)),
                    );
                }
            }
        }
        found
    }

    fn is_inside(&self, id: MoveId) -> bool {
        self.cycle.points.contains(&self.solved.flow.moves[id].from)
    }

    fn sum_tested(&mut self, test: TermId, knowledge: &Knowledge) -> Option<(Linear, Vec<VarId>)> {
        let (reader, since) = (self.reader(), self.cycle.head());
        let difference = self.comparison(test, knowledge)?.difference;
        let cases =
            Expansion { reader: &reader, since, stops: &[], pops_freely: true }.cases(&difference, knowledge);
        let (mut sum, mut variables) = (Linear::from(0), Vec::new());
        for (atom, factor) in cases.into_iter().map(|(sum, _)| sum.parts).max_by_key(|parts| parts.len())? {
            let term = self.solved.program.terms.substitute(atom.term, since, &mut |terms, variable| {
                variables.push(variable);
                terms.add(Term::Hole(variable))
            })?;
            sum = sum.plus(factor, &Atom { term, ..atom }.into());
        }
        // Threads that each write one of several variables are not on one path.
        let most = if self.solved.flow.scopes[self.solved.flow.points[since].scope].forks { 1 } else { 4 };
        (1..=most).contains(&variables.len()).then_some((sum, variables))
    }

    /// The sum of a measure, on the terms of a store.
    pub fn on(&mut self, sum: &Linear, store: &Store) -> Option<Linear> {
        sum.parts.iter().try_fold(Linear::from(0), |sum, &(atom, factor)| {
            let term = self.solved.program.fill(atom.term, self.cycle.head(), store)?;
            Some(sum.plus(factor, &Atom { term, ..atom }.into()))
        })
    }

    pub fn after(&mut self, sum: &Linear, id: MoveId) -> Option<Linear> {
        self.on(sum, &self.solved.program.after[id].clone())
    }

    fn before(&mut self, sum: &Linear, point: PointId) -> Option<Linear> {
        self.on(sum, &self.solved.program.points[point].store.clone())
    }

    /// The range of `other - base`.
    pub fn gap(&self, base: &Linear, other: &Linear, knowledge: &Knowledge, pops_freely: bool) -> Ints {
        let (reader, difference) = (self.reader(), other.plus(-1, base));
        let exists = |&(atom, _): &(Atom, i64)| {
            let is_kept = atom.is_length && base.parts.iter().any(|part| part.0 == atom);
            is_kept || atom.exists(&reader.value(atom.term, knowledge))
        };
        if !difference.parts.iter().all(exists) {
            return Ints::ALL;
        }
        let range =
            |stops| Expansion { reader: &reader, since: 0, stops, pops_freely }.range(&difference, knowledge);
        let near = range(&base.parts);
        if near.single().is_some() { near } else { near.meet(range(&[])).unwrap_or(near) }
    }

    /// What each move of a range that writes the measure adds to it.
    pub fn changes(&mut self, measure: &Measure, cycle: &Cycle) -> Vec<(MoveId, Ints)> {
        let writes =
            measure.variables.iter().flat_map(|&variable| self.solved.writes_in(variable, &cycle.points));
        let mut moves: Vec<_> =
            writes.copied().filter(|&id| cycle.points.contains(&self.solved.flow.moves[id].to)).collect();
        moves.sort_unstable();
        moves.dedup();
        let change = |id: MoveId| {
            let knowledge = self.values().after(id)?.clone();
            let ends =
                self.before(&measure.sum, self.solved.flow.moves[id].from).zip(self.after(&measure.sum, id));
            Some((
                id,
                ends.map_or(Ints::ALL, |(before, after)| {
                    self.gap(&before, &after, &knowledge, measure.pops_freely())
                }),
            ))
        };
        moves.into_iter().filter_map(change).filter(|(_, change)| change.single() != Some(0)).collect()
    }

    /// What each move out of the measure's branches tells about it.
    pub fn floors(&mut self, measure: &Measure) -> Vec<(MoveId, Floor)> {
        let mut floors = Vec::new();
        for &branch in &measure.branches {
            let mentions = self.mentions(self.solved.program.points[branch].tests.clone());
            for id in self
                .solved
                .flow
                .onward(branch)
                .filter(|&id| self.cycle.points.contains(&self.solved.flow.moves[id].to))
                .collect::<Vec<_>>()
            {
                let Some(knowledge) = self.values().after(id).cloned() else { continue };
                floors.extend(
                    self.floor(measure, id, &knowledge, &mentions.flags, Trail::default())
                        .map(|floor| (id, floor)),
                );
            }
        }
        floors
    }

    fn floor(
        &mut self,
        measure: &Measure,
        id: MoveId,
        knowledge: &Knowledge,
        flags: &[TermId],
        trail: Trail,
    ) -> Option<Floor> {
        let current = self.after(&measure.sum, id)?;
        let by_tests = measure.tests.iter().filter_map(|&test| self.floor_by_test(&current, test, knowledge));
        let best =
            by_tests.max_by_key(|floor| if let Floor::AtLeast(least) = floor { Some(*least) } else { None });
        best.or_else(|| {
            flags.iter().find_map(|&flag| self.floor_by_flag(measure, &current, flag, knowledge, trail))
        })
    }

    fn floor_by_test(&self, current: &Linear, test: TermId, knowledge: &Knowledge) -> Option<Floor> {
        let reader = self.reader();
        let outcome = reader.value(test, knowledge);
        let truth = (outcome.can_be(true) != outcome.can_be(false)).then(|| outcome.can_be(true))?;
        let comparison = self.comparison(test, knowledge)?;
        let sign = if truth { comparison.if_true } else { comparison.if_false };
        [(comparison.difference.clone(), sign), (comparison.difference.times(-1), sign.negated())]
            .into_iter()
            .find_map(|(tested, sign)| {
                let least = match sign {
                    Sign::Positive => Some(1),
                    Sign::NotNegative | Sign::Zero => Some(0),
                    Sign::NotZero => (tested.range(&reader, knowledge).lo >= 0).then_some(1),
                    Sign::NotPositive | Sign::Negative => return None,
                };
                let expansion =
                    Expansion { reader: &reader, since: 0, stops: &current.parts, pops_freely: false };
                let mut ahead = expansion.cases(&tested.plus(-1, current), knowledge);
                if ahead.iter().any(|(sum, _)| !sum.parts.is_empty()) {
                    ahead = Expansion { stops: &[], ..expansion }.cases(&tested.plus(-1, current), knowledge);
                }
                // A floor that only the ranges give says nothing of this test.
                let ahead = ahead
                    .iter()
                    .map(|(sum, _)| sum.parts.is_empty().then_some(sum.rest))
                    .reduce(|a, b| Some(a?.join(b?)))??;
                match least {
                    Some(least) => Some(Floor::AtLeast(i64::checked_sub(least, ahead.most()?)?)),
                    None => Some(Floor::Not(ahead.single()?.checked_neg()?)),
                }
            })
    }

    /// A floor that held on each move that can have given a flag its present value.
    fn floor_by_flag(
        &mut self,
        measure: &Measure,
        current: &Linear,
        flag: TermId,
        knowledge: &Knowledge,
        trail: Trail,
    ) -> Option<Floor> {
        let Term::Merged(merge, variable) = self.solved.program.terms[flag] else { return None };
        let (wanted, is_head) = (self.reader().value(flag, knowledge), merge == self.cycle.head());
        if trail.depth == FLAG_DEPTH || is_head && trail.is_last_lap || !self.solved.budget.spend(10) {
            return None;
        }
        let trail = Trail { depth: trail.depth + 1, is_last_lap: trail.is_last_lap || is_head };
        let (mut least, mut spares_first_lap) = (None, false);
        for (id, source) in self.solved.program.sources(self.solved.flow, merge, variable).collect::<Vec<_>>()
        {
            let Some(then) =
                self.values().after(id).and_then(|then| self.reader().restrict(source, &wanted, then))
            else {
                continue;
            };
            if is_head && !self.is_inside(id) {
                spares_first_lap = true;
                continue;
            }
            let floor = self.floor(measure, id, &then, &self.mentions([source]).flags, trail)?;
            let (Floor::AtLeast(own) | Floor::AfterFirstLap(own)) = floor else { return None };
            spares_first_lap |= floor != Floor::AtLeast(own);
            least = least.into_iter().chain([own]).min();
        }
        let at_merge = self.before(&measure.sum, merge)?;
        let least = least?.checked_add(self.gap(&at_merge, current, knowledge, false).least()?)?;
        Some(if spares_first_lap { Floor::AfterFirstLap(least) } else { Floor::AtLeast(least) })
    }
}

/// How far back a flag has been followed.
#[derive(Clone, Copy, Default)]
struct Trail {
    depth: usize,
    is_last_lap: bool,
}
