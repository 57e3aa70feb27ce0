//! Columns, at a cost that does not grow with the length of the line: a minified export is one line.

use std::cell::OnceCell;

use crate::source::{Position, Source};

const STRIDE: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Character,
    Utf16,
}

impl Unit {
    pub fn count(self, bytes: &[u8]) -> usize {
        let width = |&byte: &u8| match byte {
            0x80..0xC0 => 0,
            0xF0.. if self == Self::Utf16 => 2,
            _ => 1,
        };
        bytes.iter().map(width).sum()
    }
}

pub struct Ruler<'a> {
    pub source: &'a Source,
    unit: Unit,
    /// How many units come before each multiple of [`STRIDE`] bytes.
    marks: OnceCell<Vec<usize>>,
}

impl<'a> Ruler<'a> {
    pub fn new(source: &'a Source, unit: Unit) -> Self {
        Self { source, unit, marks: OnceCell::new() }
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.source.text().floor_char_boundary(offset as usize);
        let line = self.source.line(offset as u32);
        let start = self.source.line_span(line).start as usize;
        let before = match offset - start {
            ..STRIDE => self.unit.count(&self.source.text().as_bytes()[start..offset]),
            _ => self.units_before(offset) - self.units_before(start),
        };
        Position { line, column: before + 1 }
    }

    fn units_before(&self, offset: usize) -> usize {
        let bytes = self.source.text().as_bytes();
        let marks = self.marks.get_or_init(|| {
            let totals = bytes.chunks(STRIDE).scan(0, |total, chunk| {
                *total += self.unit.count(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        marks[offset / STRIDE] + self.unit.count(&bytes[offset - offset % STRIDE..offset])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_from_the_start_of_the_line() {
        let line = "a名😀é".repeat(300);
        let source = Source::new("file", format!("é\r\n{line}"));
        let (characters, utf16) = (Ruler::new(&source, Unit::Character), Ruler::new(&source, Unit::Utf16));
        for at in line.char_indices().map(|(at, _)| at).chain([line.len()]) {
            assert_eq!(characters.position(at as u32 + 4).column, line[..at].chars().count() + 1);
            assert_eq!(utf16.position(at as u32 + 4).column, line[..at].encode_utf16().count() + 1);
        }
    }
}
