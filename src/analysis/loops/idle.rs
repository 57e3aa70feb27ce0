//! Variables that are the same at a loop's test in every lap. The terms have folded those away, so
//! they are found from the tests as written.

use super::miss::{Flaw, Miss, write_span};
use super::overwrites::rests_on;
use crate::analysis::flow::{Cycle, MoveId, PointId};
use crate::analysis::guard::{Guard, Guards};
use crate::analysis::program::Term;
use crate::analysis::solved::Solved;
use crate::ir::{Kinds, Op, VarId};
use crate::source::Span;

/// How many branches of a loop are looked at.
const MOST_BRANCHES: usize = 16;

/// A counter that stands still, or else any variable that the branches read if they read nothing that
/// changes; with the branch that tests it.
pub fn variable(solved: &Solved, cycle: &Cycle, branches: &[PointId]) -> Option<(Miss, PointId)> {
    let (mut guards, mut read) = (Guards::new(solved), Vec::new());
    for &branch in branches.iter().take(MOST_BRANCHES) {
        let guard = guards.at(branch);
        if let Some(miss) = compared(&guards, &guard).find_map(|both| counter(solved, cycle, branch, &both)) {
            return Some((miss, branch));
        }
        read.extend(guards.variables(&guard.tests).into_iter().map(|variable| (variable, branch)));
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
        _ => None,
    }
}
