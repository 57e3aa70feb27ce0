//! The edges out of a card. A decision skips the first target of each output that it does not take.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use crate::diagnostic::{Finding, Rule};
use crate::frontend::flowise::builder::Chain;
use crate::frontend::flowise::canvas::Wire;
use crate::ir::{Action, Case, Edge, Exit, Expr, NodeId, Purpose, WrittenLoop};
use crate::source::Span;

/// How a card is left.
pub enum Exits {
    One,
    /// By the exit of its last node that stands at each output's number.
    Outputs(Vec<Exit>),
    /// Along its edges from `before`; and from `back` to where it jumps.
    Jump {
        before: NodeId,
        back: NodeId,
    },
}

pub struct Output {
    pub when: Expr,
    pub name: String,
    pub span: Span,
    pub purpose: Purpose,
}

impl Exits {
    /// Ends the card with a choice among outputs, of which the last is taken if no other is.
    pub fn branch(flow: &mut Flow, outputs: Vec<Output>, last_can_be_taken: bool) -> Self {
        let (shape, own) = (flow.shape, flow.builder.current);
        let mut targets = vec![None; outputs.len()];
        let mut is_miswired = false;
        for wire in shape.outgoing(own) {
            match shape.output_of(&wire).and_then(|output| targets.get_mut(output)) {
                Some(target) => *target = target.or(Some(wire.target)),
                None => is_miswired = true,
            }
        }
        let stays = |target: usize| shape.component[target] == shape.component[own];
        let is_in_loop = targets.iter().flatten().any(|&target| stays(target));
        let count = outputs.len();
        let mut cases = Vec::new();
        for (index, (Output { when, name, span, purpose }, target)) in
            outputs.into_iter().zip(targets).enumerate()
        {
            let is_last = index + 1 == count;
            if target.is_none() && !is_miswired && (!is_last || last_can_be_taken) {
                flow.builder.report(unwired(flow, &name, span));
            }
            let is_tested =
                purpose == Purpose::Route || is_last && flow.builder.card().kind == "conditionAgentflow";
            let purpose = match target {
                Some(target) if is_tested && is_in_loop && !stays(target) => Purpose::LoopExit,
                Some(_) if is_tested && is_in_loop => Purpose::Route,
                Some(_) => purpose,
                None => Purpose::Internal,
            };
            cases.push(Case { when: if is_last { Expr::constant(true) } else { when }, name, span, purpose });
        }
        flow.builder.push(Action::Branch(cases));
        Self::Outputs((0..count as u32).map(Exit::Case).collect())
    }
}

fn unwired(flow: &Flow, name: &str, span: Span) -> Finding {
    let reply = match flow.builder.card().kind {
        "conditionAgentflow" => "a blank reply",
        "humanInputAgentflow" => "the person's own answer as the reply",
        _ => "the model's choice as the reply",
    };
    Finding::new(
        Rule::UnwiredRoute,
        span,
        format!("route `{name}` has no edge, so the run ends there with {reply}"),
    )
    .help("connect it, to a Direct Reply if nothing is left to do")
}

pub fn connect(flow: &mut Flow, chain: Chain, exits: &Exits, chains: &[Option<Chain>]) {
    let (shape, own) = (flow.shape, flow.builder.current);
    let taken = match exits {
        Exits::One => shape.outgoing(own).map(|wire| (chain.last, Exit::Next, wire)).collect(),
        Exits::Jump { before, back } => {
            if let Some(target) = shape.jump[own].and_then(|target| chains[target]) {
                let card = flow.builder.card();
                let workflow = &mut flow.builder.workflow;
                workflow.connect(
                    *back,
                    Edge::new(Exit::Next, card.input("loopBackToNode").inner_span()),
                    target.first,
                );
                if shape.jump[own].is_some_and(|target| shape.component[target] == shape.component[own]) {
                    workflow.loops.push(WrittenLoop {
                        span: card.span(),
                        round: target.first,
                        add_cap: None,
                    });
                }
            }
            shape.outgoing(own).map(|wire| (*before, Exit::Next, wire)).collect()
        }
        Exits::Outputs(outputs) => {
            decide(flow, outputs).into_iter().map(|(exit, wire)| (chain.last, exit, wire)).collect::<Vec<_>>()
        }
    };
    for (from, exit, wire) in taken {
        let Some(target) = chains[wire.target] else { continue };
        let group = (shape.groups[wire.target] > 1).then(|| shape.group(own) as u32);
        flow.builder.workflow.connect(from, Edge { group, ..Edge::new(exit, wire.span()) }, target.first);
    }
}

/// The edges that each output takes.
fn decide<'a>(flow: &mut Flow<'_, 'a>, outputs: &[Exit]) -> Vec<(Exit, Wire<'a>)> {
    let (shape, own) = (flow.shape, flow.builder.current);
    let output_of = |wire: &Wire| shape.output_of(wire).filter(|&output| output < outputs.len());
    let mut firsts = vec![None; outputs.len()];
    // Each target that some output skips, with the outputs whose first edge leads to it.
    let mut skipped = FxHashMap::<usize, Vec<(usize, Wire)>>::default();
    for wire in shape.outgoing(own) {
        if let Some(output) = output_of(&wire).filter(|&output| firsts[output].is_none()) {
            firsts[output] = Some(wire);
            skipped.entry(wire.target).or_default().push((output, wire));
        }
    }
    let mut taken = Vec::new();
    for wire in shape.outgoing(own) {
        match skipped.get(&wire.target).map(Vec::as_slice) {
            Some([(output, _)]) => taken.push((outputs[*output], wire)),
            Some([(_, first), (_, second), ..]) if second.span() == wire.span() => {
                flow.builder.findings.push(always_skipped(flow, first, second));
            }
            Some(_) => {}
            None => {
                // Past a hundred outputs, a flow with such an edge on each would be quadratic.
                taken.extend(outputs.iter().take(100).map(|&exit| (exit, wire)));
                let finding = match output_of(&wire).and_then(|output| firsts[output]) {
                    Some(first) => second_edge(flow, &first, &wire),
                    None => stale_handle(flow, &wire, &firsts),
                };
                // With no outputs the node itself is at fault.
                if !outputs.is_empty() && !has_no_rows(flow) {
                    flow.builder.report(finding);
                }
            }
        }
    }
    taken
}

fn has_no_rows(flow: &Flow) -> bool {
    let card = flow.builder.card();
    card.kind == "conditionAgentflow" && !card.input("conditions").is_list()
}

fn always_skipped(flow: &Flow, first: &Wire, second: &Wire) -> Finding {
    let (own, target) = (flow.builder.card().name(), &flow.builder.canvas.cards[first.target]);
    let message = format!(
        "`{}` never runs from `{own}`: two outputs lead to it, and the one not taken skips it",
        target.name()
    );
    target
        .finding(Rule::JoinNeverFires, second.span(), message)
        .related(first.span(), "the other output")
        .help("merge the two routes into one, or put a node of its own on each")
}

fn second_edge(flow: &Flow, first: &Wire, wire: &Wire) -> Finding {
    let cards = &flow.builder.canvas.cards;
    let (own, target) = (flow.builder.card().name(), cards[wire.target].name());
    let message =
        format!("`{target}` runs whatever `{own}` decides: only the first edge of an output is ever skipped");
    Finding::new(Rule::UnconditionalRoute, wire.span(), message)
        .related(first.span(), "the first edge of this output")
        .help(format!("start this edge at `{}` instead", cards[first.target].name()))
}

fn stale_handle(flow: &Flow, wire: &Wire, firsts: &[Option<Wire>]) -> Finding {
    let (card, handle) = (flow.builder.card(), wire.handle());
    let target = flow.builder.canvas.cards[wire.target].name();
    let message =
        format!("`{target}` runs whatever `{}` decides: this edge is on none of its outputs", card.name());
    let span = if handle.is_null() { wire.span() } else { handle.inner_span() };
    let finding = Finding::new(Rule::UnconditionalRoute, span, message);
    let last = firsts.len().saturating_sub(1);
    let meant = match &*handle.text().rsplit(['-', '_']).next().unwrap_or_default().to_lowercase() {
        "proceed" | "approve" | "true" | "yes" => Some(0),
        "reject" | "false" | "no" | "else" | "default" => Some(last),
        number => number.parse().ok(),
    };
    let id = card.id;
    match meant.filter(|&output| firsts.get(output).is_some_and(Option::is_none)) {
        Some(output) => {
            let meant = format!("{id}-output-{output}");
            finding.did_you_mean(&meant, handle.replace(&meant))
        }
        None => finding.help(format!("set `sourceHandle` to one of `{id}-output-0` to `{id}-output-{last}`")),
    }
}
