//! Translates Python's statements, and finds what CPython refuses only when it compiles them.

use bumpalo::Bump;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;

use super::span;
use crate::frontend::code::Name;
use crate::frontend::code::scopes::{Builder, Scope};
use crate::frontend::code::tree::{Form, FunctionId, Operator, Statement, Term, Try};
use crate::ir::{CodeForm, Op, Value};
use crate::source::{Snippet, Span};

pub(super) struct Translator<'a> {
    pub builder: Builder<'a>,
    pub refusal: Option<(Span, &'static str)>,
    pub top_level_returns: Vec<Span>,
    pub imports: Vec<Name>,
    snippet: &'a Snippet<'a>,
    form: CodeForm,
    /// In a loop, whether it has had a `break`.
    has_break: Option<bool>,
    is_in_class: bool,
}

type Block<'a> = Vec<Statement<'a>>;

impl<'a> Translator<'a> {
    pub fn new(arena: &'a Bump, snippet: &'a Snippet<'a>, form: CodeForm) -> Self {
        Self {
            builder: Builder::new(arena),
            refusal: None,
            top_level_returns: Vec::new(),
            imports: Vec::new(),
            snippet,
            form,
            has_break: None,
            is_in_class: false,
        }
    }

    pub fn refuse(&mut self, node: &impl Ranged, why: &'static str) {
        self.refusal.get_or_insert((span(node), why));
    }

    pub fn module(&mut self, body: &'a [Stmt], ends_in_result: bool) -> Block<'a> {
        let mut block = self.statements(body);
        if let Some(last) = block.last_mut().filter(|_| ends_in_result && self.form != CodeForm::Main)
            && let Statement::Term(result) = *last
        {
            *last = Statement::Return(result);
        }
        block
    }

    fn statements(&mut self, statements: &'a [Stmt]) -> Block<'a> {
        let mut block = Vec::with_capacity(statements.len());
        statements.iter().for_each(|statement| self.statement(statement, &mut block));
        block
    }

    fn block(&mut self, statements: &'a [Stmt]) -> &'a [Statement<'a>] {
        let block = self.statements(statements);
        self.builder.block(&block)
    }

    fn set(&self, target: Term<'a>, value: Term<'a>) -> Statement<'a> {
        Statement::Term(self.builder.assign(target, value))
    }

    /// Binds a name to something that is not followed.
    fn set_foreign(&mut self, name: &'a ast::Identifier, from: &[Term<'a>]) -> Statement<'a> {
        let target = self.bound_name(name, span(name));
        self.set(target, self.builder.apply(Operator::Foreign, from, span(name)))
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

    fn foreign(&mut self, expr: &'a Expr) -> Term<'a> {
        let term = self.term(expr);
        self.builder.apply(Operator::Foreign, &[term], term.span)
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

    fn cases(&mut self, choice: &'a ast::StmtMatch, out: &mut Block<'a>) {
        let at = span(&*choice.subject);
        let (subject, value) =
            (Term { form: Form::Name(self.builder.temporary()), span: at }, self.term(&choice.subject));
        out.push(self.set(subject, value));
        let mut arms = Vec::new();
        for case in &choice.cases {
            let mut captures = Captures(Vec::new());
            captures.visit_pattern(&case.pattern);
            let mut steps: Vec<_> = Vec::new();
            for name in captures.0 {
                let target = self.bound_name(name, at);
                steps.push(
                    self.builder.assign(target, self.builder.apply(Operator::Other, &[subject, target], at)),
                );
            }
            steps.push(self.matches(&case.pattern, subject));
            let mut tests = vec![self.builder.apply(Operator::Sequence, &steps, at)];
            tests.extend(case.guard.iter().map(|guard| self.term(guard)));
            arms.push((
                Term { form: Form::And(self.builder.terms(&tests)), span: at },
                self.block(&case.body),
            ));
        }
        let chain = |rest, (test, body)| self.builder.block(&[Statement::If(test, body, rest)]);
        out.extend(arms.into_iter().rev().fold(&[][..], chain));
    }

    fn matches(&mut self, pattern: &'a ast::Pattern, subject: Term<'a>) -> Term<'a> {
        match pattern {
            ast::Pattern::MatchValue(wanted) => {
                let wanted = self.term(&wanted.value);
                self.builder.common(Op::Eq, &[subject, wanted], wanted.span)
            }
            _ if pattern.is_irrefutable() => self.builder.scalar(true, span(pattern)),
            _ => self.builder.doubt(span(pattern)),
        }
    }

    fn import(&mut self, alias: &'a ast::Alias, is_module: bool, out: &mut Block<'a>) {
        if alias.name.as_str() == "*" {
            if self.builder.function().is_some() {
                self.refuse(alias, "`import *` inside a function");
            }
            self.builder.is_reflective = true;
        }
        let name = alias.asname.as_ref().unwrap_or(&alias.name).split('.').next().unwrap_or("");
        let target = self.bound_name(name, span(alias));
        if let (Form::Name(mention), true, None) = (target.form, is_module, &alias.asname) {
            self.builder.variable(mention).imports += 1;
        }
        out.push(self.set(target, self.builder.apply(Operator::Other, &[], target.span)));
    }

    fn definition(&mut self, definition: &'a ast::StmtFunctionDef, out: &mut Block<'a>) {
        out.extend(
            definition.decorator_list.iter().map(|each| Statement::Term(self.foreign(&each.expression))),
        );
        let (function, defaults) = self.function(Some(&definition.parameters), definition.is_async, |this| {
            this.statements(&definition.body)
        });
        out.extend(defaults.into_iter().map(Statement::Term));
        self.builder.definition(function).is_indirect |=
            self.is_in_class || !definition.decorator_list.is_empty();
        let name = self.bound_name(&definition.name, span(&definition.name));
        if let Form::Name(mention) = name.form {
            self.builder.variable(mention).function = Some(function);
        }
        out.push(self.set(name, Term { form: Form::Function(function), span: name.span }));
    }

    /// Gives the function, and what its definition evaluates.
    pub fn function(
        &mut self,
        written: Option<&'a ast::Parameters>,
        is_async: bool,
        body: impl FnOnce(&mut Self) -> Block<'a>,
    ) -> (FunctionId, Vec<Term<'a>>) {
        let all: Vec<_> = written.into_iter().flatten().collect();
        let mut evaluated = Vec::new();
        // A default that is no constant is shared by all calls.
        let defaults: Vec<_> = all
            .iter()
            .map(|each| match each.default() {
                Some(default) if default.is_literal_expr() => Some(self.term(default)),
                Some(default) => {
                    evaluated.push(self.foreign(default));
                    Some(self.builder.apply(Operator::Other, &[], span(default)))
                }
                None => None,
            })
            .collect();
        let function = self.builder.enter_function(is_async);
        let outer = (self.has_break.take(), std::mem::take(&mut self.is_in_class));
        let (mut parameters, mut seen) = (Vec::new(), FxHashSet::default());
        for (each, default) in all.iter().zip(defaults) {
            if !seen.insert(each.name().as_str()) {
                self.refuse(each.name(), "two parameters have this name");
            }
            self.builder.declare(each.name(), false);
            parameters.push((self.builder.written(each.name()), default));
        }
        let is_irregular = |all: &ast::Parameters| {
            all.vararg.is_some()
                || all.kwarg.is_some()
                || !all.kwonlyargs.is_empty()
                || !all.posonlyargs.is_empty()
        };
        self.builder.definition(function).has_irregular_parameters = written.is_some_and(is_irregular);
        let body = body(self);
        (self.has_break, self.is_in_class) = outer;
        self.builder.exit_function(function, &parameters, &body);
        (function, evaluated)
    }

    fn class(&mut self, class: &'a ast::StmtClassDef, out: &mut Block<'a>) {
        let decorators = class.decorator_list.iter().map(|each| &each.expression);
        let bases: Vec<_> = decorators.chain(class.bases()).map(|each| self.term(each)).collect();
        // Its body is a function that runs unseen, since all that it binds may be reached through the class.
        let function = self.builder.enter_function(false);
        self.builder.enter(Scope::Class);
        let outer = (self.has_break.take(), std::mem::replace(&mut self.is_in_class, true));
        let body = self.statements(&class.body);
        (self.has_break, self.is_in_class) = outer;
        self.builder.exit();
        self.builder.exit_function(function, &[], &body);
        self.builder.definition(function).is_indirect = true;
        out.push(self.set_foreign(&class.name, &bases));
    }

    pub fn check_await(&mut self, is_async: bool, node: &impl Ranged) {
        let is_allowed = match self.builder.function() {
            Some(function) => self.builder.definition(function).is_async,
            None => self.form != CodeForm::Main,
        };
        if is_async && !is_allowed {
            self.refuse(node, "`await` or `async` outside an `async def`");
        }
    }

    pub fn term_or_none(&mut self, expr: Option<&'a Expr>, at: Span) -> Term<'a> {
        match expr {
            Some(expr) => self.term(expr),
            None => self.builder.scalar(Value::Null, at),
        }
    }
}

/// The names that a pattern binds.
struct Captures<'a>(Vec<&'a str>);

impl<'a> Visitor<'a> for Captures<'a> {
    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        let name = match pattern {
            ast::Pattern::MatchAs(each) => &each.name,
            ast::Pattern::MatchStar(each) => &each.name,
            ast::Pattern::MatchMapping(each) => &each.rest,
            _ => &None,
        };
        self.0.extend(name.as_ref().map(ast::Identifier::as_str));
        visitor::walk_pattern(self, pattern);
    }
}
