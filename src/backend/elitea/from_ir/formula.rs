//! Translates an expression, as it stands at one node.

use std::collections::BTreeSet;

use super::plan::{Formula, SlotId};
use super::variables::Variables;
use crate::check::Analysed;
use crate::ir::op::library::LibraryOp;
use crate::ir::{Expr, ExprKind, Kinds, NodeId, Op, VarId};

pub(super) struct Translator<'a, 'p> {
    pub analysed: &'a Analysed,
    pub node: NodeId,
    pub variables: Variables<'p>,
    pub reads: BTreeSet<SlotId>,
}

impl Translator<'_, '_> {
    /// Gives the part that ELITEA cannot compute, where there is one.
    pub fn formula(mut self, expr: &Expr) -> Result<Formula, &Expr> {
        let python = self.python(expr)?.text;
        let (kinds, can_fail) = (self.kinds(expr), self.can_fail(expr));
        let jinja = if can_fail { None } else { self.jinja(expr).map(|written| written.text) };
        let template = jinja.as_ref().filter(|_| kinds == Kinds::STR).and_then(|_| self.template(expr));
        Ok(Formula { python, jinja, template, reads: self.reads, kinds, can_fail })
    }

    /// The name of a variable, which the formula then reads.
    pub(super) fn read(&mut self, variable: VarId) -> String {
        let slot = self.variables.slot(variable);
        self.reads.insert(slot);
        self.variables.plan.name(slot).into()
    }

    pub(super) fn is_of(&self, expr: &Expr, kinds: Kinds) -> bool {
        self.kinds(expr).is_within(kinds)
    }

    fn kinds(&self, expr: &Expr) -> Kinds {
        let mut has_local = false;
        expr.walk(&mut |part| has_local |= matches!(part.kind, ExprKind::Local(_)));
        match &expr.kind {
            ExprKind::Const(value) => value.kind(),
            ExprKind::List(_) | ExprKind::Map(_) => Kinds::LIST,
            ExprKind::Op(op, _) if has_local => op.returns().only(Kinds::SET),
            _ if has_local => Kinds::SET,
            // A checked program never reads a variable that is unset.
            _ => Some(self.possible(expr).only(Kinds::SET))
                .filter(|kinds| *kinds != Kinds::NONE)
                .unwrap_or(Kinds::SET),
        }
    }

    fn possible(&self, expr: &Expr) -> Kinds {
        self.analysed.facts.value_at(&self.analysed.workflow, self.node, expr).kinds()
    }

    /// Leaves out the machine's own limits, such as integers of 64 bits, which Python does not have.
    fn can_fail(&self, expr: &Expr) -> bool {
        let mut can_fail = false;
        expr.walk(&mut |part| {
            can_fail = can_fail
                || match &part.kind {
                    ExprKind::Op(op, operands) => !self.always_applies(op, operands),
                    ExprKind::Map(map) => !self.is_of(&map.list, Kinds::LIST),
                    _ => false,
                };
        });
        can_fail
    }

    fn always_applies(&self, op: &Op, operands: &[Expr]) -> bool {
        let all = |kinds| operands.iter().all(|operand| self.is_of(operand, kinds));
        match (op, operands) {
            (Op::Eq | Op::Ne | Op::Not | Op::Bool | Op::Text, _) => true,
            (
                Op::Library(LibraryOp::Text | LibraryOp::ToJson | LibraryOp::UrlEncode | LibraryOp::Path),
                _,
            ) => true,
            (Op::Add, _) => all(Kinds::NUMBER) || all(Kinds::STR) || all(Kinds::LIST),
            (Op::Sub | Op::Mul | Op::Neg, _) => all(Kinds::NUMBER),
            (Op::Div | Op::FloorDiv | Op::Mod, [_, divisor]) => {
                all(Kinds::NUMBER) && divisor.as_constant().is_some_and(|value| value.is_truthy())
            }
            (Op::Lt | Op::Le | Op::Gt | Op::Ge, _) => all(Kinds::NUMBER) || all(Kinds::STR),
            (Op::In, [_, whole]) => self.is_of(whole, Kinds::LIST) || all(Kinds::STR),
            (Op::Len, _) => all(Kinds::STR | Kinds::LIST | Kinds::RECORD),
            (Op::Lower | Op::Upper | Op::Trim, _) => all(Kinds::STR),
            (Op::Range, [_, _]) => all(Kinds::INT),
            (Op::Join, [list, separator]) => {
                self.is_of(list, Kinds::LIST) && self.is_of(separator, Kinds::STR)
            }
            (Op::Slice, [whole, ends @ ..]) => {
                self.is_of(whole, Kinds::STR | Kinds::LIST)
                    && ends.iter().all(|end| self.is_of(end, Kinds::INT | Kinds::NULL))
            }
            (Op::Index, [whole, _]) => {
                self.is_of(whole, Kinds::RECORD)
                    && !self.possible(&Expr::op(Op::Lookup, operands.to_vec())).meets(Kinds::UNSET)
            }
            _ => false,
        }
    }
}
