//! What follows for its parts when a term has certain values.

use smallvec::SmallVec;

use super::{Knowledge, Reader, either};
use crate::analysis::possible::{self, Ints, Possible};
use crate::analysis::program::{Term, TermId};
use crate::ir::{Kinds, Op};

/// How many choices whose arms are both possible are followed inside each other. Each doubles the work, and
/// what holds on both arms is seldom much.
const DEEPEST_SPLIT: u8 = 3;

impl Reader<'_> {
    /// The knowledge once a test has come out so; `None` if it cannot.
    pub fn assume(&self, test: TermId, truth: bool, knowledge: &Knowledge) -> Option<Knowledge> {
        self.refuel();
        self.with_truth(test, truth, knowledge.clone(), 0)
    }

    /// The knowledge once a term is known to be among `wanted`; `None` if it cannot be.
    pub fn restrict(&self, term: TermId, wanted: &Possible, knowledge: &Knowledge) -> Option<Knowledge> {
        self.refuel();
        self.refine(term, wanted, knowledge.clone(), 0)
    }

    pub(super) fn with_truth(
        &self,
        test: TermId,
        truth: bool,
        knowledge: Knowledge,
        splits: u8,
    ) -> Option<Knowledge> {
        let is_boolean = matches!(&self.terms[test], Term::Op(op, _) if op.returns() == Kinds::BOOL);
        let boolean = Possible::booleans(truth, !truth);
        self.refine(test, if is_boolean { &boolean } else { Possible::that_are(truth) }, knowledge, splits)
    }

    fn refine(
        &self,
        term: TermId,
        wanted: &Possible,
        mut knowledge: Knowledge,
        splits: u8,
    ) -> Option<Knowledge> {
        match self.terms[term] {
            Term::Const(ref value) => return wanted.admits(value).then_some(knowledge),
            _ if !self.has_fuel() => return Some(knowledge),
            Term::If(test, then, otherwise) => {
                let narrowed =
                    knowledge.get(term.0).map_or_else(|| wanted.clone(), |known| known.meet(wanted));
                let mut knowledge =
                    self.refine_choice(test, [then, otherwise], &narrowed, knowledge, splits)?;
                knowledge.insert(term.0, narrowed);
                return Some(knowledge);
            }
            _ => {}
        }
        let mut reading = self.reading(&knowledge);
        let value = reading.value(term);
        let narrowed = value.meet(wanted);
        if narrowed.is_empty() || narrowed == value {
            return (!narrowed.is_empty()).then_some(knowledge);
        }
        let implied = match (&self.terms[term], reading.same(term)) {
            (_, Some(same)) => vec![(same, narrowed.clone())],
            (Term::Op(op, operands), None) => {
                let values = reading.all(operands);
                let of_operand =
                    |index: usize| Some((operands[index], operand_for(op, &values, index, &narrowed)?));
                (0..operands.len())
                    .filter(|&index| values[index].single().is_none())
                    .filter_map(of_operand)
                    .collect()
            }
            _ => Vec::new(),
        };
        for (part, wanted) in implied {
            knowledge = self.refine(part, &wanted, knowledge, splits)?;
        }
        knowledge.insert(term.0, narrowed);
        Some(knowledge)
    }

    fn refine_choice(
        &self,
        test: TermId,
        [then, otherwise]: [TermId; 2],
        wanted: &Possible,
        knowledge: Knowledge,
        splits: u8,
    ) -> Option<Knowledge> {
        let may_give = |arm: TermId, truth| match &self.terms[arm] {
            Term::Never => false,
            Term::Const(value) => wanted.admits(value),
            _ => arm != test || wanted.can_be(truth),
        };
        let through = |arm: TermId, truth, knowledge, splits| match arm == test {
            true => self.refine(test, &wanted.meet(Possible::that_are(truth)), knowledge, splits),
            false => self.refine(arm, wanted, self.with_truth(test, truth, knowledge, splits)?, splits),
        };
        match (may_give(then, true), may_give(otherwise, false)) {
            (false, false) => None,
            (true, false) => through(then, true, knowledge, splits),
            (false, true) => through(otherwise, false, knowledge, splits),
            (true, true) if splits == DEEPEST_SPLIT => Some(knowledge),
            (true, true) => {
                // A chain of plain tests, such as `a or b or c`, only adds to the work.
                let is_chain = !matches!(self.terms[test], Term::If(..));
                let first = through(then, true, knowledge.clone(), splits + 1);
                let second = through(otherwise, false, knowledge, splits + u8::from(!is_chain));
                first.into_iter().chain(second).reduce(|a, b| either(&a, &b))
            }
        }
    }
}

/// What one operand must be for the result to be among `wanted`, if that tells anything.
fn operand_for(op: &Op, operands: &[Possible], index: usize, wanted: &Possible) -> Option<Possible> {
    if let Some(values) = operands[index].few() {
        let mut tried = SmallVec::<[_; 2]>::from(operands);
        let mut fits = |value: &&crate::ir::Value| {
            tried[index] = (*value).clone().into();
            !possible::apply(op, &tried).meet(wanted).is_empty()
        };
        return Some(values.iter().filter(|value| fits(value)).cloned().collect());
    }
    let truth = wanted.single().map(crate::ir::Value::is_truthy);
    let integers = || {
        operands.iter().map(|each| each.is(Kinds::INT).then(|| each.ints())?).collect::<Option<Vec<Ints>>>()
    };
    match op {
        Op::Not => Some(Possible::that_are(!truth?).clone()),
        Op::Bool => Some(Possible::that_are(truth?).clone()),
        Op::Len => Some(Possible::of_length(wanted.ints()?)),
        Op::Add => Some(wanted.ints()?.minus(integers()?[1 - index]).into()),
        Op::Sub if index == 0 => Some(wanted.ints()?.plus(integers()?[1]).into()),
        Op::Sub => Some(integers()?[0].minus(wanted.ints()?).into()),
        _ => possible::narrow(op, operands, index, truth?),
    }
}
