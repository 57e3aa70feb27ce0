//! `--format github`: the workflow commands that GitHub Actions turns into annotations.

use super::ruler::Ruler;
use super::{terminal, text};
use crate::diagnostic::{Finding, Severity};

pub fn annotation(ruler: &Ruler, finding: &Finding) -> String {
    let command = match finding.severity {
        Severity::Note => "notice",
        severity => severity.name(),
    };
    let (start, end) = (ruler.position(finding.span.start), ruler.position(finding.span.end));
    // The runner drops the columns of an annotation that spans lines.
    let columns = match start.line == end.line {
        true => format!(",col={},endColumn={}", start.column, end.column),
        false => String::new(),
    };
    let file = ruler.source.name();
    // The log shows only the message, so that repeats the place.
    let message = format!("{file}:{}:{}: {}", start.line, start.column, text::with_help(finding));
    format!(
        "::{command} file={},line={},endLine={}{columns},title=wfc ({})::{}\n",
        escape(file).replace(':', "%3A").replace(',', "%2C"),
        start.line,
        end.line,
        finding.rule.name(),
        escape(&message),
    )
}

pub fn failure(message: &str) -> String {
    format!("::error title=wfc::{}\n", escape(message))
}

fn escape(text: &str) -> String {
    terminal::lines(text).replace('%', "%25").replace('\n', "%0A")
}
