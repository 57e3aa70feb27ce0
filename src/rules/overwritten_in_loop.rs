//! `overwritten-in-loop`: a list that each round replaces, where it was meant to grow.

use super::Subject;
use crate::diagnostic::{Finding, Rule};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let workflow = subject.workflow;
    for overwrite in subject.facts.loops.iter().flat_map(|each| &each.overwrites) {
        let name = &workflow.variable(overwrite.variable).name;
        let message = format!("each round replaces `{name}`, so only the last round's value is kept");
        let mut finding = workflow.finding(overwrite.node, Rule::OverwrittenInLoop, overwrite.span, message);
        if let Some(reader) = workflow.site_of(overwrite.reader) {
            finding = finding.related(reader.span, format!("`{name}` is read here, after the loop"));
        }
        findings.push(finding.help(format!("add each round's value to what `{name}` already holds")));
    }
}
