//! Gathers the editor's index.

use rustc_hash::FxHashMap;

use super::canvas::Canvas;
use crate::frontend::Index;
use crate::frontend::index::{Offer, OfferKind, Symbol, SymbolKind};
use crate::frontend::tree::Node;
use crate::source::Span;

/// Stays empty unless an editor asks. The first symbols are the cards, in order.
#[derive(Default)]
pub struct Names {
    is_wanted: bool,
    index: Index,
    keys: FxHashMap<String, usize>,
}

impl Names {
    pub fn new(canvas: &Canvas, is_wanted: bool) -> Self {
        let mut names = Self { is_wanted, ..Self::default() };
        if !is_wanted {
            return names;
        }
        for card in &canvas.cards {
            let detail = card.title.unwrap_or(card.kind).into();
            names.define(card.id, SymbolKind::Node, detail, card.span(), card.node.span());
        }
        for (position, card) in canvas.cards.iter().enumerate() {
            let slots = ["inputParams", "inputAnchors", "outputAnchors"].map(|key| card.data.at(key).items());
            let slots = slots.into_iter().flatten().flat_map(|slot| slot.at("options").items().chain([slot]));
            slots.chain([card.data]).for_each(|slot| names.id_in(position, slot.at("id")));
            let tabs = card.inputs.entries().filter(|(key, _)| key.text().contains("Tab_"));
            tabs.for_each(|(key, _)| names.id_in(position, key));
            let parent = card.node.at("parentNode");
            if let Some(card) = canvas.find(parent.text()) {
                names.id_in(card, parent);
            }
        }
        for wire in &canvas.wires {
            ["source", "sourceHandle"].iter().for_each(|key| names.id_in(wire.source, wire.node.at(key)));
            ["target", "targetHandle"].iter().for_each(|key| names.id_in(wire.target, wire.node.at(key)));
        }
        names
    }

    fn define(&mut self, name: &str, kind: SymbolKind, detail: String, definition: Span, extent: Span) {
        let references = Vec::new();
        self.index.symbols.push(Symbol {
            name: name.into(),
            kind,
            detail,
            definition,
            extent,
            scope: None,
            references,
        });
    }

    /// Notes a card's id where a string holds it, such as a handle.
    pub fn id_in(&mut self, card: usize, string: Node) {
        let Some(symbol) = self.index.symbols.get_mut(card) else { return };
        let found = string.text().find(&symbol.name);
        symbol.references.extend(found.map(|at| string.snippet().span(at..at + symbol.name.len())));
    }

    pub fn card_at(&mut self, card: usize, span: Span) {
        if let Some(symbol) = self.index.symbols.get_mut(card) {
            symbol.references.push(span);
        }
    }

    /// Notes a key of the state. Its first place is its definition.
    pub fn key_at(&mut self, key: &str, span: Span) {
        match self.keys.get(key) {
            Some(&symbol) => self.index.symbols[symbol].references.push(span),
            None if self.is_wanted => {
                self.keys.insert(key.into(), self.index.symbols.len());
                self.define(key, SymbolKind::Variable, "flow state".into(), span, span);
            }
            None => {}
        }
    }

    pub fn offer<'w>(&mut self, within: Node, kind: OfferKind, words: impl Iterator<Item = &'w str>) {
        if self.is_wanted && (within.is_map() || within.is_list()) {
            self.index.offers.push(Offer {
                span: within.span(),
                kind,
                words: words.map(String::from).collect(),
            });
        }
    }

    pub fn finish(mut self, index: &mut Index) {
        for symbol in &mut self.index.symbols {
            symbol.references.sort_unstable();
            symbol.references.dedup();
            symbol.references.retain(|&span| span != symbol.definition);
        }
        index.symbols.append(&mut self.index.symbols);
        index.offers.append(&mut self.index.offers);
    }
}
