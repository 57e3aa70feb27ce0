//! The Iteration node: its children run as a flow of their own for each item, on the one state.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::template::Template;
use super::text::Part;
use crate::diagnostic::{Finding, Rule};
use crate::frontend::flowise::builder::{Chain, opaque};
use crate::frontend::flowise::model;
use crate::frontend::request::{joined, message};
use crate::ir::op::flow::{FlowOp, lenient_json};
use crate::ir::{Action, Exit, Expr, ForEach, Kinds, Node, NodeId, OnError, Op, Statement, Type, Value};

const KEY: &str = "iterationInput";

/// Finds what the items are, where the file shows it.
pub fn declare_items(flow: &mut Flow) {
    let canvas = flow.builder.canvas;
    for card in canvas.of_kind("iterationAgentflow") {
        let template = Template::read(&canvas.cards[card], KEY, canvas.cards[card].input(KEY));
        let ty = match (template.only_path().map(|path| flow.type_of(path)), literal(&template)) {
            (Some(Type::List(item)), _) => (**item).clone(),
            (_, Some(Value::List(items))) => common_type(&items),
            _ => Type::Any,
        };
        flow.item_types.insert(card, ty);
    }
}

fn literal(template: &Template) -> Option<Value> {
    match template.node.str() {
        Some(_) => template.is_literal().then(|| lenient_json(&template.text))?,
        None => Some(template.node.to_value()),
    }
}

fn common_type(items: &[Value]) -> Type {
    let kinds = items.iter().fold(Kinds::NONE, |kinds, item| kinds | item.kind());
    let names = items.iter().filter_map(Value::as_record).flat_map(|fields| fields.keys());
    match kinds {
        Kinds::STR => Type::Str,
        Kinds::RECORD => Type::Record(
            names
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .map(|name| (name.clone(), Type::Any))
                .collect(),
        ),
        _ => Type::Any,
    }
}

pub fn lower(flow: &mut Flow) {
    let (inner, outputs) = (flow.scope_of(Some(flow.builder.current)), flow.own_results().outputs);
    let (index, result) = (flow.builder.temporary("index"), flow.builder.temporary("results"));
    let said = Expr::op(Op::FirstSet, [inner.last.into(), Expr::constant(" ")]);
    let each = ForEach {
        list: list(flow),
        item: inner.item,
        index,
        yields: Expr::or([said, Expr::constant(Value::Unset)]),
        result,
        max: None,
        parallel: 1,
        on_error: OnError::Message,
        shares_state: true,
    };
    let node = flow.builder.push(Action::ForEach(Box::new(each)));
    flow.for_each.insert(flow.builder.current, node);
    flow.builder.set(outputs, Expr::record([("iterationResults", result.into())]));
    flow.say(Expr::op(Op::Join, [result.into(), Expr::constant("\n")]));
}

fn list(flow: &mut Flow) -> Expr {
    let node = flow.builder.card().input(KEY);
    let (template, span) = (flow.template(KEY, node), node.inner_span());
    if let Some(Value::List(items)) = literal(&template) {
        if let Some(item) =
            items.iter().find(|item| !item.is_truthy() && !item.kind().meets(Kinds::LIST | Kinds::RECORD))
        {
            let message = format!(
                "for the item `{}`, `{{{{ $iteration }}}}` stays in the text as typed",
                item.to_json()
            );
            let finding = Finding::new(Rule::SurprisingValue, span, message);
            flow.builder.report(finding.help("wrap each item in an object, such as `{\"value\": 0}`"));
        }
        return Expr::constant(Value::List(items)).at(span);
    }
    let value = match <[Part; 1]>::try_from(flow.parts(KEY, &template, false)) {
        Ok([Part::Value(value, _)]) => value,
        Ok([only]) => only.shown(),
        Err(parts) => joined(parts.into_iter().map(Part::shown)),
    };
    let list = Expr::op(FlowOp::Items, [value]).at(span);
    let Some(what) = not_a_list(flow, &template) else { return list };
    let message =
        format!("`{}` fails: its input is {what}, and must be a JSON array", flow.builder.card().name());
    let finding = Finding::new(Rule::TypeMismatch, span, message);
    flow.builder.report(
        finding.help("give it an array, such as a structured output's list by `{{ id.output.key }}`"),
    );
    opaque(list)
}

fn not_a_list(flow: &Flow, template: &Template) -> Option<String> {
    let Some(path) = template.only_path() else {
        let may_be_list =
            template.text.trim_start().starts_with(['[', '\\', '/']) || template.text.starts_with("{{");
        return (template.node.is_truthy() && !may_be_list).then(|| "no array".into());
    };
    match (flow.type_of(path), flow.card_named(path)) {
        (ty @ (Type::Float | Type::Bool | Type::Choice(_)), _) => Some(ty.kinds().to_string()),
        (_, Some(card)) if model::fields(&flow.schemas[card]).next().is_some() => {
            Some("a whole structured output".into())
        }
        _ => None,
    }
}

/// Puts each card's nodes into its Iteration, and starts each item at the cards that no edge leads to.
pub fn connect_bodies(flow: &mut Flow, chains: &[Option<Chain>]) {
    let shape = flow.shape;
    let mut starts = FxHashMap::default();
    for (iteration, node) in flow.for_each.clone() {
        starts.insert(iteration, start_item(flow, iteration, node));
    }
    let workflow = &mut flow.builder.workflow;
    let mut parents = vec![None; workflow.sites.len()];
    for (card, chain) in chains.iter().enumerate() {
        let Some((iteration, chain)) = shape.scope[card].zip(*chain) else { continue };
        if let Some(site) = workflow.graph[chain.first].site {
            parents[site.index()] = Some(flow.for_each[&iteration]);
        }
        if shape.incoming(card).next().is_none() {
            workflow.connect(starts[&iteration], Exit::Next, chain.first);
        }
        if let Some((&counter, Action::Assign(resets))) =
            flow.counters.get(&card).zip(Some(&mut workflow.graph[starts[&iteration]].action))
        {
            resets.push(Statement::Set(counter, Expr::constant(0)));
        }
    }
    for node in workflow.graph.node_weights_mut() {
        node.parent = node.parent.or(node.site.and_then(|site| parents[site.index()]));
    }
}

fn start_item(flow: &mut Flow, iteration: usize, for_each: NodeId) -> NodeId {
    let scope = flow.scope_of(Some(iteration));
    let resets = vec![
        Statement::Set(scope.last, Expr::constant(Value::Unset)),
        Statement::Set(scope.history, Expr::list([message("user", flow.input_text())])),
        Statement::Set(scope.answers, Expr::constant(0)),
        Statement::Set(scope.loop_count, Expr::constant(0)),
    ];
    let workflow = &mut flow.builder.workflow;
    let node = Node::new(Action::Assign(resets), None, workflow.graph[for_each].span);
    let start = workflow.add_node(Node { parent: Some(for_each), ..node });
    workflow.connect(for_each, Exit::Body, start);
    start
}
