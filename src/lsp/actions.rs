//! Quick fixes, "ignore this here" and "fix all".

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams, WorkspaceEdit};

use super::diagnostics;
use super::document::View;
use super::ignoring::{self, Editor};
use super::places::difference;
use crate::diagnostic::{Finding, Rule};
use crate::project::{fixes, settings};
use crate::source::Span;

pub const FIX_ALL: &str = "source.fixAll.wfc";

/// More actions than these give would not fit a menu.
const MOST_FINDINGS: usize = 20;

pub fn at(view: &View, params: &CodeActionParams, editor: &Editor) -> Vec<CodeAction> {
    // A kind also stands for those under it, as `source` does for `source.fixAll`.
    let is_asked = |kind: &str| {
        let only = params.context.only.as_ref()?;
        Some(only.iter().any(|wanted| format!("{kind}.").starts_with(&format!("{wanted}."))))
    };
    let mut actions = Vec::new();
    if is_asked("quickfix").unwrap_or(true) {
        let ranges = params.context.diagnostics.iter().take(MOST_FINDINGS).map(|diagnostic| diagnostic.range);
        let named: Vec<_> = ranges.map(|range| view.places.span(range)).collect();
        let selected = view.places.span(params.range);
        let is_meant =
            |span: Span| (span.start <= selected.end && selected.start <= span.end) || named.contains(&span);
        let findings: Vec<_> = view
            .checked
            .findings
            .iter()
            .filter(|finding| is_meant(finding.span))
            .take(MOST_FINDINGS)
            .collect();
        actions.extend(findings.iter().filter_map(|finding| fix(view, finding)));
        actions.extend(findings.iter().flat_map(|finding| ignores(view, finding, editor)));
    }
    if is_asked(FIX_ALL).unwrap_or(false) {
        actions.extend(fix_all(view));
    }
    actions
}

fn quick_fix(view: &View, finding: &Finding, title: String, edit: WorkspaceEdit) -> CodeAction {
    CodeAction {
        title,
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: Some(vec![diagnostics::of(view, finding)]),
        edit: Some(edit),
        ..CodeAction::default()
    }
}

fn fix(view: &View, finding: &Finding) -> Option<CodeAction> {
    let fix = finding.fix.as_ref()?;
    let mut letters = fix.title.chars();
    let title = letters.next()?.to_uppercase().chain(letters).collect();
    let action = quick_fix(view, finding, title, view.places.workspace_edit(&fix.edits));
    Some(CodeAction { is_preferred: Some(true), ..action })
}

fn ignores(view: &View, finding: &Finding, editor: &Editor) -> Vec<CodeAction> {
    if matches!(finding.rule, Rule::Syntax | Rule::UnusedIgnore) {
        return Vec::new();
    }
    let rule = finding.rule.name();
    let here = ignoring::comment(view, finding)
        .map(|edit| (format!("Ignore `{rule}` here"), view.places.workspace_edit(&[edit])));
    let place = if finding.node.is_some() { "node" } else { "file" };
    let in_settings = ignoring::entry(view, finding, editor)
        .map(|edit| (format!("Ignore `{rule}` for this {place}, in {}", settings::FILE_NAME), edit));
    here.into_iter().chain(in_settings).map(|(title, edit)| quick_fix(view, finding, title, edit)).collect()
}

fn fix_all(view: &View) -> Option<CodeAction> {
    let check = |source: &_| {
        let mut findings = view.policy.check(source)?.map(|checked| checked.findings);
        findings.iter_mut().for_each(|findings| _ = view.policy.subtract_baseline(source, findings));
        Ok(findings)
    };
    let fixed = fixes::fix_all(view.source, &view.checked.findings, false, check).ok()??;
    Some(CodeAction {
        title: "Apply the fixes that keep the meaning".into(),
        kind: Some(CodeActionKind::Custom(FIX_ALL.into())),
        edit: Some(view.places.workspace_edit(&[difference(view.source.text(), fixed.source.text())])),
        ..CodeAction::default()
    })
}
