//! Values that cannot be of the kind that is needed.

use smallvec::{SmallVec, smallvec};

use super::flow::PointId;
use super::program::{Term, TermId, typed_needs};
use super::solved::Solved;
use super::values::{Callers, Knowledge};
use crate::ir::{Action, Kinds, NodeId, Op, Value};

/// How many cases of a branch, and how many parts of one test, are looked at.
const MOST_CASES: usize = 64;
const MOST_PARTS: usize = 32;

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
    /// In this case of a branch, something that can equal a value of these kinds.
    Equality(usize, Kinds),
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
        found.extend(Branch { solved, point, arriving: knowledge }.mismatch());
    }
    found
}

struct Branch<'a> {
    solved: &'a Solved<'a>,
    point: PointId,
    arriving: &'a Knowledge,
}

/// The outcomes of other tests on which a test is made.
type Conditions = SmallVec<[(TermId, bool); 2]>;

impl Branch<'_> {
    /// The first comparison whose sides do not go together.
    fn mismatch(&self) -> Option<Mismatch> {
        let Solved { flow, program, .. } = self.solved;
        let tests = &program.points[self.point].tests[..self.solved.cases(self.point).len()];
        let (wanted, found) = (0..tests.len().min(MOST_CASES)).find_map(|case| {
            self.comparisons(tests[case]).find_map(|(test, within)| {
                let earlier = tests[..case].iter().map(|&earlier| (earlier, false));
                self.unordered(case, test).or_else(|| self.on_text(case, test, earlier.chain(within)))
            })
        })?;
        Some(Mismatch { node: flow.points[self.point].node, wanted, found })
    }

    /// The tests that `and`, `or` and `not` join, in the order in which they are made.
    fn comparisons(&self, test: TermId) -> impl Iterator<Item = (TermId, Conditions)> {
        let mut pending: SmallVec<[_; 2]> = smallvec![(test, Conditions::new())];
        let parts =
            std::iter::from_fn(move || {
                let (test, within) = pending.pop()?;
                match &self.solved.program.terms[test] {
                    &Term::If(first, then, otherwise) => {
                        let arms =
                            [(otherwise, false), (then, true)].into_iter().filter(|(arm, _)| *arm != first);
                        pending.extend(arms.map(|(arm, truth)| {
                            (arm, within.iter().copied().chain([(first, truth)]).collect())
                        }));
                        pending.push((first, within));
                    }
                    Term::Op(Op::Not, operand) => pending.push((operand[0], within)),
                    _ => return Some(Some((test, within))),
                }
                Some(None)
            });
        parts.take(MOST_PARTS).flatten()
    }

    fn kinds(&self, term: TermId) -> Kinds {
        self.solved.reader(Callers::Any).value(term, self.arriving).kinds()
    }

    /// An ordering that makes the branch fail in every run.
    fn unordered(&self, case: usize, test: TermId) -> Option<(Wanted, Kinds)> {
        let Term::Op(Op::Lt | Op::Le, sides) = &self.solved.program.terms[test] else { return None };
        (self.solved.any.always_fails(self.point) && self.kinds(test) == Kinds::NONE).then_some(())?;
        let [left, right] = [sides[0], sides[1]].map(|side| self.kinds(side));
        (left.meets(Kinds::SET) && right.meets(Kinds::SET)).then_some((Wanted::Order(case, right), left))
    }

    /// A number or boolean against a variable that is text once written. Only a failed call leaves it
    /// at its first value, which the values do not tell from the usual run.
    fn on_text(
        &self,
        case: usize,
        test: TermId,
        mut conditions: impl Iterator<Item = (TermId, bool)>,
    ) -> Option<(Wanted, Kinds)> {
        let (terms, reader) = (&self.solved.program.terms, self.solved.reader(Callers::Any));
        let Term::Op(op @ (Op::Lt | Op::Le | Op::Eq), sides) = &terms[test] else { return None };
        let (text, other) =
            [(sides[0], sides[1]), (sides[1], sides[0])].into_iter().find(|&(text, other)| {
                matches!(terms[text], Term::Merged(..))
                    && terms.as_constant(other).and_then(Value::as_str).is_none()
                    && self.kinds(text).meets(Kinds::STR)
            })?;
        let kinds = Some(self.kinds(other))
            .filter(|kinds| kinds.meets(Kinds::SET) && kinds.is_within(Kinds::NUMBER | Kinds::BOOL))?;
        let first = self.first_value_of_text(text)?;
        let known = conditions
            .try_fold(self.arriving.clone(), |known, (test, truth)| reader.assume(test, truth, &known))?;
        reader.value(text, &known).kinds().meets(Kinds::STR).then_some(())?;
        if *op != Op::Eq {
            return Some((Wanted::Order(case, kinds), Kinds::STR));
        }
        // A test for the first value asks whether it has been written. A route that is dead is another rule's.
        let is_news = !terms.as_constant(other)?.equals(first) && reader.value(test, &known).can_be(true);
        is_news.then_some((Wanted::Equality(case, kinds), Kinds::STR))
    }

    /// The default of a merge, if all else that it can hold is free text.
    fn first_value_of_text(&self, merge: TermId) -> Option<&Value> {
        let Solved { workflow, flow, program, budget, .. } = self.solved;
        let (mut first, mut has_text, mut has_other) = (None, false, false);
        program.trace(flow, [merge], |part| {
            match program.terms[part] {
                Term::Merged(..) => return !has_other && budget.spend(1),
                Term::Input(input) => first = Some(&workflow.variable(input).initial),
                _ => {
                    let value = self.solved.reader(Callers::Any).value(part, &Knowledge::default());
                    *(if value.is(Kinds::STR) && value.few().is_none() {
                        &mut has_text
                    } else {
                        &mut has_other
                    }) = true;
                }
            }
            false
        });
        first.filter(|_| has_text && !has_other && !budget.is_spent())
    }
}
