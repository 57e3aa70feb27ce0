//! Runs of statements or items, with the comments among them.
//!
//! A comment stays above or behind its item. One from a place where the style has no line break
//! moves on to the next such place.

use super::Formatter;
use super::layout::{Doc, docs};
use crate::source::Span;

/// What comes between a line and the one before.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    /// A blank line where the file has one.
    AsWritten,
    /// A blank line.
    Apart,
    /// A blank line, unless the comments above it have one among them.
    ApartWithComments,
}

impl<'a> Formatter<'a> {
    pub(super) fn take_comments_before(&mut self, end: u32) -> &'a [Span] {
        let taken;
        (taken, self.comments) =
            self.comments.split_at(self.comments.iter().take_while(|each| each.start < end).count());
        taken
    }

    pub(super) fn has_comment_before(&self, end: u32) -> bool {
        self.comments.first().is_some_and(|next| next.start < end)
    }

    fn comment(&self, span: Span) -> Doc<'a> {
        Doc::Comment(self.written(span).trim_end())
    }

    /// The comments before `end`, to be put at the end of a line: the first behind it and the others below.
    pub(super) fn ending_comments(&mut self, end: u32) -> Doc<'a> {
        let comments = self.take_comments_before(end).iter().enumerate();
        let placed = comments.map(|(place, &span)| {
            docs![if place == 0 { Doc::Comment(" ") } else { Doc::Break }, self.comment(span)]
        });
        Doc::All(placed.collect())
    }

    /// The comments inside an item that ends at `end`, and the one behind it if that comes before `next`.
    fn comments_behind(&mut self, end: u32, next: u32) -> Doc<'a> {
        if !self.has_comment_before(next) {
            return docs![];
        }
        self.ending_comments(self.source.line_span(self.source.line(end)).end.min(next))
    }

    fn follows_blank_line(&self, at: u32) -> bool {
        let before = self.source.text()[..at as usize].trim_end().len();
        self.source.line(at) > self.source.line(before as u32) + 1
    }

    /// Whether an item is one line to which a `# wfc: ignore` applies, so that it must stay one line.
    fn is_pinned(&self, item: Span, above: &[Span]) -> bool {
        let line = self.source.line(item.start);
        let applies = |comment: &Span| {
            self.written(*comment).contains("wfc:") && self.source.line(comment.start) <= line
        };
        line == self.source.line(item.end)
            && above.last().into_iter().chain(self.comments.first()).any(applies)
    }

    /// Each item on a line of its own, and the comments up to `end`. Every line starts with a break.
    pub(super) fn lines(
        &mut self,
        items: &[Span],
        end: u32,
        spacing: impl Fn(usize) -> Spacing,
        mut item: impl FnMut(&mut Self, usize) -> Doc<'a>,
    ) -> Vec<Doc<'a>> {
        let mut lines = Vec::new();
        for place in 0..=items.len() {
            let own = items.get(place).copied();
            let above = self.take_comments_before(own.map_or(end, |own| own.start));
            let mut blanks: Vec<_> =
                above.iter().chain(&own).map(|each| self.follows_blank_line(each.start)).collect();
            let has_blank = blanks.contains(&true);
            if let Some(first) = blanks.first_mut() {
                *first = place > 0
                    && (*first
                        || spacing(place) == Spacing::Apart
                        || spacing(place) == Spacing::ApartWithComments && !has_blank);
            }
            let mut docs: Vec<_> = above.iter().map(|&comment| self.comment(comment)).collect();
            if let Some(own) = own {
                let doc =
                    if self.is_pinned(own, above) { self.written(own).into() } else { item(self, place) };
                docs.push(docs![
                    doc,
                    self.comments_behind(own.end, items.get(place + 1).map_or(end, |next| next.start))
                ]);
            }
            for (doc, has_blank) in docs.into_iter().zip(blanks) {
                lines.extend(has_blank.then_some(Doc::Break).into_iter().chain([Doc::Break, doc]));
            }
        }
        lines
    }

    /// The comment behind the opening bracket of `whole`.
    pub(super) fn opening_comment(&mut self, whole: Span, items: &[Span]) -> Doc<'a> {
        if self.has_comment_before(whole.start) {
            return docs![];
        }
        self.comments_behind(whole.start, items.first().map_or(whole.end, |first| first.start))
    }

    /// The parts of a group of items between brackets, with a separator after each.
    pub(super) fn bracketed(
        &mut self,
        [opener, separator, closer]: [&'static str; 3],
        whole: Span,
        items: &[Span],
        mut item: impl FnMut(&mut Self, usize) -> Doc<'a>,
    ) -> Vec<Doc<'a>> {
        if items.is_empty() && !self.has_comment_before(whole.end) {
            return vec![opener.into(), closer.into()];
        }
        let mut inside = vec![self.opening_comment(whole, items)];
        for (place, own) in items.iter().enumerate() {
            inside.push(Doc::Gap(if place == 0 { "" } else { " " }));
            let above = self.take_comments_before(own.start);
            inside.extend(above.iter().flat_map(|&comment| [self.comment(comment), Doc::Break]));
            let next = items.get(place + 1);
            inside.extend([
                item(self, place),
                if next.is_some() { separator.into() } else { Doc::IfBroken(separator) },
            ]);
            inside.push(self.comments_behind(own.end, next.map_or(whole.end, |next| next.start)));
        }
        let below = self.take_comments_before(whole.end);
        inside.extend(below.iter().flat_map(|&comment| [Doc::Break, self.comment(comment)]));
        vec![opener.into(), Doc::Indent(inside), Doc::Gap(""), closer.into()]
    }
}
