//! The edges between the author's nodes, with the plumbing between them folded away.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::caption::caption;
use crate::check::Analysed;
use crate::ir::{Action, Case, Exit, ExprKind, Link, NodeId, Op, Purpose, SiteId, Workflow};
use crate::source::Source;

const LABEL_COLUMNS: usize = 32;

pub(super) struct Arrow<End> {
    pub from: End,
    pub to: End,
    pub label: String,
    pub is_dead: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Endpoint {
    /// The start or an end of the run.
    Outside,
    Site(SiteId),
}

/// The exit that gives a path its label.
type Choice = Option<(NodeId, Exit)>;

pub(super) fn between_sites(source: &Source, analysed: &Analysed) -> Vec<Arrow<Endpoint>> {
    let workflow = &analysed.workflow;
    let mut paths = IndexMap::<_, Vec<Choice>>::new();
    let mut follow = |from, nodes| {
        for (to, choice) in leads_to(workflow, from, nodes) {
            paths.entry((from, to, is_dead(analysed, choice))).or_default().push(choice);
        }
    };
    follow(Endpoint::Outside, vec![workflow.entry]);
    for (site, nodes) in (0..).zip(first_nodes(workflow)) {
        follow(Endpoint::Site(SiteId(site)), nodes);
    }
    let arrow = |((from, to, is_dead), choices): (_, Vec<_>)| {
        let labels: Option<indexmap::IndexSet<_>> =
            choices.into_iter().map(|choice| Some(label(source, workflow, choice?, to))).collect();
        let label =
            Vec::from_iter(labels.into_iter().flatten().filter(|label| !label.is_empty())).join(" / ");
        let label = if is_dead { format!("never: {label}") } else { label };
        Arrow { from, to, label: caption(label.trim_end_matches([':', ' ']), LABEL_COLUMNS), is_dead }
    };
    paths.into_iter().map(arrow).collect()
}

/// For each site, the nodes by which control comes into it.
fn first_nodes(workflow: &Workflow) -> Vec<Vec<NodeId>> {
    let graph = &workflow.graph;
    let mut first = vec![Vec::<NodeId>::new(); workflow.sites.len()];
    for node in graph.node_indices() {
        let Some(site) = graph[node].site else { continue };
        if first[site.index()].is_empty()
            || workflow.incoming(node).any(|link| graph[link.node].site != Some(site))
        {
            first[site.index()].push(node);
        }
    }
    first
}

/// Where control goes from `nodes` once it has left `from` and passed all plumbing.
fn leads_to(workflow: &Workflow, from: Endpoint, nodes: Vec<NodeId>) -> Vec<(Endpoint, Choice)> {
    let graph = &workflow.graph;
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut line: std::collections::VecDeque<_> = nodes.into_iter().map(|node| (node, None, true)).collect();
    while let Some((node, choice, is_first)) = line.pop_front() {
        let site = graph[node].site.map(Endpoint::Site);
        match site {
            Some(to) if to != from || (graph[node].is_visit && !is_first && choice.is_some()) => {
                found.push((to, choice))
            }
            _ if !seen.insert((node, choice)) => {}
            _ if matches!(graph[node].action, Action::End) && graph[node].parent.is_none() => {
                found.push((Endpoint::Outside, choice))
            }
            _ => {
                for link in workflow.outgoing(node).filter(|link| !link.edge.is_assumed_away) {
                    line.push_back((link.node, choice.or(chosen(workflow, node, link)), false));
                }
            }
        }
    }
    found
}

fn chosen(workflow: &Workflow, node: NodeId, link: Link) -> Choice {
    let is_named = match (&workflow.graph[node].action, link.edge.exit) {
        (_, Exit::Error) => true,
        (Action::Branch(cases), Exit::Case(index)) => !cases[index as usize].name.is_empty(),
        (Action::Branch(cases), Exit::Next) => cases.iter().any(|case| !case.name.is_empty()),
        _ => false,
    };
    is_named.then_some((node, link.edge.exit))
}

/// A defensive default is not marked, as it is not reported.
fn is_dead(Analysed { workflow, facts }: &Analysed, choice: Choice) -> bool {
    let Some((node, exit @ Exit::Case(index))) = choice else { return false };
    let Action::Branch(cases) = &workflow.graph[node].action else { return false };
    matches!(cases[index as usize].purpose, Purpose::Route | Purpose::LoopExit) && facts.is_dead(node, exit)
}

fn label<'a>(
    source: &'a Source,
    workflow: &'a Workflow,
    (node, exit): (NodeId, Exit),
    to: Endpoint,
) -> &'a str {
    // A `while` leaves by the case that its condition fails, and goes round by the default.
    let is_while =
        |case: &Case| case.purpose != Purpose::Route && matches!(case.when.kind, ExprKind::Op(Op::Not, _));
    match (&workflow.graph[node].action, exit) {
        (Action::Branch(cases), Exit::Case(index)) if is_while(&cases[index as usize]) => "done",
        (Action::Branch(cases), Exit::Next) if cases.iter().all(|case| case.purpose != Purpose::Route) => "",
        (Action::Branch(cases), Exit::Case(index)) => {
            let case = &cases[index as usize];
            // A route that is named for its target says more by its condition.
            let names_target = match to {
                Endpoint::Site(site) => workflow.sites[site.index()].id == case.name,
                Endpoint::Outside => true,
            };
            let condition = source.slice(case.when.span);
            if names_target && (!condition.is_empty() || to != Endpoint::Outside) {
                condition
            } else {
                &case.name
            }
        }
        (_, Exit::Error) => "on failure",
        _ => "else",
    }
}
