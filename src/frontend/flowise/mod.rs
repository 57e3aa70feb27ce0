//! Flowise exports: Agentflow V2 and Sequential Agents. `spec/flowise.md` says what is modelled.

mod agentflow;
mod builder;
mod canvas;
mod chatflow;
mod code;
mod inputs;
mod kinds;
mod model;
mod names;
mod path;
mod rich_text;
mod sequential;

use super::tree::{Node, Tree};
use super::{Context, Document, Format};
use crate::source::{Snippet, Source};
use builder::Builder;
use canvas::Canvas;

/// Each is in the kind or the saved form of some node of any flow.
const MARKERS: [&str; 3] = ["Agentflow", "seqStart", "inputAnchors"];

pub fn read(source: &Source, context: &Context) -> Option<Document> {
    let text = source.text();
    let has = |marker: &str| memchr::memmem::find(text.as_bytes(), marker.as_bytes()).is_some();
    let may_be_json = text.trim_start().starts_with(['{', '[']) || source.has_extension("json");
    if !may_be_json || !MARKERS.into_iter().any(has) {
        return None;
    }
    let whole = Snippet::verbatim(text, 0);
    let tree = Tree::json(&whole);
    let root = tree.root();
    let mut document = Document::new(Format::Flowise);
    if tree.error.is_some() && (has("\"nodes\"") || has("\"flowData\"")) {
        // Another platform's file may name a marker in passing.
        let is_foreign =
            ["workflow", "entry_point", "applications"].iter().any(|key| root.get(key).is_some());
        document.findings.extend(tree.error.clone());
        return (!is_foreign).then_some(document);
    }
    let name = source.name().rsplit(['/', '\\']).next().unwrap_or_default();
    read_flow(&tree, name.rsplit_once('.').map_or(name, |(stem, _)| stem), context, &mut document);
    for record in saved_flows(root) {
        let host = record.at("flowData");
        let text = host.snippet();
        read_flow(&Tree::json(&text).inside(host), record.at("name").text(), context, &mut document);
    }
    (!document.workflows.is_empty() || !document.findings.is_empty()).then_some(document)
}

/// The API gives a flow as a string in `flowData`. Its listing and a workspace export have lists of such records.
fn saved_flows(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let listed = root.entries().flat_map(|(_, records)| records.items());
    std::iter::once(root)
        .chain(root.items())
        .chain(listed)
        .filter(|record| record.at("flowData").str().is_some())
}

fn read_flow(tree: &Tree, name: &str, context: &Context, document: &mut Document) {
    if let Some(error) = &tree.error {
        return document.findings.extend(tree.root().get("nodes").map(|_| error.clone()));
    }
    let Some(canvas) = Canvas::read(tree.root()) else { return };
    let mut builder = Builder::new(name, &canvas, context);
    builder.findings.extend(tree.duplicate_findings());
    canvas.check(&mut builder.findings);
    let has_kind = |test: fn(&str) -> bool| canvas.cards.iter().any(|card| test(card.kind));
    if has_kind(|kind| kind.ends_with("Agentflow")) {
        agentflow::lower(&mut builder);
    } else if has_kind(|kind| kinds::find(kind).is_some()) {
        sequential::lower(&mut builder);
    } else {
        chatflow::lower(&mut builder);
    }
    builder.finish(document);
}
