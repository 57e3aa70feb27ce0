//! Dify exports. `spec/dify.md` says how each part is read.
//!
//! `canvas` reads the nodes and edges, `lower` holds what all nodes share, `nodes` lowers each kind,
//! `wiring` joins them, and `shapes` finds the faults that lie between nodes.

mod canvas;
mod fixes;
mod index;
mod lower;
mod nodes;
mod shapes;
mod wiring;

use memchr::memmem;

use super::tree::{Node, Tree};
use super::{Context, Document, Format};
use crate::ir::Workflow;
use crate::source::{Snippet, Source};
use canvas::Canvas;
use lower::Builder;

pub fn read(source: &Source, context: &Context) -> Option<Document> {
    let text = source.text();
    if !["workflow", "graph", "nodes"].iter().all(|key| has_key(text, key)) {
        return None;
    }
    let snippet = Snippet::verbatim(text, 0);
    let json = text.trim_start().starts_with('{').then(|| Tree::json(&snippet));
    // Dify reads every file as YAML, of which JSON is only the faster case.
    let tree = json.filter(|json| json.error.is_none()).unwrap_or_else(|| Tree::yaml(&snippet));
    let mut document = Document::new(Format::Dify);
    if let Some(error) = &tree.error {
        document.findings.push(error.clone());
        return (has_key(text, "app") || has_graph(tree.root())).then_some(document);
    }
    if !has_graph(tree.root()) {
        return None;
    }
    document.findings.extend(tree.duplicate_findings());
    let canvas = Canvas::read(tree.root(), &mut document.findings);
    let workflow = lower(&canvas, context, &mut document);
    document.workflows.push(workflow);
    Some(document)
}

fn lower(canvas: &Canvas, context: &Context, document: &mut Document) -> Workflow {
    let mut builder = Builder::new(canvas, context);
    builder.declare_inputs();
    builder.infer_types();
    let lowered = nodes::lower_all(&mut builder);
    wiring::connect(&mut builder, &lowered);
    shapes::check(&mut builder, &lowered);
    if context.wants_index {
        document.index = index::build(&mut builder);
    }
    document.findings.append(&mut builder.findings);
    builder.workflow
}

fn has_graph(root: Node) -> bool {
    let graph = root.at("workflow").at("graph");
    let has_cards = || graph.at("nodes").items().any(|node| node.at("data").get("type").is_some());
    graph.is_map() && (root.get("app").is_some() || has_cards())
}

fn has_key(text: &str, key: &str) -> bool {
    memmem::find_iter(text.as_bytes(), key).any(|at| {
        let is_whole_word = !text[..at].ends_with(|last: char| last.is_alphanumeric() || last == '_');
        is_whole_word && text[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
    })
}
