//! `unproved-loop`: a loop whose end rests on something that the analysis cannot follow.

use super::Subject;
use super::loop_findings::{doubted, explained, on_loop, wording};
use crate::analysis::Verdict;
use crate::diagnostic::{Finding, Rule};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for (each, doubt) in doubted(subject, Verdict::Unproved) {
        let sources = &doubt.sources;
        // A deadline is a guard, though it gives no number of rounds.
        if sources.has_clock || sources.is_broken || sources.is_out_of_budget && each.depth > 1 {
            continue;
        }
        let code = sources.unfollowed.and_then(|node| subject.workflow.site_of(node));
        let reason = match (code, &doubt.miss) {
            _ if sources.is_out_of_budget => "the workflow is too large or too tangled to work it out".into(),
            (Some(site), _) => format!("its end rests on what `{}` computes", site.name()),
            (None, Some(miss)) => wording(subject, miss).reason,
            (None, None) => "no counter or shrinking list limits its rounds".into(),
        };
        let mut finding =
            on_loop(subject, each, Rule::UnprovedLoop, format!("this loop is not proved to end: {reason}"));
        if let Some(site) = code.filter(|site| {
            site.span != each.span && doubt.miss.as_ref().is_none_or(|miss| miss.span != Some(site.span))
        }) {
            finding = finding.related(site.span, "`wfc` cannot follow all of this");
        }
        let help = "add a counter that goes up by one in every round, and stop at a limit";
        findings.push(explained(subject, each, doubt, finding).help(help));
    }
}
