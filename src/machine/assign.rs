//! Assignments. One that appends does so in place, so that a loop which grows a list or text stays linear.

use super::run::Turn;
use super::scope::ScopeId;
use crate::ir::op::add_in_place;
use crate::ir::{Expr, ExprKind, Op, Statement, Value, VarId};

impl Turn<'_> {
    pub(super) fn assign(&mut self, scope: ScopeId, statement: &Statement) -> Result<(), String> {
        match statement {
            Statement::Set(target, value) => match self.addition(scope, *target, value)? {
                Some((source, more)) => self.add(scope, *target, source, &more)?,
                None => *self.run.variable(scope, *target) = self.run.evaluator(scope).eval(value)?,
            },
            Statement::Spread(record) => {
                let record = self.run.evaluator(scope).eval(record)?;
                for (name, value) in record.as_record().into_iter().flatten() {
                    if let Some(target) = self.machine.declared(name) {
                        *self.run.variable(scope, target) = value.clone();
                    }
                }
            }
        }
        Ok(())
    }

    /// The variable to which `value` adds, and what it adds, if that is all it does.
    fn addition(
        &self,
        scope: ScopeId,
        target: VarId,
        value: &Expr,
    ) -> Result<Option<(VarId, Value)>, String> {
        let ExprKind::Op(op @ (Op::Add | Op::Text), operands) = &value.kind else { return Ok(None) };
        let [first @ Expr { kind: ExprKind::Var(source), .. }, rest @ ..] = &operands[..] else {
            return Ok(None);
        };
        let mut evaluator = self.run.evaluator(scope);
        let more = match (op, rest) {
            (Op::Add, [more]) => evaluator.eval(more)?,
            (Op::Text, _) if *source == target && evaluator.eval(first)?.as_str().is_some() => {
                op.apply(&rest.iter().map(|part| evaluator.eval(part)).collect::<Result<Vec<_>, _>>()?)?
            }
            _ => return Ok(None),
        };
        Ok(Some((*source, more)))
    }

    /// `target = source + more`. A failure leaves `target` as it was.
    fn add(&mut self, scope: ScopeId, target: VarId, source: VarId, more: &Value) -> Result<(), String> {
        let home = self.run.scopes[scope].home;
        let variables = &mut self.run.scopes[home].variables;
        let is_same = source == target;
        let mut sum = if is_same {
            std::mem::take(variables.get_mut(target))
        } else {
            variables[source.index()].clone()
        };
        let added = match (&mut sum, more) {
            (Value::List(list), Value::List(more)) => variables.extend_list(list, more),
            _ => add_in_place(&mut sum, more),
        };
        if is_same || added.is_ok() {
            *variables.get_mut(target) = sum;
        }
        added
    }
}
