//! Text with `{{#node.output#}}` placeholders.

use std::ops::Range;

use memchr::memmem;

use super::path::{Path, Step};
use super::{Builder, Missing, Read, canvas_op};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::fixes;
use crate::frontend::request::joined;
use crate::frontend::tree::Node;
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Expr, Kinds};
use crate::source::Snippet;

/// Longer than the longest placeholder that Dify takes.
const LONGEST: usize = 500;

pub enum Part<'a> {
    Text(&'a str),
    Value(Box<Read<'a>>),
}

impl<'a> Builder<'a> {
    /// The text with each value written in.
    pub fn template(&mut self, scalar: Node<'a>, missing: Missing) -> Expr {
        render(self.parts(scalar, missing)).at(scalar.span())
    }

    pub fn parts(&mut self, scalar: Node<'a>, missing: Missing) -> Vec<Part<'a>> {
        let text = scalar.str().unwrap_or(if scalar.is_null() { "" } else { scalar.text() });
        let (mut parts, mut done, mut snippet) = (Vec::new(), 0, None);
        for whole in braces(text) {
            let inner = &text[whole.start + 2..whole.end - 2];
            let Some(path) = inner.strip_prefix('#').and_then(|rest| rest.strip_suffix('#')).filter(is_path)
            else {
                self.check_near_miss(scalar, whole, &mut snippet);
                continue;
            };
            let snippet: &Snippet = snippet.get_or_insert_with(|| scalar.snippet());
            let mut at = whole.start + 3;
            let steps = path.split('.').map(|text| {
                let span = snippet.span(at..at + text.len());
                at += text.len() + 1;
                Step { text, span, scalar }
            });
            let read = self.read_path(steps.collect::<Path>(), snippet.span(whole.clone()), missing);
            parts.extend([Part::Text(&text[done..whole.start]), Part::Value(read.into())]);
            done = whole.end;
        }
        parts.push(Part::Text(&text[done..]));
        parts.retain(|part| !matches!(part, Part::Text("")));
        parts
    }

    /// Reports braces that name a real variable in a form that Dify does not replace.
    fn check_near_miss(&mut self, scalar: Node<'a>, whole: Range<usize>, snippet: &mut Option<Snippet<'a>>) {
        let written = &scalar.text()[whole.clone()];
        let path = written.trim_matches(['{', '}', '#', ' ']);
        let Some((head, rest)) = path.split_once('.') else { return };
        let Some(owner) = self.owner(head) else { return };
        let name = rest.split('.').next().unwrap_or(rest);
        match self.outputs[owner].by_name.get_mut(name) {
            Some(output) => output.is_read = true,
            None if written.starts_with("{{#") && written.ends_with("#}}") => {}
            None => return,
        }
        let span = snippet.get_or_insert_with(|| scalar.snippet()).span(whole);
        let finding =
            Finding::new(Rule::BadTemplate, span, format!("`{written}` is left in the text as typed"));
        self.report(if is_path(&path) {
            let meant = format!("{{{{#{path}#}}}}");
            let fix = fixes::choosing(format!("write `{meant}`"), scalar.splice(span, &meant));
            finding.help(format!("write `{meant}`")).fix(fix)
        } else if is_name(head, 50) {
            finding.help(
                "a name in a placeholder has up to 30 ASCII letters, digits and `_`, and no digit first",
            )
        } else {
            finding.help("change the node's id: a placeholder takes up to 50 ASCII letters, digits and `_`")
        });
    }
}

pub fn render<'a>(parts: impl IntoIterator<Item = Part<'a>>) -> Expr {
    joined(parts.into_iter().map(|part| match part {
        Part::Text(text) => Expr::constant(text),
        Part::Value(read) => text_of(*read),
    }))
}

pub fn text_of(read: Read) -> Expr {
    if read.is_surely(Kinds::STR) { read.value } else { canvas_op(CanvasOp::Text, read.or_missing()) }
}

/// Each `{{…}}` with no brace inside.
fn braces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    memmem::find_iter(bytes, "}}").filter_map(|close| {
        let from = close.saturating_sub(LONGEST);
        let open = from + memchr::memrchr2(b'{', b'}', &bytes[from..close])?;
        bytes[..=open].ends_with(b"{{").then(|| open - 1..close + 2)
    })
}

fn is_path(path: &&str) -> bool {
    let Some((head, rest)) = path.split_once('.') else { return false };
    let is_field = |name: &str| is_name(name, 30) && !name.starts_with(|first: char| first.is_ascii_digit());
    is_name(head, 50) && rest.split('.').all(is_field) && rest.split('.').count() <= 10
}

fn is_name(name: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
