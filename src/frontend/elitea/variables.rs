//! A step's reads and writes of variables.

use std::borrow::Cow;

use super::lowering::{Lowering, first_set, opaque};
use super::mentions::{Mention, Use};
use super::state::{BUILT_IN, empty_value};
use super::traffic::Left;
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Expr, Statement, Value, VarId};
use crate::source::Span;

impl<'a> Lowering<'a> {
    pub fn mention(&mut self, name: impl Into<Cow<'a, str>>, host: Node<'a>, span: Span, how: Use<'a>) {
        let mention = Mention { step: self.position(), host, span, how };
        self.mentions.by_name.entry(name.into()).or_default().push(mention);
    }

    pub fn mention_name(&mut self, name: Node<'a>, how: Use<'a>) {
        if name.str().is_some() {
            self.mention(name.text(), name, name.inner_span(), how);
        }
    }

    pub fn mention_all(&mut self, list: Node<'a>, how: Use<'a>) {
        list.items().for_each(|name| self.mention_name(name, how.clone()));
    }

    /// Writes to a variable. The platform drops a write to one that does not exist.
    pub fn write(&mut self, statements: &mut Vec<Statement>, name: &str, value: Expr) {
        if name == "messages" {
            self.put_messages(statements, Expr::op(PipelineOp::Messages, [value]), Left::ANY);
        } else if let Some(variable) = self.variable(name) {
            statements.push(Statement::Set(variable, value));
        }
    }

    /// The variable of this name, if it exists.
    pub fn variable(&mut self, name: &str) -> Option<VarId> {
        if let Some(variable) = self.state.known(name) {
            return Some(variable);
        }
        let name = *BUILT_IN.iter().find(|each| **each == name)?;
        let initial = match name {
            "hitl_decisions" => empty_value("list"),
            "_auto_routing" | "parallel_tasks" | "tool_outcomes" => empty_value("dict"),
            "state_types" => {
                let typed = self
                    .state
                    .declarations
                    .iter()
                    .filter(|(name, each)| **name != "input" && each.ty != "string");
                Value::record(typed.map(|(name, each)| (*name, each.ty.replace("number", "int").into())))
            }
            _ => Value::Unset,
        };
        Some(self.add_variable(name, initial, None))
    }

    /// Python's `state.get(name, otherwise)`.
    pub fn value_or(&mut self, name: &str, otherwise: &str) -> Expr {
        match self.variable(name) {
            Some(variable) if name == "input" || self.workflow.variable(variable).initial.is_set() => {
                variable.into()
            }
            Some(variable) => first_set(variable, Expr::constant(otherwise)),
            None => opaque(Expr::constant(otherwise)),
        }
    }
}
