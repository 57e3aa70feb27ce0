//! The comparisons that a loop's decisions rest on.

use super::linear::{Atom, Linear};
use crate::analysis::flow::PointId;
use crate::analysis::possible::Possible;
use crate::analysis::program::{Term, TermId, Terms};
use crate::analysis::values::{Knowledge, Reader};
use crate::ir::{Kinds, Op, Value};

/// How many terms of one test are looked at.
const MOST_TERMS: usize = 400;

/// What a term mentions among its parts.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    /// Comparisons, and terms whose truth is tested.
    pub tests: Vec<TermId>,
    /// Merges, which may hold the outcome of an earlier test.
    pub flags: Vec<TermId>,
}

/// What a test says of the difference of two integers.
pub struct Comparison {
    pub difference: Linear,
    pub if_true: Sign,
    pub if_false: Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Positive,
    NotNegative,
    Zero,
    NotZero,
    NotPositive,
    Negative,
}

impl Sign {
    pub fn negated(self) -> Self {
        match self {
            Self::Positive => Self::Negative,
            Self::NotNegative => Self::NotPositive,
            Self::NotPositive => Self::NotNegative,
            Self::Negative => Self::Positive,
            Self::Zero | Self::NotZero => self,
        }
    }
}

impl Mentions {
    /// Leaves out what is born before `since`.
    pub fn of(terms: &Terms, roots: impl IntoIterator<Item = TermId>, since: PointId) -> Self {
        let mut pending: Vec<_> = roots.into_iter().map(|root| (root, true)).collect();
        let (mut mentions, mut seen) = (Self::default(), rustc_hash::FxHashSet::default());
        while let Some((term, is_test)) = pending.pop().filter(|_| seen.len() < MOST_TERMS) {
            if terms.birth(term) < since || !seen.insert((term, is_test)) {
                continue;
            }
            match &terms[term] {
                &Term::If(test, then, otherwise) => {
                    pending.extend([(otherwise, is_test), (then, is_test), (test, true)])
                }
                Term::Op(Op::Not | Op::Bool, operands) => pending.push((operands[0], true)),
                Term::Op(op, operands) => {
                    let counts =
                        matches!(op, Op::Lt | Op::Le | Op::Eq) || is_test && op.returns() != Kinds::BOOL;
                    mentions.tests.extend(counts.then_some(term));
                    pending.extend(operands.iter().map(|&operand| (operand, false)));
                }
                Term::Merged(..) => {
                    mentions.tests.extend(is_test.then_some(term));
                    mentions.flags.push(term);
                }
                _ => {}
            }
        }
        for terms in [&mut mentions.tests, &mut mentions.flags] {
            terms.sort_unstable();
            terms.dedup();
        }
        mentions
    }
}

/// Whether a term rests on nothing but the outcome of one test.
pub fn tells_only(terms: &Terms, term: TermId, test: TermId) -> bool {
    match &terms[term] {
        Term::Const(_) => true,
        Term::Op(Op::Not | Op::Bool, operand) => tells_only(terms, operand[0], test),
        &Term::If(own, then, otherwise) => {
            tells_only(terms, own, test)
                && [then, otherwise].iter().all(|&arm| terms.as_constant(arm).is_some())
        }
        _ => term == test,
    }
}

impl Comparison {
    /// A side that the loop does not change may be any number, and then stands for itself rounded.
    pub fn of(
        reader: &Reader,
        test: TermId,
        is_steady: impl Fn(TermId) -> bool,
        knowledge: &Knowledge,
    ) -> Option<Self> {
        let is_integer = |value: &Possible| value.is(Kinds::INT | Kinds::BOOL);
        let Term::Op(op @ (Op::Lt | Op::Le | Op::Eq), sides) = &reader.terms[test] else {
            let value = reader.value(test, knowledge);
            let is_length = !is_integer(&value);
            let difference = Atom { term: test, is_length }.into();
            let if_true = if is_length { Sign::Positive } else { Sign::NotZero };
            return (!is_length || value.kinds().meets(Kinds::LIST | Kinds::STR)).then_some(Self {
                difference,
                if_true,
                if_false: Sign::Zero,
            });
        };
        let values = [sides[0], sides[1]].map(|side| reader.value(side, knowledge));
        if let Some(empty) =
            values.iter().position(|value| *op == Op::Eq && value.single() == Some(&Value::list([])))
        {
            let difference = Atom::length(sides[1 - empty]).into();
            return values[1 - empty].is(Kinds::LIST).then_some(Self {
                difference,
                if_true: Sign::Zero,
                if_false: Sign::Positive,
            });
        }
        let side = |index: usize| match values[index].single() {
            _ if is_integer(&values[index]) => Some(Linear::from(Atom::value(sides[index]))),
            _ if *op == Op::Eq || !is_integer(&values[1 - index]) => None,
            // `i < 2.5` is `i < 3`, and `i <= 2.5` is `i <= 2`.
            Some(&Value::Float(number)) if number.abs() < 1e15 => Some(
                (if (index == 1) == (*op == Op::Lt) { number.ceil() } else { number.floor() } as i64).into(),
            ),
            _ => is_steady(sides[index]).then(|| Atom::value(sides[index]).into()),
        };
        let (if_true, if_false) = match op {
            Op::Lt => (Sign::Positive, Sign::NotPositive),
            Op::Le => (Sign::NotNegative, Sign::Negative),
            _ => (Sign::Zero, Sign::NotZero),
        };
        Some(Self { difference: side(1)?.plus(-1, &side(0)?), if_true, if_false })
    }
}
