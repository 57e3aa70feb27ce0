//! The `.wf` language: text is parsed to a tree, resolved to a program, and lowered to the IR.

mod ast;
mod lower;
mod parse;
mod program;
mod resolve;

use super::{Context, Document, Format};
use crate::source::Source;

pub fn read(source: &Source, context: &Context) -> Option<Document> {
    if !source.has_extension("wf") && !is_marked(source.text()) {
        return None;
    }
    let (file, mut findings) = parse::parse(source);
    let resolved = resolve::resolve(source, &file, context);
    findings.extend(resolved.findings);
    let workflows =
        if file.is_whole() { lower::lower(&resolved.routines, &mut findings) } else { Vec::new() };
    Some(Document { format: Format::Wf, workflows, findings, index: resolved.index })
}

/// Whether text that is not named `.wf` starts with a declaration and has a workflow.
fn is_marked(text: &str) -> bool {
    let declares = |line: &str, keyword: &str, sign: char| {
        let head = line.strip_prefix(keyword).and_then(|rest| rest.split_once(sign));
        head.is_some_and(|(name, _)| name.trim().split('.').all(parse::is_word))
    };
    let mut lines =
        text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next().is_some_and(|first| {
        declares(first, "workflow ", '(')
            || (declares(first, "tool ", '(') || declares(first, "type ", '='))
                && lines.any(|line| declares(line, "workflow ", '('))
    })
}
