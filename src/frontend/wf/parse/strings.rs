//! Strings: escapes, insertions, and the indent of a long one.

use super::{Builder, Pair, Parts, Rule, span_of, syntax};
use crate::diagnostic::Fix;
use crate::frontend::wf::ast::{Part, Text};
use crate::source::Span;

const BLANKS: [char; 2] = [' ', '\t'];

impl<'a> Builder<'a> {
    pub(super) fn string(&mut self, pair: Pair<'a>) -> Text<'a> {
        let (span, is_long) = (span_of(&pair), pair.as_rule() == Rule::long_string);
        let mut pieces: Vec<_> = Parts::of(pair).collect();
        let is_closed =
            pieces.pop_if(|last| matches!(last.as_rule(), Rule::quote | Rule::triple_quote)).is_some();
        let mut lines: Vec<_> = pieces.split(|piece| piece.as_rule() == Rule::line_break).collect();
        let mut text = Text { is_long, ..Text::default() };
        if let [first, .., last] = lines[..] {
            (text.opens_alone, text.closes_alone) = (indent_of(first).is_none(), indent_of(last).is_none());
        }
        // Text on the line of the opening quotes has no indent of its own.
        let common = lines[1..].iter().filter_map(|line| indent_of(line)).reduce(common_prefix);
        lines.truncate(lines.len() - usize::from(text.closes_alone));
        for (number, line) in lines.iter().enumerate().skip(text.opens_alone.into()) {
            if number > usize::from(text.opens_alone) {
                text.parts.push(Part::LineBreak);
            }
            for (place, piece) in line.iter().enumerate() {
                if piece.as_rule() == Rule::insertion {
                    text.parts.push(self.insertion(piece.clone()));
                    continue;
                }
                let whole = piece.as_str();
                let kept = match (number, place) {
                    (1.., 0) => common.and_then(|indent| whole.strip_prefix(indent)).unwrap_or(""),
                    _ => whole,
                };
                if !kept.is_empty() {
                    let end = piece.as_span().end();
                    let span = Span::new(end - kept.len(), end);
                    text.parts.push(Part::Plain(self.unescape(span), span));
                }
            }
        }
        if !is_closed {
            self.unclosed(Span { end: span.start + if is_long { 3 } else { 1 }, ..span }, span.end as usize);
        }
        text
    }

    fn insertion(&mut self, pair: Pair<'a>) -> Part<'a> {
        let span = span_of(&pair);
        let opener = Span { end: span.start + 2, ..span };
        let is_closed =
            pair.clone().into_inner().next_back().is_some_and(|last| last.as_rule() == Rule::insertion_end);
        // Where the braces are there, the fault is in what stands between them.
        if !is_closed && !pair.as_str().contains("}}") {
            self.unclosed(opener, span.end as usize);
        }
        let form = std::mem::replace(&mut self.form, "`{{ }}` holds one expression; `\\{{` is a plain `{{`");
        let mut parts = Parts::new(pair.into_inner(), opener.end as usize);
        let value = self.expression_in(&mut parts, "a value after `{{`");
        if parts.peek() != Some(Rule::insertion_end) {
            self.expected("`}}`", parts.end);
        }
        self.form = form;
        Part::Insertion(value, span)
    }

    /// The text under `span`, with its escapes decoded.
    pub(super) fn unescape(&mut self, span: Span) -> String {
        let (mut rest, mut text) = (self.source.slice(span), String::new());
        while let Some(at) = rest.find('\\') {
            text += &rest[..at];
            rest = &rest[at..];
            let (decoded, length) = decode(rest).unwrap_or_else(|| {
                let start = span.end as usize - rest.len();
                let escape: String = rest.chars().take(2).collect();
                self.habit(
                    syntax(Span::new(start, start + escape.len()), format!("`{escape}` is not an escape"))
                        .help(r#"write `\\` for a backslash; the escapes are JSON's, such as `\n`, `\"` and `\u00e9`, and `\{{`"#)
                        .fix(Fix::choosing("escape the backslash", Span::at(start), "\\")),
                );
                ("\\".into(), 1)
            });
            text += &decoded;
            rest = &rest[length..];
        }
        text + rest
    }
}

/// A string that holds just this text.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace("{{", "\\{{")
}

/// What the escape at the start of `text` stands for, and its length.
fn decode(text: &str) -> Option<(String, usize)> {
    if text.starts_with("\\{{") {
        return Some(("{{".into(), 3));
    }
    // The lengths of a plain escape, a code unit and a surrogate pair.
    [2, 6, 12].into_iter().find_map(|length| {
        Some((serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?, length))
    })
}

/// The blanks that start a line; none if it holds nothing else.
fn indent_of<'a>(line: &[Pair<'a>]) -> Option<&'a str> {
    let first = line.first()?.as_str();
    let content = first.trim_start_matches(BLANKS);
    (line.len() > 1 || !content.is_empty()).then(|| &first[..first.len() - content.len()])
}

fn common_prefix<'a>(left: &'a str, right: &'a str) -> &'a str {
    &left[..left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count()]
}
