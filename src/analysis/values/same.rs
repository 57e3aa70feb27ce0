//! Conversions that change nothing, given what their operands are. Formats wrap counters in many.

use super::Knowledge;
use super::read::{Reader, Reading};
use crate::analysis::program::{Term, TermId};
use crate::ir::op::flow::FlowOp;
use crate::ir::op::jinja::JinjaOp;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Kinds, Op, Type, Value};

impl Reader<'_> {
    /// A simpler term that has the same value wherever this one does not fail.
    pub fn same(&self, term: TermId, knowledge: &Knowledge) -> Option<TermId> {
        self.refuel();
        self.reading(knowledge).same(term)
    }
}

impl Reading<'_> {
    pub fn same(&mut self, term: TermId) -> Option<TermId> {
        let (op, operands) = match &self.reader.terms[term] {
            Term::Op(op, operands) => (op, &operands[..]),
            &Term::If(test, then, otherwise) => return self.same_arm(test, then, otherwise),
            _ => return None,
        };
        let first = *operands.first()?;
        match (op, operands) {
            (Op::FirstSet, &[_, second]) if self.is(first, Kinds::UNSET) => Some(second),
            (Op::FirstSet, _) => self.that_is(first, Kinds::SET),
            (Op::Int | Op::Jinja(JinjaOp::Int) | Op::Flow(FlowOp::Number), _) => self.integer_in(first),
            (Op::Text, [_]) => self.that_is(first, Kinds::STR),
            (Op::Jinja(JinjaOp::Only(_)), _) => Some(first),
            (Op::Jinja(JinjaOp::Items), _) => self.that_is(first, Kinds::LIST),
            (Op::Admit(ty), _) if matches!(**ty, Type::Bool | Type::Int | Type::Float | Type::Str) => {
                self.that_is(first, ty.kinds())
            }
            (Op::Pipeline(PipelineOp::Unescape), _) => {
                self.that_is(first, Kinds::ALL.without(Kinds::STR | Kinds::RECORD))
            }
            (Op::Pipeline(PipelineOp::ReadAs), &[_, current]) if self.is(current, Kinds::INT) => {
                self.integer_in(first)
            }
            (Op::Pipeline(PipelineOp::ReadAs), &[_, current]) if self.is(current, Kinds::STR) => {
                self.that_is(first, Kinds::STR)
            }
            _ => None,
        }
    }

    fn same_arm(&mut self, test: TermId, then: TermId, otherwise: TermId) -> Option<TermId> {
        let tested = self.value(test);
        let is_or_zero = then == test && self.reader.terms.as_constant(otherwise) == Some(&Value::Int(0));
        match (tested.can_be(true), tested.can_be(false)) {
            (true, false) => Some(then),
            (false, true) => Some(otherwise),
            _ => (is_or_zero && tested.is(Kinds::INT)).then_some(test),
        }
    }

    fn is(&mut self, term: TermId, kinds: Kinds) -> bool {
        self.value(term).is(kinds)
    }

    fn that_is(&mut self, term: TermId, kinds: Kinds) -> Option<TermId> {
        self.is(term, kinds).then_some(term)
    }

    /// The integer that a term is, or is the text of.
    fn integer_in(&mut self, term: TermId) -> Option<TermId> {
        let terms = self.reader.terms;
        let is_space = |part: TermId| {
            terms.as_constant(part).and_then(Value::as_str).is_some_and(|text| text.trim_ascii().is_empty())
        };
        let inner = match &terms[term] {
            _ if self.is(term, Kinds::INT) => return Some(term),
            Term::Op(Op::Text | Op::Trim, parts) => {
                let mut parts = parts.iter().copied().filter(|&part| !is_space(part));
                parts.next().filter(|_| parts.next().is_none())
            }
            Term::Op(Op::Pipeline(PipelineOp::Unescape), parts) => Some(parts[0]),
            Term::Op(Op::Pipeline(PipelineOp::ReadAs), parts)
                if self.is(parts[1], Kinds::STR | Kinds::INT) =>
            {
                Some(parts[0])
            }
            _ => self.same(term),
        };
        self.integer_in(inner?)
    }
}
