//! Syntax errors, in the user's words.

use super::{Builder, first_token, habits, syntax};
use crate::diagnostic::{Finding, Fix};
use crate::frontend::wf::ast::Name;
use crate::source::Span;

/// More errors than this in one file mean that it is no `.wf`.
const MOST_ERRORS: usize = 200;

impl<'a> Builder<'a> {
    /// Reports a habit of another language whose meaning is plain, so that the tree stays whole.
    pub(super) fn habit(&mut self, finding: Finding) {
        let is_quiet = self.quiet_until.is_some_and(|end| finding.span.start as usize <= end);
        if !is_quiet && self.findings.len() < MOST_ERRORS {
            self.findings.push(finding);
        }
    }

    pub(super) fn error(&mut self, finding: Finding) {
        let line = self.source.line_span(self.source.line(finding.span.start));
        self.habit(finding);
        self.quiet_until = self.quiet_until.max(Some(line.end as usize));
        self.is_damaged = true;
    }

    /// Reports a token that `.wf` spells as `ours`, unless it is spelled so.
    pub(super) fn respell(&mut self, token: Name, ours: &str) {
        if token.text.split_whitespace().eq(ours.split_whitespace()) {
            return;
        }
        let text = self.source.text();
        let is_word = ours.starts_with(char::is_alphabetic);
        let pad = |is_apart: bool| if is_word && !is_apart { " " } else { "" };
        let before = pad(text[..token.span.start as usize]
            .ends_with(|last: char| last.is_whitespace() || "([".contains(last))
            || token.span.start == 0);
        let after = pad(text[token.span.end as usize..].starts_with(char::is_whitespace));
        let fix = Fix::keeping(format!("write `{ours}`"), token.span, format!("{before}{ours}{after}"));
        let message = format!("`.wf` writes `{ours}` here, not `{}`", token.text);
        self.habit(syntax(token.span, message).help(format!("write `{ours}`")).fix(fix));
    }

    /// Reports that `what` is not at `at`, or after the blanks there.
    pub(super) fn expected(&mut self, what: &str, at: usize) {
        if self.quiet_until.is_some_and(|end| at <= end) {
            self.is_damaged = true;
            return;
        }
        let text = self.source.text();
        let rest = text[at..].trim_start_matches([' ', '\t']);
        let (start, token) = (text.len() - rest.len(), first_token(rest));
        let line = self.source.line_span(self.source.line(start as u32));
        if let Some(finding) = habits::foreign_keyword(&text[line.range()], line.start as usize) {
            return self.error(finding);
        }
        // This is a use of a name that has been refused.
        if self.refused_names.contains(token) {
            self.quiet_until = Some(line.end as usize);
            return;
        }
        let (before, after) = text[line.range()].split_at(start - line.start as usize);
        let here = Span::new(start, start + token.len());
        let (span, found) = match token {
            "" => (Span::at(at), "the end of the file".into()),
            "\n" | "\r" | "#" => (Span::at(at), "the end of the line".into()),
            "\"" => (here, "a string".into()),
            "`" => (here, "a backtick".into()),
            _ if token.escape_debug().to_string().starts_with("\\u") || token.trim().is_empty() => {
                let code = token.chars().next().map_or(0, u32::from);
                (here, format!("the invisible character U+{code:04X}"))
            }
            _ => (here, format!("`{token}`")),
        };
        let finding = syntax(span, format!("expected {what}, found {found}"));
        let help = habits::advice(before, after).or((!self.form.is_empty()).then_some(self.form));
        self.error(Finding { help: help.map(String::from), ..finding });
    }

    /// Reports a bracket that should have been closed by `end`.
    pub(super) fn unclosed(&mut self, opener: Span, end: usize) {
        if self.quiet_until.is_some_and(|quiet| opener.start as usize <= quiet) {
            self.is_damaged = true;
            return;
        }
        let written = self.source.slice(opener);
        let closer = match written {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            "{{" => "}}",
            quotes => quotes,
        };
        let rest = self.source.text()[end..].trim_start_matches([' ', '\t']);
        if written.len() == 1 && (rest.starts_with([')', ']']) || rest.starts_with("{{")) {
            return self.expected(&format!("`{closer}`"), end);
        }
        let help = match written {
            "\"" => "close it with `\"`; a string of several lines stands in `\"\"\"`".into(),
            "{{" => "close it with `}}`, or write `\\{{` for plain braces".into(),
            _ => format!("close it with `{closer}`"),
        };
        self.error(syntax(opener, format!("this `{written}` is never closed")).help(help));
        self.quiet_until = self.quiet_until.max(Some(end));
    }

    /// Reports a block with no `}`. The fault is at the first block whose `}` is indented less than its `{`.
    pub(super) fn unclosed_block(&mut self, block: Span) {
        if self.is_damaged {
            return;
        }
        let indent = |at: u32| {
            let line = self.source.slice(self.source.line_span(self.source.line(at)));
            line.bytes().take(1000).take_while(u8::is_ascii_whitespace).count()
        };
        let mut inner = self.closed_blocks.iter().filter(|inner| block.covers(**inner));
        let start = inner.find(|inner| indent(inner.end - 1) < indent(inner.start)).unwrap_or(&block).start;
        self.unclosed(Span { start, end: start + 1 }, block.end as usize);
    }
}
