//! `skipped-loop`: a loop whose exit already holds when it is entered.

use super::Subject;
use super::evidence::{cases, condition, values, with_writes};
use crate::diagnostic::{Finding, Rule};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for skipped in &subject.facts.skipped_loops {
        let span = condition(&cases(subject, skipped.node)[skipped.case]);
        let message = "this loop never runs: its test ends it before the first round";
        let mut finding = subject.workflow.finding(skipped.node, Rule::SkippedLoop, span, message);
        finding.label = values(subject, &skipped.evidence);
        let help = "turn the condition round, or start from another value";
        findings.push(with_writes(subject, &skipped.evidence, finding).help(help));
    }
}
