//! Where each variable is written.

use smallvec::SmallVec;

use super::order::Moment;
use crate::ir::{Action, Callee, Expr, ExprKind, NodeId, Statement, Value, VarId, Workflow};

pub struct Write<'w> {
    pub variable: VarId,
    pub at: Moment,
    /// `None` for what an action other than an assignment writes.
    pub value: Option<&'w Expr>,
    /// Whether it is made when its node fails, in place of when it succeeds.
    pub is_error: bool,
}

pub struct Writes<'w> {
    workflow: &'w Workflow,
    by_variable: Vec<SmallVec<[Write<'w>; 1]>>,
    is_cleared: Vec<bool>,
    has_spread: bool,
}

impl Write<'_> {
    pub fn node(&self) -> NodeId {
        self.at.node()
    }
}

impl<'w> Writes<'w> {
    pub fn of(workflow: &'w Workflow) -> Self {
        let by_variable = workflow.variables.iter().map(|_| SmallVec::new()).collect();
        let mut writes = Self {
            workflow,
            by_variable,
            is_cleared: vec![false; workflow.variables.len()],
            has_spread: false,
        };
        for id in workflow.graph.node_indices() {
            let node = &workflow.graph[id];
            let write = |variable| Write { variable, at: Moment::end(id), value: None, is_error: false };
            node.error.into_iter().for_each(|error| writes.add(Write { is_error: true, ..write(error) }));
            match &node.action {
                Action::Assign(statements) => {
                    for statement in statements {
                        match statement {
                            Statement::Set(variable, value) => {
                                writes.add(Write { value: Some(value), ..write(*variable) })
                            }
                            Statement::Spread(_) => writes.has_spread = true,
                        }
                    }
                }
                Action::ForEach(each) => {
                    writes.add(write(each.result));
                    for variable in [each.item, each.index] {
                        writes.add(Write { at: Moment::start(id), ..write(variable) });
                    }
                }
                action => action.for_each_target(|variable| writes.add(write(variable))),
            }
        }
        writes
    }

    pub fn to(&self, variable: VarId) -> &[Write<'w>] {
        &self.by_variable[variable.index()]
    }

    /// Whether it may have a value that no write here gives it.
    pub fn is_given(&self, variable: VarId) -> bool {
        let variable = self.workflow.variable(variable);
        variable.initial.is_set() || variable.input.is_some() || variable.is_declared && self.has_spread
    }

    /// Whether some node unsets it, as each round of a loop may.
    pub fn is_cleared(&self, variable: VarId) -> bool {
        self.is_cleared[variable.index()]
    }

    /// Whether all that read a value from it, in one round, read the same.
    pub fn is_stable(&self, variable: VarId) -> bool {
        match self.to(variable) {
            _ if self.has_spread && self.workflow.variable(variable).is_declared => false,
            [] => true,
            [only] => !self.is_given(variable) || only.node() == self.workflow.entry,
            _ => false,
        }
    }

    /// Whether a caller, model or tool chooses its value, whatever else the run has done.
    pub fn is_free(&self, variable: VarId) -> bool {
        let mut is_free = self.is_stable(variable);
        match self.to(variable) {
            [write] if write.node() != self.workflow.entry => match write.value {
                Some(value) => value.for_each_read(|read, _| is_free &= self.is_reply(read)),
                None => is_free &= self.is_reply(variable),
            },
            _ => {}
        }
        is_free
    }

    fn is_reply(&self, variable: VarId) -> bool {
        let call =
            self.to(variable).first().and_then(|write| self.workflow.graph[write.node()].action.as_call());
        call.is_some_and(|call| !matches!(call.callee, Callee::Code(_)))
    }

    fn add(&mut self, write: Write<'w>) {
        if write.value.is_some_and(|value| value.kind == ExprKind::Const(Value::Unset)) {
            self.is_cleared[write.variable.index()] = true;
        } else {
            self.by_variable[write.variable.index()].push(write);
        }
    }
}
