//! Agentflow V2: a queue of nodes that share one state.

mod asking;
mod condition;
mod flow;
mod http;
mod iteration;
mod loops;
mod nodes;
mod pause;
mod references;
mod results;
mod rounds;
mod routes;
mod shape;
mod state;
mod template;
mod text;
mod tool;
mod wiring;

use super::builder::{Builder, Chain};
use super::inputs;
use crate::ir::{Exit, Expr, Op};
use flow::Flow;
use routes::Exits;
use shape::Shape;

/// The engine tests its limit of 1,000 before it counts.
const STEP_LIMIT: u64 = 1_001;

pub fn lower(builder: &mut Builder) {
    let canvas = builder.canvas;
    let shape = Shape::of(canvas);
    wiring::check(builder, &shape);
    pause::check(builder, &shape);
    let mut flow = Flow::new(builder, &shape);
    state::declare(&mut flow);
    iteration::declare_items(&mut flow);
    let lowered: Vec<_> = (0..canvas.cards.len()).map(|card| lower_card(&mut flow, card)).collect();
    let chains: Vec<_> = lowered.iter().map(|lowered| lowered.as_ref().map(|(chain, _)| *chain)).collect();
    for (card, lowered) in lowered.iter().enumerate() {
        let Some((chain, exits)) = lowered else { continue };
        flow.builder.current = card;
        routes::connect(&mut flow, *chain, exits, &chains);
    }
    iteration::connect_bodies(&mut flow, &chains);
    rounds::check(&mut flow);
    let reply = flow.scope_of(None).last;
    let workflow = &mut builder.workflow;
    if let Some(start) = shape.start.and_then(|start| chains[start]) {
        workflow.connect(workflow.entry, Exit::Next, start.first);
    }
    workflow.output = Expr::op(Op::FirstSet, [reply.into(), Expr::constant(" ")]);
    workflow.habits.step_limit = Some(STEP_LIMIT);
    workflow.habits.steps_count_per_item = true;
    workflow.habits.turns_are_unlimited = true;
    workflow.habits.steps_restart_after_pause = true;
}

fn lower_card(flow: &mut Flow, position: usize) -> Option<(Chain, Exits)> {
    if flow.builder.canvas.cards[position].is_note() {
        return None;
    }
    flow.builder.begin(position);
    inputs::check(flow.builder);
    let updates = state::prepare_updates(flow);
    let mut exits = Exits::One;
    match flow.builder.card().kind {
        "startAgentflow" => nodes::start(flow),
        "llmAgentflow" => asking::answer(flow, "llm"),
        "agentAgentflow" => asking::answer(flow, "agent"),
        "conditionAgentflow" => exits = condition::lower(flow),
        "conditionAgentAgentflow" => exits = asking::choose(flow),
        "humanInputAgentflow" => exits = asking::person(flow),
        "loopAgentflow" => loops::announce(flow),
        "iterationAgentflow" => iteration::lower(flow),
        "toolAgentflow" => tool::lower(flow),
        "customFunctionAgentflow" => nodes::function(flow),
        "httpAgentflow" => http::lower(flow),
        "directReplyAgentflow" => nodes::reply(flow),
        "retrieverAgentflow" => nodes::service(flow, "retriever", &["retrieverQuery"]),
        "executeFlowAgentflow" => nodes::other_flow(flow),
        other => nodes::service(flow, other, &[]),
    }
    updates.into_iter().for_each(|(key, value)| flow.builder.set(key, value));
    if flow.builder.card().kind == "loopAgentflow" {
        exits = loops::jump(flow);
    }
    Some((flow.builder.end(), exits))
}
