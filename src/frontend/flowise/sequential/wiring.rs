//! Graphs that do not compile, so that the first message fails.

use rustc_hash::FxHashSet;

use super::graph::{Graph, Role, folded, name_input, predecessors};
use super::state::State;
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::flowise::builder::Builder;
use crate::frontend::flowise::canvas::{Canvas, Card, MOST_SEARCHED};
use crate::frontend::tree::suggest;
use crate::source::Span;

fn refused(card: &Card, rule: Rule, span: Span, why: impl std::fmt::Display) -> Finding {
    card.finding(rule, span, format!("the flow does not compile: {why}"))
}

pub fn check(builder: &mut Builder, graph: &Graph, state: &State) {
    let canvas = builder.canvas;
    let mut breaks = Vec::from_iter(frame(canvas, graph));
    unplugged(canvas, graph, &mut breaks);
    let is_broken = !breaks.is_empty() || canvas.loose_edges().next().is_some();
    for (position, card) in canvas.cards.iter().enumerate() {
        let is_connected = !graph.before[position].is_empty();
        match graph.roles[position] {
            Some(Role::Worker) if is_connected => {
                builder.findings.extend(name_clash(canvas, graph, state, position))
            }
            Some(Role::Loop) if is_connected && graph.jump(position).is_none() => {
                breaks.extend(no_target(canvas, graph, card))
            }
            Some(Role::Condition) => breaks.extend(chained(canvas, graph, position)),
            _ => {}
        }
        if !is_broken
            && graph.roles[position] == Some(Role::Worker)
            && is_connected
            && graph.next[position].is_empty()
        {
            let finding = refused(
                card,
                Rule::InvalidNode,
                card.span(),
                format!("no edge leads on from `{}`", card.name()),
            );
            builder.findings.push(finding.help("connect it to an End node"));
        }
    }
    builder.workflow.is_incomplete |= is_broken || !breaks.is_empty();
    builder.findings.append(&mut breaks);
}

fn frame(canvas: &Canvas, graph: &Graph) -> Option<Finding> {
    let (card, why, help) = match (graph.start, canvas.of_kind("seqStart").nth(1)) {
        (None, _) => (0, "it has no Start node", "add one"),
        (_, Some(second)) => (second, "it has two Start nodes", "delete one"),
        (Some(start), _) if !graph.roles.iter().any(|role| matches!(role, Some(Role::End | Role::Loop))) => {
            (start, "it has no End or Loop node", "connect its last node to an End node")
        }
        _ => return None,
    };
    let card = &canvas.cards[card];
    Some(refused(card, Rule::InvalidNode, card.span(), why).help(help))
}

/// The editor saves each edge twice, and the engine goes by the copy in the target's inputs.
fn unplugged(canvas: &Canvas, graph: &Graph, findings: &mut Vec<Finding>) {
    let plugged: FxHashSet<_> = graph
        .before
        .iter()
        .enumerate()
        .flat_map(|(card, before)| before.iter().map(move |&source| (source, card)))
        .collect();
    for wire in &canvas.wires {
        let is_control = graph.roles[wire.source].is_some() && graph.roles[wire.target].is_some();
        if !is_control || plugged.contains(&(wire.source, wire.target)) {
            continue;
        }
        let (source, target) = (&canvas.cards[wire.source], &canvas.cards[wire.target]);
        let (input, instance) = (predecessors(target), format!("{{{{{}.data.instance}}}}", source.id));
        let message = format!(
            "this edge has no effect: the inputs of `{}` do not name `{}`",
            target.name(),
            source.name()
        );
        let finding = target.finding(Rule::InvalidNode, wire.span(), message);
        let fix = Fix::of_edits(format!("add `{instance}`"), [input.append(&input.quote(&instance))]);
        let key = if graph.is_tool_node(wire.target) { "llmNode" } else { "sequentialNode" };
        findings.push(finding.help(format!("add `{instance}` to its `{key}`")).fix(fix));
    }
    for (position, card) in canvas
        .cards
        .iter()
        .enumerate()
        .filter(|&(card, _)| graph.roles[card].is_some_and(|role| role != Role::Start))
    {
        let is_led_to = canvas.incoming(position).any(|wire| graph.roles[wire.source].is_some());
        if graph.before[position].is_empty() && !is_led_to && !graph.next[position].is_empty() {
            let finding = refused(
                card,
                Rule::UnreachableNode,
                card.span(),
                format!("no edge leads to `{}`", card.name()),
            );
            findings.push(finding.severity(Severity::Error).help("connect it, or delete it"));
        }
    }
}

fn name_clash(canvas: &Canvas, graph: &Graph, state: &State, position: usize) -> Option<Finding> {
    let card = &canvas.cards[position];
    let written = Some(name_input(card)).filter(|name| name.is_truthy())?;
    let name = folded(written.text());
    let finding =
        |why| refused(card, Rule::DuplicateId, written.inner_span(), why).help("give the node another name");
    match graph.named[&name] {
        _ if state.keys.contains_key(&name) => {
            Some(finding(format!("`{name}` names both a node and a key of the state")))
        }
        first if first != position => Some(
            finding(format!("two nodes are named `{name}`"))
                .related(name_input(&canvas.cards[first]).inner_span(), "the first"),
        ),
        _ => None,
    }
}

fn no_target(canvas: &Canvas, graph: &Graph, card: &Card) -> Option<Finding> {
    let written = Some(card.input("loopToName")).filter(|name| name.is_truthy())?;
    let finding = refused(
        card,
        Rule::UnknownTarget,
        written.inner_span(),
        format!("no node is named `{}`", written.text()),
    );
    let workers =
        (0..canvas.cards.len().min(MOST_SEARCHED)).filter(|&card| graph.roles[card] == Some(Role::Worker));
    let names = workers.map(|card| name_input(&canvas.cards[card]).text());
    let by_id = canvas
        .find(written.text())
        .map(|card| name_input(&canvas.cards[card]).text())
        .filter(|name| !name.is_empty());
    Some(match by_id.or_else(|| words::closest(written.text(), names.clone())) {
        Some(meant) => suggest(finding, written, meant),
        None => finding.help(format!("name {}", words::names(names, "or"))),
    })
}

/// A Condition is an edge of the compiled graph, so it cannot follow another.
fn chained(canvas: &Canvas, graph: &Graph, position: usize) -> Option<Finding> {
    let first =
        graph.before[position].iter().find(|&&source| graph.roles[source] == Some(Role::Condition))?;
    let card = &canvas.cards[position];
    let why = format!(
        "`{}` follows the Condition `{}` with no node between",
        card.name(),
        canvas.cards[*first].name()
    );
    Some(refused(card, Rule::InvalidNode, card.span(), why).help("merge the two into one Condition"))
}
