//! Findings for a person: `full` and `concise`.

use std::io::Write;

use codespan_reporting::diagnostic::{self, Diagnostic, LabelStyle};
use codespan_reporting::term::termcolor::{Buffer, WriteColor};
use codespan_reporting::term::{self, Config, Styles};

use super::excerpt::Excerpt;
use super::ruler::Ruler;
use super::terminal::{one_line, shortened};
use crate::diagnostic::{Finding, Severity};

const MOST_RELATED: usize = 8;
const MOST_PATH_STEPS: usize = 12;
const LONGEST_NAME: usize = 60;
const LONGEST_SENTENCE: usize = 600;

pub fn full(ruler: &Ruler, finding: &Finding, in_colour: bool) -> String {
    let related = finding.related.iter().take(MOST_RELATED);
    let labels: Vec<_> = std::iter::once((LabelStyle::Primary, finding.span, finding.label.as_deref()))
        .chain(related.map(|label| (LabelStyle::Secondary, label.span, Some(label.message.as_str()))))
        .collect();
    let (excerpt, ranges) = Excerpt::new(ruler, labels.iter().map(|&(_, span, _)| span));
    let labels = labels.iter().zip(ranges).map(|(&(style, _, message), range)| {
        diagnostic::Label::new(style, (), range).with_message(sentence(message.unwrap_or_default()))
    });
    let diagnostic = Diagnostic::new(severity(finding))
        .with_code(finding.rule.name())
        .with_message(sentence(&finding.message))
        .with_labels_iter(labels)
        .with_notes(footnotes(finding));
    drawn(in_colour, |out| {
        term::emit_to_write_style(out, &Config::default(), &excerpt, &diagnostic)
            .map_err(std::io::Error::other)
    })
}

pub fn concise(ruler: &Ruler, finding: &Finding, in_colour: bool) -> String {
    let place = ruler.position(finding.span.start);
    drawn(in_colour, |out| {
        write!(out, "{}:{}:{}: ", one_line(ruler.source.name()), place.line, place.column)?;
        out.set_color(Styles::default().header(severity(finding)))?;
        write!(out, "{}[{}]", finding.severity.name(), finding.rule.name())?;
        out.reset()?;
        writeln!(out, ": {}", sentence(&headline(finding)))
    })
}

/// The message with its node, for a format that has no other place for the node's title.
pub fn headline(finding: &Finding) -> String {
    match node(finding).filter(|_| finding.title.is_some()) {
        Some(node) => format!("{}, in node {node}", finding.message),
        None => finding.message.clone(),
    }
}

/// The headline, and the help on a line of its own.
pub fn with_help(finding: &Finding) -> String {
    match &finding.help {
        Some(help) => format!("{}\nhelp: {help}", headline(finding)),
        None => headline(finding),
    }
}

fn node(finding: &Finding) -> Option<String> {
    let id = shortened(finding.node.as_deref()?, LONGEST_NAME);
    Some(match finding.title.as_deref().filter(|title| !title.is_empty() && *title != id) {
        Some(title) => format!("`{}` ({id})", shortened(title, LONGEST_NAME)),
        None => format!("`{id}`"),
    })
}

fn footnotes(finding: &Finding) -> Vec<String> {
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!("{} (with {})", fix.title, if fix.safe { "--fix" } else { "--unsafe-fixes" }));
    let notes =
        [("node", node(finding)), ("path", path(finding)), ("help", finding.help.clone()), ("fix", fix)];
    notes.into_iter().filter_map(|(kind, note)| Some(format!("{kind}: {}", sentence(&note?)))).collect()
}

fn path(finding: &Finding) -> Option<String> {
    let mut steps: Vec<_> = finding.path.iter().map(|step| step.message.as_str()).collect();
    if steps.len() > MOST_PATH_STEPS {
        steps.splice(MOST_PATH_STEPS / 2..steps.len() - MOST_PATH_STEPS / 2, ["…"]);
    }
    (!steps.is_empty()).then(|| steps.join(" → "))
}

fn sentence(text: &str) -> String {
    one_line(&shortened(text, LONGEST_SENTENCE)).into_owned()
}

fn severity(finding: &Finding) -> diagnostic::Severity {
    match finding.severity {
        Severity::Note => diagnostic::Severity::Note,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Error => diagnostic::Severity::Error,
    }
}

fn drawn(in_colour: bool, draw: impl FnOnce(&mut Buffer) -> std::io::Result<()>) -> String {
    let mut out = if in_colour { Buffer::ansi() } else { Buffer::no_color() };
    draw(&mut out).expect("memory takes any write, and an excerpt holds each of its labels");
    String::from_utf8_lossy(out.as_slice()).lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
