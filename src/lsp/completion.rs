//! What may be typed at the cursor.

use gen_lsp_types::{CompletionItem, CompletionItemKind, TextEdit};
use rustc_hash::FxHashSet;

use super::document::View;
use crate::frontend::Format;
use crate::frontend::index::{Index, OfferKind, SymbolKind};
use crate::source::Span;

struct Cursor {
    offset: usize,
    /// The end of what comes before the word that is being typed, for a line that is new to its node.
    anchor: usize,
    /// Whether a key or a parameter could start here.
    is_at_key: bool,
}

/// The nearest first: parameters and keys of the innermost place, then names.
pub fn at(view: &View, offset: usize) -> Vec<CompletionItem> {
    let text = view.source.text();
    let before = text[..offset].trim_end_matches(is_in_word);
    let lead = before.trim_end_matches([' ', '\t', '-', '"', '\'']);
    let is_at_key = lead.ends_with(['\n', '\r', ',', '('])
        || (view.checked.format != Format::Wf && lead.ends_with('{') && !lead.ends_with("{{"));
    let cursor = Cursor { offset, anchor: before.trim_end().len(), is_at_key };
    let mut items = offered(&view.checked.index, &cursor);
    if let Some((old, index)) = view.last_whole {
        // What has been typed since is in no index, so the cursor counts as where the typing began.
        let same = old.bytes().zip(text.bytes()).take_while(|(old, new)| old == new).count();
        items.extend(offered(
            index,
            &Cursor { offset: offset.min(same), anchor: cursor.anchor.min(same), is_at_key },
        ));
    }
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.label.clone()));
    // An editor replaces one word, so a name with dots says that it stands for all that is typed of it.
    let path = before.trim_end_matches(|character| is_in_word(character) || character == '.');
    let range = view.places.range(Span::new(path.len(), offset));
    for (rank, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{rank:06}"));
        if item.label.contains('.') {
            item.text_edit = Some(TextEdit { range, new_text: item.label.clone() }.into());
        }
    }
    items
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn offered(index: &Index, cursor: &Cursor) -> Vec<CompletionItem> {
    let item = |label: &str, kind, detail: &str| CompletionItem {
        label: label.into(),
        kind: Some(kind),
        detail: (!detail.is_empty()).then(|| detail.into()),
        ..CompletionItem::default()
    };
    let mut offers: Vec<_> = (index.offers.iter())
        .filter(|offer| offer.span.touches(cursor.offset) || offer.span.touches(cursor.anchor))
        .filter(|offer| cursor.is_at_key || offer.kind == OfferKind::Word)
        .collect();
    offers.sort_by_key(|offer| offer.span.range().len());
    let (words, keys): (Vec<_>, Vec<_>) = offers.into_iter().partition(|offer| offer.kind == OfferKind::Word);
    let keys = keys.into_iter().flat_map(|offer| {
        let kind = if offer.kind == OfferKind::Key {
            CompletionItemKind::Property
        } else {
            CompletionItemKind::Field
        };
        offer.words.iter().map(move |word| item(word, kind, ""))
    });
    let is_in = |scope: Span| scope.touches(cursor.offset);
    let names = (index.symbols.iter())
        .filter(|symbol| symbol.scope.is_none_or(is_in) && !symbol.name.is_empty())
        .map(|symbol| item(&symbol.name, kind_of(symbol.kind), &symbol.detail));
    let words = words
        .into_iter()
        .flat_map(|offer| &offer.words)
        .map(|word| item(word, CompletionItemKind::Keyword, ""));
    keys.chain(names).chain(words).collect()
}

fn kind_of(kind: SymbolKind) -> CompletionItemKind {
    match kind {
        SymbolKind::Node => CompletionItemKind::Reference,
        SymbolKind::Variable => CompletionItemKind::Variable,
        SymbolKind::Workflow | SymbolKind::Tool => CompletionItemKind::Function,
        SymbolKind::Type => CompletionItemKind::Struct,
    }
}
