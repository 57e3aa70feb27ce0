//! The Tool node. An export has no schema for a tool, so its arguments are held against a catalog.

use std::sync::Arc;

use super::flow::Flow;
use super::template::Template;
use crate::diagnostic::{Finding, Fix, Rule, Severity};
use crate::frontend::flowise::{inputs, model};
use crate::frontend::index::OfferKind;
use crate::frontend::tree::Node;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Argument, Call, Callee, Contract, Expr, Kinds, Signature, Value};

const KEY: &str = "toolInputArgs";
/// The tools that run another flow.
const FLOW_TOOLS: [&str; 2] = ["agentAsTool", "ChatflowTool"];

/// The names of the tools that a selection stands for: an MCP server's actions, or else its own.
pub fn names(selected: Node, settings: Node) -> Vec<String> {
    let actions = settings.at("mcpActions");
    let actions =
        actions.str().map_or_else(|| actions.to_value(), |json| Value::from_json(json).unwrap_or_default());
    match actions.as_list() {
        Some(names @ [_, ..]) => names.iter().filter_map(Value::as_str).map(String::from).collect(),
        _ => vec![selected.text().into()],
    }
}

pub fn lower(flow: &mut Flow) {
    let card = flow.builder.card();
    let either = |old, new| if card.input(old).is_truthy() { card.input(old) } else { card.input(new) };
    let selected = either("selectedTool", "toolAgentflowSelectedTool");
    let settings = either("selectedToolConfig", "toolAgentflowSelectedToolConfig");
    check_inputs(flow, selected);
    let names = names(selected, settings);
    let outputs = flow.own_results().outputs;
    let written: Vec<_> =
        card.input(KEY).items().map(|row| (argument(flow, row), row.at("inputArgValue"))).collect();
    // The engine gives the same arguments to every action.
    for name in names.iter().take(100) {
        let signature =
            flow.builder.context.catalog.having(name).next().map(|(_, signature)| signature.clone());
        let callee = if FLOW_TOOLS.contains(&&**name) {
            model::other_flow(name)
        } else {
            Callee::Tool(model::tool(name))
        };
        let mut call =
            card.call(callee, written.iter().map(|(argument, _)| argument.clone()).collect(), outputs);
        if let Some(signature) = signature.filter(|_| !card.input(KEY).is_null()) {
            hold_to(flow, &mut call, signature, &written, settings);
        }
        flow.builder.call(model::giving_content(call));
    }
    flow.say(model::content(outputs));
}

fn argument<'a>(flow: &mut Flow<'_, 'a>, row: Node<'a>) -> Argument {
    let name = row.at("inputArgName");
    let value = flow.value(KEY, row.at("inputArgValue"));
    Argument::new(name.text(), Expr::op(FlowOp::Argument, [value])).at(name.inner_span())
}

fn check_inputs(flow: &mut Flow, selected: Node) {
    let card = flow.builder.card();
    if !selected.is_truthy()
        && !inputs::is_misspelt(card, "toolAgentflowSelectedTool")
        && !inputs::is_misspelt(card, "selectedTool")
    {
        flow.builder.findings.extend(inputs::missing(card, "toolAgentflowSelectedTool"));
    } else if card.input(KEY).is_null() && !inputs::is_misspelt(card, KEY) {
        let edit = card
            .inputs
            .get(KEY)
            .map_or_else(|| card.inputs.insert(KEY, "[]"), |null| null.replace_source("[]"));
        let finding = Finding::new(
            Rule::InvalidNode,
            card.span(),
            format!("`{}` fails because it has no `{KEY}`", card.name()),
        );
        let finding = finding.help(format!("add `{KEY}`, as an empty list if the tool takes nothing"));
        flow.builder.report(finding.fix(Fix::of_edits(format!("add `{KEY}`"), [edit])));
    }
}

fn hold_to(
    flow: &mut Flow,
    call: &mut Call,
    signature: Arc<Signature>,
    written: &[(Argument, Node)],
    settings: Node,
) {
    let card = flow.builder.card();
    let parameters = signature.parameters.iter();
    flow.builder.names.offer(
        card.input(KEY),
        OfferKind::Parameter,
        parameters.clone().map(|parameter| parameter.name.as_str()),
    );
    for (argument, value) in written {
        let Some(parameter) = signature.parameter(&argument.name) else { continue };
        let template = Template::read(card, KEY, *value);
        if value.is_null() || value.str().is_some() && template.text.is_empty() {
            // The editor adds an empty row for each parameter.
            call.arguments.retain(|own| own.name != argument.name || !parameter.required);
        } else if value.str().is_some()
            && template.is_literal()
            && parameter.ty.kinds().is_within(Kinds::NUMBER | Kinds::BOOL | Kinds::NULL)
        {
            let message = format!(
                "`{}` gets the text \"{}\" for `{}`, which is of type `{}`",
                signature.name, template.text, argument.name, parameter.ty
            );
            let finding =
                Finding::new(Rule::TypeMismatch, value.inner_span(), message).severity(Severity::Warning);
            flow.builder.report(
                finding.help(
                    "only lists and objects are parsed; take the value from a structured output's field",
                ),
            );
        }
    }
    // Some tools take defaults from their settings.
    for parameter in parameters.filter(|parameter| settings.at(&parameter.name).is_truthy()) {
        if call.argument(&parameter.name).is_none() {
            call.arguments.push(Argument::new(
                &parameter.name,
                Expr::constant(settings.at(&parameter.name).to_value()),
            ));
        }
    }
    call.contract = Some(Contract {
        signature,
        span: card.inputs.entry(KEY).map_or(card.span(), |(key, _)| key.span()),
        if_missing: "the tool refuses the call",
        if_unknown: "it is dropped",
        written_in: "`toolInputArgs`",
    });
}
