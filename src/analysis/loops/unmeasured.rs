//! The nearest miss where no measure is read from a loop's tests: a variable that is the same in every
//! lap, which the terms have folded away, or a counter that is no integer. The tests as written show both.

use super::miss::{Flaw, Miss, write_span};
use super::overwrites::rests_on;
use crate::analysis::flow::{Cycle, MoveId, PointId};
use crate::analysis::guard::{Guard, Guards};
use crate::analysis::program::{Term, TermId};
use crate::analysis::solved::Solved;
use crate::ir::{Kinds, Op, Value, VarId};
use crate::source::Span;

/// How many branches of a loop are looked at.
const MOST_BRANCHES: usize = 16;

/// A counter, or else any variable that the branches read if they read nothing that changes; with the
/// branch that tests it.
pub fn miss(solved: &Solved, cycle: &Cycle, branches: &[PointId]) -> Option<(Miss, PointId)> {
    let (mut guards, mut read) = (Guards::new(solved), Vec::new());
    let mut misses = Vec::new();
    for &branch in branches.iter().take(MOST_BRANCHES) {
        let guard = guards.at(branch);
        let own = compared(&guards, &guard).filter_map(|both| counter(solved, cycle, branch, &both));
        misses.extend(own.map(|miss| (miss, branch)));
        read.extend(guards.variables(&guard.tests).into_iter().map(|variable| (variable, branch)));
    }
    if let Some(nearest) = misses.into_iter().min_by_key(|(miss, _)| miss.flaw) {
        return Some(nearest);
    }
    let mut tests = branches.iter().flat_map(|&branch| &solved.program.points[branch].tests);
    let is_steady = tests.all(|&test| solved.program.terms.birth(test) < cycle.head())
        && read.iter().all(|&(variable, _)| solved.writes_in(variable, &cycle.points).is_empty());
    let &(variable, branch) = read.first().filter(|_| is_steady)?;
    Some((Miss { variable, flaw: Flaw::Unchanged, span: None }, branch))
}

/// The variables of each ordering in a guard, in the order in which they are written.
fn compared<'a>(guards: &'a Guards, guard: &'a Guard) -> impl Iterator<Item = Vec<VarId>> {
    let parts = guards.parts(&guard.tests).into_iter();
    let orderings = parts
        .filter(|&part| matches!(guards.terms[part], Term::Op(Op::Lt | Op::Le, _)) && guards.is_plain(part));
    orderings.map(|part| {
        let mut variables = guards.variables(&[part]);
        variables.sort_by_key(|&variable| guard.span_of(guards.hole(variable), Span::default()));
        variables
    })
}

fn counter(solved: &Solved, cycle: &Cycle, branch: PointId, compared: &[VarId]) -> Option<Miss> {
    let is_number = |variable: &VarId| solved.value_of(branch, *variable).is(Kinds::NUMBER);
    let is_written = |variable: &VarId| !solved.writes_in(*variable, &cycle.points).is_empty();
    match compared.iter().copied().filter(is_written).collect::<Vec<_>>()[..] {
        [] => {
            let variable = compared.iter().copied().find(is_number)?;
            Some(Miss { variable, flaw: Flaw::NeverAdvanced, span: None })
        }
        [variable] if is_number(&variable) && solved.value_of(branch, variable).single().is_some() => {
            let writes = solved.writes_in(variable, &cycle.points);
            let at_head = solved.program.read(&solved.program.points[cycle.head()].store, variable);
            let advances = |id: &&MoveId| rests_on(solved, solved.written(**id, variable), at_head);
            let reset = *writes.iter().min_by_key(advances)?;
            let flaw = if writes.len() > 1 { Flaw::Reset } else { Flaw::Constant };
            Some(Miss { variable, flaw, span: write_span(solved, reset, variable) })
        }
        ref written => written.iter().find_map(|&variable| {
            let mut writes = solved.writes_in(variable, &cycle.points).iter();
            let &step = writes.find(|&&id| steps(solved, solved.written(id, variable), variable))?;
            Some(Miss { variable, flaw: Flaw::Unfollowed, span: write_span(solved, step, variable) })
        }),
    }
}

/// Whether a term adds a number to what a variable, or a field of it, held before.
fn steps(solved: &Solved, term: TermId, variable: VarId) -> bool {
    let terms = &solved.program.terms;
    let is_number =
        |term| terms.as_constant(term).and_then(Value::as_number).is_some_and(|number| number != 0.0);
    let is_own =
        |term| has_part(solved, term, |part| matches!(*part, Term::Merged(_, own) if own == variable));
    has_part(
        solved,
        term,
        |part| matches!(part, Term::Op(Op::Add | Op::Sub, sides) if is_number(sides[1]) && is_own(sides[0])),
    )
}

/// Does not look past merges.
fn has_part(solved: &Solved, term: TermId, is_wanted: impl Fn(&Term) -> bool) -> bool {
    let mut found = false;
    solved.program.trace(solved.flow, [term], |part| {
        let part = &solved.program.terms[part];
        found |= is_wanted(part);
        !found && !matches!(part, Term::Merged(..)) && solved.budget.spend(1)
    });
    found
}
