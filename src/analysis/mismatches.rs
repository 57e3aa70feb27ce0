//! Values that cannot be of the kind that is needed.

use super::flow::PointId;
use super::program::{Term, TermId, typed_needs};
use super::solved::Solved;
use super::values::Callers;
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
        if solved.any.always_fails(point) {
            found.extend(unordered(solved, point, kinds));
        }
    }
    found
}

fn unordered(solved: &Solved, point: PointId, kinds: impl Fn(TermId) -> Kinds) -> Option<Mismatch> {
    let mut tests = solved.program.points[point].tests.iter().enumerate();
    let (case, mut test) =
        tests.find(|&(_, &test)| kinds(test) == Kinds::NONE).map(|(case, &test)| (case, test))?;
    loop {
        test = match &solved.program.terms[test] {
            Term::If(first, ..) => *first,
            Term::Op(Op::Not, operand) => operand[0],
            Term::Op(Op::Lt | Op::Le, sides) => {
                let [left, right] = [sides[0], sides[1]].map(&kinds);
                let is_sure =
                    kinds(test) == Kinds::NONE && [left, right].iter().all(|side| side.meets(Kinds::SET));
                return is_sure.then(|| Mismatch {
                    node: solved.flow.points[point].node,
                    wanted: Wanted::Order(case, right),
                    found: left,
                });
            }
            _ => return None,
        };
    }
}
