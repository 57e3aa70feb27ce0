//! Text with `{{ references }}` in it, cut into its parts.

use std::borrow::Cow;
use std::ops::Range;

use crate::diagnostic::{Finding, Fix, Rule, words};
use crate::frontend::flowise::canvas::Card;
use crate::frontend::flowise::rich_text;
use crate::frontend::tree::Node;
use crate::source::{Snippet, Span};

pub struct Template<'a> {
    pub node: Node<'a>,
    /// As the engine sees it.
    pub text: Cow<'a, str>,
    /// Whether the saved schema lets the engine resolve it.
    pub is_resolved: bool,
    /// Of each reference, with its braces.
    ranges: Vec<Range<usize>>,
}

pub struct Reference<'t> {
    /// With its braces.
    pub written: &'t str,
    pub path: &'t str,
    /// The text between the reference before it and this one.
    pub before: &'t str,
    node: Node<'t>,
    snippet: &'t Snippet<'t>,
    /// Where `path` stands in the saved text, unless markup is inside it.
    offset: Option<usize>,
}

impl<'a> Template<'a> {
    /// Reads `node`, which is the input `key` of `card` or is inside it.
    pub fn read(card: &Card, key: &str, node: Node<'a>) -> Self {
        // A card with no saved schema at all is reported once, and read as the editor would have saved it.
        let is_resolved = match card.data.at("inputParams").is_list() {
            true => card.saved_param(key).is_some_and(|param| param.at("acceptVariable").is_truthy()),
            false => key != "startState",
        };
        let text = if is_resolved { rich_text::to_markdown(node.text()) } else { node.text().into() };
        Self { node, ranges: ranges(&text), text, is_resolved }
    }

    pub fn is_literal(&self) -> bool {
        self.ranges.is_empty()
    }

    /// The path of the reference that is the whole text.
    pub fn only_path(&self) -> Option<&str> {
        matches!(&self.ranges[..], [only] if only.len() == self.text.len()).then(|| path(&self.text))
    }

    /// The key of the flow state whose reference is the whole text.
    pub fn only_state_key(&self) -> Option<&str> {
        self.only_path()?.strip_prefix("$flow.state.")
    }

    /// The text after the last reference.
    pub fn tail(&self) -> &str {
        &self.text[self.ranges.last().map_or(0, |last| last.end)..]
    }

    /// `snippet` is that of the node.
    pub fn references<'t>(&'t self, snippet: &'t Snippet<'t>) -> impl Iterator<Item = Reference<'t>> {
        let (mut passed, mut searched) = (0, Some(0));
        self.ranges.iter().map(move |range| {
            let (before, written) = (&self.text[passed..range.start], &self.text[range.clone()]);
            let start = searched.and_then(|from| Some(from + snippet.text()[from..].find(written)?));
            (passed, searched) = (range.end, start.map(|start| start + written.len()));
            let offset = start.zip(written.find(path(written))).map(|(start, inside)| start + inside);
            Reference { written, path: path(written), before, node: self.node, snippet, offset }
        })
    }
}

impl Reference<'_> {
    pub fn span(&self) -> Span {
        self.offset.map_or_else(|| self.node.inner_span(), |offset| self.span_of(self.path, offset))
    }

    /// The place of `part`, which is a slice of the path.
    fn span_of(&self, part: &str, offset: usize) -> Span {
        let start = offset + part.as_ptr().addr() - self.path.as_ptr().addr();
        self.snippet.span(start..start + part.len())
    }

    /// Each place of `part`: in the text, and in the attributes from which the editor draws it again.
    pub fn places_of(&self, part: &str) -> Vec<Span> {
        let Some(offset) = self.offset else { return Vec::new() };
        let (start, tag) = self.mention().unwrap_or_default();
        let copies =
            ["data-id=\"", "data-label=\""].into_iter().filter_map(|name| Some(tag.find(name)? + name.len()));
        let copies = copies.filter(|&at| tag[at..].starts_with(self.path)).map(|at| start + at);
        copies.chain([offset]).map(|offset| self.span_of(part, offset)).collect()
    }

    pub fn rewrite(&self, part: &str, meant: &str) -> Option<Fix> {
        let edits = self.places_of(part).into_iter().map(|span| self.node.splice(span, meant));
        self.offset.and(Fix::of_edits(format!("change it to `{meant}`"), edits))
    }

    /// Puts a space on both sides of the path.
    pub fn add_spaces(&self) -> Option<Fix> {
        Fix::of_edits(
            "add the spaces",
            [self.node.splice(self.span_of(self.path, self.offset?), &format!(" {} ", self.path))],
        )
    }

    /// The tag around it, and where that starts, if the editor made it.
    pub fn mention(&self) -> Option<(usize, &str)> {
        let before = self.snippet.text()[..self.offset?].trim_end_matches(['{', ' ']).strip_suffix("\">")?;
        let start = before.rfind(['<', '>'])?;
        Some((start, &before[start..]))
    }
}

pub fn stays(rule: Rule, reference: &Reference, why: impl std::fmt::Display) -> Finding {
    Finding::new(rule, reference.span(), format!("`{}` stays in the text as typed: {why}", reference.written))
}

pub fn with_meant(finding: Finding, reference: &Reference, part: &str, meant: &str) -> Box<Finding> {
    finding.help(format!("did you mean `{meant}`?")).fix(reference.rewrite(part, meant)).into()
}

pub fn with_closest<'w>(
    finding: Finding,
    reference: &Reference,
    part: &str,
    candidates: impl IntoIterator<Item = &'w str>,
    otherwise: &str,
) -> Box<Finding> {
    match words::closest(part, candidates) {
        Some(meant) => with_meant(finding, reference, part, meant),
        None => finding.help(otherwise).into(),
    }
}

fn path(written: &str) -> &str {
    written.trim_matches(['{', '}']).trim()
}

/// From each `{{` to the first `}}` on its line.
fn ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n').filter(|_| text.len() > 3) {
        let mut from = 0;
        while let Some(start) = line[from..].find("{{").map(|ahead| from + ahead) {
            let Some(length) = line[start + 2..].find("}}") else { break };
            from = start + length + 4;
            ranges.push(line_start + start..line_start + from);
        }
        line_start += line.len();
    }
    ranges
}
