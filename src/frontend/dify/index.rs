//! The names in a file, for an editor.

use super::canvas::Kind;
use super::lower::Builder;
use crate::frontend::index::{Index, Offer, OfferKind, Symbol, SymbolKind};
use crate::frontend::tree::Node;
use crate::source::Span;

pub fn build(builder: &mut Builder) -> Index {
    let canvas = builder.canvas;
    let in_edges = canvas.graph().at("edges").items().flat_map(|edge| {
        [
            edge.at("source"),
            edge.at("target"),
            edge.at("data").at("iteration_id"),
            edge.at("data").at("loop_id"),
        ]
    });
    let in_nodes = canvas.cards.iter().flat_map(|card| {
        let in_data =
            ["container_id", "iteration_id", "loop_id", "start_node_id"].map(|key| card.data.at(key));
        in_data.into_iter().chain([card.entry.at("parentId")])
    });
    for id in in_edges.chain(in_nodes) {
        if let Some(card) = canvas.find(id.text()) {
            builder.outputs[card].references.push(id.inner_span());
        }
    }
    let mut index = Index { offers: std::mem::take(&mut builder.offers), ..Index::default() };
    let mut paths = Vec::new();
    for (owner, outputs) in builder.outputs.iter().enumerate() {
        let (head, title) = builder.names_of(owner);
        if let Some(card) = canvas.cards.get(owner) {
            let detail = format!("{title} ({})", card.data.at("type").text());
            let node = symbol(card.entry.at("id"), SymbolKind::Node, detail, &outputs.references);
            index.symbols.push(Symbol { extent: card.entry.span(), ..node });
            let words = card.kind.keys().map(String::from).collect();
            index.offers.push(Offer { span: card.data.span(), kind: OfferKind::Key, words });
            let words = Kind::names().map(String::from).collect();
            index.offers.extend(card.data.get("type").map(|ty| Offer {
                span: ty.span(),
                kind: OfferKind::Word,
                words,
            }));
        }
        for (name, output) in &outputs.by_name {
            paths.push(format!("{head}.{name}"));
            if let Some(declaration) = output.declaration {
                let detail = format!("{title}.{name}: {}", output.ty);
                index.symbols.push(symbol(declaration, SymbolKind::Variable, detail, &output.references));
            }
        }
    }
    index.offers.push(Offer { span: canvas.graph().at("nodes").span(), kind: OfferKind::Word, words: paths });
    index
}

fn symbol(name: Node, kind: SymbolKind, detail: String, references: &[Span]) -> Symbol {
    let mut references = references.to_vec();
    references.sort_unstable();
    references.dedup();
    let (definition, extent) = (name.inner_span(), name.span());
    Symbol { name: name.text().into(), kind, detail, definition, extent, scope: None, references }
}
