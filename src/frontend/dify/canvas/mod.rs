//! The nodes and edges of a file, before any is lowered.

mod kind;
mod nesting;
mod wires;

use rustc_hash::FxHashMap;

use super::fixes;
use crate::diagnostic::{Finding, Rule};
use crate::frontend::tree::Node;
pub use kind::Kind;
pub use wires::Wire;

/// A place in [`Canvas::cards`].
pub type CardId = usize;

/// A node as it stands on the canvas.
pub struct Card<'a> {
    pub id: &'a str,
    pub kind: Kind,
    pub title: Option<&'a str>,
    /// Its item in the list of nodes.
    pub entry: Node<'a>,
    pub data: Node<'a>,
    /// The iteration or loop whose body it is in.
    pub parent: Option<CardId>,
    /// Where its body starts, if it is a container.
    pub body_start: Option<CardId>,
    /// The edges that leave it.
    pub wires: Vec<Wire<'a>>,
    /// Whether no edges lead to it from a root, as for a draft that was left on the canvas.
    pub is_cut_off: bool,
}

pub struct Canvas<'a> {
    pub root: Node<'a>,
    pub cards: Vec<Card<'a>>,
    by_id: FxHashMap<&'a str, CardId>,
    /// Whether a node or edge was too broken to keep.
    pub is_incomplete: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ErrorStrategy {
    FailBranch,
    DefaultValue,
}

impl<'a> Canvas<'a> {
    pub fn read(root: Node<'a>, findings: &mut Vec<Finding>) -> Self {
        let mut canvas = Self { root, cards: Vec::new(), by_id: FxHashMap::default(), is_incomplete: false };
        for entry in canvas.graph().at("nodes").items() {
            if entry.at("type").text() != "custom-note" {
                canvas.add_card(entry, findings);
            }
        }
        nesting::resolve(&mut canvas, findings);
        wires::read(&mut canvas, findings);
        canvas.mark_cut_off();
        canvas
    }

    pub fn graph(&self) -> Node<'a> {
        self.root.at("workflow").at("graph")
    }

    pub fn find(&self, id: &str) -> Option<CardId> {
        self.by_id.get(id).copied()
    }

    pub fn ids(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.cards.iter().map(|card| card.id)
    }

    /// A container and those around it, innermost first.
    pub fn outwards(&self, scope: Option<CardId>) -> impl Iterator<Item = CardId> {
        std::iter::successors(scope, |&card| self.cards[card].parent)
    }

    /// Helps with an id that names no node. Ids that are times are all alike, so none is suggested.
    pub fn ids_like(&self, written: &str) -> impl Iterator<Item = &'a str> + Clone {
        let is_time = written.starts_with(|first: char| first.is_ascii_digit()) && written.len() > 9;
        self.ids().take(if is_time { 0 } else { usize::MAX })
    }

    fn mark_cut_off(&mut self) {
        let mut pending: Vec<_> =
            (0..self.cards.len()).filter(|&card| self.cards[card].kind.is_root()).collect();
        if self.is_incomplete || pending.is_empty() {
            return;
        }
        self.cards.iter_mut().for_each(|card| card.is_cut_off = true);
        while let Some(card) = pending.pop().map(|card| &mut self.cards[card]) {
            if std::mem::take(&mut card.is_cut_off) {
                pending.extend(card.wires.iter().map(|wire| wire.target).chain(card.body_start));
            }
        }
    }

    fn add_card(&mut self, entry: Node<'a>, findings: &mut Vec<Finding>) {
        let (id, data) = (entry.at("id"), entry.at("data"));
        let title = Some(data.at("title").text().trim()).filter(|title| !title.is_empty());
        let kind = Kind::named(data.at("type").text());
        let card = Card {
            id: id.text(),
            kind,
            title,
            entry,
            data,
            parent: None,
            body_start: None,
            wires: vec![],
            is_cut_off: false,
        };
        if id.is_null() || card.id.is_empty() {
            self.is_incomplete = true;
            let finding = Finding::new(Rule::InvalidNode, entry.span(), "Dify refuses a node with no `id`");
            return findings.push(finding.help("give it an `id` that no other node has"));
        }
        findings.extend(fixes::unquoted(id).map(|finding| card.claim(finding)));
        if let Some(first) = self.find(card.id) {
            self.is_incomplete = true;
            let message = format!("two nodes have the id `{}`, so Dify refuses the workflow", card.id);
            let finding = Finding::new(Rule::DuplicateId, id.span(), message)
                .related(self.cards[first].entry.at("id").span(), "the first")
                .help("give one of them another id");
            return findings.push(card.claim(finding));
        }
        self.by_id.insert(card.id, self.cards.len());
        self.cards.push(card);
    }
}

impl<'a> Card<'a> {
    /// What its author calls it.
    pub fn name(&self) -> &'a str {
        self.title.unwrap_or(self.id)
    }

    /// Names this node as the place of a finding.
    pub fn claim(&self, finding: Finding) -> Finding {
        finding.node(self.id, self.title)
    }

    pub fn is_first_assigner(&self) -> bool {
        let has_target = || self.data.get("assigned_variable_selector").is_some();
        self.kind == Kind::Assigner && self.data.at("version").text() != "2" && has_target()
    }

    pub fn error_strategy(&self) -> Option<ErrorStrategy> {
        match self.data.at("error_strategy").text() {
            "fail-branch" => Some(ErrorStrategy::FailBranch),
            "default-value" => Some(ErrorStrategy::DefaultValue),
            _ => None,
        }
    }
}
