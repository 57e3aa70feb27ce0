//! Calls of models, tools, people and other workflows.

use super::declarations::{BUILT_IN, Callable, Target};
use super::types::{self, Fit};
use super::{Resolver, Typed, functions, suggest, syntax};
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::wf::ast::{self, ExprKind};
use crate::frontend::wf::program::Step;
use crate::ir::op::library::LibraryOp;
use crate::ir::{Action, Argument, Call, Callee, Contract, Expr, Model, Type, Value, VarId};
use crate::source::Span;

/// Where a call's reply goes.
#[derive(Clone, Copy)]
pub struct Receiver<'w> {
    pub variable: VarId,
    pub ty: Option<&'w Type>,
    /// Whether that type is declared for a name, so that a model is asked for it.
    pub is_declared: bool,
}

impl<'a> Resolver<'a> {
    /// The call that is all of `written`, with what it calls, unless that is a function.
    pub(super) fn as_call(&mut self, written: &'a ast::Expr<'a>) -> Option<(&'a ast::Call<'a>, Callable)> {
        let ExprKind::Call(call) = &written.without_parentheses().kind else { return None };
        let name = call.callee.dotted_name()?;
        // Only a declaration hides a function, and not from its own body.
        let is_declared = self.callables.get(&name).is_some_and(|found| found.definition.is_some());
        if functions::exists(&name) && (!is_declared || name == self.body.name || name == "max") {
            return None;
        }
        Some((call, self.find_callable(&name)?))
    }

    /// Adds the call to the statement, and gives the type of its reply.
    pub(super) fn call(
        &mut self,
        written: &'a ast::Call<'a>,
        callable: &Callable,
        receiver: Receiver,
    ) -> Type {
        let (span, result) = (written.callee.span, receiver.variable);
        if let Some(definition) = callable.definition {
            self.symbols.refer(definition, span);
        }
        let mut arguments = self.arguments(written, callable);
        let declared = &callable.signature.returns;
        let reply = match receiver.ty {
            Some(ty) if callable.target == Target::Model && receiver.is_declared && !ty.is_any() => ty,
            // The call itself then fails on a reply of another type, and says what is wrong with it.
            Some(ty)
                if types::fit(declared, ty) == Fit::Perhaps && types::fit(ty, declared) == Fit::Always =>
            {
                ty
            }
            _ => declared,
        };
        let (callee, key, if_missing) = match &callable.target {
            Target::Damaged => return Type::Any,
            &Target::Routine(routine) => {
                self.hold_to_parameters(&arguments, callable, span);
                let arguments = in_order_of_parameters(arguments, callable);
                self.body.invoked.push((routine, span));
                self.body.steps.push(Step::Invoke { routine, arguments, result });
                return declared.clone();
            }
            Target::Model => {
                let schema = (*types::present(reply) != Type::Str).then(|| reply.clone());
                (Callee::Model(Model { schema, ..Model::default() }), "llm", "the model is asked nothing")
            }
            Target::Http => (Callee::Http, "http", "there is no request to send"),
            Target::Person => {
                if let Type::Choice(choices) = reply {
                    let choices = Value::list(choices.iter().map(|choice| choice.as_str().into()));
                    arguments.push(Argument::new("choices", Expr::constant(choices)));
                }
                (Callee::Person, "ask", "the person is asked nothing")
            }
            Target::Tool(tool) => (Callee::Tool(tool.clone()), tool.label.as_str(), "the call fails"),
        };
        let contract = Contract {
            signature: callable.signature.clone(),
            span,
            if_missing,
            if_unknown: if matches!(callee, Callee::Tool(_)) {
                "it may refuse the call"
            } else {
                "it has no effect"
            },
            written_in: "the call's arguments",
        };
        let adapt = (callee == Callee::Http).then(|| Expr::op(LibraryOp::HttpBody, [Call::RAW.into()]));
        let call = Call {
            reply: reply.clone(),
            adapt,
            contract: Some(contract),
            ..Call::new(callee, key, arguments, result)
        };
        self.body.steps.push(Step::Do(Action::call(call)));
        reply.clone()
    }

    /// Reports a call inside an expression of something that is no function.
    pub(super) fn misplaced_call(&mut self, call: &'a ast::Call<'a>, span: Span) -> Typed {
        for argument in &call.arguments.items {
            self.infer(&argument.value);
        }
        let name = call.callee.dotted_name().unwrap_or_default();
        let finding = match self.find_callable(&name) {
            Some(_) => syntax(
                span,
                format!("`{name}` is called inside an expression, where its cost would be hidden"),
            )
            .help(format!("give the call a statement of its own: `let reply = {name}(…)`")),
            None => self
                .foreign_call(&call.callee, &name)
                .unwrap_or_else(|| self.unknown_callee(&name, call.callee.span)),
        };
        self.refuse(finding)
    }

    /// A method, or a function of another language.
    fn foreign_call(&self, callee: &ast::Expr, name: &str) -> Option<Finding> {
        let is_value = self.body.scope.get(name.split('.').next()?).is_some() || name.is_empty();
        let (message, word) = match &callee.kind {
            ExprKind::Member(_, method) if is_value => {
                ("values have no methods in `.wf`".into(), method.text)
            }
            _ if name.is_empty() => ("only a name can be called".into(), ""),
            _ => (format!("`.wf` has no `{name}`"), name),
        };
        let help = match word {
            "append" | "push" => "extend a `var` with `list += [item]`",
            "extend" | "concat" => "join lists with `+` or `+=`",
            "strip" => "write `trim(text)`",
            "toLowerCase" => "write `lower(text)`",
            "toUpperCase" => "write `upper(text)`",
            "includes" | "contains" => "write `item in list` or `part in text`",
            "map" | "filter" => "write `[value for item in list if condition]`",
            "enumerate" | "forEach" => "write `for item, index in list { … }`",
            "json.loads" | "JSON.parse" => "write `from_json(text)`",
            "json.dumps" | "JSON.stringify" => "write `to_json(value)`",
            "print" | "console.log" => "`return` the value; a run also reports each top-level variable",
            "input" => "write `ask(question)`",
            "fetch" | "requests.get" | "requests.post" => "write `http(url, method: \"GET\")`",
            _ if functions::exists(word) => {
                return Some(syntax(callee.span, message).help(format!("call the function `{word}(…)`")));
            }
            _ if is_value && (name.is_empty() || name.contains('.')) => {
                "call a function, as in `upper(text)`"
            }
            _ => return None,
        };
        Some(syntax(callee.span, message).help(help))
    }

    fn unknown_callee(&self, name: &str, span: Span) -> Finding {
        let finding = Finding::new(
            Rule::UndefinedVariable,
            span,
            format!("there is no tool, workflow or function `{name}`"),
        );
        let catalog: Vec<_> = self.catalog_tools().map(|(written, ..)| written).collect();
        let namesakes: Vec<_> = catalog.iter().filter(|each| each.rsplit('.').next() == Some(name)).collect();
        if namesakes.len() > 1 {
            return finding.help(format!("say which one: {}", words::names(namesakes, "or")));
        }
        let help =
            format!("declare it with `tool {name}(…) -> …`, or give a catalog that has it with `--tools`");
        let declared = self.callables.keys().chain(&catalog).map(String::as_str);
        suggest(
            finding.help(help),
            name,
            BUILT_IN.into_iter().chain(functions::names().map(|name| name as &str)).chain(declared),
        )
    }
}

fn in_order_of_parameters(arguments: Vec<Argument>, callable: &Callable) -> Vec<Expr> {
    let mut given: rustc_hash::FxHashMap<_, _> =
        arguments.into_iter().map(|each| (each.name, each.value)).collect();
    let parameters = callable.signature.parameters.iter();
    parameters
        .map(|each| given.remove(&each.name).unwrap_or_else(|| Typed::unknown(Span::default()).expr))
        .collect()
}
