//! Lowers each node by its kind.

mod assigner;
mod call;
mod code;
mod data;
mod http;
mod if_else;
mod iteration;
mod keys;
mod looping;
mod model;
mod platform;
mod recovery;
mod respond;
mod tool;

use super::canvas::{CardId, Kind};
use super::lower::{Builder, Lowered};
use crate::ir::{Exit, NodeId, Value, VarId, Variable};
use crate::source::Span;

/// What the nodes in a body, or at the top, need of what is around them.
#[derive(Clone, Copy)]
struct Surroundings {
    parent: Option<NodeId>,
    /// Takes what end and answer nodes give.
    responses: VarId,
    /// Set by a `loop-end` node.
    has_broken: Option<VarId>,
}

/// Gives each node's lowering, in the order of the canvas.
pub fn lower_all<'a>(builder: &mut Builder<'a>) -> Vec<Lowered<'a>> {
    let canvas = builder.canvas;
    let initial = Value::record::<&str>([]);
    let responses =
        builder.workflow.add_variable(Variable { initial, ..Variable::new("outputs", Span::default()) });
    builder.workflow.output = responses.into();
    let top = Surroundings { parent: None, responses, has_broken: None };
    let mut inside = vec![top; canvas.cards.len()];
    let mut contents = vec![Vec::new(); canvas.cards.len()];
    let mut order: Vec<CardId> = (0..canvas.cards.len()).collect();
    for &card in &order {
        canvas.outwards(canvas.cards[card].parent).for_each(|container| contents[container].push(card));
    }
    order.sort_by_cached_key(|&card| canvas.outwards(Some(card)).count());
    let mut lowered = Vec::with_capacity(order.len());
    let mut later = Later::default();
    for card in order {
        let around = canvas.cards[card].parent.map_or(top, |parent| inside[parent]);
        (builder.current, builder.scope, builder.parent) = (card, canvas.cards[card].parent, around.parent);
        builder.has_read_secret = false;
        keys::check(builder);
        let own = match builder.card().kind {
            Kind::Iteration => iteration::lower(builder, &contents[card], around, &mut inside[card]),
            Kind::Loop => {
                looping::lower(builder, &contents[card], around, &mut inside[card], &mut later.rounds)
            }
            _ => lower_leaf(builder, around, &mut later.replies),
        };
        let first = &mut builder.workflow.graph[own.first];
        (first.is_visit, first.is_step) = [canvas.cards[card].kind != Kind::Marker; 2].into();
        lowered.push((card, recovery::lower(builder, own)));
    }
    lowered.sort_unstable_by_key(|&(card, _)| card);
    let mut lowered: Vec<_> = lowered.into_iter().map(|(_, own)| own).collect();
    for (card, own) in lowered.iter_mut().enumerate() {
        if_else::record_choice(builder, card, own);
        if let Some(start) = canvas.cards[card].body_start {
            later.bodies.extend(inside[card].parent.map(|body| (body, start)));
        }
    }
    later.finish(builder, &contents, &lowered);
    lowered
}

/// What can be lowered only once every node is there, and every read is known.
#[derive(Default)]
struct Later {
    replies: Vec<call::Reply>,
    /// Each loop, with the node that starts its rounds.
    rounds: Vec<(CardId, NodeId)>,
    /// Each for-each or block, with the node at which its body starts.
    bodies: Vec<(NodeId, CardId)>,
}

impl Later {
    fn finish(self, builder: &mut Builder, contents: &[Vec<CardId>], lowered: &[Lowered]) {
        for reply in self.replies {
            reply.unpack(builder);
        }
        for (card, round) in self.rounds {
            looping::clear_each_round(builder, round, &contents[card]);
        }
        for (body, start) in self.bodies {
            builder.workflow.connect(body, Exit::Body, lowered[start].first);
        }
        builder.admit_system_inputs();
    }
}

fn lower_leaf<'a>(
    builder: &mut Builder<'a>,
    around: Surroundings,
    replies: &mut Vec<call::Reply>,
) -> Lowered<'a> {
    let call = match builder.card().kind {
        Kind::Start | Kind::Marker | Kind::Iteration | Kind::Loop => return builder.just(Vec::new()),
        Kind::End => return respond::end(builder, around.responses),
        Kind::Answer => return respond::answer(builder, around.responses),
        Kind::Template => return data::template(builder),
        Kind::Aggregator => return data::aggregator(builder),
        Kind::ListOperator => return data::list_operator(builder),
        Kind::Assigner => return assigner::lower(builder),
        Kind::IfElse => return if_else::lower(builder),
        Kind::LoopEnd => return looping::end(builder, around.has_broken),
        Kind::Llm => model::llm(builder),
        Kind::Classifier => model::classifier(builder),
        Kind::Extractor => model::extractor(builder),
        Kind::Code => code::lower(builder),
        Kind::Tool => tool::tool(builder),
        Kind::Agent => tool::agent(builder),
        Kind::Http => http::lower(builder),
        Kind::HumanInput => platform::human_input(builder),
        Kind::Retrieval => return platform::retrieval(builder, replies),
        Kind::Indexing | Kind::DocumentExtractor | Kind::Trigger => platform::service(builder),
        Kind::Unknown => platform::unknown(builder),
    };
    call::lower(builder, call, replies)
}
