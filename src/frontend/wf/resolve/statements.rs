//! Blocks and their statements.

use std::mem::take;

use super::assignments::Destination;
use super::scope::Role;
use super::templates::as_text;
use super::{Resolver, Wanted, mismatch, syntax};
use crate::frontend::wf::ast::{self, ExprKind, Right, StatementKind};
use crate::frontend::wf::program::{Block, Routine, Statement, Step};
use crate::ir::{Action, Site, Value};
use crate::source::Span;

impl<'a> Resolver<'a> {
    pub(super) fn block(&mut self, block: &'a ast::Block<'a>) -> Block {
        self.body.scope.open(block.span);
        let statements = self.statements(block);
        self.body.scope.close();
        statements
    }

    /// A block's statements, in the scope that is open.
    pub(super) fn statements(&mut self, block: &'a ast::Block<'a>) -> Block {
        let outer = (take(&mut self.body.steps), take(&mut self.body.has_loose_operand));
        let statements = block.items.iter().map(|statement| {
            self.statement(statement);
            let (steps, has_loose_operand) =
                (take(&mut self.body.steps), take(&mut self.body.has_loose_operand));
            Statement { site: site(statement, &steps), steps, has_loose_operand }
        });
        let statements = statements.collect();
        (self.body.steps, self.body.has_loose_operand) = outer;
        statements
    }

    fn statement(&mut self, statement: &'a ast::Statement<'a>) {
        let keyword = statement.keyword;
        match &statement.kind {
            StatementKind::Bind { is_variable, name, ty, value } => {
                let role = match (is_variable, ty) {
                    (false, _) => Role::Constant(keyword.span),
                    (true, Some(_)) => Role::Variable,
                    (true, None) => Role::Inferred,
                };
                self.binding(role, *name, ty.as_ref(), value);
            }
            StatementKind::Assign { name, operator, value } => self.assignment(*name, *operator, value),
            StatementKind::If { arms, otherwise } => self.if_statement(arms, otherwise.as_ref()),
            StatementKind::Match { subject, arms } => {
                self.match_statement(subject, &arms.items, keyword.span)
            }
            StatementKind::Repeat(cycle) => self.repeat_loop(cycle),
            StatementKind::While(cycle) => self.while_loop(cycle),
            StatementKind::Retry(cycle) => self.retry_loop(cycle),
            StatementKind::Return(value) => self.return_statement(value.as_ref(), keyword.span),
            StatementKind::Yield(value) => self.yield_statement(value, keyword.span),
            StatementKind::Break | StatementKind::Continue => self.loop_jump(keyword),
            StatementKind::Fail(message) => {
                let message = as_text(self.infer(message));
                self.end_with(Step::Do(Action::Fail(message)));
            }
            StatementKind::Do(Right::For(each)) => _ = self.for_loop(each, None),
            StatementKind::Do(right @ Right::Expr(written)) => {
                let (is_call, reported) = (self.as_call(written).is_some(), self.findings.len());
                self.discard(right);
                if !is_call && self.findings.len() == reported {
                    let help = match &written.kind {
                        ExprKind::Binary(ast::Operator::Eq, _) => "`==` compares; to assign, write `=`",
                        _ => "`return` it, `yield` it or name it with `let`",
                    };
                    self.findings.push(syntax(written.span, "this value is not used").help(help));
                    self.body.has_lost_return = true;
                }
            }
        }
    }

    pub(super) fn end_with(&mut self, step: Step) {
        self.body.steps.push(step);
        self.body.has_ended = true;
    }

    fn return_statement(&mut self, value: Option<&'a Right<'a>>, keyword: Span) {
        let (returns, name) = (self.body.returns.clone(), self.body.name);
        let wanted = Wanted { ty: &returns, place: &format_args!("the result of `{name}`") };
        let is_leak = self.refuse_leaving_for("return", keyword);
        match value {
            Some(value) if is_leak => self.discard(value),
            Some(value) => {
                _ = self
                    .store(value, Destination { variable: Routine::RESULT, wanted: Some(wanted), name: None })
            }
            None if is_leak || returns.conform(&Value::Null).is_ok() => {}
            None => {
                let message = format!("`{name}` must return `{returns}`, but this gives nothing");
                self.findings.push(mismatch(
                    keyword,
                    message,
                    "write the value after `return`, on the same line",
                ));
            }
        }
        self.body.has_lost_return |= is_leak;
        self.end_with(if is_leak { Step::EndItem } else { Step::Return });
    }
}

/// A statement is named for what it calls, or else for its first word.
fn site(statement: &ast::Statement, steps: &[Step]) -> Site {
    let (keyword, extent) = (statement.keyword, statement.span);
    let right = match &statement.kind {
        StatementKind::Bind { value, .. } | StatementKind::Assign { value, .. } => Some(value),
        StatementKind::Yield(value) | StatementKind::Do(value) => Some(value),
        StatementKind::Return(value) => value.as_ref(),
        _ => None,
    };
    let is_call = matches!(steps.first(), Some(Step::Do(Action::Call(_)) | Step::Invoke { .. }));
    let word = |word: &str| (String::from(word), String::from(word));
    let ((kind, id), span) = match (&statement.kind, right) {
        (_, Some(Right::For(each))) => (word("for"), each.header()),
        (_, Some(Right::Expr(written))) if is_call => match &written.without_parentheses().kind {
            ExprKind::Call(call) => (("call".into(), call.callee.dotted_name().unwrap_or_default()), extent),
            _ => (word("call"), extent),
        },
        (StatementKind::Bind { name, .. } | StatementKind::Assign { name, .. }, _) => {
            (("set".into(), name.text.into()), extent)
        }
        (StatementKind::If { arms, .. }, _) => (word("if"), keyword.span.to(arms[0].0.span)),
        (StatementKind::Match { subject, .. }, _) => (word("match"), keyword.span.to(subject.span)),
        (StatementKind::Repeat(_) | StatementKind::While(_) | StatementKind::Retry(_), _) => {
            (word(keyword.text), keyword.span)
        }
        _ => (word(keyword.text), extent),
    };
    Site { id, has_id: false, title: None, kind, span, extent }
}
