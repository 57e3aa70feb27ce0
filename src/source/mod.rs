//! Text, and places in it.

mod snippet;

use std::ops::Range;
use std::sync::OnceLock;

pub use snippet::Snippet;

/// The largest file that `wfc` reads. Dify, which has the largest files, imports up to 10 MB.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// Where the line of `text` that holds the offset `at` starts.
pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\n', '\r']).map_or(0, |last| last + 1)
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// The end counts too, as a cursor just after a word is on that word.
    pub fn touches(self, offset: usize) -> bool {
        (self.start as usize..=self.end as usize).contains(&offset)
    }

    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// One file's text. A byte order mark is set aside, so that no reader or column sees it.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    had_byte_order_mark: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        let had_byte_order_mark = text.starts_with('\u{feff}');
        if had_byte_order_mark {
            text.remove(0);
        }
        Self { name: name.into(), text, had_byte_order_mark, line_starts: OnceLock::new() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn had_byte_order_mark(&self) -> bool {
        self.had_byte_order_mark
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
    }

    /// The text under `span`; empty if the span is not in this file.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }

    pub fn line_count(&self) -> usize {
        self.line_starts().len()
    }

    /// The line, from 1, that holds `offset`.
    pub fn line(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The span of a line (from 1) without its line break.
    pub fn line_span(&self, line: usize) -> Span {
        let start_of = |index| self.line_starts().get(index).map_or(self.text.len(), |&at| at as usize);
        let start = start_of(line.saturating_sub(1));
        let content = self.text[start..start_of(line)].trim_end_matches(['\r', '\n']);
        Span::new(start, start + content.len())
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line(offset as u32);
        let start = self.line_starts()[line - 1] as usize;
        Position { line, column: self.text[start..offset].chars().count() + 1 }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks =
                memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_whatever_the_line_breaks() {
        for text in ["a\n名前: x", "\u{feff}a\r\n名前: x", "a\r名前: x"] {
            let source = Source::new("file", text);
            let x = source.text().find('x').unwrap() as u32;
            assert_eq!(source.position(x), Position { line: 2, column: 5 });
            assert_eq!(source.slice(source.line_span(1)), "a");
        }
    }
}
