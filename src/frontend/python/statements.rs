//! Translates Python's statements.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::span;
use super::translator::{Block, Translator};
use crate::frontend::code::Name;
use crate::frontend::code::tree::{Form, Operator, Statement, Term, Try};
use crate::ir::CodeForm;
use crate::source::Span;

impl<'a> Translator<'a> {
    pub fn module(&mut self, body: &'a [Stmt], ends_in_result: bool) -> Block<'a> {
        let mut block = self.statements(body);
        if let Some(last) = block.last_mut().filter(|_| ends_in_result && self.form != CodeForm::Main)
            && let Statement::Term(result) = *last
        {
            *last = Statement::Return(result);
        }
        block
    }

    pub fn statements(&mut self, statements: &'a [Stmt]) -> Block<'a> {
        let mut block = Vec::with_capacity(statements.len());
        statements.iter().for_each(|statement| self.statement(statement, &mut block));
        block
    }

    pub fn block(&mut self, statements: &'a [Stmt]) -> &'a [Statement<'a>] {
        let block = self.statements(statements);
        self.builder.block(&block)
    }

    fn statement(&mut self, statement: &'a Stmt, out: &mut Block<'a>) {
        let at = span(statement);
        match statement {
            Stmt::Expr(each) => out.push(Statement::Term(self.term(&each.value))),
            Stmt::Assign(assign) => {
                let value = self.term(&assign.value);
                let chain = assign.targets.iter().fold(value, |value, target| {
                    let target = self.target(target);
                    self.builder.assign(target, value)
                });
                out.push(Statement::Term(chain));
            }
            Stmt::AnnAssign(assign) => {
                let target = self.target(&assign.target);
                let value = assign.value.as_ref().map(|value| self.term(value));
                out.extend(value.map(|value| self.set(target, value)));
            }
            Stmt::AugAssign(assign) => out.push(Statement::Term(self.update(assign))),
            Stmt::Delete(delete) => out.extend(delete.targets.iter().map(|target| self.delete(target))),
            Stmt::If(first) => out.push(self.branches(&first.test, &first.body, &first.elif_else_clauses)),
            Stmt::For(each) => {
                self.check_await(each.is_async, statement);
                let (list, target) = (self.term(&each.iter), self.target(&each.target));
                let next = self.set(target, self.builder.apply(Operator::Each, &[list], at));
                self.repeat(next, &each.body, &each.orelse, out);
            }
            Stmt::While(each) => {
                let test = Statement::If(self.term(&each.test), &[], &[Statement::Leave]);
                let is_endless = matches!(&*each.test, Expr::BooleanLiteral(test) if test.value);
                if !self.repeat(test, &each.body, &each.orelse, out) && is_endless {
                    out.push(Statement::Raise);
                }
            }
            Stmt::Break(_) | Stmt::Continue(_) => {
                match &mut self.has_break {
                    Some(has_break) => *has_break |= statement.is_break_stmt(),
                    None => self.refuse(statement, "`break` or `continue` outside a loop"),
                }
                out.push(Statement::Leave);
            }
            Stmt::Return(result) => {
                match self.builder.function() {
                    _ if self.is_in_class => self.refuse(statement, "`return` outside a function"),
                    None if self.form == CodeForm::Main => {
                        self.refuse(statement, "`return` outside a function")
                    }
                    None => self.top_level_returns.push(at),
                    Some(_) => {}
                }
                out.push(Statement::Return(self.term_or_none(result.value.as_deref(), at)));
            }
            Stmt::Raise(raise) => {
                out.extend(
                    raise.exc.iter().chain(&raise.cause).map(|each| Statement::Term(self.foreign(each))),
                );
                out.push(Statement::Raise);
            }
            Stmt::Assert(assert) => {
                let message = self.term_or_none(assert.msg.as_deref(), at);
                let fails = self.builder.block(&[Statement::Term(message), Statement::Raise]);
                out.push(Statement::If(self.term(&assert.test), &[], fails));
            }
            Stmt::Try(attempt) => out.push(self.attempt(attempt)),
            Stmt::With(with) => self.with(with, out),
            Stmt::Match(choice) => self.cases(choice, out),
            Stmt::FunctionDef(definition) => self.definition(definition, out),
            Stmt::ClassDef(class) => self.class(class, out),
            Stmt::Import(import) => {
                for each in &import.names {
                    self.imports.push(Name::within(self.snippet, &each.name, span(&each.name)));
                    self.import(each, true, out);
                }
            }
            Stmt::ImportFrom(import) => {
                self.imports
                    .extend(import.module.iter().map(|name| Name::within(self.snippet, name, span(name))));
                import.names.iter().for_each(|each| self.import(each, false, out));
            }
            Stmt::Global(names) => names.names.iter().for_each(|name| self.builder.declare_outer(name, true)),
            Stmt::Nonlocal(_) if self.builder.function().is_none() => {
                self.refuse(statement, "`nonlocal` outside a function")
            }
            Stmt::Nonlocal(names) => {
                names.names.iter().for_each(|name| self.builder.declare_outer(name, false))
            }
            Stmt::TypeAlias(alias) => out.push(self.delete(&alias.name)),
            Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn delete(&mut self, target: &'a Expr) -> Statement<'a> {
        let target = match self.target(target) {
            Term { form: Form::Operator(_, parts), span } => {
                return Statement::Term(self.builder.apply(Operator::Foreign, parts, span));
            }
            names => names,
        };
        self.set(target, self.builder.apply(Operator::Other, &[], target.span))
    }

    fn branches(
        &mut self,
        test: &'a Expr,
        body: &'a [Stmt],
        rest: &'a [ast::ElifElseClause],
    ) -> Statement<'a> {
        let (test, then) = (self.term(test), self.block(body));
        let otherwise = match rest.split_first() {
            Some((ast::ElifElseClause { test: Some(test), body, .. }, rest)) => {
                let next = self.branches(test, body, rest);
                self.builder.block(&[next])
            }
            Some((last, _)) => self.block(&last.body),
            None => &[],
        };
        Statement::If(test, then, otherwise)
    }

    /// Gives whether the loop has a `break`.
    fn repeat(
        &mut self,
        first: Statement<'a>,
        body: &'a [Stmt],
        otherwise: &'a [Stmt],
        out: &mut Block<'a>,
    ) -> bool {
        let outer = self.has_break.replace(false);
        let mut round = vec![first];
        body.iter().for_each(|statement| self.statement(statement, &mut round));
        let has_break = std::mem::replace(&mut self.has_break, outer) == Some(true);
        out.push(Statement::Loop(self.builder.block(&round)));
        match self.block(otherwise) {
            [] => {}
            otherwise if has_break => {
                out.push(Statement::If(self.builder.doubt(Span::default()), otherwise, &[]))
            }
            otherwise => out.extend(otherwise),
        }
        has_break
    }

    fn attempt(&mut self, attempt: &'a ast::StmtTry) -> Statement<'a> {
        let body = self.block(&attempt.body);
        let mut handlers = Vec::new();
        for (index, ast::ExceptHandler::ExceptHandler(handler)) in attempt.handlers.iter().enumerate() {
            if handler.type_.is_none() && index + 1 < attempt.handlers.len() {
                self.refuse(handler, "a bare `except:` must come last");
            }
            let mut block: Block = handler.name.iter().map(|name| self.set_foreign(name, &[])).collect();
            block.extend(self.statements(&handler.body));
            handlers.push(self.builder.block(&block));
        }
        // Several handlers of an `except*` may run.
        self.builder.is_reflective |= attempt.is_star;
        let (otherwise, finally) = (self.block(&attempt.orelse), self.block(&attempt.finalbody));
        let arena = self.builder.arena;
        Statement::Try(arena.alloc(Try {
            body,
            handlers: arena.alloc_slice_copy(&handlers),
            otherwise,
            finally,
        }))
    }

    fn with(&mut self, with: &'a ast::StmtWith, out: &mut Block<'a>) {
        self.check_await(with.is_async, with);
        let mut is_plain = true;
        for item in &with.items {
            let written = &self.snippet.text()[span(&item.context_expr).range()];
            let callee = written.split('(').next().unwrap_or("");
            is_plain &= ["open", "Client", "Session", "StringIO", "BytesIO"]
                .iter()
                .any(|name| callee.ends_with(name));
            let entered = self.foreign(&item.context_expr);
            let target = item.optional_vars.as_ref().map(|target| self.target(target));
            out.push(target.map_or(Statement::Term(entered), |target| self.set(target, entered)));
        }
        let body = self.block(&with.body);
        // Any other manager may swallow an exception.
        let handlers: &[&[Statement]] = if is_plain { &[] } else { &[&[]] };
        out.push(Statement::Try(self.builder.arena.alloc(Try {
            body,
            handlers,
            otherwise: &[],
            finally: &[],
        })));
    }
}
