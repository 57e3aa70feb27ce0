//! What the rules on loops say alike: the nearest miss, and the path that shows it.

use super::Subject;
use super::reported::{extent, is_reported};
use crate::analysis::Verdict;
use crate::analysis::loops::{Doubt, Flaw, Loop, Miss};
use crate::diagnostic::{Finding, Label, Rule};
use crate::ir::{Action, Callee, NodeId};

/// How many places of a lap are shown.
const LONGEST_PATH: usize = 12;

/// The faults that keep a node from doing what it says, and so may be why a loop does not end.
const ROOT_CAUSES: [Rule; 8] = [
    Rule::Syntax,
    Rule::MissingInput,
    Rule::UndefinedVariable,
    Rule::UndeclaredRoute,
    Rule::UnknownTarget,
    Rule::EndInRouteName,
    Rule::LostOutput,
    Rule::TypeMismatch,
];

/// The loops with this verdict that no fault found in reading the file explains.
pub(super) fn doubted<'a>(
    subject: &'a Subject,
    verdict: Verdict,
) -> impl Iterator<Item = (&'a Loop, &'a Doubt)> {
    let loops = subject.facts.loops.iter().filter(move |each| each.verdict == verdict);
    loops
        .filter_map(|each| Some((each, each.doubt.as_ref()?)))
        .filter(|(_, doubt)| !is_explained(subject, doubt))
}

fn is_explained(subject: &Subject, doubt: &Doubt) -> bool {
    let test = doubt.test.map(|(node, span)| extent(subject, node, span));
    let is_cause = |finding: &Finding| {
        ROOT_CAUSES.contains(&finding.rule) && finding.severity == finding.rule.severity()
    };
    is_reported(subject, is_cause, test, doubt.miss.iter().map(|miss| miss.variable))
}

/// A finding on the loop's keyword or first node.
pub(super) fn on_loop(subject: &Subject, each: &Loop, rule: Rule, message: impl Into<String>) -> Finding {
    match each.site(subject.workflow) {
        Some(site) => site.finding(rule, each.span, message),
        None => Finding::new(rule, each.span, message),
    }
}

/// Adds the loop's test, its nearest miss, the path of a lap and the fix that caps it.
pub(super) fn explained(subject: &Subject, each: &Loop, doubt: &Doubt, mut finding: Finding) -> Finding {
    if let Some((_, span)) = doubt.test.filter(|(_, span)| *span != each.span) {
        finding = finding.related(span, "this decides whether it goes round");
    }
    if let Some(miss) = &doubt.miss {
        let Wording { label, help, .. } = wording(subject, miss);
        finding =
            miss.span.into_iter().fold(finding, |finding, span| finding.related(span, &label)).help(help);
    }
    finding.path = path(subject, &doubt.lap);
    finding.fix(each.written.and_then(|index| subject.workflow.loops[index].add_cap.clone()))
}

fn path(subject: &Subject, lap: &[NodeId]) -> Vec<Label> {
    let mut sites: Vec<_> = lap.iter().filter_map(|&node| subject.workflow.site_of(node)).collect();
    sites.dedup_by_key(|site| site.span);
    if sites.len() > 1 && sites.first().map(|site| site.span) == sites.last().map(|site| site.span) {
        sites.pop();
    }
    let label = |site: &crate::ir::Site| {
        let message = if site.has_id {
            site.name().to_owned()
        } else {
            format!("{} (line {})", site.name(), subject.source.line(site.span.start))
        };
        Label { span: site.span, message }
    };
    let mut path: Vec<_> = sites.iter().take(LONGEST_PATH).map(|site| label(site)).collect();
    if let Some(rest) = sites.get(LONGEST_PATH) {
        path.push(Label { span: rest.span, message: format!("{} more", sites.len() - LONGEST_PATH) });
    }
    path.extend(sites.first().map(|site| label(site)));
    path
}

pub(super) struct Wording {
    /// Follows "because" or a colon.
    pub reason: String,
    label: String,
    help: String,
}

pub(super) fn wording(subject: &Subject, miss: &Miss) -> Wording {
    let name = &subject.workflow.variable(miss.variable).name;
    let (reason, label, help) = match miss.flaw {
        Flaw::NeverAdvanced => {
            (format!("`{name}` is never advanced"), "", format!("advance `{name}` in every round"))
        }
        Flaw::Unchanged => (
            format!("nothing in it changes `{name}`"),
            "",
            format!("write `{name}` inside the loop, or test something that changes"),
        ),
        Flaw::Skipped => (
            format!("a round can leave `{name}` as it is"),
            "not every round advances it here",
            format!("advance `{name}` on every path that goes round"),
        ),
        Flaw::Untested => (
            format!("a round can skip the test of `{name}`"),
            "",
            format!("test `{name}` on every path that goes round"),
        ),
        Flaw::Reset => (
            format!("`{name}` is reset inside it"),
            "reset here",
            format!("set `{name}` once, before the loop"),
        ),
        Flaw::Constant => (
            format!("each round sets `{name}` to the same number"),
            "set here",
            format!("compute `{name}` from the value that it had in the round before"),
        ),
        Flaw::WrongWay => (
            format!("`{name}` moves away from its limit"),
            "this moves it the wrong way",
            "turn the step or the comparison round".into(),
        ),
        Flaw::StepsOver => (
            format!("`{name}` can step over the value that ends it"),
            "it steps here",
            "compare with `<` or `>=`, not for equality".into(),
        ),
        Flaw::JoinedByOr => (
            format!("it goes round even when `{name}` is at its limit"),
            "",
            format!(
                "let the limit on `{name}` end the loop by itself: go round only if it and the other test both allow it"
            ),
        ),
        Flaw::Rewritten(call) => (
            format!("`{name}` is rewritten from what {} gives", decider(subject, call)),
            "rewritten here",
            "count the rounds against a limit that the loop does not write".into(),
        ),
        Flaw::Unfollowed => (
            format!("`{name}` changes in a way that `wfc` cannot follow"),
            "it changes here",
            "add a counter that goes up by one in every round, and stop at a limit".into(),
        ),
    };
    Wording { reason, label: label.into(), help }
}

/// "the model", or a tool's name.
pub(super) fn decider(subject: &Subject, node: NodeId) -> String {
    match &subject.workflow.graph[node].action {
        Action::Call(call) => match &call.callee {
            Callee::Model(_) => "the model".into(),
            Callee::Person => "a person".into(),
            Callee::Http => "the server".into(),
            Callee::Code(_) => "its code".into(),
            callee => format!("`{}`", callee.label()),
        },
        Action::ForEach(_) => "an inner loop".into(),
        _ => "a failure".into(),
    }
}
