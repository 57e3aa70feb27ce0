//! Reads the `state` block.

use super::literal;
use super::lowering::Lowering;
use super::state::{BUILT_IN, Declaration, TYPES, empty_value, type_named};
use super::step::has_substitution;
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::as_messages;
use crate::ir::{Input, Kinds, Type, Value, VarId, Variable};
use crate::source::Span;

impl<'a> Lowering<'a> {
    pub fn declare_state(&mut self) {
        let block = self.pipeline.root.at("state");
        if let Some((key, _)) = self.pipeline.root.entry("state").filter(|_| !block.is_map()) {
            let help = "declare variables under it as `name: {type: str}`, or delete it";
            self.refuse_node(key.span(), format!("`state` is {}, not a mapping", block.kind()), help);
        }
        self.state.appends_messages = !block.is_truthy() || block.get("messages").is_some();
        let conversation =
            Type::list(Type::Record(vec![("role".into(), Type::Str), ("content".into(), Type::Any)]));
        self.add_variable(
            "input",
            Value::Unset,
            Some(Input { declared: Some(Type::Str), ..Input::default() }),
        );
        self.add_variable("messages", Value::list([]), Some(Input { ty: conversation, ..Input::default() }));
        for (key, body) in block.entries() {
            self.declare(key, body);
        }
        // The platform always keeps these up to date; here they are kept only if something may read them.
        for name in BUILT_IN {
            if memchr::memmem::find(self.pipeline.text.as_bytes(), name.as_bytes()).is_some() {
                self.variable(name);
            }
        }
    }

    pub fn add_variable(&mut self, name: &'a str, initial: Value, input: Option<Input>) -> VarId {
        let variable =
            self.workflow.add_variable(Variable { initial, input, ..Variable::new(name, Span::default()) });
        self.state.variables.insert(name, variable);
        variable
    }

    fn declare(&mut self, key: Node<'a>, body: Node<'a>) {
        let name = key.text();
        let written = if body.is_map() { body.at("type") } else { body };
        let ty = written.text();
        if body.is_map() && written.str().is_none() {
            let help = format!("give it a `type`: {}", words::names(&TYPES[..6], "or"));
            self.refuse_node(key.span(), format!("`{name}` has no `type`"), help);
        } else if !body.is_map() && name != "input" {
            let long = format!("{{type: {}}}", if TYPES.contains(&ty) { ty } else { "str" });
            let edit =
                body.replace_source(&long).filter(|_| TYPES.contains(&ty) && !self.pipeline.root.is_flow());
            let message = format!("`{name}` is not declared as a mapping");
            let finding = Finding::new(Rule::InvalidNode, key.span().to(body.span()), message);
            self.refuse(
                finding
                    .help(format!("write `{name}: {long}`"))
                    .fix(Fix::of_edits("use the long form", [edit])),
            );
        } else if !TYPES.contains(&ty) && !self.state.exists(name) {
            self.state.void.insert(name, written);
            return;
        }
        let initial = self.initial_value(name, body, ty);
        let variable = match self.state.known(name) {
            Some(variable) => variable,
            None => self.add_variable(
                name,
                Value::Unset,
                Some(Input { declared: Some(type_named(ty)), ..Input::default() }),
            ),
        };
        let variable = &mut self.workflow.variables[variable.index()];
        (variable.is_declared, variable.span) = (true, key.span());
        variable.initial = match name {
            "input" => Value::Unset,
            "messages" => as_messages(&initial).unwrap_or(Value::list([])),
            _ => initial,
        };
        self.state.is_never_blank |=
            !type_named(ty).kinds().meets(Kinds::STR | Kinds::LIST) && ty != "number";
        self.state.declarations.insert(name, Declaration { key, body, ty });
    }

    fn initial_value(&mut self, name: &str, body: Node, ty: &str) -> Value {
        self.check_declaration_keys(name, body, ty);
        let Some(written) = body.get("value") else { return empty_value(ty) };
        let kinds = type_named(ty).kinds();
        self.findings.extend(literal::misread(written, kinds == Kinds::STR));
        let Some(text) = written.str().filter(|_| kinds != Kinds::STR) else { return written.to_value() };
        literal::evaluate(text).unwrap_or_else(|| {
            if !text.trim().is_empty() && !has_substitution(text) {
                self.report(stays_text(name, written, ty));
            }
            text.into()
        })
    }

    fn check_declaration_keys(&mut self, name: &str, body: Node, ty: &str) {
        let is_meant = |key: Node| {
            matches!(key.text(), "default" | "default_value" | "initial")
                || words::closest(key.text(), ["value"]).is_some()
        };
        let Some((key, value)) = body.entries().find(|(key, _)| is_meant(*key)) else { return };
        let start = body.get("value").map_or(empty_value(ty), Node::to_value);
        let message = format!("`{}` is not read, so `{name}` starts as `{}`", key.text(), start.to_json());
        let is_same = start.equals(&value.to_value());
        let edit = key.replace("value").filter(|_| body.get("value").is_none());
        let finding = Finding::new(Rule::IgnoredKey, key.span(), message)
            .severity(if is_same { Severity::Note } else { Severity::Warning })
            .help("a variable starts from its `value`")
            .fix(Fix::of_edits("change it to `value`", [edit]).map(|fix| Fix { safe: is_same, ..fix }));
        self.report(finding);
    }
}

fn stays_text(name: &str, written: Node, ty: &str) -> Finding {
    let effect = if ty == "bool" { ", and any text is true" } else { "" };
    let message = format!("`{name}` starts as text, not as a value of type `{ty}`{effect}");
    let finding =
        Finding::new(Rule::SurprisingValue, written.span(), message).label("this is no Python literal");
    match Value::from_json(written.text()).ok() {
        Some(value) => finding
            .help("take the quotes off")
            .fix(Fix::of_edits("take the quotes off", [written.replace_source(&value.to_json())])),
        None => finding.help(format!("write a value of type `{ty}`, or change the type to `str`")),
    }
}
