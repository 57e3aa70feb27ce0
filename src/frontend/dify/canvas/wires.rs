//! The edges of a file.

use rustc_hash::FxHashMap;

use super::{Canvas, CardId};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::fixes;
use crate::frontend::tree::Node;
use crate::source::Span;

/// An edge, kept with the node that it leaves.
#[derive(Clone, Copy)]
pub struct Wire<'a> {
    pub target: CardId,
    pub handle: &'a str,
    /// Its item in the list of edges.
    pub entry: Node<'a>,
}

impl Wire<'_> {
    /// Its handle or, where it has none, its source.
    pub fn span(&self) -> Span {
        self.entry.get("sourceHandle").unwrap_or(self.entry.at("source")).span()
    }
}

pub fn read(canvas: &mut Canvas, findings: &mut Vec<Finding>) {
    let mut ids = FxHashMap::default();
    for entry in canvas.graph().at("edges").items() {
        let [source, target] = ["source", "target"].map(|end| canvas.find(entry.at(end).text()));
        let mut report = |finding| {
            findings.push(match source.or(target) {
                Some(card) => canvas.cards[card].claim(finding),
                None => finding,
            });
        };
        let (Some(source), Some(target)) = (source, target) else {
            report(dangling(canvas, entry.at(if source.is_none() { "source" } else { "target" })));
            canvas.is_incomplete = true;
            continue;
        };
        let written = ["source", "sourceHandle", "target"].map(|key| entry.at(key));
        written.into_iter().filter_map(fixes::unquoted).for_each(&mut report);
        let scope = canvas.cards[source].parent;
        if scope != canvas.cards[target].parent {
            report(crossing(canvas, source, target, entry));
            canvas.is_incomplete = true;
            continue;
        }
        if let Some(id) = entry.get("id")
            && let Some(first) = ids.insert((scope, id.text()), id.span())
        {
            let message = format!("two edges have the id `{}`, so Dify refuses the workflow", id.text());
            let finding = Finding::new(Rule::DuplicateId, id.span(), message).related(first, "the first");
            report(finding.help("delete one, or give it another id"));
        }
        let handle = entry.get("sourceHandle").map_or("source", Node::text);
        canvas.cards[source].wires.push(Wire { target, handle, entry });
    }
}

fn dangling(canvas: &Canvas, end: Node) -> Finding {
    let message = match end.text() {
        "" => "an edge lacks its `source` or `target`, so Dify refuses the workflow".into(),
        id => format!("an edge names `{id}`, which is no node, so Dify refuses the workflow"),
    };
    let finding = Finding::new(Rule::UnknownTarget, end.span(), message).help("correct or delete the edge");
    fixes::suggest(finding, end.text(), canvas.ids_like(end.text()), |id| end.replace(id))
}

fn crossing(canvas: &Canvas, source: CardId, target: CardId, entry: Node) -> Finding {
    let (from, to) = (&canvas.cards[source], &canvas.cards[target]);
    let leaves = from.parent.filter(|&own| !canvas.outwards(to.parent).any(|outer| outer == own));
    let container = &canvas.cards[leaves.or(to.parent).unwrap_or(source)];
    let (verb, end) = if leaves.is_some() { ("leaves", "start") } else { ("enters", "end") };
    let message = format!(
        "the edge from `{}` to `{}` {verb} the body of `{}`, so Dify refuses the workflow",
        from.name(),
        to.name(),
        container.name()
    );
    Finding::new(Rule::ScopeLeak, entry.at("target").span(), message)
        .related(container.entry.at("id").span(), "an edge cannot cross this node's border")
        .help(format!("{end} the edge at `{}` itself, or move the node", container.name()))
}
