//! The `.wf` language: text is parsed to a tree, resolved to a program, and lowered to the IR.

mod ast;
mod format;
mod lower;
mod parse;
mod program;
mod resolve;

use super::{Context, Document, Format};
use crate::diagnostic::{Finding, Rule};
use crate::source::Source;

pub fn read(source: &Source, context: &Context) -> Option<Document> {
    if !is_wf(source) {
        return None;
    }
    let (file, mut findings) = parse::parse(source);
    let resolved = resolve::resolve(source, &file, context);
    findings.extend(resolved.findings);
    let workflows =
        if file.is_whole() { lower::lower(&resolved.routines, &mut findings) } else { Vec::new() };
    Some(Document { format: Format::Wf, workflows, findings, index: resolved.index })
}

/// The file's text in the one style of `.wf`, or else its syntax errors.
pub fn format(source: &Source) -> Result<String, Vec<Finding>> {
    let (file, mut errors) = parse::parse(source);
    // Some errors of syntax, such as a missing `let`, show only when names are resolved.
    errors.extend(resolve::resolve(source, &file, &Context::default()).findings);
    errors.retain(|finding| finding.rule == Rule::Syntax);
    errors.sort_by_key(|finding| finding.span);
    if errors.is_empty() { Ok(format::print(source, &file)) } else { Err(errors) }
}

pub fn is_wf(source: &Source) -> bool {
    source.has_extension("wf") || is_marked(source.text())
}

/// Whether text starts with a declaration, and has a workflow.
fn is_marked(text: &str) -> bool {
    let declares = |line: &str, keyword: &str, sign: char| {
        let head = line.strip_prefix(keyword).and_then(|rest| rest.split_once(sign));
        head.is_some_and(|(name, _)| name.trim().split('.').all(parse::is_word))
    };
    // Prose may start as a workflow does, but it has no brace or open list of parameters.
    let is_workflow =
        |line: &str| declares(line, "workflow ", '(') && (line.contains('{') || line.ends_with(['(', ',']));
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next().is_some_and(|first| {
        is_workflow(first)
            || (declares(first, "tool ", '(') || declares(first, "type ", '=')) && lines.any(is_workflow)
    })
}
