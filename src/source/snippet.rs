//! Decoded text that still knows where each part of it stands in the file.

use std::borrow::Cow;
use std::ops::Range;

use super::Span;

/// A template or program taken out of a file, after unquoting, unfolding and unescaping.
#[derive(Clone, Debug)]
pub struct Snippet<'a> {
    text: Cow<'a, str>,
    /// Where the text starts in the file.
    start: u32,
    /// `(offset in the text, offset in the file)`, ascending. From one to the next, bytes are one to one.
    jumps: Vec<(u32, u32)>,
}

impl<'a> Snippet<'a> {
    /// Text that stands in the file as it is, from `start`.
    pub fn verbatim(text: impl Into<Cow<'a, str>>, start: usize) -> Self {
        Self::with_jumps(text, start, Vec::new())
    }

    /// Text whose bytes follow the file's from `start`, and again from each
    /// `(offset in the text, offset in the file)` of the ascending `jumps`.
    pub fn with_jumps(text: impl Into<Cow<'a, str>>, start: usize, jumps: Vec<(u32, u32)>) -> Self {
        Self { text: text.into(), start: start as u32, jumps }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the byte at `offset` of the text stands in the file.
    pub fn locate(&self, offset: usize) -> usize {
        let passed = self.jumps.partition_point(|&(at, _)| at as usize <= offset);
        let (at, in_file) = passed.checked_sub(1).map_or((0, self.start), |last| self.jumps[last]);
        in_file as usize + offset - at as usize
    }

    /// Where a range of the text stands in the file.
    pub fn span(&self, range: Range<usize>) -> Span {
        let start = self.locate(range.start);
        if range.is_empty() {
            return Span::at(start);
        }
        // After white space the next byte may lie beyond indentation; after an escape, the last
        // byte may stand for several.
        let ends_in_space = self.text.as_bytes().get(range.end - 1).is_none_or(u8::is_ascii_whitespace);
        let end = if ends_in_space { self.locate(range.end - 1) + 1 } else { self.locate(range.end) };
        Span::new(start, end.max(start))
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.text.trim_end().len())
    }

    /// Takes a snippet whose places are offsets in this one's text, and places it in the file.
    pub fn place<'b>(&self, inner: Snippet<'b>) -> Snippet<'b> {
        let runs: Vec<_> = std::iter::once((0, inner.start)).chain(inner.jumps).collect();
        let mut jumps = Vec::with_capacity(runs.len());
        for (index, &(at, from)) in runs.iter().enumerate() {
            let end = runs.get(index + 1).map_or(inner.text.len() as u32, |next| next.0);
            jumps.push((at, self.locate(from as usize) as u32));
            let crossed = &self.jumps[self.jumps.partition_point(|jump| jump.0 <= from)..];
            let within = crossed.iter().take_while(|jump| jump.0 - from < end - at);
            jumps.extend(within.map(|&(outer, in_file)| (at + outer - from, in_file)));
        }
        Snippet::with_jumps(inner.text, self.locate(inner.start as usize), jumps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_inside_a_snippet_finds_its_place() {
        let file = r#"{"y": "c: |\n  ab\n  cd"}"#;
        let outer = Snippet::with_jumps("c: |\n  ab\n  cd", 7, vec![(5, 13), (10, 19)]);
        let inner = outer.place(Snippet::with_jumps("ab\ncd", 7, vec![(3, 12)]));
        assert_eq!(&file[inner.span(0..2).range()], "ab");
        assert_eq!(&file[inner.span(3..5).range()], "cd");
    }
}
