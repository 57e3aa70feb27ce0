//! `unreachable-node`: the first node or statement of each part that no edge leads to.

use petgraph::algo::kosaraju_scc;
use petgraph::visit::NodeFiltered;
use rustc_hash::FxHashSet;

use super::Subject;
use crate::diagnostic::{Finding, Rule, words};
use crate::ir::{NodeId, Site, SiteId};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let Subject { workflow, facts, .. } = subject;
    let graph = &workflow.graph;
    if workflow.is_incomplete || graph.node_indices().all(|node| facts.is_reachable(node)) {
        return;
    }
    // A site is settled once it is known to run, or has been counted in a part.
    let mut settled: FxHashSet<SiteId> = graph
        .node_indices()
        .filter(|&node| facts.is_reachable(node))
        .filter_map(|node| graph[node].site)
        .collect();
    let explained = explained(subject);
    let mut in_a_part = vec![false; graph.node_count()];
    let unreachable = NodeFiltered::from_fn(graph, |node| !facts.is_reachable(node));
    for component in kosaraju_scc(&unreachable).iter().rev() {
        let unsettled = component
            .iter()
            .filter_map(|&node| Some((node, graph[node].site?)))
            .filter(|(_, site)| !settled.contains(site));
        let Some((first, site)) =
            unsettled.min_by_key(|&(node, site)| (workflow.sites[site.index()].span, node))
        else {
            continue;
        };
        let before = settled.len();
        settled.extend(part_from(subject, first, &mut in_a_part).filter_map(|node| graph[node].site));
        let site = &workflow.sites[site.index()];
        if !explained.contains(site.id.as_str()) {
            findings.push(describe(site, settled.len().saturating_sub(before + 1)));
        }
    }
}

/// The unreachable nodes that `first` leads to, itself included, and that are in no part yet.
fn part_from(subject: &Subject, first: NodeId, in_a_part: &mut [bool]) -> impl Iterator<Item = NodeId> {
    let mut stack = vec![first];
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        let next = subject.workflow.graph.neighbors(node).filter(|&next| !subject.facts.is_reachable(next));
        stack.extend(next.filter(|next| !std::mem::replace(&mut in_a_part[next.index()], true)));
        Some(node)
    })
}

/// The nodes whose being cut off is reported already: as a misspelt target, or in a front end's own words.
fn explained<'a>(subject: &Subject<'a>) -> FxHashSet<&'a str> {
    let of = |rules: &'static [Rule]| subject.reported.iter().filter(|finding| rules.contains(&finding.rule));
    let edits =
        of(&[Rule::UnknownTarget]).filter_map(|finding| finding.fix.as_ref()).flat_map(|fix| &fix.edits);
    let named = of(&[Rule::UnreachableNode, Rule::UnreachableRoute, Rule::JoinNeverFires])
        .filter_map(|finding| finding.node.as_deref());
    edits.map(|edit| edit.text.trim_matches(['"', '\''])).chain(named).collect()
}

fn describe(site: &Site, behind: usize) -> Finding {
    let (message, noun, help) = if site.has_id {
        (format!("`{}` never runs: no edge leads to it", site.name()), "node", "connect it, or delete it")
    } else {
        (
            "this statement never runs: every path ends before it".into(),
            "statement",
            "move it up, or delete it",
        )
    };
    let finding = site.finding(Rule::UnreachableNode, site.span, message).help(help);
    match behind {
        0 => finding,
        _ => finding.label(format!("cut off, with {} after it", words::count(behind, noun))),
    }
}
