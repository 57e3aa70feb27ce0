//! `over-budget`: a run that can make more model calls than are allowed.

use super::Subject;
use super::loop_findings::on_loop;
use crate::diagnostic::{Finding, Rule, words};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let Some(budget) = subject.max_model_calls else { return };
    let calls = subject.facts.cost(subject.workflow).model_calls;
    let taken = match calls.max() {
        Some(most) if most <= budget => return,
        Some(most) => words::count(most, "model call"),
        None if calls.is_unbounded() => "any number of model calls".into(),
        None => format!("`{calls}` model calls, with no cap"),
    };
    let message = format!("a run can make {taken}, and the budget is {budget}");
    let outermost =
        subject.facts.loops.iter().filter(|each| each.depth == 1 && each.cost.model_calls.max() != Some(0));
    findings.push(match outermost.max_by_key(|each| each.cost.model_calls.max().unwrap_or(u64::MAX)) {
        Some(each) => {
            let label = match each.cost.model_calls.max() {
                Some(most) => format!("this loop can make {most} of them"),
                None => "this loop has no cap".into(),
            };
            on_loop(subject, each, Rule::OverBudget, message)
                .label(label)
                .help("cap the loop lower, or raise `--max-model-calls`")
        }
        None => Finding::new(Rule::OverBudget, subject.workflow.span, message)
            .help("make fewer calls, give agents fewer turns, or raise `--max-model-calls`"),
    });
}
