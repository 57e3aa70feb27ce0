//! Strings with insertions, and URLs made of them.

use super::{Resolver, Typed, types};
use crate::diagnostic::{Finding, Fix, Rule, Severity};
use crate::frontend::wf::ast::{Part, Text};
use crate::frontend::wf::parse::is_word;
use crate::ir::op::library::LibraryOp;
use crate::ir::{Expr, Kinds, Op, Type};
use crate::source::Span;

/// Whether text, or the texts in a list, may be used as a URL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Escaping {
    #[default]
    Plain,
    /// It is a literal, so its author sees what it holds.
    Fixed,
    /// It comes from `url_encode`.
    Encoded,
    /// The value written here was put after its start as it is.
    Spliced(Span),
}

impl Escaping {
    /// That of a value which is, or holds, either.
    pub fn with(self, other: Self) -> Self {
        [self, other].into_iter().find(|each| matches!(each, Self::Spliced(_))).unwrap_or(Self::Plain)
    }
}

impl<'a> Resolver<'a> {
    /// In a string written as a URL, each value inserted after the start is percent-encoded.
    pub(super) fn text(&mut self, written: &'a Text<'a>, is_url: bool) -> Typed {
        let (mut pieces, mut plain, mut escaping) = (Vec::new(), String::new(), Escaping::Plain);
        let mut is_past_path = false;
        for part in &written.parts {
            if let Part::Plain(_, span) = part {
                self.foreign_placeholders(*span, written);
            }
            let Part::Insertion(value, _) = part else {
                plain += part.plain().unwrap_or_default();
                continue;
            };
            let starts_segment = plain.ends_with('/');
            is_past_path |= plain.contains(['?', '#']);
            if !plain.is_empty() {
                pieces.push(Expr::constant(std::mem::take(&mut plain)));
            }
            let value = self.infer(value);
            pieces.push(if pieces.is_empty() {
                escaping = escaping.with(value.escaping);
                as_text(value)
            } else if !is_url {
                escaping = escaping.with(splice(&value));
                as_text(value)
            } else if value.escaping == Escaping::Encoded && value.ty == Type::Str {
                value.expr
            } else {
                let op = if starts_segment && !is_past_path {
                    LibraryOp::UrlSegment
                } else {
                    LibraryOp::UrlEncode
                };
                Expr::op(op, [value.expr])
            });
        }
        if pieces.is_empty() {
            return Typed::new(Expr::constant(plain), Type::Str);
        }
        pieces.extend((!plain.is_empty()).then(|| Expr::constant(plain)));
        Typed { expr: Expr::op(Op::Text, pieces), ty: Type::Str, escaping }
    }

    pub(super) fn escaping_of_sum(&self, left: &Typed, right: &Typed) -> Escaping {
        let is_text = [left, right].iter().any(|side| types::is_always(&side.ty, Kinds::STR));
        left.escaping.with(if is_text { splice(right) } else { right.escaping })
    }

    pub(super) fn refuse_spliced_url(&mut self, url: &Typed) {
        let Escaping::Spliced(value) = url.escaping else { return };
        let message = format!(
            "{} goes into this URL unencoded, so a `/`, `?` or `&` in it changes the request",
            self.quote(value)
        );
        let fix = Fix::choosing("encode it", Span::at(value.start as usize), "url_encode(")
            .and(Span::at(value.end as usize), ")");
        let finding =
            Finding::new(Rule::BadTemplate, url.expr.span, message).related(value, "inserted here").help(
                "wrap it in `url_encode(…)`, or write the string in the call, where insertions are encoded",
            );
        self.findings.push(finding.fix(fix));
    }

    /// Reports `${name}`, `{name}` and Jinja's tags in the plain text under `span`.
    fn foreign_placeholders(&mut self, span: Span, string: &Text) {
        let raw = self.source.slice(span);
        for (at, _) in raw.match_indices('{') {
            let (before, inside) = (&raw[..at], &raw[at + 1..]);
            let start = span.start as usize + at;
            let tag = inside.strip_prefix('%').map(|tag| tag.trim_start_matches(['-', ' ']));
            if tag.is_some_and(|tag| tag.starts_with("if ") || tag.starts_with("for ")) {
                let finding = Finding::new(Rule::BadTemplate, Span::new(start, start + 2), "this tag stays in the text as typed")
                    .help("a string has only `{{ … }}`: use an `if` statement, or `{{ join([… for item in list], \", \") }}`");
                self.findings.push(finding);
            }
            let length = inside.find(['{', '}']).filter(|&end| inside[end..].starts_with('}'));
            let Some(path) = length.map(|end| &inside[..end]) else { continue };
            let name = path.trim().split('.').next().unwrap_or("");
            if before.ends_with('{')
                || self.body.scope.get(name).is_none()
                || !path.trim().split('.').all(is_word)
            {
                continue;
            }
            let has_dollar = before.ends_with('$');
            let whole = Span::new(start - usize::from(has_dollar), start + path.len() + 2);
            let ours = format!("{{{{ {} }}}}", path.trim());
            let message = format!("`{}` stays in the text as typed", self.source.slice(whole));
            // Whoever writes `{{ }}` in the same string may well mean these braces.
            let is_meant = !has_dollar && string.insertions().next().is_some();
            self.findings.push(
                Finding::new(Rule::BadTemplate, whole, message)
                    .severity(if is_meant { Severity::Note } else { Severity::Warning })
                    .help(format!("to insert the value, write `{ours}`"))
                    .fix(Fix::choosing(format!("write `{ours}`"), whole, ours)),
            );
        }
    }
}

/// An operand that `Op::Text` and `Op::Join` write as `.wf` does: text as it is, and all else as JSON.
pub fn as_text(value: Typed) -> Expr {
    if types::is_always(&value.ty, Kinds::STR | Kinds::INT) {
        return value.expr;
    }
    let span = value.expr.span;
    Expr::op(LibraryOp::Text, [value.expr]).at(span)
}

/// What putting `value` after the start of a text makes of that text.
fn splice(value: &Typed) -> Escaping {
    let is_known = value.expr.as_constant().is_some()
        || matches!(value.ty, Type::Choice(_))
        || types::is_always(&value.ty, Kinds::NUMBER | Kinds::BOOL);
    match value.escaping {
        Escaping::Plain if !is_known => Escaping::Spliced(value.expr.span),
        other => other.with(Escaping::Plain),
    }
}
