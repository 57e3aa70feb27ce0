//! Builds terms in their simplest form, so that a value is the same term after a trip through a record.

use rustc_hash::FxHashMap;

use super::terms::{Operands, Term, TermId, Terms};
use crate::analysis::possible::apply_exactly;
use crate::ir::op::jinja::JinjaOp;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Kinds, Op, Type, Value, VarId};

impl Terms {
    pub fn choice(&mut self, test: TermId, then: TermId, otherwise: TermId) -> TermId {
        // The arm of a choice on the same test is already decided.
        let then = match self[then] {
            Term::If(inner, arm, _) if inner == test => arm,
            _ => then,
        };
        match self[test] {
            Term::Const(ref value) if value.is_truthy() => then,
            Term::Const(_) => otherwise,
            Term::Never => test,
            _ if then == otherwise => then,
            _ => self.add(Term::If(test, then, otherwise)),
        }
    }

    pub fn op(&mut self, op: Op, operands: &[TermId]) -> TermId {
        match (&op, operands) {
            (Op::Gt, &[left, right]) => return self.op(Op::Lt, &[right, left]),
            (Op::Ge, &[left, right]) => return self.op(Op::Le, &[right, left]),
            (Op::Ne, _) => {
                let equal = self.op(Op::Eq, operands);
                return self.op(Op::Not, &[equal]);
            }
            (Op::Fail, _) => return self.add(Term::Never),
            _ => {}
        }
        if let Some(&never) = operands.iter().find(|&&operand| self[operand] == Term::Never) {
            return never;
        }
        if operands.iter().all(|&operand| self.as_constant(operand).is_some()) {
            let values: Vec<_> =
                operands.iter().filter_map(|&operand| self.as_constant(operand).cloned()).collect();
            if let Some(result) = apply_exactly(&op, &values) {
                return self.add(result.map_or(Term::Never, Term::Const));
            }
        }
        let raw = self.add(Term::Op(op.clone(), operands.into()));
        if let Some(&known) = self.rewritten.get(&raw) {
            return known;
        }
        let simple = self.on_arms(&op, operands).or_else(|| self.on_structure(&op, operands));
        self.rewritten.extend(simple.map(|simple| (raw, simple)));
        simple.unwrap_or(raw)
    }

    /// Whether an operator does not fail.
    pub fn works(&mut self, op: &Op, operands: &[TermId]) -> TermId {
        let result = self.op(op.clone(), operands);
        let is_settled =
            operands.iter().all(|&operand| self.as_constant(operand).is_some() || self.is_record(operand));
        match (op, &self[result]) {
            (_, Term::Never) => self.constant(false),
            (Op::Eq | Op::Ne | Op::Not | Op::Bool | Op::Is(_) | Op::FirstSet | Op::Lookup | Op::Text, _) => {
                self.constant(true)
            }
            (Op::Index, _) if matches!(self[operands[0]], Term::Record(_)) && is_settled => {
                self.constant(true)
            }
            (_, Term::Const(_)) if is_settled => self.constant(true),
            _ => {
                let raw = self.add(Term::Op(op.clone(), operands.into()));
                self.add(Term::Works(raw))
            }
        }
    }

    /// `f(if c then a else b, constants)` is `if c then f(a, constants) else f(b, constants)`.
    /// Arithmetic would only grow by it, and `not x` would lose what is known of `x`.
    fn on_arms(&mut self, op: &Op, operands: &[TermId]) -> Option<TermId> {
        let mut varying = (0..operands.len()).filter(|&index| self.as_constant(operands[index]).is_none());
        let index = varying
            .next()
            .filter(|_| varying.next().is_none() && !matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Not))?;
        let Term::If(test, then, otherwise) = self[operands[index]] else { return None };
        if !self.has_shape(operands[index]) {
            return None;
        }
        let [then, otherwise] = [then, otherwise].map(|arm| {
            let mut operands = Operands::from(operands);
            operands[index] = arm;
            self.op(op.clone(), &operands)
        });
        Some(self.choice(test, then, otherwise))
    }

    fn on_structure(&mut self, op: &Op, operands: &[TermId]) -> Option<TermId> {
        let first = *operands.first()?;
        let is_record = self.is_record(first);
        match (op, &self[first]) {
            (Op::Lookup | Op::Index, whole) => match (whole, self.as_constant(*operands.get(1)?)?.clone()) {
                (Term::List(items), Value::Int(index)) => items.get(usize::try_from(index).ok()?).copied(),
                (Term::Record(_) | Term::Op(Op::Merge, _), Value::Str(key)) => {
                    let absent = self.add(if *op == Op::Index && matches!(whole, Term::Record(_)) {
                        Term::Never
                    } else {
                        Term::Const(Value::Unset)
                    });
                    Some(self.field(first, &key, absent, &mut FxHashMap::default()))
                }
                (Term::Op(unescape @ Op::Pipeline(PipelineOp::Unescape), inner), Value::Str(_)) => {
                    let (unescape, inner) = (unescape.clone(), inner[0]);
                    let field = self.op(op.clone(), &[inner, operands[1]]);
                    Some(self.op(unescape, &[field]))
                }
                (Term::Op(Op::Admit(ty), inner), Value::Str(key)) if is_record => {
                    let (Type::Record(fields), inner) = (&**ty, inner[0]) else { return None };
                    let admit = fields
                        .iter()
                        .find(|(name, _)| *name == **key)
                        .map(|(_, ty)| Op::Admit(ty.clone().into()));
                    let field = self.op(Op::Lookup, &[inner, operands[1]]);
                    Some(admit.map_or(field, |admit| self.op(admit, &[field])))
                }
                _ => None,
            },
            (Op::Admit(ty), _) if ty.is_any() || is_record && **ty == Type::Record(Vec::new()) => Some(first),
            (Op::Len, Term::List(items)) => Some(self.constant(items.len())),
            (Op::FirstSet, Term::Const(Value::Unset)) => Some(self.op(Op::FirstSet, &operands[1..])),
            (Op::FirstSet, Term::Const(_) | Term::List(_) | Term::Record(_)) => Some(first),
            (Op::Is(kinds), _) if is_record => Some(self.constant(kinds.meets(Kinds::RECORD))),
            (Op::Jinja(JinjaOp::Only(kinds)), _) if is_record && kinds.meets(Kinds::RECORD) => Some(first),
            (Op::Pipeline(PipelineOp::CodeFields), _) if is_record => Some(first),
            _ => None,
        }
    }

    /// Whether it is what an agent gives back for a variable that is none of its outputs.
    pub fn is_overwrite(&self, term: TermId) -> bool {
        let Term::Op(Op::Lookup, operands) = &self[term] else { return false };
        match (&self[operands[0]], self.as_constant(operands[1]).and_then(Value::as_str)) {
            (Term::Op(Op::Pipeline(PipelineOp::AgentState(outputs)), _), Some(name)) => {
                !outputs.iter().any(|output| output == name)
            }
            _ => false,
        }
    }

    /// Whether all of it but its holes is born before `since`.
    pub fn is_steady(&self, term: TermId, since: usize) -> bool {
        match &self[term] {
            _ if self.birth(term) < since => true,
            Term::Op(_, operands) => operands.iter().all(|&operand| self.is_steady(operand, since)),
            other => matches!(other, Term::Hole(_)),
        }
    }

    pub fn is_record(&self, term: TermId) -> bool {
        match &self[term] {
            Term::Record(_) | Term::Op(Op::Merge, _) => true,
            Term::Op(Op::Admit(_) | Op::Pipeline(PipelineOp::Unescape), inner) => self.is_record(inner[0]),
            _ => false,
        }
    }

    /// The field of a record or, where it has none or is no record, `absent`.
    pub fn field(
        &mut self,
        record: TermId,
        key: &str,
        absent: TermId,
        seen: &mut FxHashMap<(TermId, TermId), TermId>,
    ) -> TermId {
        if let Some(&known) = seen.get(&(record, absent)) {
            return known;
        }
        let found = match &self[record] {
            Term::Record(fields) => {
                return fields.iter().rfind(|(name, _)| name == key).map_or(absent, |(_, field)| *field);
            }
            Term::Const(value) => value.get(key).cloned().map_or(absent, |field| self.constant(field)),
            Term::Never => record,
            &Term::If(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|arm| self.field(arm, key, absent, seen));
                self.choice(test, then, otherwise)
            }
            Term::Op(Op::Merge, parts) => {
                parts.clone().into_iter().fold(absent, |absent, part| self.field(part, key, absent, seen))
            }
            _ => {
                let key = self.constant(key);
                let field = self.op(Op::Lookup, &[record, key]);
                self.op(Op::FirstSet, &[field, absent])
            }
        };
        seen.insert((record, absent), found);
        found
    }

    /// The names of all the fields that a term can have, unless it may have any.
    pub fn keys(&self, term: TermId) -> Option<Vec<String>> {
        let (mut keys, mut pending, mut seen) = (Vec::new(), vec![term], rustc_hash::FxHashSet::default());
        while let Some(term) = pending.pop() {
            match &self[term] {
                _ if !seen.insert(term) => {}
                Term::Record(fields) => keys.extend(fields.iter().map(|(key, _)| key.clone())),
                Term::Const(value) => {
                    keys.extend(value.as_record().into_iter().flat_map(|fields| fields.keys().cloned()))
                }
                Term::If(_, then, otherwise) => pending.extend([then, otherwise]),
                Term::Op(Op::Merge | Op::Pipeline(PipelineOp::Unescape), parts) => pending.extend(parts),
                Term::Op(Op::Pipeline(PipelineOp::Structured(fields)), _) => {
                    keys.extend(fields.iter().map(|(key, _)| key.clone()).chain(["elitea_response".into()]));
                }
                Term::Op(Op::Pipeline(PipelineOp::CodeFields), result)
                    if self.kinds(result[0]).meets(Kinds::STR | Kinds::RECORD) =>
                {
                    return None;
                }
                Term::Op(Op::Pipeline(PipelineOp::CodeFields), _) => keys.push("result".into()),
                _ if self.kinds(term).meets(Kinds::RECORD) => return None,
                _ => {}
            }
        }
        keys.sort_unstable();
        keys.dedup();
        Some(keys)
    }

    /// What its outermost form tells about its kinds.
    fn kinds(&self, term: TermId) -> Kinds {
        match &self[term] {
            Term::Op(op, _) => op.returns(),
            Term::Opaque(_, opaque) => opaque.possible.kinds(),
            Term::List(_) => Kinds::LIST,
            Term::Never => Kinds::NONE,
            _ => Kinds::ALL,
        }
    }

    /// The term with each variable in it for which `replace` gives a term replaced.
    /// `None` if that leaves a part that is born at `since` or later, or takes too long.
    pub fn substitute(
        &mut self,
        term: TermId,
        since: usize,
        replace: &mut impl FnMut(&mut Self, VarId) -> TermId,
    ) -> Option<TermId> {
        const DEEPEST: u32 = 8;
        match self[term].clone() {
            Term::Hole(variable) => Some(replace(self, variable)),
            _ if self.birth(term) < since => Some(term),
            Term::Merged(_, variable) => Some(replace(self, variable)),
            _ if self.depth(term) > DEEPEST => None,
            Term::Op(op, operands) => {
                let operands = operands.iter().map(|&operand| self.substitute(operand, since, replace));
                let operands = operands.collect::<Option<Operands>>()?;
                Some(self.op(op, &operands))
            }
            _ => None,
        }
    }
}
