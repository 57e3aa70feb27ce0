//! The fixed point: each cycle is gone round until its head settles, inner cycles first.

use std::ops::Range;

use super::{Knowledge, Reader, Uses, Values, either};
use crate::analysis::budget::Budget;
use crate::analysis::flow::{CycleId, Flow, MoveId, PointId};
use crate::analysis::possible::Possible;
use crate::analysis::program::{Program, TermId};
use crate::ir::{Action, Exit};

/// How often a merge at a head may grow before its numbers, and then its texts, are widened.
const EXACT_GROWTHS: u8 = 3;
const TEXT_GROWTHS: u8 = 12;
/// Passes that take back what widening gave away.
const NARROWING_PASSES: usize = 2;

pub struct Solver<'a> {
    pub flow: &'a Flow,
    pub program: &'a Program,
    pub reader: Reader<'a>,
    pub uses: &'a Uses,
    pub budget: &'a Budget,
    /// Outside cycles, these values' moves are taken whatever the reader finds.
    pub wider: Option<&'a Values>,
}

struct Run<'a> {
    solver: &'a Solver<'a>,
    values: Values,
    /// The merges at heads, with how often each has grown.
    heads: rustc_hash::FxHashMap<TermId, (Possible, u8)>,
    /// Stands for the entries of the first point.
    seed: Knowledge,
    /// Whether anything has been given away that narrowing could take back.
    has_widened: bool,
}

impl<'a> Solver<'a> {
    /// Gives `None` if the budget does not last.
    pub fn solve(&self) -> Option<Values> {
        let points = 0..self.flow.points.len();
        let mut run = self.start(&points, Knowledge::default());
        run.pass(points, true);
        run.finish()
    }

    /// The values in a cycle for the runs that have gone round it.
    pub fn after_a_lap(&self, values: &Values, id: CycleId) -> Option<Values> {
        let (cycle, head) = (&self.flow.cycles[id], self.flow.cycles[id].head());
        // The first lap alone tells more than all laps together, but only the head starts one.
        let first_lap = (!self.flow.has_side_entry(id)).then(|| {
            let mut run =
                self.start(&cycle.points, self.seed(head, values, &cycle.entries, values.at(head)?)?);
            run.visit(head, false);
            run.pass(head + 1..cycle.points.end, true);
            run.finish()
        });
        let before = first_lap.as_ref().map_or(Some(values), Option::as_ref)?;
        let mut run = self.start(&cycle.points, self.seed(head, before, &cycle.returns, before.at(head)?)?);
        run.pass(cycle.points.clone(), true);
        run.finish()
    }

    /// What holds at a head after any of these moves: `known`, what they add that lasts, and its merges.
    fn seed(&self, head: PointId, values: &Values, moves: &[MoveId], known: &Knowledge) -> Option<Knowledge> {
        let seeds = moves.iter().filter_map(|&id| {
            let (mut seed, arriving) = (known.clone(), values.after(id)?);
            known.for_each_difference(arriving, &mut |key| {
                let lasting = arriving.get(key).filter(|_| self.program.terms.birth(TermId(key)) < head);
                lasting.into_iter().for_each(|known| seed.insert(key, known.clone()));
            });
            self.brought(head, id, arriving).for_each(|(term, value)| seed.insert(term.0, value));
            Some(seed)
        });
        seeds.reduce(|a, b| either(&a, &b))
    }

    fn start(&self, points: &Range<PointId>, seed: Knowledge) -> Run<'_> {
        let moves = self.flow.moves_from(points);
        let values = Values {
            first_point: points.start,
            first_move: moves.start,
            at: vec![None; points.len()],
            after: vec![None; moves.len()],
            fails: vec![false; points.len()],
        };
        Run { solver: self, values, heads: Default::default(), seed, has_widened: false }
    }

    /// The merges of a point that are used, each with what a move brings to it.
    pub fn brought(
        &self,
        point: PointId,
        id: MoveId,
        knowledge: &Knowledge,
    ) -> impl Iterator<Item = (TermId, Possible)> {
        self.used_merges(point).map(move |&(variable, term)| {
            (term, self.reader.value(self.program.read(&self.program.after[id], variable), knowledge))
        })
    }

    fn used_merges(&self, point: PointId) -> impl Iterator<Item = &(crate::ir::VarId, TermId)> {
        self.program.points[point].merged.iter().filter(|(_, term)| self.uses.last(*term).is_some())
    }

    /// The knowledge after each move out of a point, and whether a test there always fails.
    pub fn leave(&self, point: PointId, knowledge: &Knowledge) -> (Vec<Option<Knowledge>>, bool) {
        let (place, own) = (&self.flow.points[point], &self.program.points[point]);
        let (mut cases, mut rest, mut fails) = (Vec::new(), Some(knowledge.clone()), false);
        if matches!(self.reader.workflow.graph[place.node].action, Action::Branch(_)) {
            for &test in &own.tests {
                let [taken, passed] =
                    [true, false].map(|truth| self.reader.assume(test, truth, rest.as_ref()?));
                if rest.is_some() && taken.is_none() && passed.is_none() {
                    fails = true;
                    cases.push(rest.clone());
                } else {
                    cases.push(taken);
                    rest = passed;
                }
            }
        }
        let after = |id: MoveId| {
            let found = match (self.flow.moves[id].exit, own.succeeds) {
                (Exit::Case(case), _) => cases[case as usize].clone(),
                (Exit::Error, Some(succeeds)) => self.reader.assume(succeeds, false, knowledge),
                (Exit::Error | Exit::Body, _) => Some(knowledge.clone()),
                (Exit::Next, _) => rest.clone(),
            };
            let is_kept = place.cycle.is_none() && self.wider.is_some_and(|wider| wider.is_taken(id));
            found.or_else(|| is_kept.then(|| knowledge.clone()))
        };
        (place.outgoing.clone().map(after).collect(), fails)
    }
}

impl Run<'_> {
    fn finish(self) -> Option<Values> {
        (!self.solver.budget.is_spent()).then_some(self.values)
    }

    fn pass(&mut self, points: Range<PointId>, is_outermost: bool) {
        let flow = self.solver.flow;
        let mut point = points.start;
        while point < points.end && !self.solver.budget.is_spent() {
            let Some(cycle) = flow.headed_by(point) else {
                self.visit(point, false);
                point += 1;
                continue;
            };
            let inside = flow.cycles[cycle].points.clone();
            self.visit(point, true);
            self.pass(point + 1..inside.end, false);
            while self.visit(point, true) && !self.solver.budget.is_spent() {
                self.pass(point + 1..inside.end, false);
            }
            let passes =
                if is_outermost && std::mem::take(&mut self.has_widened) { NARROWING_PASSES } else { 0 };
            for point in (0..passes).flat_map(|_| inside.clone()) {
                self.visit(point, false);
            }
            point = inside.end;
        }
    }

    /// Gives whether, in widening, a merge has grown.
    fn visit(&mut self, point: PointId, widens: bool) -> bool {
        let solver = self.solver;
        let (index, outgoing) = (point - self.values.first_point, solver.flow.points[point].outgoing.clone());
        solver.budget.spend(1 + solver.program.points[point].merged.len());
        let mut has_grown = false;
        let knowledge = self.arrive(point).map(|(mut knowledge, merged)| {
            for (term, value) in merged {
                knowledge
                    .insert(term.0, if widens { self.widen(term, &value, &mut has_grown) } else { value });
            }
            knowledge
        });
        // A cycle that is entered only at its side comes to its head late.
        has_grown |= knowledge.is_some() && self.values.at[index].is_none();
        let (after, fails) =
            knowledge.as_ref().map(|knowledge| solver.leave(point, knowledge)).unwrap_or_default();
        let mut after = after.into_iter();
        outgoing.for_each(|id| self.values.after[id - self.values.first_move] = after.next().flatten());
        (self.values.at[index], self.values.fails[index]) = (knowledge, fails);
        has_grown
    }

    /// What holds on every way into a point, and the values of its merges.
    fn arrive(&self, point: PointId) -> Option<(Knowledge, Vec<(TermId, Possible)>)> {
        let (solver, values) = (self.solver, &self.values);
        let seed = (point == values.first_point).then_some(&self.seed);
        let incoming = &solver.flow.points[point].incoming;
        let mut merged: Option<Vec<_>> = seed.map(|seed| {
            solver.used_merges(point).map(|&(_, term)| (term, solver.reader.value(term, seed))).collect()
        });
        for (id, knowledge) in incoming.iter().filter_map(|&id| Some((id, values.after(id)?))) {
            let brought = solver.brought(point, id, knowledge);
            match &mut merged {
                Some(merged) => {
                    merged.iter_mut().zip(brought).for_each(|((_, all), (_, value))| *all = all.join(&value))
                }
                None => merged = Some(brought.collect()),
            }
            solver.budget.spend(merged.as_ref().map_or(0, Vec::len));
        }
        // What a lap learns is of terms that the next lap makes anew, or narrows what held at the entry.
        let entries =
            solver.flow.headed_by(point).map_or(&incoming[..], |cycle| &solver.flow.cycles[cycle].entries);
        let entering = entries.iter().filter_map(|&id| values.after(id)).chain(seed);
        Some((entering.cloned().reduce(|a, b| either(&a, &b))?, merged?))
    }

    fn widen(&mut self, term: TermId, value: &Possible, has_grown: &mut bool) -> Possible {
        let (known, growths) = self.heads.entry(term).or_default();
        let joined = known.join(value);
        if joined != *known {
            *has_grown = true;
            *growths = growths.saturating_add(1);
            self.has_widened |= *growths > EXACT_GROWTHS;
            *known = if *growths <= EXACT_GROWTHS {
                joined
            } else {
                joined.widened_from(known, *growths <= TEXT_GROWTHS)
            };
        }
        known.clone()
    }
}
