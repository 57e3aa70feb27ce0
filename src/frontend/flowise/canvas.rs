//! The nodes and edges of a flow, as they are drawn.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::tree::{Node, suggest};
use crate::ir::{Argument, Call, Callee, VarId};
use crate::source::Span;

/// How many cards are searched for one that was meant, so that a fault in each takes linear time.
pub const MOST_SEARCHED: usize = 500;

/// A node on the canvas. Cards are known by their position in the file.
pub struct Card<'a> {
    pub node: Node<'a>,
    pub id: &'a str,
    pub kind: &'a str,
    pub kind_node: Node<'a>,
    pub title: Option<&'a str>,
    pub data: Node<'a>,
    pub inputs: Node<'a>,
}

/// An edge between two cards that exist.
#[derive(Clone, Copy)]
pub struct Wire<'a> {
    pub node: Node<'a>,
    pub source: usize,
    pub target: usize,
}

pub struct Canvas<'a> {
    pub root: Node<'a>,
    pub cards: Vec<Card<'a>>,
    pub wires: Vec<Wire<'a>>,
    ids: FxHashMap<&'a str, usize>,
    outgoing: Vec<Vec<usize>>,
    incoming: Vec<Vec<usize>>,
}

impl<'a> Card<'a> {
    fn read(node: Node<'a>) -> Self {
        let data = node.at("data");
        Self {
            node,
            id: node.at("id").text(),
            kind: data.at("name").text(),
            kind_node: data.at("name"),
            title: data.at("label").str().filter(|label| !label.is_empty()),
            data,
            inputs: data.at("inputs"),
        }
    }

    pub fn name(&self) -> &'a str {
        self.title.unwrap_or(self.id)
    }

    pub fn span(&self) -> Span {
        self.node.at("id").inner_span()
    }

    pub fn input(&self, key: &str) -> Node<'a> {
        self.inputs.at(key)
    }

    pub fn is_note(&self) -> bool {
        self.kind.starts_with("stickyNote")
    }

    /// What the node's saved copy of its schema says of an input.
    pub fn saved_param(&self, key: &str) -> Option<Node<'a>> {
        self.data.at("inputParams").items().find(|param| param.at("name").text() == key)
    }

    pub fn finding(&self, rule: Rule, span: Span, message: impl Into<String>) -> Finding {
        Finding::new(rule, span, message).node(self.id, self.title)
    }

    pub fn call(&self, callee: Callee, arguments: Vec<Argument>, result: VarId) -> Call {
        Call::new(callee, self.id, arguments, result)
    }
}

impl<'a> Wire<'a> {
    pub fn handle(&self) -> Node<'a> {
        self.node.at("sourceHandle")
    }

    pub fn span(&self) -> Span {
        self.node.at("target").inner_span()
    }
}

impl<'a> Canvas<'a> {
    /// `None` if no node has a kind.
    pub fn read(root: Node<'a>) -> Option<Self> {
        let mut cards = Vec::new();
        let mut ids = FxHashMap::default();
        for card in root.at("nodes").items().map(Card::read).filter(Self::is_whole) {
            ids.entry(card.id).or_insert_with(|| {
                cards.push(card);
                cards.len() - 1
            });
        }
        let (mut outgoing, mut incoming) = (vec![Vec::new(); cards.len()], vec![Vec::new(); cards.len()]);
        let mut wires = Vec::new();
        for node in root.at("edges").items() {
            let end = |key| ids.get(node.at(key).text()).copied();
            let Some((source, target)) = end("source").zip(end("target")) else { continue };
            outgoing[source].push(wires.len());
            incoming[target].push(wires.len());
            wires.push(Wire { node, source, target });
        }
        (!cards.is_empty()).then_some(Self { root, cards, wires, ids, outgoing, incoming })
    }

    fn is_whole(card: &Card) -> bool {
        !card.id.is_empty() && !card.kind.is_empty()
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.ids.get(id).copied()
    }

    /// The card that a name which is no id stands for: by its title, or by a slip.
    pub fn meant(&self, name: &str) -> Option<&Card<'a>> {
        let cards = || self.cards.iter().take(MOST_SEARCHED).filter(|card| !card.is_note());
        let titled = cards().find(|card| card.title.is_some_and(|title| title.eq_ignore_ascii_case(name)));
        titled.or_else(|| Some(&self.cards[self.find(words::closest(name, cards().map(|card| card.id))?)?]))
    }

    pub fn outgoing(&self, card: usize) -> impl Iterator<Item = Wire<'a>> + Clone {
        self.outgoing[card].iter().map(|&wire| self.wires[wire])
    }

    pub fn incoming(&self, card: usize) -> impl Iterator<Item = Wire<'a>> + Clone {
        self.incoming[card].iter().map(|&wire| self.wires[wire])
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = usize> {
        (0..self.cards.len()).filter(move |&card| self.cards[card].kind == kind)
    }

    /// The edges that name a node which does not exist.
    pub fn loose_edges(&self) -> impl Iterator<Item = Node<'a>> {
        let is_loose =
            |edge: &Node| ["source", "target"].iter().any(|end| self.find(edge.at(end).text()).is_none());
        self.root.at("edges").items().filter(is_loose)
    }

    pub fn check(&self, findings: &mut Vec<Finding>) {
        if !self.root.at("edges").is_list() {
            let span = self.root.entry("nodes").map_or_else(Span::default, |(key, _)| key.span());
            let finding =
                Finding::new(Rule::InvalidNode, span, "the flow has no list of `edges`, so every run fails");
            findings.push(finding.help("add `\"edges\": []` beside `nodes`"));
        }
        if self.root.at("nodes").items().len() > self.cards.len() {
            findings
                .extend(self.root.at("nodes").items().filter_map(|node| self.why_dropped(Card::read(node))));
        }
        for edge in self.loose_edges() {
            let ends = [("source", "target"), ("target", "source")];
            let loose = ends.into_iter().find(|(end, _)| self.find(edge.at(end).text()).is_none());
            findings.extend(loose.map(|(end, other)| self.loose_end(edge, end, other)));
        }
    }

    fn why_dropped(&self, card: Card) -> Option<Finding> {
        if !Self::is_whole(&card) {
            let key = if card.id.is_empty() { "id" } else { "data.name" };
            let finding = Finding::new(
                Rule::InvalidNode,
                card.span(),
                format!("this node has no `{key}`, so it cannot run"),
            );
            return Some(finding.help(format!("add `{key}`, or delete the node")));
        }
        let first = &self.cards[self.find(card.id)?];
        let message = format!("two nodes have the id `{}`, and only the first ever runs", card.id);
        let finding =
            card.finding(Rule::DuplicateId, card.span(), message).related(first.span(), "the first");
        (first.span() != card.span()).then(|| finding.help("give this one an id of its own"))
    }

    fn loose_end(&self, edge: Node, end: &str, other: &str) -> Finding {
        let named = edge.at(end);
        let way = if end == "source" { "comes from" } else { "leads to" };
        let message = format!("this edge {way} `{}`, which is no node, so no run follows it", named.text());
        let mut finding = Finding::new(Rule::UnknownTarget, named.inner_span(), message);
        if let Some(card) = self.find(edge.at(other).text()).map(|card| &self.cards[card]) {
            finding = finding.node(card.id, card.title);
        }
        match self.meant(named.text()).filter(|meant| meant.id != edge.at(other).text()) {
            Some(meant) => suggest(finding, named, meant.id),
            None => finding.help("delete the edge, or add the node"),
        }
    }
}
