//! Translates what binds a name to something new: imports, functions and classes.

use ruff_python_ast::{self as ast};
use rustc_hash::FxHashSet;

use super::span;
use super::translator::{Block, Translator};
use crate::frontend::code::scopes::Scope;
use crate::frontend::code::tree::{Form, FunctionId, Operator, Statement, Term};

impl<'a> Translator<'a> {
    /// Binds a name to something that is not followed.
    pub fn set_foreign(&mut self, name: &'a ast::Identifier, from: &[Term<'a>]) -> Statement<'a> {
        let target = self.bound_name(name, span(name));
        self.set(target, self.builder.apply(Operator::Foreign, from, span(name)))
    }

    pub fn import(&mut self, alias: &'a ast::Alias, is_module: bool, out: &mut Block<'a>) {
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

    pub fn definition(&mut self, definition: &'a ast::StmtFunctionDef, out: &mut Block<'a>) {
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

    pub fn class(&mut self, class: &'a ast::StmtClassDef, out: &mut Block<'a>) {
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
}
