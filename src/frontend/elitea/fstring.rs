//! `fstring` mappings and tasks: Python's `str.format`, and the looser pass that follows where it fails.

use std::ops::Range;

use super::lowering::{Lowering, failing};
use super::mentions::Use;
use super::step::{has_input, substitutions};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::tree::Node;
use crate::ir::op::format::{Field, Piece, pieces};
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Expr, Op, Value};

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
pub(super) fn openings(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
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
            Strict::Done(value)
                if text.split('[').skip(1).any(|key| key.starts_with(char::is_alphabetic)) =>
            {
                value.or_if_failing(Expr::constant(text))
            }
            Strict::Done(value) => value,
            Strict::Unknown(range)
                if text[range.start + 1..]
                    .starts_with(|first: char| first.is_ascii_digit() || first == '}') =>
            {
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
}
