//! `retry`, as a cycle through the error edges of its body.

use std::collections::BTreeSet;
use std::mem::replace;

use super::cycles::{has_reached, incremented};
use super::{Lowerer, Open};
use crate::frontend::wf::program::Retry;
use crate::ir::op::library::LibraryOp;
use crate::ir::{Action, Exit, Expr, ExprKind, Node, NodeId, Op, Statement, VarId, WrittenLoop};

/// Where failures go, and what they would leave half done.
#[derive(Default)]
pub struct Failures {
    /// The variable for the message and the error edges of the innermost `retry`.
    handler: Option<(VarId, Open)>,
    /// Each write within a `retry`, after how many nodes it is over.
    writes: Vec<(usize, VarId)>,
    /// How many nodes may run before a failure.
    exposed: usize,
    /// That of the statement being laid out.
    pub has_loose_operand: bool,
}

impl Failures {
    pub fn note(&mut self, id: NodeId, node: &mut Node) {
        let Some((error, edges)) = &mut self.handler else { return };
        // A for-each that fails has written its result. Any other node has not.
        let is_for_each = matches!(node.action, Action::ForEach(_));
        node.action
            .for_each_target(|variable| self.writes.push((id.index() + usize::from(!is_for_each), variable)));
        if can_fail(&node.action, self.has_loose_operand) {
            node.error = Some(*error);
            edges.push((id, Exit::Error.into()));
            self.exposed = id.index();
        }
    }

    /// In a cycle, a failure may follow any write.
    pub fn note_cycle_from(&mut self, start: NodeId, end: usize) {
        if self.exposed >= start.index() {
            self.exposed = end;
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn retry_loop(&mut self, retry: &Retry) {
        let (tries, error) = (self.workflow.add_temporary("tries"), self.frame.variable(retry.error));
        let start = self.assign([(tries, Expr::constant(0))]);
        let round = self.round([incremented(tries)]);
        self.workflow.loops.push(WrittenLoop { span: self.span(), round, add_cap: None });

        let (outer, first_write) =
            (self.failures.handler.replace((error, Open::new())), self.failures.writes.len());
        self.block(&retry.body);
        let (_, failed) = replace(&mut self.failures.handler, outer).unwrap_or((error, Open::new()));
        let mut succeeded = replace(&mut self.open, failed);

        let can_fail = !self.open.is_empty();
        if can_fail {
            self.roll_back(start, first_write, error);
            let given_up = self.branch(vec![has_reached(tries, retry.max)]);
            if retry.wait > 0 {
                self.add(Action::Wait { milliseconds: retry.wait });
            }
            self.go_back_to(round);
            self.open = given_up;
        }
        match &retry.otherwise {
            Some(block) => self.fallback(
                block,
                "nothing in the `retry` can fail",
                "raise a failure with `fail`, or remove the `retry`",
            ),
            None if can_fail => {
                self.add(Action::Fail(error.into()));
                self.open.clear();
            }
            None => {}
        }
        self.open.append(&mut succeeded);
    }

    /// Has `start` save the outer variables that a failed try may have changed, and restores them here.
    ///
    /// One written after the last place that can fail is left alone. Saving a list would make each append copy it.
    fn roll_back(&mut self, start: NodeId, first_write: usize, first_inner: VarId) {
        let Failures { writes, exposed, .. } = &self.failures;
        let outer = self.frame.variable(VarId(0))..first_inner;
        let changed = writes[first_write..]
            .iter()
            .filter(|(over, variable)| over <= exposed && outer.contains(variable));
        let changed: BTreeSet<_> = changed.map(|(_, variable)| *variable).collect();
        let copies: Vec<_> =
            changed.into_iter().map(|variable| (variable, self.workflow.add_temporary("saved"))).collect();
        if let Action::Assign(statements) = &mut self.workflow.graph[start].action {
            statements.extend(copies.iter().map(|&(variable, copy)| Statement::Set(copy, variable.into())));
        }
        if !copies.is_empty() {
            self.assign(copies.into_iter().map(|(variable, copy)| (variable, copy.into())));
        }
    }
}

fn can_fail(action: &Action, has_loose_operand: bool) -> bool {
    let mut can_fail = matches!(action, Action::Call(_) | Action::ForEach(_) | Action::Fail(_));
    action.for_each_expr(|expr| {
        expr.walk(&mut |part| {
            can_fail |= match &part.kind {
                ExprKind::Op(Op::Eq | Op::Ne | Op::Not | Op::Bool | Op::Text, _) => false,
                ExprKind::Op(Op::Library(LibraryOp::Text | LibraryOp::ToJson), _) => false,
                // Outgrowing a limit of the machine, such as 64 bits, is nothing to try again.
                ExprKind::Op(Op::Add | Op::Sub | Op::Mul | Op::Lt | Op::Le | Op::Gt | Op::Ge, _) => {
                    has_loose_operand
                }
                ExprKind::Op(..) | ExprKind::Map(_) | ExprKind::Unknown(_) => true,
                _ => false,
            };
        });
    });
    can_fail
}
