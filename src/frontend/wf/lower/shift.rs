//! Moves a routine's variables to where one copy of it keeps them.

use crate::ir::{Action, Expr, ExprKind, ForEach, Statement, VarId};

/// Where the variables of the routine being laid out start.
#[derive(Clone, Copy, Default)]
pub struct Frame(u32);

impl Frame {
    pub fn starting_at(first: usize) -> Self {
        Self(first as u32)
    }

    pub fn variable(self, own: VarId) -> VarId {
        VarId(own.0 + self.0)
    }

    pub fn expr(self, own: &Expr) -> Expr {
        let mut expr = own.clone();
        self.shift(&mut expr);
        expr
    }

    pub fn for_each(self, own: &ForEach) -> ForEach {
        let [item, index, result] = [own.item, own.index, own.result].map(|own| self.variable(own));
        ForEach { list: self.expr(&own.list), yields: self.expr(&own.yields), item, index, result, ..*own }
    }

    /// For the actions of a `Step::Do`.
    pub fn action(self, own: &Action) -> Action {
        let mut action = own.clone();
        match &mut action {
            Action::Assign(statements) => {
                for statement in statements {
                    if let Statement::Set(variable, value) = statement {
                        *variable = self.variable(*variable);
                        self.shift(value);
                    }
                }
            }
            Action::Call(call) => {
                call.result = self.variable(call.result);
                call.arguments.iter_mut().for_each(|argument| self.shift(&mut argument.value));
            }
            Action::Fail(message) => self.shift(message),
            _ => {}
        }
        action
    }

    fn shift(self, expr: &mut Expr) {
        let shift = |child| self.shift(child);
        match &mut expr.kind {
            _ if self.0 == 0 => {}
            ExprKind::Var(variable) => *variable = self.variable(*variable),
            ExprKind::List(all) | ExprKind::Op(_, all) | ExprKind::And(all) | ExprKind::Or(all) => {
                all.iter_mut().for_each(shift)
            }
            ExprKind::Record(fields) => fields.iter_mut().map(|(_, value)| value).for_each(shift),
            ExprKind::Map(map) => {
                [&mut map.list, &mut map.value].into_iter().chain(&mut map.filter).for_each(shift)
            }
            ExprKind::Try(both) => [&mut both.0, &mut both.1].into_iter().for_each(shift),
            ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Now | ExprKind::Unknown(_) => {}
            ExprKind::If(..) | ExprKind::Let(..) => unreachable!("`.wf` has no such expression"),
        }
    }
}
