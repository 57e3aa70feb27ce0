//! Translates what declares names: variables, patterns and functions.

use oxc_ast::ast::{self, BindingPattern, Expression};

use super::span;
use super::translator::{Block, Translator};
use crate::frontend::code::tree::{Form, FunctionId, Operator, Statement, Term};
use crate::frontend::code::{Main, Name, Parameter};

/// How a pattern declares its names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Declaring {
    Lexically,
    InFunction,
    AsParameter,
}

impl<'a> Translator<'a> {
    pub fn declaration(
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

    pub fn bind_name(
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

    pub fn bind(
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

    pub fn note_main(&mut self, name: &ast::BindingIdentifier, parameters: &ast::FormalParameters) {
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
}
