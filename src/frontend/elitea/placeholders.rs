//! Placeholders that stay as they are typed, or on which a node fails.

use std::ops::Range;

use super::fstring::{Strict, openings, placeholders};
use super::lowering::{Lowering, failing, suggest_within};
use super::mentions::Use;
use super::step::StepKind;
use crate::diagnostic::{Finding, Fix, Rule, words};
use crate::frontend::tree::Node;
use crate::ir::op::format::{Field, Piece, pieces};
use crate::ir::{Expr, Kinds};
use crate::source::Snippet;

const TAKE_APART: &str = "put that part in a variable of its own first, with a state_modifier or code node";

impl<'a> Lowering<'a> {
    pub fn raising(&mut self, snippet: &Snippet, range: Range<usize>, why: &str) -> Expr {
        let field = snippet.text()[range.clone()].trim_matches(['{', '}']);
        let names_variable = self.state.exists(Field::new(field).name);
        let help =
            if names_variable { TAKE_APART } else { "double a brace that is meant as text: `{{` and `}}`" };
        let message = match self.step().kind {
            StepKind::Llm => "this template cannot be filled, so the model is never asked",
            _ => "this template cannot be filled, so the run fails here",
        };
        self.report(Finding::new(Rule::BadTemplate, snippet.span(range), message).label(why).help(help));
        failing(format!("the template cannot be filled: {why}"))
    }

    /// Records the read of each field that names a variable, or that `is_listed`.
    pub fn mention_fields(&mut self, written: Node<'a>, text: &str, is_listed: impl Fn(&str) -> bool) {
        let snippet = written.snippet();
        for (range, piece) in pieces(text) {
            let Piece::Field(field) = piece else { continue };
            let word = range.start + 1..range.start + 1 + Field::new(field).name.len();
            let name = &written.text()[word.clone()];
            if self.state.exists(name) || is_listed(name) {
                self.mention(name, written, snippet.span(word), Use::read("so it is empty here"));
            }
        }
    }

    pub fn check_placeholders(
        &mut self,
        written: Node<'a>,
        text: &str,
        outcome: &Strict,
        is_code: bool,
        is_listed: impl Fn(&str) -> bool,
    ) {
        let snippet = written.snippet();
        let is_loose = matches!(outcome, Strict::Unknown(_));
        if !is_loose {
            self.mention_fields(written, text, &is_listed);
        }
        if let Strict::Raises(range, why) = outcome {
            self.raising(&snippet, range.clone(), why);
            return;
        }
        if let Some(finding) = self.jinja_in(&snippet, text, is_loose).filter(|_| !is_code) {
            return self.report(finding);
        }
        for (word, rest) in openings(text) {
            let (name, span) = (&written.text()[word.clone()], snippet.span(word.clone()));
            let (exists, is_doubled) = (self.state.exists(name), text[..word.start].ends_with("{{"));
            let bad = |message: String| Finding::new(Rule::BadTemplate, span, message);
            match (rest.chars().next(), is_loose) {
                (Some('}'), true) if exists || is_listed(name) => {
                    self.mention(name, written, span, Use::read("so it stays as typed"));
                }
                (Some('}'), true) if !is_doubled && !name.starts_with(char::is_numeric) => {
                    let meant = words::closest(name, self.state.offered());
                    let finding = bad(format!("`{name}` is not a variable, so `{{{name}}}` stays as typed"));
                    let finding = match meant {
                        _ if is_code => continue,
                        Some(meant) => suggest_within(finding, written, meant),
                        None => finding.help(format!(
                            "declare `{name}` in `state`, or double the braces if they are meant as text"
                        )),
                    };
                    self.mention(name, written, span, Use::Placeholder(finding.into()));
                }
                (Some('.' | '['), true) if exists && !is_code && !is_doubled => {
                    let finding = bad(format!(
                        "this placeholder stays as typed, since only a plain `{{{name}}}` is filled"
                    ));
                    self.report(finding.help(TAKE_APART));
                }
                (Some('['), false)
                    if !is_doubled
                        && self.state.type_of(name).kinds().is_within(Kinds::LIST | Kinds::RECORD) =>
                {
                    let finding =
                        bad(format!("this gives one character, since `{name}` is turned into text first"));
                    self.report(finding.help(TAKE_APART));
                }
                _ => {}
            }
        }
    }

    /// A finding for the first `{% … %}`, or `{{ variable }}`, which nothing here renders.
    fn jinja_in(&self, snippet: &Snippet, text: &str, is_loose: bool) -> Option<Finding> {
        let is_word = |each: char| each.is_alphanumeric() || each == '_';
        let range = memchr::memchr_iter(b'{', text.as_bytes()).find_map(|at| {
            let (is_tag, inner) = (text[at..].starts_with("{%"), text.get(at + 2..)?);
            if !is_tag && !text[at..].starts_with("{{") {
                return None;
            }
            let start = inner.trim_start_matches([' ', '-']);
            let rest = start.trim_start_matches(is_word);
            let word = &start[..start.len() - rest.len()];
            let is_filled = is_loose && start.len() == inner.len() && rest.starts_with('}');
            let is_jinja = match is_tag {
                true => matches!(word, "if" | "for" | "set"),
                false => {
                    self.state.exists(word)
                        && rest.trim_start().starts_with(['}', '|', '.', '['])
                        && !is_filled
                }
            };
            let closing = if is_tag { "%}" } else { "}}" };
            is_jinja.then(|| at..at + inner.find(closing).map_or(2, |length| length + 4))
        })?;
        let message = "an fstring does not render Jinja, so no value is put in here";
        let finding = Finding::new(Rule::BadTemplate, snippet.span(range), message);
        Some(finding.help("write `{name}` for a variable, or render the text in a state_modifier first"))
    }

    /// A `fixed` text with a variable's placeholder in it.
    pub fn check_fixed_text(&mut self, written: Node<'a>, kind: Node<'a>) {
        let text = written.text();
        let is_meant = |word: &Range<usize>| {
            self.state.known(&text[word.clone()]).is_some() && !text[..word.start - 1].ends_with(['$', '/'])
        };
        if let Some(word) = placeholders(text).find(is_meant) {
            let (name, span) = (&text[word.clone()], written.snippet().span(word.start - 1..word.end + 1));
            let is_simple = pieces(text).all(|(_, piece)| match piece {
                Piece::Text(text) => !text.starts_with(['{', '}']),
                Piece::Field(field) => self.state.exists(field),
                Piece::Fault(_) => false,
            });
            let message = format!("`{{{name}}}` stays as typed in a `fixed` value");
            let finding = Finding::new(Rule::BadTemplate, span, message)
                .related(kind.span(), "only an `fstring` is filled")
                .help("change the `type` to `fstring`")
                .fix(Fix::of_edits(
                    "change the type to `fstring`",
                    [kind.replace("fstring").filter(|_| is_simple)],
                ));
            self.report(finding);
        }
    }
}
