//! What follows for its parts when a term has certain values.

use super::{Knowledge, Reader, either};
use crate::analysis::possible::{self, Ints, Possible};
use crate::analysis::program::{Term, TermId};
use crate::ir::{Kinds, Op};

impl Reader<'_> {
    /// The knowledge once a test has come out so; `None` if it cannot.
    pub fn assume(&self, test: TermId, truth: bool, knowledge: &Knowledge) -> Option<Knowledge> {
        self.refuel();
        self.with_truth(test, truth, knowledge.clone())
    }

    /// The knowledge once a term is known to be among `wanted`; `None` if it cannot be.
    pub fn restrict(&self, term: TermId, wanted: &Possible, knowledge: &Knowledge) -> Option<Knowledge> {
        self.refuel();
        self.refine(term, wanted, knowledge.clone())
    }

    pub(super) fn with_truth(&self, test: TermId, truth: bool, knowledge: Knowledge) -> Option<Knowledge> {
        let is_boolean = matches!(&self.terms[test], Term::Op(op, _) if op.returns() == Kinds::BOOL);
        self.refine(
            test,
            &if is_boolean { Possible::booleans(truth, !truth) } else { Possible::that_are(truth) },
            knowledge,
        )
    }

    fn refine(&self, term: TermId, wanted: &Possible, mut knowledge: Knowledge) -> Option<Knowledge> {
        match self.terms[term] {
            Term::Const(ref value) => return wanted.admits(value).then_some(knowledge),
            _ if !self.has_fuel() => return Some(knowledge),
            Term::If(test, then, otherwise) => {
                let narrowed =
                    knowledge.get(term.0).map_or_else(|| wanted.clone(), |known| known.meet(wanted));
                let mut knowledge = self.refine_choice(test, [then, otherwise], &narrowed, knowledge)?;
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
            knowledge = self.refine(part, &wanted, knowledge)?;
        }
        knowledge.insert(term.0, narrowed);
        Some(knowledge)
    }

    fn refine_choice(
        &self,
        test: TermId,
        arms: [TermId; 2],
        wanted: &Possible,
        knowledge: Knowledge,
    ) -> Option<Knowledge> {
        let through = |arm: TermId, truth| match self.terms[arm] {
            Term::Never => None,
            Term::Const(ref value) if !wanted.admits(value) => None,
            _ if arm == test => {
                let wanted = wanted.meet(&Possible::that_are(truth));
                (!wanted.is_empty()).then(|| self.refine(test, &wanted, knowledge.clone()))?
            }
            _ => self.refine(arm, wanted, self.with_truth(test, truth, knowledge.clone())?),
        };
        [through(arms[0], true), through(arms[1], false)].into_iter().flatten().reduce(|a, b| either(&a, &b))
    }
}

/// What one operand must be for the result to be among `wanted`, if that tells anything.
fn operand_for(op: &Op, operands: &[Possible], index: usize, wanted: &Possible) -> Option<Possible> {
    if let Some(values) = operands[index].few() {
        let mut tried = operands.to_vec();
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
        Op::Not => Some(Possible::that_are(!truth?)),
        Op::Bool => Some(Possible::that_are(truth?)),
        Op::Len => Some(Possible::of_length(wanted.ints()?)),
        Op::Add => Some(wanted.ints()?.minus(integers()?[1 - index]).into()),
        Op::Sub if index == 0 => Some(wanted.ints()?.plus(integers()?[1]).into()),
        Op::Sub => Some(integers()?[0].minus(wanted.ints()?).into()),
        _ => possible::narrow(op, operands, index, truth?),
    }
}
