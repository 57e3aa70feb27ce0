//! Which iteration or loop each node is in, and where each body starts.

use rustc_hash::FxHashMap;

use super::{Canvas, CardId, Kind};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::fixes;
use crate::frontend::tree::Node;

/// Dify's editor allows one level.
const MAX_NESTING: usize = 50;

pub fn resolve(canvas: &mut Canvas, findings: &mut Vec<Finding>) {
    for card in 0..canvas.cards.len() {
        canvas.cards[card].parent = owner(canvas, card, findings);
    }
    for card in 0..canvas.cards.len() {
        if canvas.outwards(Some(card)).nth(MAX_NESTING + 1).is_some() {
            let card = &mut canvas.cards[card];
            let message = format!("`{}` is inside itself, or more than {MAX_NESTING} bodies", card.name());
            let finding = Finding::new(Rule::InvalidNode, card.entry.at("id").span(), message);
            findings.push(card.claim(finding.help("correct the `parentId` of the nodes around it")));
            card.parent = None;
            canvas.is_incomplete = true;
        }
    }
    let markers = canvas.cards.iter().enumerate().filter(|(_, card)| card.kind == Kind::Marker);
    let markers: FxHashMap<_, _> = markers.filter_map(|(id, card)| Some((card.parent?, id))).collect();
    for card in 0..canvas.cards.len() {
        if canvas.cards[card].kind.is_container() {
            let start = body_start(canvas, card, markers.get(&card).copied(), findings);
            canvas.is_incomplete |= start.is_none();
            canvas.cards[card].body_start = start;
        }
    }
}

/// The first of the keys that name a node's container, in the engine's order.
fn owner_key<'a>(canvas: &Canvas<'a>, card: CardId) -> Option<Node<'a>> {
    let (entry, data) = (canvas.cards[card].entry, canvas.cards[card].data);
    let is_given = |key: &Node| key.is_truthy();
    match data.get("container_id") {
        Some(key) => Some(key).filter(is_given),
        None => entry
            .get("parentId")
            .filter(is_given)
            .or_else(|| [data.at("iteration_id"), data.at("loop_id")].into_iter().find(is_given)),
    }
}

fn owner(canvas: &Canvas, card: CardId, findings: &mut Vec<Finding>) -> Option<CardId> {
    let key = owner_key(canvas, card)?;
    let container = canvas.find(key.text()).filter(|&owner| canvas.cards[owner].kind.is_container());
    if container.is_none() {
        let card = &canvas.cards[card];
        let message = format!(
            "`{}` belongs to `{}`, which is no iteration or loop, so Dify refuses the workflow",
            card.name(),
            key.text()
        );
        let finding = Finding::new(Rule::InvalidNode, key.span(), message)
            .help("remove the key if the node is not in a body")
            .fix(fixes::choosing("empty it", key.replace("")));
        findings.push(card.claim(finding));
    }
    container
}

/// In old files an ordinary node starts the body, and there is no marker.
fn body_start(
    canvas: &Canvas,
    container: CardId,
    marker: Option<CardId>,
    findings: &mut Vec<Finding>,
) -> Option<CardId> {
    let card = &canvas.cards[container];
    let key = card.data.at("start_node_id");
    let named = canvas.find(key.text()).filter(|&start| canvas.cards[start].parent == Some(container));
    if named.is_none() {
        let message = format!("`start_node_id` names no node in the body of `{}`, so it fails", card.name());
        let span = if key.is_null() { card.entry.at("id").span() } else { key.span() };
        let finding = Finding::new(Rule::UnknownTarget, span, message);
        findings.push(
            card.claim(match marker.map(|marker| canvas.cards[marker].id) {
                Some(id) => finding
                    .help(format!("the body starts at `{id}`"))
                    .fix(fixes::choosing(format!("write `{id}`"), key.replace(id))),
                None => finding.help("add a start marker whose `parentId` is this node, and name it here"),
            }),
        );
    }
    match named {
        Some(start) if canvas.cards[start].kind == Kind::Marker => named,
        _ => marker.or(named),
    }
}
