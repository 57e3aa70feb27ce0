//! `step-limit`: a bounded run that needs more steps than the platform allows.

use super::Subject;
use super::loop_findings::on_loop;
use crate::analysis::{Bound, Loop, Quantity};
use crate::diagnostic::{Finding, Rule, Severity, words};

/// No list is longer, so a limit that fits this many items is never reached.
const LONGEST_LIST: i64 = 1 << 22;

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let (workflow, loops) = (subject.workflow, &subject.facts.loops);
    let Some(limit) = workflow.habits.step_limit else { return };
    if loops.is_empty() && workflow.graph.node_weights().filter(|node| node.is_step).count() as u64 <= limit {
        return;
    }
    let steps = subject.facts.longest_stretch(workflow);
    let Some(least) = steps.at(by_default).filter(|_| steps.max().is_none_or(|most| most > limit)) else {
        return;
    };
    let heaviest = |weight: fn(&Loop) -> Option<u64>| {
        loops.iter().filter(|each| each.depth == 1).rev().max_by_key(|each| weight(each))
    };
    if least > limit {
        let culprit = heaviest(|each| each.cost.steps.at(by_default));
        let stop = culprit
            .and_then(|each| last_round(each, limit))
            .map_or(String::new(), |round| format!("; it stops in round {round}"));
        let more = if steps.max() == Some(least) { "" } else { " or more" };
        let message =
            format!("a run can need {}{more} and the limit is {limit}{stop}", words::count(least, "step"));
        findings.push(at(subject, culprit, message).help(format!(
            "raise the step limit to {least} and tell `wfc` with `--step-limit`, or take fewer steps"
        )));
    } else if let Some(fitting) = largest_that_fits(&steps, limit) {
        let quantities: Vec<_> =
            steps.quantities().iter().map(|quantity| format!("`{}`", quantity.name)).collect();
        let verb = if quantities.len() == 1 { "is" } else { "are" };
        let message = format!(
            "a run takes `{steps}` steps, which fits the limit of {limit} while {} {verb} at most {fitting}",
            quantities.join(" and ")
        );
        let culprit = heaviest(|each| each.cost.steps.at(|_| Some(LONGEST_LIST)));
        findings.push(
            at(subject, culprit, message)
                .severity(Severity::Note)
                .help("raise the step limit if there can be more, and tell `wfc` with `--step-limit`"),
        );
    }
}

/// What no caller gives counts as nothing.
fn by_default(quantity: &Quantity) -> Option<i64> {
    Some(quantity.default.unwrap_or(0))
}

fn at(subject: &Subject, culprit: Option<&Loop>, message: String) -> Finding {
    match culprit {
        Some(each) => on_loop(subject, each, Rule::StepLimit, message),
        None => Finding::new(Rule::StepLimit, subject.workflow.span, message),
    }
}

/// The round in which the longest run takes its last step, if it is still in this loop then.
fn last_round(each: &Loop, limit: u64) -> Option<u64> {
    let (left, steps, rounds) =
        (limit.checked_sub(each.steps_before.as_ref()?.max()?)?, each.cost.steps.max()?, each.rounds.max()?);
    let per_round = steps.checked_div(rounds).filter(|per_round| *per_round > 0)?;
    (steps > left).then(|| left.div_ceil(per_round).clamp(1, rounds))
}

fn largest_that_fits(steps: &Bound, limit: u64) -> Option<i64> {
    let fits = |size| steps.at(|_| Some(size)).is_some_and(|steps| steps <= limit);
    let (mut fitting, mut too_large) = (0, Some(LONGEST_LIST).filter(|&size| !fits(size))?);
    while too_large - fitting > 1 {
        let middle = i64::midpoint(fitting, too_large);
        *(if fits(middle) { &mut fitting } else { &mut too_large }) = middle;
    }
    Some(fitting)
}
