//! Whether reading the file has already found the cause, so that one fault gives one finding.

use super::Subject;
use crate::diagnostic::Finding;
use crate::ir::{NodeId, VarId};
use crate::source::Span;

/// All of a node that its author has given an id, or else just its `test`.
pub(super) fn extent(subject: &Subject, node: NodeId, test: Span) -> Span {
    subject.workflow.site_of(node).filter(|site| site.has_id).map_or(test, |site| site.extent)
}

/// Whether a finding that can be the cause lies in `place`, or names one of these variables.
pub(super) fn is_reported(
    subject: &Subject,
    is_cause: impl Fn(&Finding) -> bool,
    place: Option<Span>,
    variables: impl Iterator<Item = VarId>,
) -> bool {
    let names: Vec<_> =
        variables.map(|variable| format!("`{}`", subject.workflow.variable(variable).name)).collect();
    let causes = || subject.reported.iter().filter(|finding| is_cause(finding));
    causes().any(|finding| place.is_some_and(|place| place.covers(finding.span)))
        || causes().any(|finding| names.iter().any(|name| finding.message.contains(name)))
}
