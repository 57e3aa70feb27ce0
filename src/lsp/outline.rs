//! The declarations of a file, nested as they are written.

use std::cmp::Reverse;
use std::iter::Peekable;

use gen_lsp_types::{DocumentSymbol, SymbolKind as Icon};

use super::document::View;
use crate::frontend::index::{Symbol, SymbolKind};
use crate::source::Span;

pub fn of(view: &View) -> Vec<DocumentSymbol> {
    let is_declared = |symbol: &&Symbol| !symbol.definition.is_empty() && !symbol.name.trim().is_empty();
    let mut symbols: Vec<_> = view.checked.index.symbols.iter().filter(is_declared).collect();
    symbols.sort_by_key(|symbol| (extent(symbol).start, Reverse(extent(symbol).end)));
    within(view, Span::new(0, view.source.text().len() + 1), &mut symbols.into_iter().peekable())
}

/// Takes the symbols that lie inside `outer`.
fn within<'a>(
    view: &View,
    outer: Span,
    symbols: &mut Peekable<impl Iterator<Item = &'a Symbol>>,
) -> Vec<DocumentSymbol> {
    let mut level = Vec::new();
    while let Some(symbol) = symbols.next_if(|symbol| outer.covers(extent(symbol)) && outer != extent(symbol))
    {
        let children = within(view, extent(symbol), symbols);
        level.push(DocumentSymbol::new(
            symbol.name.clone(),
            (!symbol.detail.is_empty()).then(|| symbol.detail.clone()),
            icon(symbol.kind),
            None,
            None,
            view.places.range(extent(symbol)),
            view.places.range(symbol.definition),
            (!children.is_empty()).then_some(children),
        ));
    }
    level
}

/// Editors refuse an outline in which a name lies outside its declaration.
fn extent(symbol: &Symbol) -> Span {
    if symbol.extent.is_empty() { symbol.definition } else { symbol.extent.to(symbol.definition) }
}

fn icon(kind: SymbolKind) -> Icon {
    match kind {
        SymbolKind::Node => Icon::Object,
        SymbolKind::Variable => Icon::Variable,
        SymbolKind::Workflow => Icon::Function,
        SymbolKind::Tool => Icon::Interface,
        SymbolKind::Type => Icon::Struct,
    }
}
