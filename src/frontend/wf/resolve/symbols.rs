//! Gathers the editor's index, if one is wanted.

use rustc_hash::FxHashMap;

use crate::frontend::Index;
use crate::frontend::index::{Offer, OfferKind, Symbol, SymbolKind};
use crate::frontend::wf::ast::Name;
use crate::source::Span;

pub struct Symbols {
    is_wanted: bool,
    index: Index,
    /// `(definition, use)`. A use may come before its definition.
    references: Vec<(Span, Span)>,
}

#[derive(Clone, Copy)]
pub struct Mark([usize; 3]);

impl Symbols {
    pub fn new(is_wanted: bool) -> Self {
        Self { is_wanted, index: Index::default(), references: Vec::new() }
    }

    pub fn define(
        &mut self,
        name: Name,
        kind: SymbolKind,
        extent: Span,
        scope: Option<Span>,
        detail: impl FnOnce() -> String,
    ) {
        if self.is_wanted && !name.text.is_empty() {
            let (name, definition, detail) = (name.text.into(), name.span, detail());
            self.index.symbols.push(Symbol {
                name,
                kind,
                detail,
                definition,
                extent,
                scope,
                references: Vec::new(),
            });
        }
    }

    pub fn refer(&mut self, definition: Span, reference: Span) {
        if self.is_wanted {
            self.references.push((definition, reference));
        }
    }

    pub fn offer(&mut self, span: Span, words: impl FnOnce() -> Vec<String>) {
        self.offer_as(OfferKind::Word, span, words);
    }

    pub fn offer_as(&mut self, kind: OfferKind, span: Span, words: impl FnOnce() -> Vec<String>) {
        if self.is_wanted {
            self.index.offers.push(Offer { span, kind, words: words() });
        }
    }

    pub fn mark(&self) -> Mark {
        Mark([self.index.symbols.len(), self.index.offers.len(), self.references.len()])
    }

    pub fn go_back_to(&mut self, Mark([symbols, offers, references]): Mark) {
        self.index.symbols.truncate(symbols);
        self.index.offers.truncate(offers);
        self.references.truncate(references);
    }

    pub fn into_index(mut self) -> Index {
        let mut symbols: FxHashMap<_, _> =
            self.index.symbols.iter_mut().map(|symbol| (symbol.definition, symbol)).collect();
        for (definition, reference) in self.references {
            if let Some(symbol) = symbols.get_mut(&definition) {
                symbol.references.push(reference);
            }
        }
        self.index
    }
}
