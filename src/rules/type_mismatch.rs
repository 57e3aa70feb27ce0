//! `type-mismatch`, where the values show it. A front end reports what declarations show.

use super::Subject;
use super::evidence::{cases, condition};
use crate::analysis::mismatches::{Mismatch, Wanted};
use crate::analysis::typed_needs;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::ir::Action;
use crate::source::Span;

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for finding in subject.facts.mismatches.iter().filter_map(|mismatch| report(subject, mismatch)) {
        let overlaps =
            |other: &Finding| other.span.start < finding.span.end && finding.span.start < other.span.end;
        if !subject.reported.iter().any(|other| other.severity > Severity::Note && overlaps(other)) {
            findings.push(finding);
        }
    }
}

fn report(subject: &Subject, mismatch: &Mismatch) -> Option<Finding> {
    let (node, found) = (&subject.workflow.graph[mismatch.node], mismatch.found);
    let new = |span: Span, message: String| {
        subject.workflow.finding(
            mismatch.node,
            Rule::TypeMismatch,
            if span.is_empty() { node.span } else { span },
            message,
        )
    };
    Some(match (mismatch.wanted, &node.action) {
        (Wanted::List, Action::ForEach(each)) => {
            new(each.list.span, format!("this is {found}, not a list, so the loop fails"))
                .help("give the loop a list")
        }
        (Wanted::Need(index), _) => {
            let need = typed_needs(node).nth(index)?;
            let message = format!("`{}` is {found}, not {}, so {}", need.name, need.kinds, need.otherwise);
            new(need.value.span, message).severity(need.severity).help(format!("give it {}", need.kinds))
        }
        (Wanted::Order(case, other), _) => {
            let message = format!("this orders {found} and {other}, so the run fails here");
            new(condition(&cases(subject, mismatch.node)[case]), message)
                .help("convert both sides to numbers first")
        }
        (Wanted::Equality(case, other), _) => {
            let message = format!("this compares {found} with {other}, and they are never equal");
            new(condition(&cases(subject, mismatch.node)[case]), message)
                .severity(Severity::Warning)
                .help("compare it with text, or ask the model for a structured answer")
        }
        (Wanted::List, _) => return None,
    })
}
