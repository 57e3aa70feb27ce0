//! `undefined-variable`: a read of a value that is not written yet, or not on every route.

use super::Subject;
use crate::analysis::availability::{Cause, Decision, Gap, gaps};
use crate::diagnostic::{Finding, Rule, Severity};
use crate::ir::{NodeId, Site, Workflow};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let workflow = subject.workflow;
    for gap in gaps(workflow, subject.facts) {
        let Some(severity) = severity(&gap, workflow) else { continue };
        findings.push(describe(&gap, workflow).severity(severity));
    }
}

/// A value that is never there is a fault of any reader that uses it. One that is there on some runs
/// is a level milder than its need, since the reader may expect that.
fn severity(gap: &Gap, workflow: &Workflow) -> Option<Severity> {
    match (gap.cause, gap.need.severity) {
        (Cause::Skipped { .. }, Severity::Note) => None,
        (Cause::Skipped { .. }, Severity::Warning) | (_, Severity::Note) => Some(Severity::Note),
        (Cause::Skipped { .. }, Severity::Error) => Some(Severity::Warning),
        // Where branches take turns, the shorter one is always first.
        (Cause::Race, _) if workflow.habits.takes_turns => Some(Severity::Note),
        (Cause::Race, severity) => Some(severity),
        (Cause::Unreachable | Cause::Later | Cause::OtherRoute, _) => Some(Severity::Error),
    }
}

fn describe(&Gap { reader, need, writer, cause }: &Gap, workflow: &Workflow) -> Finding {
    let name_of = |node| workflow.site_of(node).map_or("the workflow", Site::name);
    let (name, effect, source) = (&need.name, need.otherwise, name_of(writer));
    let is_own = workflow.graph[reader].site == workflow.graph[writer].site;
    let (message, of_writer, help) = match cause {
        Cause::Unreachable => (
            format!("`{name}` never has a value, so {effect}"),
            "no edge leads to this node",
            format!("connect `{source}` before this node"),
        ),
        Cause::Later => (
            format!("`{name}` has no value yet, so {effect}"),
            if is_own { "this node has not finished" } else { "this node runs later" },
            "read a node that runs before this one".into(),
        ),
        Cause::OtherRoute => (
            format!("`{name}` is set only on another route, so {effect}"),
            "no run that comes here sets it",
            "read a value that is set on this route".into(),
        ),
        Cause::Race => (
            format!("`{name}` comes from a parallel branch; if that is slower, {effect}"),
            "nothing waits for this node",
            format!("add an edge from `{source}`, so that it is waited for"),
        ),
        Cause::Skipped { at, decision } => {
            let when = match decision {
                Decision::Route => format!("on one route of `{}`", name_of(at)),
                Decision::Failure => format!("when `{}` fails", name_of(at)),
                Decision::Success => format!("when `{}` succeeds", name_of(at)),
            };
            let help =
                "give each route a value and read the one that is set, or read it before the routes meet";
            (format!("`{name}` has no value {when}, and then {effect}"), "set only here", help.into())
        }
    };
    let finding = workflow.finding(reader, Rule::UndefinedVariable, need.value.span, message).help(help);
    let related = |finding: Finding, node: NodeId, label| match workflow.site_of(node) {
        Some(site) => finding.related(site.span, label),
        None => finding,
    };
    match cause {
        Cause::Skipped { at, .. } if workflow.graph[at].site != workflow.graph[writer].site => {
            related(related(finding, at, "the routes part here"), writer, of_writer)
        }
        _ => related(finding, writer, of_writer),
    }
}
