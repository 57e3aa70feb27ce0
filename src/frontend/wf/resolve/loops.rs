//! `repeat`, `while` and `retry`, and the jumps out of them.

use super::scope::{Enclosing, Jumps, Role};
use super::{Resolver, Typed, syntax};
use crate::frontend::wf::ast::{self, Name};
use crate::frontend::wf::program::{Block, Cycle, Retry, Step};
use crate::ir::{Case, Expr, Op, Purpose, Type, Value};
use crate::source::Span;

pub const CLAUSE_WORDS: [&str; 4] = ["parallel", "on_error", "within", "wait"];

const DEFAULT_REPEATS: u32 = 5;
const DEFAULT_REPEAT_MILLISECONDS: u64 = 30_000;
const DEFAULT_TRIES: u32 = 3;

impl<'a> Resolver<'a> {
    pub(super) fn loop_jump(&mut self, Name { text, span }: Name) {
        let (is_break, is_live) = (text == "break", !self.body.has_ended);
        match self.body.loops.last_mut() {
            Some(Enclosing::Cycle(jumps)) => {
                *(if is_break { &mut jumps.has_break } else { &mut jumps.has_continue }) |= is_live;
                self.end_with(if is_break { Step::Break } else { Step::Continue });
            }
            Some(Enclosing::For(_)) => {
                if is_break {
                    self.refuse_leaving_for(text, span);
                }
                self.end_with(Step::EndItem);
            }
            None => {
                let help = "`retry` ends when its body does, and a workflow with `return`";
                self.findings.push(
                    syntax(span, format!("`{text}` has no `repeat`, `while` or `for` around it")).help(help),
                );
            }
        }
    }

    /// Leaves the body's scope open, since `until` sees its names.
    fn cycle_body(&mut self, body: &'a ast::Block<'a>, seen_in: Span) -> (Block, Jumps) {
        self.body.loops.push(Enclosing::Cycle(Jumps::default()));
        self.body.scope.open(seen_in);
        let statements = self.statements(body);
        let Some(Enclosing::Cycle(jumps)) = self.body.loops.pop() else {
            unreachable!("it was pushed above")
        };
        (statements, jumps)
    }

    /// A loop's `else`. Control goes on from its end, or from the loop if that has another way out.
    fn loop_else(&mut self, written: &'a ast::Loop<'a>, can_run: bool, has_other_exit: bool) -> Block {
        self.body.has_ended = !can_run;
        let statements = written.otherwise.as_ref().map(|body| self.block(body)).unwrap_or_default();
        self.body.has_ended &= !has_other_exit;
        statements
    }

    fn exit_case(&self, when: Expr, span: Span) -> Case {
        let is_never = when.as_constant() == Some(&Value::Bool(false));
        let purpose = if is_never { Purpose::Internal } else { Purpose::LoopExit };
        Case { when, name: self.route_name(span), span, purpose }
    }

    pub(super) fn repeat_loop(&mut self, written: &'a ast::Loop<'a>) {
        let until = written.condition.as_ref();
        let (body, jumps) = self.cycle_body(
            &written.body,
            until.map_or(written.body.span, |until| written.body.span.to(until.span)),
        );
        let gets_to_end = !self.body.has_ended;
        let exit = until
            .map(|until| (self.condition(until), until.span))
            .map(|(when, span)| self.exit_case(when, span));
        self.body.scope.close();
        let otherwise = self.loop_else(
            written,
            gets_to_end || jumps.has_continue,
            jumps.has_break || gets_to_end && exit.is_some(),
        );
        let (max, within) = match limits(written) {
            (None, None) => (Some(DEFAULT_REPEATS), Some(DEFAULT_REPEAT_MILLISECONDS)),
            given => given,
        };
        let header_end = written.clauses.end;
        self.body.steps.push(Step::Repeat(Cycle { exit, max, within, header_end, body, otherwise }));
    }

    pub(super) fn while_loop(&mut self, written: &'a ast::Loop<'a>) {
        let Some(condition) = &written.condition else { return };
        let (is_live, test) = (!self.body.has_ended, self.condition(condition));
        let is_forever = test.as_constant() == Some(&Value::Bool(true));
        let when = if is_forever { Expr::constant(false) } else { Expr::op(Op::Not, [test]) };
        let exit = Some(self.exit_case(when.at(condition.span), condition.span));
        let (body, jumps) = self.cycle_body(&written.body, written.body.span);
        self.body.scope.close();
        let (max, within) = limits(written);
        let can_meet_limit =
            (max.is_some() || within.is_some()) && (!self.body.has_ended || jumps.has_continue);
        let otherwise = self.loop_else(written, can_meet_limit, jumps.has_break || is_live && !is_forever);
        let header_end = written.clauses.end;
        self.body.steps.push(Step::While(Cycle { exit, max, within, header_end, body, otherwise }));
    }

    pub(super) fn retry_loop(&mut self, written: &'a ast::Loop<'a>) {
        let (had_ended, error) = (self.body.has_ended, self.temporary("error"));
        let body = self.block(&written.body);
        let otherwise = written.otherwise.as_ref().map(|fallback| {
            let can_succeed = !std::mem::replace(&mut self.body.has_ended, had_ended);
            let (name, owner) =
                (Name { text: "error", span: Span::at(fallback.span.start as usize) }, self.innermost_for());
            self.symbols.offer(fallback.span, || vec![name.text.into()]);
            self.body.scope.open(fallback.span);
            self.body.scope.add(name, Role::Error, Typed::new(error.into(), Type::Str), owner);
            let statements = self.block(fallback);
            self.body.scope.close();
            self.body.has_ended &= !can_succeed;
            statements
        });
        let max = written.clauses.max.map_or(DEFAULT_TRIES, |max| max.value);
        let wait = written.clauses.wait.map_or(0, |wait| wait.value);
        self.body.steps.push(Step::Retry(Retry { max, wait, error, body, otherwise }));
    }
}

fn limits(written: &ast::Loop) -> (Option<u32>, Option<u64>) {
    (written.clauses.max.map(|max| max.value), written.clauses.within.map(|within| within.value))
}
