//! `endless-loop`: a loop that no run can leave once it has gone round.

use super::Subject;
use super::loop_findings::{doubted, explained, on_loop, wording};
use crate::analysis::Verdict;
use crate::diagnostic::{Finding, Rule};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for (each, doubt) in doubted(subject, Verdict::Endless) {
        let has_test = doubt.test.is_some_and(|(node, _)| super::evidence::is_authored(subject, node));
        let (reason, help) = match &doubt.miss {
            Some(miss) => (wording(subject, miss).reason, ""),
            None if has_test => (
                "its exit can never be taken".into(),
                "change the test, or what the loop does to the values that it reads",
            ),
            None => (
                "nothing leads out of it".into(),
                "add a route out of the loop, with a counter that makes sure it is taken",
            ),
        };
        let finding = on_loop(subject, each, Rule::EndlessLoop, format!("this loop never ends: {reason}"));
        findings.push(explained(subject, each, doubt, finding.help(help)));
    }
}
