//! `--format json`

use serde::Serialize;

use super::ruler::Ruler;
use crate::diagnostic::{self, Severity};
use crate::source::Span;

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    file: &'a str,
    #[serde(flatten)]
    place: Place,
    node: Option<&'a str>,
    title: Option<&'a str>,
    label: Option<&'a str>,
    help: Option<&'a str>,
    related: Vec<Label<'a>>,
    path: Vec<Label<'a>>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Place {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Label<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    text: &'a str,
    #[serde(flatten)]
    place: Place,
}

pub fn finding<'a>(ruler: &Ruler, finding: &'a diagnostic::Finding) -> String {
    let place = |span: Span| {
        let (start, end) = (ruler.position(span.start), ruler.position(span.end));
        Place { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    };
    let label = |label: &'a diagnostic::Label| Label { message: &label.message, place: place(label.span) };
    let entry = Finding {
        rule: finding.rule.name(),
        severity: finding.severity,
        message: &finding.message,
        file: ruler.source.name(),
        place: place(finding.span),
        node: finding.node.as_deref(),
        title: finding.title.as_deref(),
        label: finding.label.as_deref(),
        help: finding.help.as_deref(),
        related: finding.related.iter().map(label).collect(),
        path: finding.path.iter().map(label).collect(),
        fix: finding.fix.as_ref().map(|fix| Fix {
            title: &fix.title,
            safe: fix.safe,
            edits: fix.edits.iter().map(|edit| Edit { text: &edit.text, place: place(edit.span) }).collect(),
        }),
    };
    serde_json::to_string(&entry).expect("every key is text")
}
