//! Workflows that call each other in a cycle.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::wf::program::Routine;
use crate::source::Span;

/// Marks each routine that is on a cycle of `calls`, and gives one finding for each knot of them.
pub fn mark(routines: &mut [Routine], calls: &[Vec<(usize, Span)>]) -> Vec<Finding> {
    let edges = calls
        .iter()
        .enumerate()
        .flat_map(|(from, calls)| calls.iter().map(move |(to, _)| (from as u32, *to as u32)));
    let mut findings = Vec::new();
    for knot in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)) {
        let mut members: Vec<_> = knot.into_iter().map(|member| member.index()).collect();
        members.sort_unstable();
        let first_call_within = |&from: &usize| {
            let (to, span) = calls[from].iter().find(|(to, _)| members.binary_search(to).is_ok())?;
            Some((*span, format!("`{}` calls `{}`", routines[from].name, routines[*to].name)))
        };
        let mut calls = members.iter().filter_map(first_call_within);
        let Some((span, label)) = calls.next() else { continue };
        let names = words::names(members.iter().map(|&member| &routines[member].name), "and");
        let what = if members.len() == 1 { "calls itself" } else { "call each other" };
        let finding = Finding::new(Rule::RecursiveCall, span, format!("{names} {what}, so a run has no bound"))
            .label(label)
            .help("write it as a loop with a limit: `repeat max 5 { … } until done`, or `while` over a list of work");
        findings.push(calls.take(8).fold(finding, |finding, (span, label)| finding.related(span, label)));
        for member in members {
            routines[member].is_recursive = true;
        }
    }
    findings
}
