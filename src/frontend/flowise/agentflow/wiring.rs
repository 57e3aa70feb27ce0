//! Edges and nestings that import accepts and the engine mishandles.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{Shape, is_decision};
use crate::diagnostic::{Finding, Fix, Rule, Severity};
use crate::frontend::flowise::builder::Builder;
use crate::frontend::flowise::canvas::{Canvas, Card};

pub fn check(builder: &mut Builder, shape: &Shape) {
    let canvas = builder.canvas;
    let before = builder.findings.len();
    builder.findings.extend(no_start(canvas, shape));
    crossings(canvas, shape, &mut builder.findings);
    builder.workflow.is_incomplete = builder.findings.len() > before || canvas.loose_edges().next().is_some();
    let findings = &mut builder.findings;
    findings.extend(unsaved_schema(canvas));
    other_roots(canvas, shape, findings);
    let parents: FxHashSet<_> = canvas.cards.iter().map(|card| card.node.at("parentNode").text()).collect();
    for (position, card) in canvas.cards.iter().enumerate() {
        findings.extend(misplaced(canvas, card));
        findings.extend(repeated_join(canvas, shape, position));
        if card.kind == "iterationAgentflow" && !parents.contains(card.id) {
            let message = format!("`{}` repeats nothing: no node is inside it", card.name());
            let finding = card.finding(Rule::InvalidNode, card.span(), message).severity(Severity::Warning);
            findings.push(finding.help("drag the steps into it, which sets their `parentNode` and `extent`"));
        }
    }
}

fn no_start(canvas: &Canvas, shape: &Shape) -> Option<Finding> {
    let Some(start) = shape.start else {
        let finding = Finding::new(
            Rule::InvalidNode,
            canvas.cards[0].span(),
            "the flow has no Start node, so every run fails",
        );
        return Some(finding.help("add a node of the kind `startAgentflow`"));
    };
    let wire = canvas.incoming(start).next()?;
    let message = "an edge leads into the Start node, so nothing starts and every run fails";
    let finding = canvas.cards[start].finding(Rule::InvalidNode, wire.span(), message);
    Some(finding.help("delete the edge, and repeat the steps with a Loop node"))
}

fn unsaved_schema(canvas: &Canvas) -> Option<Finding> {
    let mut lacking =
        canvas.cards.iter().filter(|card| !card.is_note() && !card.data.at("inputParams").is_list());
    let card = lacking.next()?;
    let message = format!("`{}` fails because it has no list of `inputParams`", card.name());
    let mut finding = card.finding(Rule::InvalidNode, card.span(), message);
    finding.label =
        Some(lacking.count()).filter(|&more| more > 0).map(|more| format!("and so do {more} more"));
    Some(finding.help("copy `data.inputParams` from a node of this kind that the editor has saved"))
}

/// Every node that no edge leads to is a start, unless it says that it is inside its parent.
fn other_roots(canvas: &Canvas, shape: &Shape, findings: &mut Vec<Finding>) {
    let Some(start) = shape.start.filter(|&start| canvas.incoming(start).next().is_none()) else { return };
    let named = canvas.loose_edges().map(|edge| edge.at("target").text());
    let explained: FxHashSet<_> =
        named.filter_map(|id| canvas.find(id).map(|_| id).or_else(|| Some(canvas.meant(id)?.id))).collect();
    for (position, card) in canvas.cards.iter().enumerate() {
        let is_root = canvas.incoming(position).next().is_none() && card.node.at("extent").text() != "parent";
        if !is_root || position == start || card.is_note() || explained.contains(card.id) {
            continue;
        }
        let message = format!(
            "no edge leads to `{}`, so every run fails with \"multiple starting nodes\"",
            card.name()
        );
        let finding = card.finding(Rule::UnreachableNode, card.span(), message).severity(Severity::Error);
        findings.push(match shape.scope[position] {
            Some(_) => {
                let edit = card
                    .node
                    .get("extent")
                    .map_or_else(|| card.node.insert("extent", "\"parent\""), |own| own.replace("parent"));
                finding
                    .help("a node inside an Iteration needs `\"extent\": \"parent\"`")
                    .fix(Fix::of_edits("add `extent`", [edit]))
            }
            None => finding.help("connect it, or delete it"),
        });
    }
}

fn crossings(canvas: &Canvas, shape: &Shape, findings: &mut Vec<Finding>) {
    let crossing = canvas.wires.iter().filter(|wire| shape.scope[wire.source] != shape.scope[wire.target]);
    let entered: FxHashSet<_> = crossing.clone().filter_map(|wire| shape.scope[wire.target]).collect();
    for wire in crossing {
        let (source, target) = (&canvas.cards[wire.source], &canvas.cards[wire.target]);
        let (own, other) = (target.name(), source.name());
        findings.push(match (shape.scope[wire.source], shape.scope[wire.target]) {
            (_, Some(iteration)) => {
                let name = canvas.cards[iteration].name();
                let message =
                    format!("this edge leads into `{name}`, so `{own}` also runs outside it, with no item");
                target
                    .finding(Rule::ScopeLeak, wire.span(), message)
                    .help("delete the edge: the steps inside start by themselves")
            }
            (Some(iteration), None) if !entered.contains(&iteration) => {
                let name = canvas.cards[iteration].name();
                let message = format!(
                    "`{own}` never runs: it waits for `{other}`, and no edge out of `{name}` is followed"
                );
                target
                    .finding(Rule::ScopeLeak, wire.span(), message)
                    .help(format!("start the edge at `{name}` itself"))
            }
            _ => continue,
        });
    }
}

fn misplaced(canvas: &Canvas, card: &Card) -> Option<Finding> {
    let parent = card.node.get("parentNode").filter(|parent| parent.is_truthy() && !card.is_note())?;
    let finding = |rule, message: String| card.finding(rule, parent.inner_span(), message);
    let Some(outer) = canvas.find(parent.text()).map(|outer| &canvas.cards[outer]) else {
        let message = format!("`{}` is inside `{}`, which is no node", card.name(), parent.text());
        return Some(
            finding(Rule::UnknownTarget, message)
                .help("name an Iteration, or delete `parentNode` and `extent`"),
        );
    };
    let then = match card.kind {
        _ if outer.kind != "iterationAgentflow" => return None,
        "iterationAgentflow" => "an Iteration inside another repeats nothing",
        "humanInputAgentflow" => {
            "a Human Input inside an Iteration ends its item without waiting for an answer"
        }
        _ => return None,
    };
    Some(finding(Rule::InvalidNode, then.into()).help(format!(
        "move `{}` out of `{}`",
        card.name(),
        outer.name()
    )))
}

/// Edges of one group do not wait for each other, though they may all be taken.
fn repeated_join(canvas: &Canvas, shape: &Shape, position: usize) -> Option<Finding> {
    shape.incoming(position).nth(1)?;
    let mut earlier = FxHashMap::default();
    let mut plain = shape.incoming(position).filter(|wire| !is_decision(&canvas.cards[wire.source]));
    let (first, second) = plain.find_map(|wire| {
        let route = shape.route[wire.source].map(|route| (route.source, route.target));
        Some((earlier.insert(route.ok_or(wire.source), wire)?, wire))
    })?;
    let card = &canvas.cards[position];
    if shape.groups[position] > 1 || shape.leads(position, second.source) != Some(false) {
        return None;
    }
    let (one, other) = (canvas.cards[first.source].name(), canvas.cards[second.source].name());
    let (message, help) = match first.source == second.source {
        true => {
            (format!("`{}` runs twice: two edges lead to it from `{one}`", card.name()), "delete one of them")
        }
        false => (
            format!(
                "`{}` runs twice: below a decision it does not wait for both `{one}` and `{other}`",
                card.name()
            ),
            "run the branches one after the other, or fork and join before the decision",
        ),
    };
    Some(
        card.finding(Rule::ParallelConflict, second.span(), message)
            .related(first.span(), "this edge starts it too")
            .help(help),
    )
}
