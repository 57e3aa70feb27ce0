//! `unguarded-loop`: a loop that only a model or tool can end, or whose counter fails on some path.

use super::Subject;
use super::loop_findings::{decider, doubted, explained, on_loop, wording};
use crate::analysis::Verdict;
use crate::diagnostic::{Finding, Rule};

/// How many of the calls that decide are pointed at.
const MOST_DECIDERS: usize = 3;

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for (each, doubt) in doubted(subject, Verdict::Unguarded) {
        let calls = doubt
            .sources
            .outside
            .iter()
            .filter(|&&node| subject.workflow.graph[node].action.as_call().is_some());
        let calls: Vec<_> = calls.copied().take(MOST_DECIDERS).collect();
        let mut deciders: Vec<_> = calls.iter().map(|&call| decider(subject, call)).collect();
        deciders.sort_by(|a, b| b.cmp(a));
        deciders.dedup();
        let message = match &doubt.miss {
            Some(miss) => format!("this loop may never end: {}", wording(subject, miss).reason),
            None if deciders.is_empty() => "this loop may never end: nothing limits its rounds".into(),
            None => format!("only {} can end this loop, so it may never end", deciders.join(" or ")),
        };
        let can_be_capped = each.written.is_some_and(|index| subject.workflow.loops[index].add_cap.is_some());
        let help = if can_be_capped {
            "give the loop a `max`"
        } else {
            "count the rounds, and leave the loop at a limit"
        };
        let mut finding = on_loop(subject, each, Rule::UnguardedLoop, message).help(help);
        for site in
            calls.iter().filter(|_| doubt.miss.is_none()).filter_map(|&call| subject.workflow.site_of(call))
        {
            let label = "the end rests on this answer";
            finding =
                if site.span == each.span { finding.label(label) } else { finding.related(site.span, label) };
        }
        findings.push(explained(subject, each, doubt, finding));
    }
}
