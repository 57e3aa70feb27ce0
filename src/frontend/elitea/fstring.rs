//! `fstring` mappings and tasks: Python's `str.format`, and the looser pass that follows where it fails.

use std::ops::Range;

use super::lowering::{Lowering, failing};
use super::step::{has_input, substitutions};
use super::variables::Use;
use crate::diagnostic::{Finding, Fix, Rule, words};
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::op::pipeline::format::{Field, Piece, pieces};
use crate::ir::{Expr, Kinds, Op, Value};
use crate::source::Snippet;

/// How far `str.format` gets with a template.
pub(super) enum Strict {
    Done(Expr),
    /// It stops at a name that it is not given.
    Unknown(Range<usize>),
    Raises(Range<usize>, String),
}

/// A name that `str.format` is given.
pub(super) struct Given {
    pub value: Expr,
    /// Whether it has been turned into text, so that it has no fields and takes no number's format.
    pub is_text: bool,
}

pub(super) fn strict(template: &str, mut given: impl FnMut(&str) -> Option<Given>) -> Strict {
    let mut parts = Vec::new();
    for (range, piece) in pieces(template) {
        parts.push(match piece {
            Piece::Text(text) => Expr::constant(text),
            Piece::Fault(why) => return Strict::Raises(range, why.into()),
            Piece::Field(written) => {
                let field = Field::new(written);
                let Some(Given { value, is_text }) = given(field.name) else { return Strict::Unknown(range) };
                let sample = || Value::from(" ".repeat(1000));
                match (field.is_bare(), is_text) {
                    (true, _) => value,
                    (false, false) if field.path.starts_with('.') => {
                        return Strict::Raises(range, format!("`{}` has keys, not attributes", field.name));
                    }
                    (false, false) => Expr::op(PipelineOp::Format(written.into()), [value]),
                    (false, true) if field.render(&sample()).is_err() => {
                        return Strict::Raises(
                            range,
                            format!("`{}` has been turned into text by then", field.name),
                        );
                    }
                    (false, true) => {
                        Expr::op(PipelineOp::Format(written.into()), [Expr::op(Op::Text, [value])])
                    }
                }
            }
        });
    }
    Strict::Done(joined(parts))
}

fn joined(parts: Vec<Expr>) -> Expr {
    let texts = parts.iter().map(|part| part.as_constant()?.as_str());
    let constant = texts.collect::<Option<String>>();
    constant.map_or_else(|| Expr::op(Op::Text, parts), Expr::constant)
}

/// Each `{word…`, as the range of the word and the text after it.
fn openings(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    memchr::memchr_iter(b'{', text.as_bytes()).filter_map(|at| {
        let rest = text[at + 1..].trim_start_matches(|each: char| each.is_alphanumeric() || each == '_');
        Some((at + 1..text.len() - rest.len(), rest)).filter(|(word, _)| !word.is_empty())
    })
}

/// The range of the word in each `{word}`.
pub(super) fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    openings(text).filter(|(_, rest)| rest.starts_with('}')).map(|(word, _)| word)
}

/// The template as it is once each `${NAME}` is replaced, at the same length.
fn substituted(text: &str) -> std::borrow::Cow<'_, str> {
    let mut result = std::borrow::Cow::Borrowed(text);
    for range in substitutions(text) {
        result.to_mut().replace_range(range.clone(), &"_".repeat(range.len()));
    }
    result
}

impl<'a> Lowering<'a> {
    /// An `fstring` over the variables in `input`, which is none for a printer.
    pub fn fstring(&mut self, written: Node<'a>, input: Option<Node<'a>>, is_code: bool) -> Expr {
        let text = written.text();
        if memchr::memchr2(b'{', b'}', text.as_bytes()).is_none() {
            return Expr::constant(text);
        }
        let uploaded = substituted(text);
        let outcome = self.format_state(&uploaded, input);
        self.check_placeholders(written, &uploaded, &outcome, is_code, |name| {
            input.is_some_and(|list| has_input(list, name))
        });
        match if uploaded == text { outcome } else { self.format_state(text, input) } {
            // An index past the end of a text counts as an unknown name.
            Strict::Done(value) if text.contains("]}") => value.or_if_failing(self.loosely(text)),
            Strict::Done(value) => value,
            Strict::Unknown(_) => self.loosely(text),
            Strict::Raises(_, why) => failing(format!("the fstring cannot be filled: {why}")),
        }
    }

    fn format_state(&mut self, text: &str, input: Option<Node>) -> Strict {
        strict(text, |name| {
            let is_given = input.is_some_and(|list| has_input(list, name));
            is_given.then(|| Given {
                value: if name == "messages" { self.transcript() } else { self.value_or(name, "") },
                is_text: true,
            })
        })
    }

    /// Replaces each `{word}` that names a variable, and leaves all else as it is typed.
    pub fn loosely(&mut self, text: &str) -> Expr {
        let (mut parts, mut from) = (Vec::new(), 0);
        for word in placeholders(text) {
            let whole = word.start - 1..word.end + 1;
            if self.state.exists(&text[word.clone()]) {
                parts.extend([
                    Expr::constant(&text[from..whole.start]),
                    self.value_or(&text[word], &text[whole.clone()]),
                ]);
                from = whole.end;
            }
        }
        parts.push(Expr::constant(&text[from..]));
        joined(parts)
    }

    /// An `fstring` over the fields of a loop's item.
    pub fn item_fstring(&mut self, written: Node<'a>, item: Expr) -> Expr {
        let field = |name: &str| {
            Some(Given { value: Expr::op(Op::Index, [item.clone(), Expr::constant(name)]), is_text: false })
        };
        match strict(written.text(), field) {
            Strict::Done(value) => value.or_if_failing(self.loosely(written.text())),
            Strict::Unknown(_) => self.loosely(written.text()),
            Strict::Raises(range, why) => self.raising(&written.snippet(), range, &why),
        }
    }

    /// A hitl node's message, whose variables keep their types. It stays as typed if one is unknown.
    pub fn question_fstring(&mut self, written: Node<'a>, input: Node<'a>) -> Expr {
        let text = written.text();
        let listed = |name: &str| name != "messages" && has_input(input, name);
        let mut outcome = strict(text, |name| {
            listed(name).then(|| Given { value: self.value_or(name, ""), is_text: false })
        });
        if matches!(outcome, Strict::Unknown(_)) {
            outcome = strict(text, |name| {
                Some(Given {
                    value: self.variable(name).filter(|_| name != "messages")?.into(),
                    is_text: false,
                })
            });
        }
        self.mention_fields(written, text, listed);
        let snippet = written.snippet();
        match outcome {
            // A missing key is caught, and an index past the end is not.
            Strict::Done(value) if text.split('[').skip(1).any(|key| key.starts_with(char::is_alphabetic)) => {
                value.or_if_failing(Expr::constant(text))
            }
            Strict::Done(value) => value,
            Strict::Unknown(range) if text[range.start + 1..].starts_with(|first: char| first.is_ascii_digit() || first == '}') => {
                self.raising(&snippet, range, "this names no variable")
            }
            Strict::Raises(range, why) => self.raising(&snippet, range, &why),
            Strict::Unknown(range) => {
                if !substitutions(text).any(|each| each.contains(&range.start)) {
                    let message = "this names no variable, so the whole message is shown as it is typed";
                    let help = "name a variable, or double the braces to show them";
                    self.report(Finding::new(Rule::BadTemplate, snippet.span(range), message).help(help));
                }
                Expr::constant(text)
            }
        }
    }

    /// The `task` of a tool or loop_from_tool node, which fails on any name that is not in `given`.
    pub fn task(&mut self, written: Node<'a>, given: &[(&str, Expr)]) -> Expr {
        let (text, snippet) = (written.text(), written.snippet());
        let value = |name: &str| {
            Some(Given { value: given.iter().find(|(each, _)| *each == name)?.1.clone(), is_text: false })
        };
        let range = match strict(text, value) {
            Strict::Done(value) => {
                self.mention_fields(written, text, |_| false);
                return value;
            }
            Strict::Raises(range, why) => return self.raising(&snippet, range, &why),
            Strict::Unknown(range) => range,
        };
        let name = Field::new(&text[range.start + 1..range.end - 1]).name;
        let (span, input) =
            (snippet.span(range.start + 1..range.start + 1 + name.len()), self.field("input"));
        if self.state.exists(name) && !has_input(input, "messages") {
            self.report_missing_inputs(
                &[(name, span)],
                (self.step().node, "input"),
                false,
                "so the run fails here",
            );
        } else if self.state.exists(name) {
            let message = format!(
                "`{name}` is not given to a task whose `input` has `messages`, so the run fails here"
            );
            self.report(
                Finding::new(Rule::MissingInput, span, message)
                    .help(format!("write `input: [{name}]`, without `messages`")),
            );
        } else if name.starts_with(char::is_alphabetic) && !text[..range.start].ends_with('$') {
            let how = Use::Read { effect: "so the run fails here", input: Some(input), is_guarded: false };
            self.mention(name, written, span, how);
        } else if !text[..range.start].ends_with('$') {
            return self.raising(&snippet, range, "this names no variable");
        }
        failing(format!("the task names `{name}`, which it is not given"))
    }

    fn raising(&mut self, snippet: &Snippet, range: Range<usize>, why: &str) -> Expr {
        let is_field = snippet.text()[range.clone()].len() > 1 && why.starts_with('`');
        let help = match is_field {
            true => {
                "put the part that you need in a variable of its own first, with a state_modifier or code node"
            }
            false => "double a brace that is meant as text: `{{` and `}}`",
        };
        let message = match self.step().kind {
            super::step::StepKind::Llm => "this template cannot be filled, so the model is never asked",
            _ => "this template cannot be filled, so the run fails here",
        };
        self.report(Finding::new(Rule::BadTemplate, snippet.span(range), message).label(why).help(help));
        failing(format!("the template cannot be filled: {why}"))
    }

    /// Records the read of each field that names a variable, or that `is_listed`.
    fn mention_fields(&mut self, written: Node<'a>, text: &str, is_listed: impl Fn(&str) -> bool) {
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

    fn check_placeholders(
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
                        Some(meant) => finding.help(format!("did you mean `{meant}`?")).fix(Fix::of_edits(
                            format!("change it to `{meant}`"),
                            [written.splice(span, meant)],
                        )),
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
                    self.report(finding.help("put the part that you need in a variable of its own first, with a state_modifier or code node"));
                }
                (Some('['), false)
                    if !is_doubled
                        && self.state.type_of(name).kinds().is_within(Kinds::LIST | Kinds::RECORD) =>
                {
                    let finding =
                        bad(format!("this gives one character, since `{name}` is turned into text first"));
                    self.report(finding.help(
                        "put the item in a variable of its own first, with a state_modifier or code node",
                    ));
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
        let finding = Finding::new(
            Rule::BadTemplate,
            snippet.span(range),
            "an fstring does not render Jinja, so no value is put in here",
        );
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
            let finding = Finding::new(
                Rule::BadTemplate,
                span,
                format!("`{{{name}}}` stays as typed in a `fixed` value"),
            )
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
