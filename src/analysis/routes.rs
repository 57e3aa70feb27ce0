//! The exits that no run takes, and why.

use super::flow::{MoveId, PointId};
use super::guard::{Guard, Guards};
use super::possible::Possible;
use super::program::{Store, Term, TermId};
use super::solved::Solved;
use super::values::{Callers, Knowledge};
use crate::ir::{Exit, NodeId, Op, Purpose, Value, VarId};
use crate::source::Span;

/// How many earlier cases are tried as the one that covers, and how many writes are shown.
const MOST_EARLIER: usize = 64;
const MOST_WRITES: usize = 6;

/// An exit of a live branch that no run takes.
#[derive(Debug)]
pub struct DeadRoute {
    pub node: NodeId,
    pub exit: Exit,
    /// `None` for plumbing and defaults, and where another fact explains it.
    pub cause: Option<Cause>,
}

#[derive(Debug)]
pub enum Cause {
    Contradiction,
    /// What is written here is compared with a constant that it can never fit.
    Never {
        span: Span,
        value: Possible,
        constant: Option<(Span, Value)>,
    },
    /// These earlier cases hold whenever it does.
    Covered(Vec<usize>),
    /// No value that arrives fits.
    Values(Vec<Evidence>),
    /// The values that fit are all taken by earlier cases.
    Preempted(Vec<Evidence>),
    /// Its loop is over before a value fits.
    TooFewRounds,
    /// It is a loop's exit, and the loop changes none of these variables that it reads.
    Unchanged(Vec<VarId>),
}

/// What a variable holds at a branch.
#[derive(Debug)]
pub struct Evidence {
    pub variable: VarId,
    /// The field that is tested, such as `.kind`; empty for the variable itself.
    pub field: String,
    pub value: Possible,
    /// Where it gets those values.
    pub writes: Vec<Span>,
}

/// A case that every run takes, so that a loop never starts.
#[derive(Debug)]
pub struct SkippedLoop {
    pub node: NodeId,
    pub case: usize,
    pub evidence: Vec<Evidence>,
}

pub(super) struct Routes<'a> {
    solved: &'a Solved<'a>,
    guards: Option<Guards<'a>>,
    pub dead: Vec<DeadRoute>,
    pub skipped_loops: Vec<SkippedLoop>,
}

impl<'a> Routes<'a> {
    /// `is_taken` may know more than the values do. `is_explained` is asked of each dead move.
    pub fn new(solved: &'a Solved<'a>, is_taken: &[bool], is_explained: impl Fn(MoveId) -> bool) -> Self {
        let mut this = Self { solved, guards: None, dead: Vec::new(), skipped_loops: Vec::new() };
        for (point, place) in solved.flow.points.iter().enumerate() {
            if !solved.cases(point).is_empty() && place.outgoing.clone().any(|id| is_taken[id]) {
                this.judge(point, is_taken, &is_explained);
            }
        }
        this
    }

    fn guards(&mut self) -> &mut Guards<'a> {
        self.guards.get_or_insert_with(|| Guards::new(self.solved))
    }

    fn judge(&mut self, point: PointId, is_taken: &[bool], is_explained: &impl Fn(MoveId) -> bool) {
        let (solved, node) = (self.solved, self.solved.flow.points[point].node);
        let mut exits: Vec<_> = solved
            .flow
            .onward(point)
            .map(|id| (solved.flow.moves[id].exit, id))
            .filter(|(exit, _)| *exit != Exit::Error)
            .collect();
        exits.dedup_by_key(|(exit, _)| *exit);
        let last_taken = exits.iter().rposition(|&(_, id)| is_taken[id]);
        let mut guard = None;
        for (index, &(exit, id)) in exits.iter().enumerate() {
            let case = if let Exit::Case(case) = exit { Some(case as usize) } else { None };
            let purpose = case.map_or(Purpose::Internal, |case| solved.cases(point)[case].purpose);
            let is_speaking = !solved.any.always_fails(point) && !is_explained(id);
            if let Some(case) =
                case.filter(|_| purpose == Purpose::LoopSkip && is_speaking && last_taken == Some(index))
            {
                let test = self.guards().at(point).tests[case];
                let evidence = self.evidence(point, &[test]);
                self.skipped_loops.push(SkippedLoop { node, case, evidence });
            }
            if is_taken[id] {
                continue;
            }
            let is_judged = is_speaking
                && matches!(purpose, Purpose::Route | Purpose::LoopExit)
                && !solved.budget.is_spent();
            let cause = case.filter(|_| is_judged).and_then(|case| {
                let guard = guard.get_or_insert_with(|| self.guards().at(point));
                self.cause(point, guard, case, id)
            });
            let cause = cause.or_else(|| {
                self.idle_default(point, &exits, is_taken).filter(|_| exit == Exit::Next && is_speaking)
            });
            // A case that takes all that is left is one fault, however many follow it.
            let repeats = |last: &DeadRoute| {
                last.node == node
                    && matches!((&last.cause, &cause), (Some(Cause::Preempted(_)), Some(Cause::Preempted(_))))
            };
            let cause = if self.dead.iter().rev().take(MOST_EARLIER).any(repeats) { None } else { cause };
            self.dead.push(DeadRoute { node, exit, cause });
        }
    }

    /// A default is no defence where it is the one way out of a loop that changes nothing it tests.
    fn idle_default(&mut self, point: PointId, exits: &[(Exit, MoveId)], is_taken: &[bool]) -> Option<Cause> {
        let (solved, flow) = (self.solved, self.solved.flow);
        let cycle = &flow.cycles[flow.cycles_around(point).next()?];
        let stays = |id: MoveId| cycle.points.contains(&flow.moves[id].to);
        let &[(Exit::Case(case), staying), (Exit::Next, leaving)] = exits else { return None };
        let is_written =
            flow.moves[leaving].edge.is_some_and(|edge| !solved.workflow.graph[edge].span.is_empty());
        let is_route = solved.cases(point)[case as usize].purpose == Purpose::Route;
        (is_route && is_written && is_taken[staying] && stays(staying) && !stays(leaving)).then_some(())?;
        let tests = self.guards().at(point).tests;
        let variables = self.guards().variables(&tests);
        (!variables.is_empty() && solved.is_unchanged(point, &variables))
            .then_some(Cause::Unchanged(variables))
    }

    fn cause(&mut self, point: PointId, guard: &Guard, case: usize, id: MoveId) -> Option<Cause> {
        let (solved, test) = (self.solved, guard.tests[case]);
        if solved.any.is_taken(id) {
            return Some(Cause::TooFewRounds);
        }
        let (guards, arriving) = (self.guards.as_ref()?, solved.any.at(point)?);
        let (reader, actual) = (guards.reader(), solved.program.points[point].tests[case]);
        if reader.assume(test, true, &Knowledge::default()).is_none() {
            return Some(
                self.impossible_comparison(guard, test, solved.cases(point)[case].when.span)
                    .unwrap_or(Cause::Contradiction),
            );
        }
        let variables = guards.variables(&[test]);
        let mut typed = Knowledge::default();
        variables.iter().for_each(|&variable| {
            typed.insert(guards.hole(variable).0, self.solved.value_of(point, variable).kinds().into())
        });
        if let Some(holding) = reader.assume(test, true, &typed) {
            let earlier = case.saturating_sub(MOST_EARLIER)..case;
            let passes = |knowledge: Knowledge, index: usize| {
                reader.assume(test, true, &reader.assume(guard.tests[index], false, &knowledge)?)
            };
            if let Some(one) = earlier.clone().find(|&index| passes(holding.clone(), index).is_none()) {
                return Some(Cause::Covered(vec![one]));
            } else if earlier.clone().try_fold(holding, passes).is_none() {
                return Some(Cause::Covered(earlier.collect()));
            }
        }
        let is_exit = solved.cases(point)[case].purpose == Purpose::LoopExit;
        Some(match solved.reader(Callers::Any).assume(actual, true, arriving) {
            _ if is_exit && !variables.is_empty() && solved.is_unchanged(point, &variables) => {
                Cause::Unchanged(variables)
            }
            None => Cause::Values(self.evidence(point, &[test])),
            Some(_) => {
                Cause::Preempted(self.evidence(point, &guard.tests[case.saturating_sub(MOST_EARLIER)..=case]))
            }
        })
    }

    fn impossible_comparison(&self, guard: &Guard, test: TermId, near: Span) -> Option<Cause> {
        let guards = self.guards.as_ref()?;
        let value = |term| guards.reader().value(term, &Knowledge::default());
        guards.parts(&[test]).into_iter().find_map(|part| {
            let Term::Op(Op::Eq | Op::In | Op::Lt | Op::Le | Op::StartsWith | Op::EndsWith, sides) =
                &guards.terms[part]
            else {
                return None;
            };
            let side = *sides.iter().find(|&&side| guards.terms.as_constant(side).is_none())?;
            let constant = |&other: &TermId| {
                Some((guard.span_of(other, near)?, guards.terms.as_constant(other)?.clone()))
            };
            let span = guard.span_of(side, near).filter(|_| !value(part).can_be(true))?;
            Some(Cause::Never { span, value: value(side), constant: sides.iter().find_map(constant) })
        })
    }

    fn evidence(&mut self, point: PointId, tests: &[TermId]) -> Vec<Evidence> {
        let variables = self.guards().variables(tests);
        let (solved, guards) = (self.solved, self.guards.as_ref().expect("made above"));
        let evidence = |variable| {
            let (field, value) = guards.tested_field(tests, variable, solved.value_of(point, variable));
            Evidence {
                variable,
                field,
                value,
                writes: self.writes(&solved.program.points[point].store, variable),
            }
        };
        variables.into_iter().take(MOST_WRITES).map(evidence).collect()
    }

    /// The writes that can reach a store, with the declaration for the first value.
    fn writes(&self, store: &Store, variable: VarId) -> Vec<Span> {
        let Solved { workflow, flow, program, any, .. } = self.solved;
        let (mut spans, mut pending, mut seen) = (Vec::new(), vec![store], Vec::new());
        while let Some(store) =
            pending.pop().filter(|_| spans.len() < MOST_WRITES && seen.len() < MOST_EARLIER)
        {
            match store.get(variable.0).map(|binding| (binding.writer, &program.terms[binding.term])) {
                None => spans.push(workflow.variable(variable).span),
                Some((Some((_, span)), _)) => spans.push(span),
                Some((None, &Term::Merged(point, _))) if !seen.contains(&point) => {
                    seen.push(point);
                    let arriving = flow.points[point].incoming.iter().filter(|&&id| any.is_taken(id));
                    pending.extend(arriving.map(|&id| &program.after[id]));
                }
                Some(_) => {}
            }
        }
        spans.sort_unstable();
        spans.dedup();
        spans
    }
}
