//! `join-never-fires`: a node that waits for branches which never all arrive.

use super::Subject;
use crate::analysis::joins::{Cause, Stuck};
use crate::diagnostic::{Finding, Rule};
use crate::ir::{EdgeId, NodeId, Workflow};
use crate::source::Span;

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let workflow = subject.workflow;
    let is_cut_off = |finding: &Finding| matches!(finding.rule, Rule::UnreachableNode | Rule::UnknownTarget);
    let cut_is_known = workflow.is_incomplete || subject.reported.iter().any(is_cut_off);
    let stuck = subject.facts.stuck.iter().copied();
    let news = stuck.filter(|stuck| stuck.cause != Cause::Unreached || !cut_is_known);
    findings.extend(news.map(|stuck| describe(workflow, stuck)));
}

fn describe(workflow: &Workflow, Stuck { node, awaited, cause }: Stuck) -> Finding {
    let (own, span) = named(workflow, node);
    let (source, edge) = origin(workflow, awaited);
    let finding = |span, why: String| {
        workflow.finding(node, Rule::JoinNeverFires, span, format!("`{own}` never runs: it waits for {why}"))
    };
    match cause {
        Cause::Exclusive { branch, rival } => {
            let (other, other_edge) = origin(workflow, rival);
            let (branch, choice) = named(workflow, branch);
            finding(span, format!("both `{other}` and `{source}`, and no run reaches both"))
                .related(choice, format!("`{branch}` takes only one of the two ways"))
                .related(other_edge, format!("it waits for `{other}`"))
                .related(edge, format!("and for `{source}`"))
                .help(format!(
                    "give each route its own copy of `{own}`, or choose among all routes in one node"
                ))
        }
        Cause::Cycle => finding(edge, format!("`{source}`, which runs only after it"))
            .label("this edge leads back")
            .related(span, "waits here")
            .help("delete the edge, and repeat the steps with a loop node"),
        Cause::Unreached => finding(edge, format!("`{source}`, to which no edge leads"))
            .related(span, "waits here")
            .help(format!("connect `{source}`, or delete this edge")),
    }
}

fn named(workflow: &Workflow, node: NodeId) -> (&str, Span) {
    workflow.site_of(node).map_or(("the start", workflow.graph[node].span), |site| (site.name(), site.span))
}

/// The name of an edge's source, and where the edge is written.
fn origin(workflow: &Workflow, edge: EdgeId) -> (&str, Span) {
    let edge = &workflow.graph.raw_edges()[edge.index()];
    let (name, span) = named(workflow, edge.source());
    (name, if edge.weight.span.is_empty() { span } else { edge.weight.span })
}
