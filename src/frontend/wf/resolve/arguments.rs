//! Pairs a call's arguments with its callee's parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Callable, Target};
use super::scope::Role;
use super::{Resolver, Typed, Wanted, suggest, syntax, types};
use crate::diagnostic::{Finding, Fix, Rule, words};
use crate::frontend::index::OfferKind;
use crate::frontend::wf::ast::{self, ExprKind};
use crate::ir::{Argument, Expr, Parameter, Type};
use crate::source::Span;

impl<'a> Resolver<'a> {
    /// The arguments as written, then the defaults of those left out.
    pub(super) fn arguments(&mut self, call: &'a ast::Call<'a>, callable: &Callable) -> Vec<Argument> {
        let (parameters, written) = (&callable.signature.parameters, &call.arguments.items);
        let names = || parameters.iter().map(|parameter| parameter.name.clone()).collect();
        self.symbols.offer_as(OfferKind::Parameter, call.arguments.span, names);

        let (mut arguments, mut given) = (Vec::new(), FxHashMap::default());
        for (place, argument) in written.iter().enumerate() {
            let (name, span, parameter) = match &argument.name {
                Some(name) => (&name.text, name.span, callable.signature.parameter(&name.text)),
                None => match self.unnamed(argument, place, callable) {
                    Some(parameter) => (&parameter.name, argument.value.span, Some(parameter)),
                    None => continue,
                },
            };
            if let (Some(_), Some(definition)) = (&argument.name, parameter.and_then(|each| each.span)) {
                self.symbols.refer(definition, span);
            }
            let value = match parameter {
                Some(parameter) => self.argument(&argument.value, parameter, callable),
                None => self.infer(&argument.value),
            };
            if let Some(first) = given.insert(name, span) {
                let finding =
                    Finding::new(Rule::DuplicateKey, span, format!("argument `{name}` is given twice"));
                self.findings
                    .push(finding.related(first, "first given here").help("remove one; the last wins"));
            }
            arguments.push(Argument::new(name, value.expr).at(span));
        }
        for (parameter, default) in parameters.iter().zip(callable.defaults.iter()) {
            if let Some(default) = default.clone().filter(|_| !given.contains_key(&parameter.name)) {
                arguments.push(Argument::new(&parameter.name, Expr::constant(default)));
            }
        }
        arguments
    }

    /// The parameter that an argument with no name is meant for.
    fn unnamed<'c>(
        &mut self,
        argument: &'a ast::Argument<'a>,
        place: usize,
        callable: &'c Callable,
    ) -> Option<&'c Parameter> {
        let (signature, span) = (&callable.signature, argument.value.span);
        // A catalog's properties are in no order that its author chose.
        let first_required =
            signature.parameters.iter().find(|each| each.required && callable.definition.is_none());
        let parameter = first_required.filter(|_| place == 0).or(signature.parameters.get(place));
        let finding = match parameter {
            _ if callable.target == Target::Damaged => return None,
            Some(_) if place == 0 => return parameter,
            Some(Parameter { name, .. }) => syntax(span, "only the first argument may go without its name")
                .help(format!("write `{name}: …`"))
                .fix(Fix::choosing(
                    format!("name it `{name}`"),
                    Span::at(span.start as usize),
                    format!("{name}: "),
                )),
            None => {
                self.infer(&argument.value);
                let message =
                    format!("`{}` has no parameter for this argument, so it is dropped", signature.name);
                Finding::new(Rule::UnknownParameter, span, message).help("name the argument, or remove it")
            }
        };
        self.findings.push(finding);
        parameter
    }

    fn argument(&mut self, written: &'a ast::Expr<'a>, parameter: &Parameter, callable: &Callable) -> Typed {
        let place = format_args!("parameter `{}` of `{}`", parameter.name, callable.signature.name);
        let wanted = Wanted { ty: &parameter.ty, place: &place };
        let is_url = callable.target == Target::Http && parameter.name == "url";
        let value = match &written.without_parentheses().kind {
            ExprKind::Text(text) if is_url => {
                let url = self.text(text, true);
                Typed { expr: url.expr.at(written.span), ..url }
            }
            _ => self.missing_field_of_item(written, wanted).unwrap_or_else(|| self.check(written, wanted)),
        };
        if is_url {
            self.refuse_spliced_url(&value);
        }
        value
    }

    /// Reports an argument that is mapped from a field which the items of a `for` do not have.
    fn missing_field_of_item(&mut self, written: &ast::Expr, wanted: Wanted) -> Option<Typed> {
        let ExprKind::Member(whole, field) = &written.kind else { return None };
        let ExprKind::Name(name) = whole.kind else { return None };
        let item = self.body.scope.get(name).filter(|binding| binding.role == Role::Item)?;
        let Type::Record(fields) = types::present(&item.value.ty) else { return None };
        if fields.is_empty() || field.text.is_empty() || types::field(fields, field.text).is_some() {
            return None;
        }
        let known = || fields.iter().map(|(name, _)| name.as_str());
        self.symbols.refer(item.name.span, whole.span);
        self.symbols.offer(field.span, || known().map(String::from).collect());
        let message = format!("{} gets no value, as the items have no field `{}`", wanted.place, field.text);
        let finding = Finding::new(Rule::UnmappedParameter, field.span, message)
            .help(format!("the items have {}", words::names(known(), "and")));
        let finding = suggest(finding, field.text, known());
        Some(self.refuse(finding))
    }

    /// A called workflow is inlined, so the rules that look at calls never see its arguments.
    pub(super) fn hold_to_parameters(&mut self, arguments: &[Argument], callable: &Callable, span: Span) {
        let (callee, parameters) = (&callable.signature.name, &callable.signature.parameters);

        let given: FxHashSet<_> = arguments.iter().map(|argument| argument.name.as_str()).collect();
        let mut missing: Vec<_> = parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .filter(|name| !given.contains(name))
            .collect();
        for Argument { name, span, .. } in
            arguments.iter().filter(|each| callable.signature.parameter(&each.name).is_none())
        {
            let finding = match words::closest(name, missing.iter().copied()) {
                Some(meant) => {
                    missing.retain(|each| *each != meant);
                    let message = format!("`{callee}` is called without `{meant}`, so it cannot run");
                    suggest(Finding::new(Rule::UnmappedParameter, *span, message), name, [meant])
                }
                None => {
                    let message = format!("`{callee}` has no parameter `{name}`, so it is dropped");
                    let finding = Finding::new(Rule::UnknownParameter, *span, message).help("remove it");
                    suggest(finding, name, parameters.iter().map(|parameter| parameter.name.as_str()))
                }
            };
            self.findings.push(finding);
        }
        if !missing.is_empty() {
            let missing = words::names(missing, "and");
            let message = format!("`{callee}` is called without {missing}, so it cannot run");
            let help = format!("add {missing} to the call's arguments");
            self.findings.push(Finding::new(Rule::UnmappedParameter, span, message).help(help));
        }
    }
}
