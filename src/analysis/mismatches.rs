//! Values that cannot be of the kind that is needed.

use super::flow::PointId;
use super::program::{Term, TermId, Terms, typed_needs};
use super::solved::Solved;
use super::values::{Callers, Knowledge};
use crate::ir::{Action, Kinds, NodeId, Op};

#[derive(Debug)]
pub struct Mismatch {
    pub node: NodeId,
    pub wanted: Wanted,
    pub found: Kinds,
}

#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    /// The list of a for-each.
    List,
    /// The node's typed need of this index.
    Need(usize),
    /// In this case of a branch, something that can be ordered with a value of these kinds.
    Order(usize, Kinds),
}

pub(super) fn find(solved: &Solved) -> Vec<Mismatch> {
    let mut found = Vec::new();
    for (point, place) in solved.flow.points.iter().enumerate().filter(|(_, place)| !place.is_seam) {
        let Some(knowledge) = solved.any.at(point) else { continue };
        let (node, own) = (&solved.workflow.graph[place.node], &solved.program.points[point]);
        let kinds = |term| solved.reader(Callers::Any).value(term, knowledge).kinds();
        let list =
            matches!(node.action, Action::ForEach(_)).then(|| (Wanted::List, Kinds::LIST, own.tests[0]));
        let needs = typed_needs(node)
            .zip(&own.needs)
            .enumerate()
            .map(|(index, (need, &term))| (Wanted::Need(index), need.kinds, term));
        for (wanted, needed, term) in list.into_iter().chain(needs) {
            let kinds = kinds(term);
            // What is only undefined is another rule's.
            if !kinds.meets(needed) && kinds.meets(Kinds::SET.without(Kinds::NULL)) {
                found.push(Mismatch { node: place.node, wanted, found: kinds.only(Kinds::SET) });
            }
        }
        found.extend(unordered(solved, point));
    }
    found
}

/// The first case that starts by ordering two values which have no order.
fn unordered(solved: &Solved, point: PointId) -> Option<Mismatch> {
    let (reader, arriving) = (solved.reader(Callers::Any), solved.any.at(point)?);
    let tests = &solved.program.points[point].tests[..solved.cases(point).len()];
    tests.iter().enumerate().find_map(|(case, &test)| {
        let (test, sides) = first_ordering(&solved.program.terms, test)?;
        let kinds = |term| reader.value(term, arriving).kinds();
        let both = sides.map(kinds);
        let is_text = |side: usize| {
            let passes = |knowledge: Knowledge, &earlier: &TermId| reader.assume(earlier, false, &knowledge);
            both[side].meets(Kinds::STR)
                && both[1 - side].is_within(Kinds::NUMBER)
                && is_only_written_as_text(solved, sides[side])
                && (tests[..case].iter().try_fold(arriving.clone(), passes))
                    .is_some_and(|knowledge| reader.value(sides[side], &knowledge).kinds().meets(Kinds::STR))
        };
        both.iter().all(|side| side.meets(Kinds::SET)).then_some(())?;
        let (found, other) = if solved.any.always_fails(point) && kinds(test) == Kinds::NONE {
            (both[0], both[1])
        } else {
            (Kinds::STR, both[1 - (0..2).find(|&side| is_text(side))?])
        };
        Some(Mismatch { node: solved.flow.points[point].node, wanted: Wanted::Order(case, other), found })
    })
}

/// The ordering that a test evaluates before anything else, and its sides.
fn first_ordering(terms: &Terms, test: TermId) -> Option<(TermId, [TermId; 2])> {
    match &terms[test] {
        Term::If(first, ..) => first_ordering(terms, *first),
        Term::Op(Op::Not, operand) => first_ordering(terms, operand[0]),
        Term::Op(Op::Lt | Op::Le, sides) => Some((test, [sides[0], sides[1]])),
        _ => None,
    }
}

/// Whether a merge is text unless it still has its first value, as the answer of a model that may fail is.
fn is_only_written_as_text(solved: &Solved, term: TermId) -> bool {
    let (program, reader) = (&solved.program, solved.reader(Callers::Any));
    let (mut has_text, mut has_other) = (false, false);
    program.trace(solved.flow, [term], |part| {
        match program.terms[part] {
            Term::Merged(..) => return solved.budget.spend(1),
            Term::Input(_) => {}
            _ if reader.value(part, &Knowledge::default()).is(Kinds::STR) => has_text = true,
            _ => has_other = true,
        }
        false
    });
    has_text && !has_other && !solved.budget.is_spent()
}
