//! Applies fixes to a file's text.

use std::collections::BTreeMap;
use std::time::Duration;

use miette::Result;

use super::files;
use crate::diagnostic::{Edit, Finding, Fix, Rule};
use crate::report::terminal;
use crate::source::Source;

/// Fixes that touch wait for the next round, and one fix may bring another to light.
const MOST_ROUNDS: usize = 20;
/// The search for the shortest diff is quadratic where every line changes. After this, a longer one will do.
const DIFF_SEARCH_TIME: Duration = Duration::from_secs(1);

pub struct Fixed {
    pub source: Source,
    /// The findings that are left.
    pub findings: Vec<Finding>,
    pub applied: usize,
}

/// Fixes what can be fixed, round by round. Gives `None` if that is nothing.
///
/// `check` gives the findings of a text, or `None` if it is no workflow. A round after which the file
/// reads less well than before is dropped.
pub fn fix_all(
    source: &Source,
    findings: &[Finding],
    with_unsafe: bool,
    mut check: impl FnMut(&Source) -> Result<Option<Vec<Finding>>>,
) -> Result<Option<Fixed>> {
    let syntax_faults =
        |findings: &[Finding]| findings.iter().filter(|each| each.rule == Rule::Syntax).count();
    let mut fixed: Option<Fixed> = None;
    for _ in 0..MOST_ROUNDS {
        let (source, findings, applied) =
            fixed.as_ref().map_or((source, findings, 0), |last| (&last.source, &last.findings, last.applied));
        let offered = findings.iter().filter_map(|finding| finding.fix.as_ref());
        let (next, count) = apply(source, offered.filter(|fix| fix.safe || with_unsafe));
        if next.text() == source.text() {
            break;
        }
        match check(&next)? {
            Some(left) if syntax_faults(&left) <= syntax_faults(findings) => {
                fixed = Some(Fixed { source: next, findings: left, applied: applied + count });
            }
            _ => break,
        }
    }
    Ok(fixed)
}

/// Applies each of `fixes` that touches no earlier one, and tells how many those are.
pub fn apply<'a>(source: &Source, fixes: impl IntoIterator<Item = &'a Fix>) -> (Source, usize) {
    let mut taken = BTreeMap::new();
    let mut count = 0;
    for fix in fixes {
        let is_free = |edit: &Edit| {
            let before = taken.range(..=(edit.span.end, u32::MAX, usize::MAX)).next_back();
            before.is_none_or(|(&(_, end, _), _)| end < edit.span.start)
        };
        if fix.edits.iter().all(is_free) {
            let edits = fix.edits.iter().enumerate();
            taken.extend(edits.map(|(order, edit)| ((edit.span.start, edit.span.end, order), edit)));
            count += 1;
        }
    }
    let mut text = String::with_capacity(source.text().len());
    let mut at = 0;
    for edit in taken.values() {
        text.push_str(&source.text()[at..edit.span.range().start.max(at)]);
        text.push_str(&edit.text);
        at = edit.span.range().end.max(at);
    }
    text.push_str(&source.text()[at..]);
    (Source::new(source.name(), files::as_saved(source, &text)), count)
}

/// A unified diff, which `patch -p0` applies.
pub fn diff(before: &Source, after: &Source) -> String {
    let (old, new) = (files::as_saved(before, before.text()), files::as_saved(after, after.text()));
    let diff = similar::TextDiff::configure().timeout(DIFF_SEARCH_TIME).diff_lines(&old, &new);
    let name = terminal::one_line(before.name());
    diff.unified_diff().header(&name, &name).to_string()
}
