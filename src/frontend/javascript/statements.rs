//! Translates JavaScript's statements.

use oxc_ast::ast::{self, Expression, ForStatementLeft, Statement as Stmt};

use super::definitions::Declaring;
use super::span;
use super::translator::{Block, Translator};
use crate::frontend::code::scopes::Scope;
use crate::frontend::code::tree::{self, Form, Operator, Statement, Term, Try};
use crate::ir::CodeForm;

impl<'a> Translator<'a> {
    pub fn program(&mut self, program: &'a ast::Program<'a>, form: CodeForm) -> Block<'a> {
        // A script gives the value of whichever statement ran last.
        self.builder.is_reflective = form == CodeForm::Script;
        self.builder.enter(Scope::Block);
        self.statements(&program.body)
    }

    pub fn statements(&mut self, statements: &'a [Stmt<'a>]) -> Block<'a> {
        let mut block = Vec::with_capacity(statements.len());
        let (hoisted, others): (Vec<_>, Vec<_>) =
            statements.iter().partition(|each| matches!(each, Stmt::FunctionDeclaration(_)));
        hoisted.into_iter().chain(others).for_each(|statement| self.statement(statement, &mut block));
        block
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
}
