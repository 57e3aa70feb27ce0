//! `unreachable-route`: a route that no run takes, or a loop's exit that can never fire.

use super::Subject;
use super::evidence::{cases, condition, names, values, with_writes};
use super::reported::{extent, is_reported};
use crate::analysis::Possible;
use crate::analysis::routes::Cause;
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::ir::{Case, Exit, NodeId, Purpose, Value};
use crate::source::Span;

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for route in &subject.facts.dead_routes {
        if let Some(cause) = &route.cause {
            // A default has a cause only beside a lone case.
            let index = if let Exit::Case(index) = route.exit { index } else { 0 };
            findings.extend(report(subject, route.node, index as usize, cause, "never fires"));
        }
    }
    for stale in subject.facts.loops.iter().filter_map(|each| each.stale_exit.as_ref()) {
        if !subject.facts.is_dead(stale.node, Exit::Case(stale.case as u32)) {
            let cause = Cause::Unchanged(stale.variables.clone());
            findings.extend(report(subject, stale.node, stale.case, &cause, "fires at once or never"));
        }
    }
}

fn report(subject: &Subject, node: NodeId, index: usize, cause: &Cause, exit_fault: &str) -> Option<Finding> {
    let cases = cases(subject, node);
    let case = &cases[index];
    if is_explained(subject, node, case, cause) {
        return None;
    }
    let fault = match case.purpose {
        Purpose::LoopExit => format!("this exit of the loop {exit_fault}"),
        _ if matches!(cause, Cause::Unchanged(_)) => "this test never ends the loop".into(),
        _ if case.name.is_empty() => "this route is never taken".into(),
        _ => format!("the route `{}` is never taken", case.name),
    };
    let new = |reason: &str| {
        subject.workflow.finding(node, Rule::UnreachableRoute, case.span, format!("{fault}: {reason}"))
    };
    let labelled = |finding: Finding, label: String| match condition(case) {
        span if span == case.span => finding.label(label),
        span => finding.related(span, label),
    };
    Some(match cause {
        Cause::Contradiction => labelled(new("its condition cannot hold"), "never true".into())
            .help("correct the condition, or delete the route"),
        Cause::Never { span, value, constant } => {
            let finding = new("its condition cannot hold").related(*span, format!("this is always {value}"));
            match constant
                .as_ref()
                .and_then(|(span, constant)| recased(subject, *span, constant.as_str()?, value))
            {
                Some((meant, fix)) => finding.help(format!("did you mean `{meant}`?")).fix(fix),
                None => finding.help("compare it with something that it can be"),
            }
        }
        Cause::Covered(earlier) => {
            let (reason, label) = if earlier.len() == 1 {
                ("an earlier case covers it", "this holds whenever the later one does")
            } else {
                ("the earlier cases cover it", "tested first")
            };
            let finding =
                earlier.iter().rev().take(4).rfold(new(reason), |finding, &earlier| {
                    finding.related(condition(&cases[earlier]), label)
                });
            finding.help("put the narrower case first, or delete this one")
        }
        Cause::Values(evidence) | Cause::Preempted(evidence) => {
            let reason = if matches!(cause, Cause::Values(_)) {
                "no value that arrives fits its condition"
            } else {
                "an earlier case takes every value that fits"
            };
            let finding =
                labelled(new(reason), values(subject, evidence).unwrap_or_else(|| "never true here".into()));
            let texts: Vec<_> = evidence.iter().filter_map(|each| each.value.values()).flatten().collect();
            let help = slip(case, &texts).map_or_else(
                || "correct the condition or the value, or delete the route".into(),
                |meant| format!("did you mean `{meant}`?"),
            );
            with_writes(subject, evidence, finding).help(help)
        }
        Cause::TooFewRounds => {
            labelled(new("the loop is over before its condition can hold"), "not true in any round".into())
                .help("correct the condition, or the loop's limit")
        }
        Cause::Unchanged(variables) => {
            new(&format!("nothing in the loop changes {}", names(subject, variables, "or")))
                .help("write what the exit reads inside the loop, or test something that changes")
        }
    })
}

/// The text in the case and spacing that would fit, with the edit if the text is written plainly.
fn recased(subject: &Subject, span: Span, text: &str, value: &Possible) -> Option<(String, Option<Fix>)> {
    let variants = [text.trim().to_owned(), text.trim().to_lowercase(), text.trim().to_uppercase()];
    let meant =
        variants.into_iter().find(|variant| variant != text && value.admits(&variant.as_str().into()))?;
    let start = subject.source.slice(span).find(text).map(|offset| span.start as usize + offset);
    let fix = start.map(|start| {
        Fix::choosing(format!("change it to `{meant}`"), Span::new(start, start + text.len()), &meant)
    });
    Some((meant, fix))
}

/// The text that arrives and that the condition most likely means.
fn slip<'a>(case: &Case, arriving: &'a [Value]) -> Option<&'a str> {
    let mut meant = None;
    case.when.walk(&mut |part| {
        let written = part
            .as_constant()
            .and_then(Value::as_str)
            .filter(|written| arriving.iter().all(|value| value.as_str() != Some(written)));
        meant = meant.or_else(|| words::closest(written?, arriving.iter().filter_map(Value::as_str)));
    });
    meant
}

/// Whether reading the file has already found a fault in the branch, or in what it reads.
fn is_explained(subject: &Subject, node: NodeId, case: &Case, cause: &Cause) -> bool {
    use Rule::{LostOutput, MissingInput, SurprisingValue, Syntax, TypeMismatch, UndefinedVariable};
    let breaks_values = |finding: &Finding| {
        finding.severity > Severity::Note
            && matches!(
                finding.rule,
                Syntax | MissingInput | UndefinedVariable | TypeMismatch | LostOutput | SurprisingValue
            )
    };
    let evidence = if let Cause::Values(all) | Cause::Preempted(all) = cause { &all[..] } else { &[] };
    let place = extent(subject, node, condition(case).to(case.span));
    is_reported(subject, breaks_values, Some(place), evidence.iter().map(|each| each.variable))
}
