//! Edits for fixes, written in the style of their place.
//!
//! Each gives `None` where no edit is sure to mean what was asked. "Source" is YAML or JSON as it
//! is written, with `\n` between lines that are indented as if the first began at the margin.

use std::ops::Range;

use super::arena::Style;
use super::inside;
use super::node::{Node, Tree};
use super::typing::{self, Kind};
use crate::diagnostic::{Edit, Finding};
use crate::ir::Value;
use crate::source::Span;

/// Offers `meant` in place of what `written` holds.
pub fn suggest(finding: Finding, written: Node, meant: &str) -> Finding {
    finding.did_you_mean(meant, written.replace(meant))
}

impl Node<'_> {
    /// The source of a string, quoted like this node or as its content needs. It is safe in brackets too.
    pub fn quote(self, text: &str) -> String {
        match self.style() {
            Style::SingleQuoted if !text.contains(char::is_control) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            style if style != Style::DoubleQuoted && !self.tree.is_json && can_be_plain(text) => {
                text.to_owned()
            }
            _ => Value::from(text).to_json(),
        }
    }

    /// Replaces this scalar or key with a string.
    pub fn replace(self, text: &str) -> Option<Edit> {
        self.replace_source(&self.quote(text))
    }

    pub fn replace_source(self, source: &str) -> Option<Edit> {
        let range = self.present()?;
        let gap = if range.is_empty() { " " } else { "" };
        let source = indented(source, self.tree.indentation(range.start));
        self.tree.edit(range, &format!("{gap}{source}"))
    }

    /// Replaces `span`, which comes from this string's [`Node::snippet`], with `text` as part of the string.
    pub fn splice(self, span: Span, text: &str) -> Option<Edit> {
        if self.style() == Style::Plain {
            let (own, whole) = (self.span(), self.text());
            let before = whole.get(..span.start.checked_sub(own.start)? as usize)?;
            let after = whole.get(whole.len().checked_sub(own.end.checked_sub(span.end)? as usize)?..)?;
            let changed = format!("{before}{text}{after}");
            let adds = |signs: &[char]| changed.matches(signs).count() > whole.matches(signs).count();
            if adds(&[':', '#', ',', '[', ']', '{', '}', '?', '\n', '\t'])
                || typing::kind(&changed) != Kind::Str
                || before.is_empty() && !changed.starts_with(char::is_alphanumeric)
            {
                return (own.range().len() == whole.len()).then(|| self.replace(&changed))?;
            }
        }
        Some(Edit { span, text: self.escape(text)? })
    }

    /// Adds an item, given as source, at the end of this list.
    pub fn append(self, source: &str) -> Option<Edit> {
        let last = self.items().next_back().map(|item| (item, item));
        match self.is_list().then(|| self.style())? {
            Style::Flow => self.add_in_brackets(last, source),
            _ => self.add_line(&format!("- {}", indented(source, 2))),
        }
    }

    /// Adds a key, with a value given as source, at the end of this map.
    pub fn insert(self, key: &str, source: &str) -> Option<Edit> {
        let gap = if source.starts_with('\n') { "" } else { " " };
        let entry = format!("{}:{gap}{source}", self.quote(key));
        match self.is_map().then(|| self.style())? {
            Style::Flow => self.add_in_brackets(self.entries().next_back(), &entry),
            _ => self.add_line(&entry),
        }
    }

    fn present(self) -> Option<Range<usize>> {
        (self.kind() != Kind::Absent).then(|| self.slot().span.range())
    }

    fn add_in_brackets(self, last: Option<(Self, Self)>, source: &str) -> Option<Edit> {
        let (text, own) = (self.tree.text.text(), self.slot().span);
        if !text[own.range()].ends_with([']', '}']) || !self.tree.is_json && source.contains('\n') {
            return None;
        }
        let Some((first, last)) = last else {
            let at = own.start as usize + 1;
            return self.tree.edit(at..at, &indented(source, self.tree.indentation(at)));
        };
        let (start, end) = (first.slot().span.start as usize, last.slot().span.end as usize);
        // An alias has the span of what it stands for, which is elsewhere.
        if !own.covers(first.slot().span) || !own.covers(last.slot().span) {
            return None;
        }
        let column = self.tree.column(start);
        let on_own_line = column == self.tree.indentation(start);
        let addition =
            if on_own_line { format!(",\n{source}") } else { format!(", {}", source.replace('\n', " ")) };
        self.tree.edit(end..end, &indented(&addition, column))
    }

    fn add_line(self, source: &str) -> Option<Edit> {
        let Range { start, end } = self.slot().span.range();
        let at = end + inside::line_length(&self.tree.text.text()[end..]).0;
        self.tree.edit(at..at, &indented(&format!("\n{source}"), self.tree.column(start)))
    }

    /// How `text` is written in the file as a part of this string.
    fn escape(self, text: &str) -> Option<String> {
        let written = match self.style() {
            Style::DoubleQuoted => {
                let quoted = Value::from(text).to_json();
                quoted[1..quoted.len() - 1].to_owned()
            }
            Style::Literal => {
                let source = self.tree.text.text();
                let written = first_indentation(&source[inside::content(source, self.slot())]);
                indented(text, written.checked_sub(first_indentation(self.text()))?)
            }
            _ if text.contains('\n') => return None,
            Style::SingleQuoted => text.replace('\'', "''"),
            _ => text.to_owned(),
        };
        self.tree.escape(&written)
    }
}

impl Tree<'_> {
    fn edit(&self, range: Range<usize>, source: &str) -> Option<Edit> {
        Some(Edit { span: self.text.span(range), text: self.escape(source)? })
    }

    /// How source of this tree is written in the file.
    fn escape(&self, source: &str) -> Option<String> {
        if let Some(host) = self.host {
            return host.escape(source);
        }
        let text = self.text.text();
        let (length, with_break) = inside::line_length(text);
        Some(source.replace('\n', if length < with_break { &text[length..with_break] } else { "\n" }))
    }

    /// Far enough for any indentation, and short enough to keep fixes in a minified file linear.
    fn column(&self, at: usize) -> usize {
        let before = self.text.text().as_bytes()[..at].iter().rev().take(2000);
        before.take_while(|byte| !matches!(byte, b'\n' | b'\r')).count()
    }

    fn indentation(&self, at: usize) -> usize {
        let line = &self.text.text().as_bytes()[at - self.column(at)..];
        line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }
}

fn indented(source: &str, columns: usize) -> String {
    source.replace('\n', &format!("\n{:columns$}", ""))
}

/// Of the first line that is not blank.
fn first_indentation(text: &str) -> usize {
    let blanks = &text[..text.len() - text.trim_start_matches([' ', '\r', '\n']).len()];
    blanks.len() - blanks.trim_end_matches(' ').len()
}

fn can_be_plain(text: &str) -> bool {
    let is_safe = |character: char| character.is_alphanumeric() || "_-./ ()".contains(character);
    text.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && !text.ends_with(' ')
        && text.chars().all(is_safe)
        && typing::kind(text) == Kind::Str
}
