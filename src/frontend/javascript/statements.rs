//! Translates JavaScript's statements and patterns.

use bumpalo::Bump;
use oxc_ast::ast::{self, BindingPattern, Expression, ForStatementLeft, Statement as Stmt};
use rustc_hash::FxHashSet;

use super::span;
use crate::frontend::code::scopes::{Builder, Scope};
use crate::frontend::code::tree::{self, Form, FunctionId, Operator, Statement, Term, Try};
use crate::frontend::code::{Main, Name, Parameter};
use crate::ir::{CodeForm, Value};
use crate::source::{Snippet, Span};

pub(super) struct Translator<'a> {
    pub builder: Builder<'a>,
    pub snippet: &'a Snippet<'a>,
    pub refusal: Option<(Span, String)>,
    pub top_level_returns: Vec<Span>,
    pub imports: Vec<Name>,
    pub main: Option<Main>,
    /// What `let` and `const` have declared in the innermost block.
    declared: FxHashSet<&'a str>,
}

type Block<'a> = Vec<Statement<'a>>;

/// How a pattern declares its names.
#[derive(Clone, Copy, PartialEq)]
enum Declaring {
    Lexically,
    InFunction,
    AsParameter,
}

impl<'a> Translator<'a> {
    pub fn new(arena: &'a Bump, snippet: &'a Snippet<'a>) -> Self {
        Self {
            builder: Builder::new(arena),
            snippet,
            refusal: None,
            top_level_returns: Vec::new(),
            imports: Vec::new(),
            main: None,
            declared: FxHashSet::default(),
        }
    }

    pub fn program(&mut self, program: &'a ast::Program<'a>, form: CodeForm) -> Block<'a> {
        // A script gives the value of whichever statement ran last.
        self.builder.is_reflective = form == CodeForm::Script;
        self.builder.enter(Scope::Block);
        self.statements(&program.body)
    }

    fn statements(&mut self, statements: &'a [Stmt<'a>]) -> Block<'a> {
        let mut block = Vec::with_capacity(statements.len());
        let (hoisted, others): (Vec<_>, Vec<_>) =
            statements.iter().partition(|each| matches!(each, Stmt::FunctionDeclaration(_)));
        hoisted.into_iter().chain(others).for_each(|statement| self.statement(statement, &mut block));
        block
    }

    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.enter(Scope::Block);
        let outer = std::mem::take(&mut self.declared);
        let translated = translate(self);
        self.declared = outer;
        self.builder.exit();
        translated
    }

    fn block(&mut self, statements: &'a [Stmt<'a>]) -> &'a [Statement<'a>] {
        let block = self.scoped(|this| this.statements(statements));
        self.builder.block(&block)
    }

    fn single(&mut self, statement: &'a Stmt<'a>) -> &'a [Statement<'a>] {
        self.block(std::slice::from_ref(statement))
    }

    fn statement(&mut self, statement: &'a Stmt<'a>, out: &mut Block<'a>) {
        let at = span(statement);
        match statement {
            Stmt::ExpressionStatement(each) => out.push(Statement::Term(self.term(&each.expression))),
            Stmt::VariableDeclaration(declaration) => self.declaration(declaration, None, out),
            Stmt::FunctionDeclaration(function) => {
                let Some(name) = &function.id else { return };
                self.note_main(name, &function.params);
                let value = Term { form: Form::Function(self.plain_function(function)), span: at };
                self.bind_name(name, value, Declaring::InFunction, out);
            }
            Stmt::BlockStatement(block) => out.extend(self.block(&block.body)),
            Stmt::IfStatement(branch) => {
                let (test, then) = (self.term(&branch.test), self.single(&branch.consequent));
                out.push(Statement::If(
                    test,
                    then,
                    branch.alternate.as_ref().map_or(&[], |other| self.single(other)),
                ));
            }
            Stmt::ReturnStatement(result) => {
                if self.builder.function().is_none() {
                    self.top_level_returns.push(self.snippet.span(at.range()));
                }
                out.push(Statement::Return(self.term_or_undefined(result.argument.as_ref(), at)));
            }
            Stmt::ThrowStatement(throw) => {
                let thrown = self.term(&throw.argument);
                out.extend([
                    Statement::Term(self.builder.apply(Operator::Foreign, &[thrown], at)),
                    Statement::Raise,
                ]);
            }
            Stmt::TryStatement(attempt) => out.push(self.attempt(attempt)),
            Stmt::SwitchStatement(switch) => self.scoped(|this| this.switch(switch, out)),
            Stmt::WhileStatement(each) => out.push(self.repeat([&each.test], Vec::new(), &each.body)),
            Stmt::DoWhileStatement(each) => out.push(self.repeat([&each.test], Vec::new(), &each.body)),
            Stmt::ForStatement(each) => self.scoped(|this| {
                match &each.init {
                    Some(ast::ForStatementInit::VariableDeclaration(first)) => {
                        this.declaration(first, None, out)
                    }
                    first => out.extend(
                        first
                            .as_ref()
                            .and_then(|first| Some(Statement::Term(this.term(first.as_expression()?)))),
                    ),
                }
                out.push(this.repeat(each.test.iter().chain(&each.update), Vec::new(), &each.body));
            }),
            Stmt::ForOfStatement(each) => {
                out.push(self.scoped(|this| this.for_each(&each.left, &each.right, &each.body)))
            }
            Stmt::ForInStatement(each) => {
                out.push(self.scoped(|this| this.for_each(&each.left, &each.right, &each.body)))
            }
            Stmt::LabeledStatement(labelled) => out.push(Statement::Loop(self.single(&labelled.body))),
            Stmt::BreakStatement(_) | Stmt::ContinueStatement(_) => out.push(Statement::Leave),
            Stmt::EmptyStatement(_) | Stmt::DebuggerStatement(_) => {}
            _ => self.builder.is_reflective = true,
        }
    }

    fn repeat(
        &mut self,
        each_round: impl IntoIterator<Item = &'a Expression<'a>>,
        mut round: Block<'a>,
        body: &'a Stmt<'a>,
    ) -> Statement<'a> {
        // They run before the body or after it, so each is a loop of its own.
        for expression in each_round {
            let step = Statement::If(self.term(expression), &[], &[]);
            round.push(Statement::Loop(self.builder.block(&[step])));
        }
        round.extend(self.single(body));
        Statement::Loop(self.builder.block(&round))
    }

    fn for_each(
        &mut self,
        target: &'a ForStatementLeft<'a>,
        list: &'a Expression<'a>,
        body: &'a Stmt<'a>,
    ) -> Statement<'a> {
        let list = self.term(list);
        let (item, mut round) = (self.builder.apply(Operator::Each, &[list], list.span), Vec::new());
        match (target, target.as_simple_assignment_target()) {
            (ForStatementLeft::VariableDeclaration(declaration), _) => {
                self.declaration(declaration, Some(item), &mut round)
            }
            (_, simple) => {
                let target = self.target(simple, list.span);
                round.push(Statement::Term(self.builder.assign(target, item)));
            }
        }
        self.repeat([], round, body)
    }

    fn attempt(&mut self, attempt: &'a ast::TryStatement<'a>) -> Statement<'a> {
        let body = self.block(&attempt.block.body);
        let handler = attempt.handler.as_ref().map(|handler| {
            self.scoped(|this| {
                let (mut block, thrown) =
                    (Vec::new(), this.builder.apply(Operator::Other, &[], span(&**handler)));
                handler
                    .param
                    .iter()
                    .for_each(|caught| this.bind(&caught.pattern, thrown, Declaring::Lexically, &mut block));
                block.extend(this.block(&handler.body.body));
                this.builder.block(&block)
            })
        });
        let finally = attempt.finalizer.as_ref().map_or(&[][..], |last| self.block(&last.body));
        let arena = self.builder.arena;
        Statement::Try(arena.alloc(Try {
            body,
            handlers: arena.alloc_slice_copy(handler.as_slice()),
            otherwise: &[],
            finally,
        }))
    }

    /// Becomes a chain of `if`s where no case runs on into the next.
    fn switch(&mut self, switch: &'a ast::SwitchStatement<'a>, out: &mut Block<'a>) {
        let subject = self.term(&switch.discriminant);
        let subject = self.keep(subject, out);
        let (mut arms, mut tests, mut is_chain) = (Vec::new(), Vec::new(), true);
        for (index, case) in switch.cases.iter().enumerate() {
            let (at, is_last) = (span(case), index + 1 == switch.cases.len());
            let wanted = case.test.as_ref().map(|wanted| self.term(wanted));
            tests.push(wanted.map_or(self.builder.scalar(true, at), |wanted| {
                self.builder.apply(Operator::Same, &[subject, wanted], wanted.span)
            }));
            is_chain &= wanted.is_some() || is_last;
            let mut body = self.statements(&case.consequent);
            if body.is_empty() && !is_last {
                continue;
            }
            let last = case.consequent.last().and_then(|last| {
                if let Stmt::BlockStatement(block) = last { block.body.last() } else { Some(last) }
            });
            match last {
                Some(Stmt::BreakStatement(leave)) if leave.label.is_none() => _ = body.pop(),
                _ => {
                    is_chain &=
                        is_last || matches!(body.last(), Some(Statement::Return(_) | Statement::Raise))
                }
            }
            let body = self.builder.block(&body);
            tree::walk(body, &mut |statement, _| is_chain &= !matches!(statement, Statement::Leave));
            arms.push((
                Term { form: Form::Or(self.builder.terms(&std::mem::take(&mut tests))), span: at },
                body,
            ));
        }
        if is_chain {
            out.extend(
                arms.into_iter().rev().fold(&[][..], |rest, (test, body)| {
                    self.builder.block(&[Statement::If(test, body, rest)])
                }),
            );
        } else {
            let cases: Block = arms
                .into_iter()
                .flat_map(|(test, body)| [Statement::Term(test), Statement::Loop(body)])
                .collect();
            out.push(Statement::Loop(self.builder.block(&cases)));
        }
    }

    /// Evaluates a term once, and gives a name for its value.
    fn keep(&mut self, value: Term<'a>, out: &mut Block<'a>) -> Term<'a> {
        let name = Term { form: Form::Name(self.builder.temporary()), span: value.span };
        out.push(Statement::Term(self.builder.assign(name, value)));
        name
    }

    fn declaration(
        &mut self,
        declaration: &'a ast::VariableDeclaration<'a>,
        item: Option<Term<'a>>,
        out: &mut Block<'a>,
    ) {
        let declaring = if declaration.kind.is_var() { Declaring::InFunction } else { Declaring::Lexically };
        for each in &declaration.declarations {
            match (&each.id, &each.init) {
                (BindingPattern::BindingIdentifier(name), None)
                    if item.is_none() && declaration.kind.is_var() =>
                {
                    self.builder.declare(name.name.as_str(), true);
                    continue;
                }
                (
                    BindingPattern::BindingIdentifier(name),
                    Some(Expression::ArrowFunctionExpression(function)),
                ) => self.note_main(name, &function.params),
                (BindingPattern::BindingIdentifier(name), Some(Expression::FunctionExpression(function))) => {
                    self.note_main(name, &function.params)
                }
                _ => {}
            }
            let value = item.unwrap_or_else(|| self.term_or_undefined(each.init.as_ref(), span(each)));
            self.bind(&each.id, value, declaring, out);
        }
    }

    fn bind_name(
        &mut self,
        name: &'a ast::BindingIdentifier<'a>,
        value: Term<'a>,
        declaring: Declaring,
        out: &mut Block<'a>,
    ) {
        let text = name.name.as_str();
        if declaring == Declaring::Lexically && !self.declared.insert(text) {
            self.refusal.get_or_insert((span(name), format!("`{text}` has already been declared")));
        }
        let declared = self.builder.declare(text, declaring == Declaring::InFunction);
        if let Form::Function(function) = value.form {
            self.builder.variable(declared).function = Some(function);
        }
        let target = Term { form: Form::Name(self.builder.written(text)), span: span(name) };
        out.push(Statement::Term(self.builder.assign(target, value)));
    }

    fn bind(
        &mut self,
        pattern: &'a BindingPattern<'a>,
        value: Term<'a>,
        declaring: Declaring,
        out: &mut Block<'a>,
    ) {
        let (whole, parts, rest): (_, Vec<_>, _) = match pattern {
            BindingPattern::BindingIdentifier(name) => return self.bind_name(name, value, declaring, out),
            BindingPattern::AssignmentPattern(defaulted) => {
                let value = self.or_else(value, &defaulted.right, false);
                return self.bind(&defaulted.left, value, declaring, out);
            }
            BindingPattern::ObjectPattern(object) => {
                let parts = object.properties.iter().map(|part| (self.key(&part.key), &part.value)).collect();
                (self.keep(value, out), parts, &object.rest)
            }
            BindingPattern::ArrayPattern(array) => {
                let parts = array.elements.iter().enumerate();
                let parts = parts
                    .filter_map(|(index, part)| {
                        Some((self.builder.scalar(index, span(pattern)), part.as_ref()?))
                    })
                    .collect();
                (self.keep(value, out), parts, &array.rest)
            }
        };
        for (key, part) in parts {
            self.bind(part, self.builder.apply(Operator::Item, &[whole, key], key.span), declaring, out);
        }
        if let Some(rest) = rest {
            self.bind(
                &rest.argument,
                self.builder.apply(Operator::Other, &[whole], whole.span),
                declaring,
                out,
            );
        }
    }

    pub fn plain_function(&mut self, written: &'a ast::Function<'a>) -> FunctionId {
        let function = self.function(&written.params, written.r#async, |this| {
            // A function expression knows itself by a name of its own.
            if let Some(name) = written.id.as_ref().filter(|_| written.is_expression()) {
                this.builder.declare(name.name.as_str(), false);
                this.builder.written(name.name.as_str());
            }
            written.body.as_ref().map_or(Vec::new(), |body| this.statements(&body.statements))
        });
        self.builder.definition(function).is_indirect = written.generator;
        function
    }

    pub fn arrow_function(&mut self, arrow: &'a ast::ArrowFunctionExpression<'a>) -> FunctionId {
        self.function(&arrow.params, arrow.r#async, |this| match &arrow.body {
            ast::ArrowFunctionBody::FunctionBody(body) => this.statements(&body.statements),
            result => vec![Statement::Return(this.term_or_undefined(result.as_expression(), span(arrow)))],
        })
    }

    fn function(
        &mut self,
        written: &'a ast::FormalParameters<'a>,
        is_async: bool,
        body: impl FnOnce(&mut Self) -> Block<'a>,
    ) -> FunctionId {
        let function = self.builder.enter_function(is_async);
        let outer = std::mem::take(&mut self.declared);
        let (mut parameters, mut block) = (Vec::new(), Vec::new());
        for each in &written.items {
            let given = self.builder.temporary();
            parameters.push((given, None));
            let given = Term { form: Form::Name(given), span: span(each) };
            let value =
                each.initializer.as_ref().map_or(given, |default| self.or_else(given, default, false));
            self.bind(&each.pattern, value, Declaring::AsParameter, &mut block);
        }
        if let Some(rest) = &written.rest {
            self.builder.definition(function).has_irregular_parameters = true;
            let others = self.builder.apply(Operator::Other, &[], span(&**rest));
            self.bind(&rest.rest.argument, others, Declaring::AsParameter, &mut block);
        }
        block.extend(body(self));
        self.declared = outer;
        self.builder.exit_function(function, &parameters, &block);
        function
    }

    fn note_main(&mut self, name: &ast::BindingIdentifier, parameters: &ast::FormalParameters) {
        if name.name.as_str() != "main" || self.builder.function().is_some() {
            return;
        }
        let (named, takes_any) = match parameters.items.first().map(|first| &first.pattern) {
            Some(BindingPattern::ObjectPattern(object)) => (&object.properties[..], object.rest.is_some()),
            first => (&[][..], first.is_some() || parameters.rest.is_some()),
        };
        let parameter = |each: &ast::BindingProperty| {
            let name = Name::within(self.snippet, &each.key.static_name()?, span(&each.key));
            Some(Parameter { name, has_default: matches!(each.value, BindingPattern::AssignmentPattern(_)) })
        };
        let parameters = named.iter().filter_map(parameter).collect();
        self.main = Some(Main { span: self.snippet.span(span(name).range()), parameters, takes_any });
    }

    pub fn term_or_undefined(&mut self, expression: Option<&'a Expression<'a>>, at: Span) -> Term<'a> {
        match expression {
            Some(expression) => self.term(expression),
            None => self.builder.scalar(Value::Unset, at),
        }
    }
}
