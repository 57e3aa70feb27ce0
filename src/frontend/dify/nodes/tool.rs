//! Tool and agent nodes.

use std::sync::Arc;

use indexmap::IndexMap;

use super::call::{self, Calling, whole};
use crate::frontend::dify::lower::{Builder, Missing, canvas_op};
use crate::frontend::index::{Offer, OfferKind};
use crate::frontend::tree::{Kind, Node};
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Argument, Call, Callee, Contract, Expr, Parameter, Signature, Tool, Type};
use crate::source::Span;

/// The provider of Dify's own agent strategies, and their default for `maximum_iterations`.
const STOCK_AGENT: (&str, u32) = ("langgenius/agent/agent", 3);
/// The value of a tool's parameter is five levels inside an agent's `tools`.
const DEEPEST_REFERENCE: usize = 8;

pub fn tool<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    if !data.at("tool_name").is_truthy() {
        builder.report_lacking(data.at("tool_name"), "tool_name", "choose a tool");
    }
    let provider = data.get("provider_name").unwrap_or(data.at("provider_id"));
    let tool = named(provider.text(), data.at("tool_name").text());
    let signature = signature(builder, &tool);
    let mut arguments = IndexMap::new();
    for (key, is_setting) in [("tool_configurations", true), ("tool_parameters", false)] {
        for (name, input) in data.at(key).entries() {
            let parameter = signature.as_ref().and_then(|signature| signature.parameter(name.text()));
            let is_required = parameter.is_some_and(|parameter| parameter.required);
            // A setting that the tool has since dropped does no harm.
            let span = if is_setting { Span::default() } else { name.span() };
            if let Some(value) = value(builder, input, is_required) {
                arguments.insert(name.text(), Argument::new(name.text(), value).at(span));
            }
        }
    }
    if data.at("provider_type").text() == "workflow" {
        let assumption = format!("the workflow `{}` counts as one tool call, whatever it calls", tool.name);
        builder.workflow.assumptions.push(assumption);
    }
    let mut call = adapted(builder, Callee::Tool(tool), arguments.into_values().collect());
    call.contract = signature.map(|signature| contract(builder, signature));
    call.into()
}

pub fn agent<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let inputs = data.at("agent_parameters");
    let arguments = inputs.entries().filter_map(|(name, input)| {
        let value = match input.at("value") {
            written if input.at("type").text() != "variable" && (written.is_list() || written.is_map()) => {
                with_references(builder, written, DEEPEST_REFERENCE)
            }
            _ => value(builder, input, false)?,
        };
        Some(Argument::new(name.text(), value).at(name.span()))
    });
    let arguments = arguments.collect();
    let provider = data.at("agent_strategy_provider_name").text();
    let tool = named(provider, data.at("agent_strategy_name").text());
    let limit = inputs.at("maximum_iterations").at("value");
    let turns = if limit.is_null() && provider == STOCK_AGENT.0 { Some(STOCK_AGENT.1) } else { whole(limit) };
    adapted(builder, Callee::Agent { tool, turns }, arguments).into()
}

/// An agent's input with the placeholders inside it filled in, such as those in its tools' parameters.
fn with_references<'a>(builder: &mut Builder<'a>, written: Node<'a>, depth: usize) -> Expr {
    match written.kind() {
        _ if !has_placeholder(written, depth) => Expr::constant(written.to_value()),
        Kind::List => Expr::list(written.items().map(|item| with_references(builder, item, depth - 1))),
        Kind::Map => Expr::record(
            written.entries().map(|(key, field)| (key.text(), with_references(builder, field, depth - 1))),
        ),
        _ => builder.template(written, Missing::PRINTED),
    }
}

fn has_placeholder(written: Node, depth: usize) -> bool {
    let mut inside = written.items().chain(written.entries().map(|(_, field)| field));
    let is_disabled = written.at("enabled").bool() == Some(false);
    written.text().contains("{{#")
        || depth > 0 && !is_disabled && inside.any(|part| has_placeholder(part, depth - 1))
}

/// A plugin's provider is written `author/plugin/provider`.
fn named(provider: &str, name: &str) -> Tool {
    let toolkit = provider.rsplit('/').next().filter(|toolkit| !toolkit.is_empty());
    let label = toolkit.map_or_else(|| name.into(), |toolkit| format!("{toolkit}.{name}"));
    Tool { toolkit: toolkit.map(String::from), name: name.into(), label }
}

fn adapted(builder: &mut Builder, callee: Callee, arguments: Vec<Argument>) -> Call {
    Call {
        adapt: Some(canvas_op(CanvasOp::ToolOutputs, Call::RAW.into())),
        ..call::new(builder, callee, arguments)
    }
}

/// An input as `{type, value}` or, in old files, bare. Null, and empty where required, is no value.
fn value<'a>(builder: &mut Builder<'a>, input: Node<'a>, is_required: bool) -> Option<Expr> {
    let is_typed = matches!(input.at("type").text(), "mixed" | "variable" | "constant");
    let written = if is_typed { input.at("value") } else { input };
    match written.kind() {
        Kind::Null | Kind::Absent => None,
        Kind::Str if is_required && written.text().is_empty() => None,
        _ if input.at("type").text() == "variable" => {
            let missing = if is_required { Missing::FAILS } else { Missing::LEFT_OUT };
            builder.read_chosen(written, missing).map(|read| read.or_missing())
        }
        Kind::Str => Some(builder.template(written, Missing::PRINTED)),
        _ => Some(Expr::constant(written.to_value())),
    }
}

/// A catalog says what is installed, so it wins over the copy that the editor saved.
fn signature(builder: &Builder, tool: &Tool) -> Option<Arc<Signature>> {
    let (catalog, data) = (&builder.context.catalog, builder.data());
    let providers = [data.at("provider_id").text(), data.at("provider_name").text()];
    let mut names = providers.into_iter().chain(tool.toolkit.as_deref()).chain([""]);
    let listed = names.find_map(|name| catalog.toolkit(name)?.tool(&tool.name));
    listed.cloned().or_else(|| saved_signature(&tool.name, data.at("paramSchemas")))
}

fn saved_signature(name: &str, schemas: Node) -> Option<Arc<Signature>> {
    let parameters = schemas.items().map(|schema| Parameter {
        name: schema.at("name").text().into(),
        ty: Type::Any,
        required: schema.at("required").is_truthy() && schema.at("default").is_null(),
        span: Some(schema.at("name").span()),
    });
    let signature =
        || Signature { name: name.into(), parameters: parameters.collect(), ..Signature::default() };
    schemas.is_truthy().then(|| Arc::new(signature()))
}

fn contract(builder: &mut Builder, signature: Arc<Signature>) -> Contract {
    let data = builder.data();
    if builder.context.wants_index
        && let Some(inputs) = data.get("tool_parameters")
    {
        let words = signature.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        builder.offers.push(Offer { span: inputs.span(), kind: OfferKind::Parameter, words });
    }
    Contract {
        signature,
        span: data.entry("tool_parameters").map_or(builder.span(), |(key, _)| key.span()),
        if_missing: "the node fails",
        if_unknown: "its value is dropped",
        written_in: "the node's inputs",
    }
}
