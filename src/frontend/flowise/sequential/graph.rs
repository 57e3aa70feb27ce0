//! Which cards are control flow, and in what order. The engine takes that from each card's inputs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::frontend::flowise::builder::Builder;
use crate::frontend::flowise::canvas::{Canvas, Card};
use crate::frontend::tree::Node;
use crate::ir::{Edge, Exit, NodeId};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Start,
    /// A node of the compiled graph.
    Worker,
    Condition,
    Loop,
    End,
}

pub struct Graph<'a> {
    canvas: &'a Canvas<'a>,
    /// `None` for models, tools, memory and notes.
    pub roles: Vec<Option<Role>>,
    pub start: Option<usize>,
    pub before: Vec<Vec<usize>>,
    pub next: Vec<Vec<usize>>,
    /// The first connected worker of each name.
    pub named: FxHashMap<String, usize>,
    /// Where each edge is drawn.
    spans: FxHashMap<(usize, usize), Span>,
}

/// An edge of the IR, from a node of one card to another card.
pub struct Link {
    pub from: NodeId,
    pub edge: Edge,
    pub to: usize,
}

fn role(card: &Card) -> Option<Role> {
    Some(match card.kind {
        "seqStart" => Role::Start,
        "seqCondition" | "seqConditionAgent" => Role::Condition,
        "seqLoop" => Role::Loop,
        "seqEnd" => Role::End,
        "seqState" => return None,
        other => other.starts_with("seq").then_some(Role::Worker)?,
    })
}

/// The input that names a worker.
pub fn name_input<'a>(card: &Card<'a>) -> Node<'a> {
    card.input(match card.kind {
        "seqAgent" => "agentName",
        "seqLLMNode" => "llmNodeName",
        "seqToolNode" => "toolNodeName",
        "seqCustomFunction" => "functionName",
        _ => "seqExecuteFlowName",
    })
}

/// A name as the compiled graph has it.
pub fn folded(name: &str) -> String {
    name.to_lowercase().replace(char::is_whitespace, "_")
}

/// The cards that an input names as `{{id.data.instance}}`, each with its string.
pub fn plugged<'a>(canvas: &Canvas, input: Node<'a>) -> impl Iterator<Item = (usize, Node<'a>)> {
    input.items().chain([input]).filter_map(|string| Some((instance(canvas, string.text())?, string)))
}

pub fn instance(canvas: &Canvas, text: &str) -> Option<usize> {
    canvas.find(text.strip_prefix("{{")?.strip_suffix(".data.instance}}")?)
}

pub fn predecessors<'a>(card: &Card<'a>) -> Node<'a> {
    card.input(if card.kind == "seqToolNode" { "llmNode" } else { "sequentialNode" })
}

impl<'a> Graph<'a> {
    pub fn of(canvas: &'a Canvas<'a>) -> Self {
        let roles: Vec<_> = canvas.cards.iter().map(role).collect();
        let (mut before, mut next) = (vec![Vec::new(); roles.len()], vec![Vec::new(); roles.len()]);
        let mut seen = FxHashSet::default();
        for (position, card) in canvas.cards.iter().enumerate().filter(|&(card, _)| roles[card].is_some()) {
            for (source, _) in plugged(canvas, predecessors(card)) {
                if roles[source].is_some() && seen.insert((source, position)) {
                    before[position].push(source);
                    next[source].push(position);
                }
            }
        }
        let mut named = FxHashMap::default();
        for card in
            (0..roles.len()).filter(|&card| roles[card] == Some(Role::Worker) && !before[card].is_empty())
        {
            named.entry(folded(name_input(&canvas.cards[card]).text())).or_insert(card);
        }
        let spans = canvas.wires.iter().map(|wire| ((wire.source, wire.target), wire.span())).collect();
        Self { canvas, start: canvas.of_kind("seqStart").next(), roles, before, next, named, spans }
    }

    pub fn jump(&self, card: usize) -> Option<usize> {
        let name =
            (self.roles[card] == Some(Role::Loop)).then(|| self.canvas.cards[card].input("loopToName"))?;
        self.named.get(&folded(name.text())).copied()
    }

    pub fn is_tool_node(&self, card: usize) -> bool {
        self.canvas.cards[card].kind == "seqToolNode"
    }

    pub fn is_plain_worker(&self, card: usize) -> bool {
        self.roles[card] == Some(Role::Worker) && !self.is_tool_node(card)
    }

    /// The edge from the card `source`, whose node is `from`, to the card `to`.
    pub fn link(&self, source: usize, from: NodeId, exit: Exit, to: usize) -> Link {
        // A node waits for all the plain nodes before it, but for no Start or Condition.
        let waits = matches!(self.roles[to], Some(Role::Worker | Role::Loop)) && !self.is_tool_node(to);
        let is_awaited = waits && self.roles[source] == Some(Role::Worker) && self.before[to].len() > 1;
        let span = self.spans.get(&(source, to)).copied().unwrap_or_default();
        Link { from, edge: Edge { group: is_awaited.then_some(source as u32), ..Edge::new(exit, span) }, to }
    }

    /// The edges that the card being lowered always takes.
    pub fn onward(&self, builder: &mut Builder) -> Vec<Link> {
        let (own, from) = (builder.current, builder.last());
        let plain = self.next[own].iter().filter(|&&next| !self.is_tool_node(next));
        plain.map(|&next| self.link(own, from, Exit::Next, next)).collect()
    }

    /// Notes the ids in the inputs of the card being lowered.
    pub fn index(&self, builder: &mut Builder) {
        if !builder.context.wants_index {
            return;
        }
        for (_, input) in builder.card().inputs.entries() {
            plugged(self.canvas, input).for_each(|(card, string)| builder.names.id_in(card, string));
        }
    }
}

/// Whether a card's editor shows the tab of this input, and not the table beside it.
pub fn has_tab(card: &Card, identifier: &str, tab: &str) -> bool {
    card.input(&format!("{identifier}_{}", card.id)).text().starts_with(tab)
}
