//! A chatflow or a supervisor flow, whose edges plug parts together and are no control flow.

use super::builder::Builder;
use super::model;
use crate::diagnostic::Rule;
use crate::ir::{Argument, Exit};

/// The whole flow is one agent that only the platform can run.
pub fn lower(builder: &mut Builder) {
    let canvas = builder.canvas;
    let is_last =
        |&card: &usize| canvas.outgoing(card).next().is_none() && canvas.incoming(card).next().is_some();
    let last = (0..canvas.cards.len()).find(is_last).unwrap_or(0);
    let card = &canvas.cards[last];
    let message =
        "this flow has no Start node of Agentflow V2 or Sequential Agents, so it counts as one call";
    let finding = card.finding(Rule::UnknownNodeType, card.kind_node.span(), message);
    builder.findings.push(finding.help("only its ids and edges are checked"));
    builder.begin(last);
    let arguments = vec![Argument::new("question", builder.question.into())];
    let result = builder.temporary("output");
    builder.call(card.call(model::other_flow(card.kind), arguments, result));
    let chain = builder.end();
    builder.workflow.connect(builder.workflow.entry, Exit::Next, chain.first);
    builder.workflow.output = model::content(result);
}
