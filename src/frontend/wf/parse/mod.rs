//! From text to a tree. pest matches any text; the builder turns its matches into [`ast`] and says what is wrong.

mod declarations;
mod errors;
mod expressions;
mod habits;
mod loops;
mod statements;
mod strings;

use std::collections::BTreeSet;

use pest::Parser;
use pest::iterators::Pairs;

use super::ast::{self, Bracketed, Key, Name};
use crate::diagnostic::{self, Finding, Fix};
use crate::source::{Source, Span};
pub use strings::quoted;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/wf.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// How many brackets may be open at once. The grammar's `enter` enforces it.
const MAX_NESTING: usize = 64;

pub fn parse(source: &Source) -> (ast::File<'_>, Vec<Finding>) {
    let too_deep = |at: usize| {
        let message = format!("brackets and blocks nest more than {MAX_NESTING} deep here");
        let finding =
            syntax(Span::new(at.saturating_sub(1), at), message).help("name an inner part with `let`");
        (ast::File { has_junk: true, ..ast::File::default() }, vec![finding])
    };
    // The grammar matches every text, so pest fails only when it runs out of stack.
    let Ok(pairs) = Grammar::parse(Rule::file, source.text()) else { return too_deep(0) };
    let (mut comments, mut insertion_end) = (Vec::new(), 0);
    for pair in pairs.clone().flatten() {
        match pair.as_rule() {
            Rule::insertion => insertion_end = pair.as_span().end().max(insertion_end),
            Rule::comment if pair.as_span().start() >= insertion_end => comments.push(span_of(&pair)),
            Rule::too_deep => return too_deep(pair.as_span().start()),
            _ => {}
        }
    }
    let mut builder = Builder::new(source);
    let file = builder.file(Parts::new(pairs, 0));
    (ast::File { comments, ..file }, builder.findings)
}

pub fn syntax(span: Span, message: impl Into<String>) -> Finding {
    Finding::new(diagnostic::Rule::Syntax, span, message)
}

/// Whether `text` could be written where a name is wanted.
pub fn is_word(text: &str) -> bool {
    Grammar::parse(Rule::word, text).is_ok_and(|word| word.as_str() == text)
}

/// The token that `text` starts with, as a reader sees it.
fn first_token(text: &str) -> &str {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let is_operator = |character: char| "+-*/%<>=!&|?".contains(character);
    let same_kind = match text.chars().next() {
        Some(first) if is_word(first) => is_word,
        Some(first) if is_operator(first) => is_operator,
        first => return &text[..first.map_or(0, char::len_utf8)],
    };
    let length = text.chars().take(40).take_while(|&each| same_kind(each)).map(char::len_utf8).sum();
    &text[..length]
}

/// The grammar's `reserved`.
pub const KEYWORDS: [&str; 22] = [
    "and", "break", "continue", "else", "fail", "false", "for", "if", "in", "let", "match", "not", "null",
    "or", "repeat", "retry", "return", "true", "until", "var", "while", "yield",
];

struct Builder<'a> {
    source: &'a Source,
    findings: Vec<Finding>,
    /// The end of the last line with an error. What follows an error on its line is guesswork.
    quiet_until: Option<usize>,
    /// Whether the declaration being built has a part that could not be read.
    is_damaged: bool,
    /// The blocks closed so far in that declaration, of which one may have taken another's `}`.
    closed_blocks: Vec<Span>,
    /// How the construct being built is written, for the help of an error in it.
    form: &'static str,
    is_in_condition: bool,
    /// The keywords that the declaration being built gives as names.
    refused_names: BTreeSet<&'static str>,
}

/// The parts of one match, without its comments.
struct Parts<'a> {
    rest: Pairs<'a, Rule>,
    next: Option<Pair<'a>>,
    /// Where the last part that was taken ends.
    end: usize,
}

fn span_of(pair: &Pair) -> Span {
    Span::new(pair.as_span().start(), pair.as_span().end())
}

fn name_of<'a>(pair: &Pair<'a>) -> Name<'a> {
    Name { text: pair.as_str(), span: span_of(pair) }
}

impl<'a> Parts<'a> {
    fn new(rest: Pairs<'a, Rule>, start: usize) -> Self {
        let mut parts = Self { rest, next: None, end: start };
        parts.next();
        parts
    }

    fn of(pair: Pair<'a>) -> Self {
        let start = pair.as_span().start();
        Self::new(pair.into_inner(), start)
    }

    fn peek(&self) -> Option<Rule> {
        self.next.as_ref().map(Pair::as_rule)
    }

    fn take_any(&mut self, rules: &[Rule]) -> Option<Pair<'a>> {
        if rules.contains(&self.peek()?) { self.next() } else { None }
    }

    fn eat(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.take_any(&[rule])
    }

    /// The token with which the grammar starts this match.
    fn first(&mut self) -> Pair<'a> {
        self.next().expect("the rule starts with a token")
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        let following = self.rest.find(|pair| pair.as_rule() != Rule::comment);
        let taken = std::mem::replace(&mut self.next, following)?;
        self.end = taken.as_span().end();
        Some(taken)
    }
}

fn is_closed(pair: &Pair) -> bool {
    pair.clone().into_inner().next_back().is_some_and(|last| last.as_rule() == Rule::close)
}

impl<'a> Builder<'a> {
    fn new(source: &'a Source) -> Self {
        Self {
            source,
            findings: Vec::new(),
            quiet_until: None,
            is_damaged: false,
            closed_blocks: Vec::new(),
            form: "",
            is_in_condition: false,
            refused_names: BTreeSet::new(),
        }
    }

    /// Takes the next part, which must be of `rule`.
    fn need(&mut self, parts: &mut Parts<'a>, rule: Rule, what: &str) -> Option<Pair<'a>> {
        let found = parts.eat(rule);
        if found.is_none() {
            self.expected(what, parts.end);
        }
        found
    }

    /// Takes the name that something is given.
    fn new_name(&mut self, parts: &mut Parts<'a>, what: &str) -> Name<'a> {
        let missing = Name { text: "", span: Span::at(parts.end) };
        let name = self.need(parts, Rule::word, what).map_or(missing, |word| name_of(&word));
        self.refuse_keyword(name);
        name
    }

    fn refuse_keyword(&mut self, name: Name) {
        if let Some(keyword) = KEYWORDS.into_iter().find(|keyword| *keyword == name.text) {
            self.refused_names.insert(keyword);
            let message = format!("`{}` is a keyword, so it cannot be a name", name.text);
            self.error(syntax(name.span, message).help("choose another name"));
        }
    }

    /// The key of a `label`, or a bare word.
    fn key(&mut self, label: Pair<'a>) -> Key {
        let mut parts = Parts::of(label.clone());
        let key = parts.next().unwrap_or(label);
        let text = match key.as_rule() {
            Rule::quoted_key => {
                let span = span_of(&key);
                self.unescape(Span { start: span.start + 1, end: span.end - 1 })
            }
            Rule::foreign_string => self.foreign_string(&key),
            _ => key.as_str().into(),
        };
        if let Some(equals) = parts.eat(Rule::equals) {
            self.respell(name_of(&equals), ":");
        }
        Key { text, span: span_of(&key) }
    }

    /// The items between a pair of brackets, with commas between them.
    fn bracketed<T>(
        &mut self,
        pair: Pair<'a>,
        noun: &str,
        mut item: impl FnMut(&mut Self, Pair<'a>) -> T,
    ) -> Bracketed<T> {
        let (span, is_closed) = (span_of(&pair), is_closed(&pair));
        let opener = Span { end: span.start + 1, ..span };
        let separator = match self.source.slice(opener) {
            "(" => "`,` or `)`",
            "[" => "`,` or `]`",
            _ => "`,` or `}`",
        };
        let (mut items, mut end, mut is_after_item) = (Vec::new(), opener.end, false);
        for part in Parts::of(pair) {
            let at = span_of(&part);
            match part.as_rule() {
                Rule::close => {}
                Rule::comma if is_after_item => is_after_item = false,
                Rule::comma | Rule::stray => {
                    self.expected(if is_after_item { separator } else { noun }, at.start as usize);
                }
                rule => {
                    if is_after_item && rule != Rule::comprehension {
                        if self.source.line(end) == self.source.line(at.start) {
                            self.expected(separator, at.start as usize);
                        } else if is_closed {
                            let fix = Fix::choosing("add `,`", Span::at(end as usize), ",");
                            self.error(syntax(Span::at(end as usize), "a `,` is missing here").fix(fix));
                        } else {
                            // This is the next statement, taken for an item.
                            self.unclosed(opener, end as usize);
                            self.quiet_until = Some(span.end as usize);
                            break;
                        }
                    }
                    items.push(item(self, part));
                    is_after_item = true;
                }
            }
            end = at.end;
        }
        if !is_closed {
            self.unclosed(opener, end as usize);
        }
        Bracketed { items, span }
    }

    /// The one item between a pair of brackets.
    fn only<T>(&mut self, bracketed: Bracketed<T>, noun: &str) -> Option<T> {
        match bracketed.items.len() {
            0 => self.expected(noun, bracketed.span.start as usize + 1),
            1 => {}
            _ => self.error(
                syntax(bracketed.span, format!("expected {noun} here, found several"))
                    .help("a list is written in `[` and `]`"),
            ),
        }
        bracketed.items.into_iter().next()
    }
}
