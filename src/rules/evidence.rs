//! Points at the values that prove a route dead or a loop skipped.

use super::Subject;
use crate::analysis::routes::Evidence;
use crate::diagnostic::{Finding, words};
use crate::ir::{Action, Case, NodeId, Purpose, VarId};
use crate::source::Span;

pub(super) fn cases<'a>(subject: &Subject<'a>, node: NodeId) -> &'a [Case] {
    if let Action::Branch(cases) = &subject.workflow.graph[node].action { cases } else { &[] }
}

/// Whether a branch has a test that the author wrote.
pub(super) fn is_authored(subject: &Subject, node: NodeId) -> bool {
    cases(subject, node).iter().any(|case| case.purpose != Purpose::Internal)
}

/// Where a case's condition is written.
pub(super) fn condition(case: &Case) -> Span {
    if case.when.span.is_empty() { case.span } else { case.when.span }
}

pub(super) fn names(subject: &Subject, variables: &[VarId], conjunction: &str) -> String {
    words::names(variables.iter().map(|&variable| &subject.workflow.variable(variable).name), conjunction)
}

/// Those that say something, each as "`status` is "a" or "b"".
pub(super) fn values(subject: &Subject, evidence: &[Evidence]) -> Option<String> {
    let clause = |each: &Evidence| {
        format!("`{}{}` is {}", subject.workflow.variable(each.variable).name, each.field, each.value)
    };
    let clauses: Vec<_> = telling(evidence).map(clause).collect();
    (!clauses.is_empty()).then(|| format!("here {}", clauses.join(", and ")))
}

pub(super) fn with_writes(subject: &Subject, evidence: &[Evidence], mut finding: Finding) -> Finding {
    for each in telling(evidence) {
        let name = &subject.workflow.variable(each.variable).name;
        for &span in each.writes.iter().filter(|span| !span.is_empty()) {
            finding = finding.related(span, format!("`{name}` gets its value here"));
        }
    }
    finding
}

fn telling(evidence: &[Evidence]) -> impl Iterator<Item = &Evidence> {
    evidence.iter().filter(|each| !each.value.is_anything())
}
