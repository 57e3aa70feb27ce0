//! Definitions, references and renaming.

use gen_lsp_types::{DocumentHighlight, Location, Range, ReferenceParams, RenameParams, WorkspaceEdit};

use super::document::{self, FaultCounts, View};
use crate::check::Checked;
use crate::diagnostic::{Edit, Finding, Fix, Severity};
use crate::frontend::index::{Index, Symbol};
use crate::project::fixes;
use crate::source::Span;

/// The symbol that is named at `offset`, and the name's span.
pub fn symbol_at(index: &Index, offset: usize) -> Option<(&Symbol, Span)> {
    let all = index.symbols.iter().flat_map(|symbol| spans(symbol).map(move |span| (symbol, span)));
    // Where two names touch, the cursor is on the one that it starts.
    all.filter(|(_, span)| span.touches(offset))
        .min_by_key(|(_, span)| (span.end as usize == offset, span.range().len()))
}

/// A name that the platform gives has no definition.
fn spans(symbol: &Symbol) -> impl Iterator<Item = Span> {
    std::iter::once(symbol.definition)
        .chain(symbol.references.iter().copied())
        .filter(|span| !span.is_empty())
}

fn occurrences(symbol: &Symbol) -> Vec<Span> {
    let mut spans: Vec<_> = spans(symbol).collect();
    spans.sort_unstable();
    spans.dedup();
    spans
}

fn declared_at<'a>(view: &View<'a>, offset: usize) -> Option<(&'a Symbol, Span)> {
    symbol_at(&view.checked.index, offset).filter(|(symbol, _)| !symbol.definition.is_empty())
}

pub fn definition(view: &View, offset: usize) -> Option<Location> {
    declared_at(view, offset).map(|(symbol, _)| view.places.location(symbol.definition))
}

pub fn references(view: &View, params: &ReferenceParams) -> Option<Vec<Location>> {
    let offset = view.places.offset(params.text_document_position_params.position);
    let (symbol, _) = symbol_at(&view.checked.index, offset)?;
    let is_wanted = |span: &Span| params.context.include_declaration || *span != symbol.definition;
    Some(occurrences(symbol).into_iter().filter(is_wanted).map(|span| view.places.location(span)).collect())
}

pub fn highlights(view: &View, offset: usize) -> Option<Vec<DocumentHighlight>> {
    let (symbol, _) = symbol_at(&view.checked.index, offset)?;
    let highlight = |span| DocumentHighlight { range: view.places.range(span), kind: None };
    Some(occurrences(symbol).into_iter().map(highlight).collect())
}

pub fn renameable(view: &View, offset: usize) -> Option<Range> {
    declared_at(view, offset).map(|(_, span)| view.places.range(span))
}

/// Each format and embedded language has its own rules for names, so a rename is tried: it stands
/// if the new name is found in the same places and the file has no new fault.
pub fn rename(view: &View, params: &RenameParams) -> Result<WorkspaceEdit, String> {
    let offset = view.places.offset(params.text_document_position_params.position);
    let (symbol, _) = declared_at(view, offset).ok_or("there is nothing here that this file declares")?;
    let name = &params.new_name;
    let refusal = |why: &str| format!("cannot rename `{}` to `{name}`: {why}", symbol.name);
    if !document::parses(view.checked) {
        return Err(refusal("a syntax error may hide some of its uses"));
    }
    let edits: Vec<_> =
        occurrences(symbol).into_iter().map(|span| Edit { span, text: name.clone() }).collect();
    let fix = Fix { title: String::new(), safe: true, edits };
    let (renamed, _) = fixes::apply(view.source, [&fix]);
    let after =
        view.policy.check(&renamed).ok().flatten().ok_or_else(|| refusal("the file would not be read"))?;
    if let Some(fault) = new_fault(view.faults.clone(), &after) {
        return Err(refusal(&fault.message));
    }
    let first = fix.edits[0].span.start as usize;
    match symbol_at(&after.index, first) {
        Some((new, span)) if renamed.slice(span) == name && occurrences(new).len() == fix.edits.len() => {
            Ok(view.places.workspace_edit(&fix.edits))
        }
        _ => Err(refusal("that name is taken, or cannot stand everywhere that this one does")),
    }
}

fn new_fault(mut known: FaultCounts, after: &Checked) -> Option<&Finding> {
    let mut faults = after.findings.iter().filter(|finding| finding.severity > Severity::Note);
    faults.find(|finding| {
        let left = known.entry(finding.rule).or_default();
        std::mem::replace(left, left.saturating_sub(1)) == 0
    })
}
