//! The few lines that one finding shows, cut to the part that matters and safe for a terminal.
//!
//! codespan-reporting draws whole lines, so it is given this excerpt in place of the file.

use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use super::ruler::Ruler;
use super::terminal;
use crate::source::{Source, Span};

/// A line of more bytes is cut.
const LONGEST_LINE: usize = 140;
/// The bytes kept on each side of a mark in a line that is cut.
const MARGIN: usize = 36;
/// The most bytes of a mark itself that such a line shows.
const LONGEST_MARK: usize = 72;
/// A span of more lines is marked on its first only.
const TALLEST_MARK: usize = 5;

pub struct Excerpt<'a> {
    ruler: &'a Ruler<'a>,
    name: String,
    text: String,
    rows: Vec<Row>,
}

/// A line of the file, or a part of one.
struct Row {
    line: usize,
    /// What it shows of the file; `None` for a row that only makes a gap.
    shown: Option<Span>,
    /// Where the row starts in the excerpt.
    start: usize,
    /// Where `shown` starts in the excerpt, which is after any ellipsis.
    content: usize,
}

impl<'a> Excerpt<'a> {
    /// An excerpt that shows all `spans`, and where each is in it.
    pub fn new(ruler: &'a Ruler<'a>, spans: impl Iterator<Item = Span>) -> (Self, Vec<Range<usize>>) {
        let source = ruler.source;
        let marks: Vec<_> = spans.map(|span| mark(source, span)).collect();
        let name = terminal::one_line(source.name()).into_owned();
        let mut excerpt = Self { ruler, name, text: String::new(), rows: Vec::new() };
        for window in windows(source, &marks) {
            excerpt.bridge_to(source.line(window.start));
            excerpt.push(window);
        }
        let ranges = marks.iter().map(|mark| excerpt.locate(mark.start)..excerpt.locate(mark.end)).collect();
        (excerpt, ranges)
    }

    /// codespan-reporting shows one unmarked row between two marked ones, and a gap for more.
    fn bridge_to(&mut self, line: usize) {
        let Some(last) = self.rows.last().map(|row| row.line) else { return };
        let between = self.ruler.source.line_span(last + 1);
        match line - last {
            1 => {}
            2 if is_short(between) => self.push(between),
            _ => {
                for _ in 0..2 {
                    let start = self.text.len();
                    self.rows.push(Row { line: last, shown: None, start, content: start });
                    self.text.push('\n');
                }
            }
        }
    }

    fn push(&mut self, window: Span) {
        let source = self.ruler.source;
        let line = source.line(window.start);
        let whole = source.line_span(line);
        let start = self.text.len();
        self.text.push_str(if window.start > whole.start { "…" } else { "" });
        self.rows.push(Row { line, shown: Some(window), start, content: self.text.len() });
        self.text.push_str(&terminal::lines(source.slice(window)));
        self.text.push_str(if window.end < whole.end { "…\n" } else { "\n" });
    }

    fn locate(&self, offset: u32) -> usize {
        let place = self.rows.iter().find_map(|row| {
            let shown = row.shown.filter(|shown| shown.touches(offset as usize))?;
            let before = self.ruler.source.slice(Span { end: offset, ..shown });
            Some(row.content + terminal::lines(before).len())
        });
        place.unwrap_or_default()
    }

    fn row(&self, index: usize) -> Result<&Row, Error> {
        self.rows.get(index).ok_or(Error::LineTooLarge { given: index, max: self.rows.len() })
    }
}

fn is_short(line: Span) -> bool {
    line.range().len() <= LONGEST_LINE
}

/// The part of `span` to underline.
fn mark(source: &Source, span: Span) -> Span {
    let text = source.text();
    let start = text.floor_char_boundary(span.start as usize);
    let end = start + text[start..text.ceil_char_boundary(span.end as usize).max(start)].trim_end().len();
    let (first, last) = (source.line(start as u32), source.line(end as u32));
    if last - first < TALLEST_MARK && (first..=last).all(|line| is_short(source.line_span(line))) {
        return Span::new(start.min(line_end(source, first)), end.min(line_end(source, last)));
    }
    let line = source.line_span(first);
    let most = if is_short(line) { end } else { text.floor_char_boundary(start + LONGEST_MARK) };
    Span::new(start.min(line.end as usize), end.min(most).min(line.end as usize))
}

fn line_end(source: &Source, line: usize) -> usize {
    source.line_span(line).end as usize
}

/// The parts of lines to show for `marks`, in order and apart.
fn windows(source: &Source, marks: &[Span]) -> Vec<Span> {
    let text = source.text();
    let mut windows = Vec::new();
    for mark in marks {
        for line in (source.line(mark.start)..=source.line(mark.end)).map(|line| source.line_span(line)) {
            let start = text.floor_char_boundary((mark.start as usize).saturating_sub(MARGIN));
            let end = text.ceil_char_boundary(mark.end as usize + MARGIN);
            let around = Span::new(start.max(line.start as usize), end.min(line.end as usize));
            windows.push(if is_short(line) { line } else { around });
        }
    }
    windows.sort_unstable();
    windows.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            *kept = kept.to(*next);
        }
        overlaps
    });
    windows
}

impl<'a> Files<'a> for Excerpt<'_> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.name)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.text)
    }

    fn line_index(&self, (): (), offset: usize) -> Result<usize, Error> {
        Ok(self.rows.partition_point(|row| row.start <= offset).saturating_sub(1))
    }

    fn line_number(&self, (): (), index: usize) -> Result<usize, Error> {
        Ok(self.row(index)?.line)
    }

    fn column_number(&self, (): (), index: usize, offset: usize) -> Result<usize, Error> {
        let row = self.row(index)?;
        let first = self.ruler.position(row.shown.unwrap_or_default().start).column;
        Ok(first + self.text.get(row.content..offset).map_or(0, |before| before.chars().count()))
    }

    fn line_range(&self, (): (), index: usize) -> Result<Range<usize>, Error> {
        Ok(self.row(index)?.start..self.rows.get(index + 1).map_or(self.text.len(), |next| next.start))
    }
}
