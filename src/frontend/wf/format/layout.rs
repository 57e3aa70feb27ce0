//! Text with places where a line may break, laid out as in Wadler's "A prettier printer".

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;
const INDENT: &str = "  ";

pub enum Doc<'a> {
    Text(Cow<'a, str>),
    /// Text that ends a line and does not count towards its width. It breaks the groups around it.
    Comment(&'a str),
    /// A line break if its group is broken, and otherwise this text.
    Gap(&'static str),
    /// A line break, which breaks the groups around it.
    Break,
    /// A line break in a string, which breaks no group. The next line is indented once more.
    StringBreak,
    /// Text that is there only if its group is broken.
    IfBroken(&'static str),
    All(Vec<Doc<'a>>),
    /// Indented if its group is broken.
    Indent(Vec<Doc<'a>>),
    /// On one line if that fits, and otherwise broken at each of its own gaps.
    Group {
        parts: Vec<Doc<'a>>,
        must_break: bool,
    },
    /// On one line, however long.
    Flat(Box<Doc<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Flat,
    Broken,
}

impl<'a> From<&'a str> for Doc<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

/// Joins text and documents.
macro_rules! docs {
    ($($part:expr),* $(,)?) => { Doc::All(vec![$(Doc::from($part)),*]) };
}
pub(super) use docs;

impl<'a> From<Option<Doc<'a>>> for Doc<'a> {
    fn from(doc: Option<Self>) -> Self {
        doc.unwrap_or(Self::All(Vec::new()))
    }
}

impl<'a> Doc<'a> {
    pub fn group(parts: Vec<Self>) -> Self {
        Self::Group { must_break: parts.iter().any(Self::must_break), parts }
    }

    fn must_break(&self) -> bool {
        match self {
            Self::Break | Self::Comment(_) => true,
            Self::Group { must_break, .. } => *must_break,
            Self::All(parts) | Self::Indent(parts) => parts.iter().any(Self::must_break),
            _ => false,
        }
    }

    pub fn lay_out(&self) -> String {
        let mut page = Page::default();
        let mut pending = vec![(std::slice::from_ref(self), 0, Mode::Broken)];
        while let Some((docs, indent, mode)) = pending.pop() {
            let Some((doc, rest)) = docs.split_first() else { continue };
            pending.push((rest, indent, mode));
            match (doc, mode) {
                (Self::Text(text), _) => page.write(text),
                (Self::Comment(text), _)
                | (Self::Gap(text), Mode::Flat)
                | (Self::IfBroken(text), Mode::Broken) => {
                    page.write(text);
                }
                (Self::IfBroken(_), Mode::Flat) => {}
                (Self::Gap(_) | Self::Break, _) => page.new_line(indent),
                (Self::StringBreak, _) => page.new_line(indent + 1),
                (Self::Indent(parts), Mode::Broken) => pending.push((parts, indent + 1, mode)),
                (Self::All(parts) | Self::Indent(parts), _) | (Self::Group { parts, .. }, Mode::Flat) => {
                    pending.push((parts, indent, mode));
                }
                (Self::Flat(inner), _) => pending.push((std::slice::from_ref(inner), indent, Mode::Flat)),
                (Self::Group { parts, must_break }, Mode::Broken) => {
                    let after = pending.iter().rev().map(|&(docs, _, mode)| (docs, mode));
                    let stays_flat =
                        !must_break && fits([(&parts[..], Mode::Flat)].into_iter().chain(after), page.column);
                    pending.push((parts, indent, if stays_flat { Mode::Flat } else { Mode::Broken }));
                }
            }
        }
        page.text
    }
}

/// Whether the line that starts at `column` can end before the margin.
fn fits<'d, 'a: 'd>(mut runs: impl Iterator<Item = (&'d [Doc<'a>], Mode)>, mut column: usize) -> bool {
    runs.find_map(|(docs, mode)| measure(docs, mode, &mut column)).unwrap_or(true)
}

/// Moves `column` past the documents, and gives the verdict if the line or its room ends in them.
fn measure(docs: &[Doc], mode: Mode, column: &mut usize) -> Option<bool> {
    docs.iter().find_map(|doc| {
        *column += match (doc, mode) {
            (Doc::Text(text), _) => text.width(),
            (Doc::Gap(text), Mode::Flat) | (Doc::IfBroken(text), Mode::Broken) => text.len(),
            (Doc::IfBroken(_), Mode::Flat) => 0,
            (Doc::Gap(_) | Doc::Break | Doc::StringBreak | Doc::Comment(_), _) => return Some(true),
            (Doc::All(parts) | Doc::Indent(parts) | Doc::Group { parts, .. }, _) => {
                return measure(parts, mode, column);
            }
            (Doc::Flat(inner), _) => return measure(std::slice::from_ref(inner), Mode::Flat, column),
        };
        (*column > WIDTH).then_some(false)
    })
}

#[derive(Default)]
struct Page {
    text: String,
    column: usize,
    /// Written only once the line has text, so that a blank line stays empty.
    owed_indent: usize,
}

impl Page {
    fn write(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.extend(std::iter::repeat_n(INDENT, std::mem::take(&mut self.owed_indent)));
            self.text += text;
            self.column += text.width();
        }
    }

    fn new_line(&mut self, indent: usize) {
        self.text.push('\n');
        (self.column, self.owed_indent) = (indent * INDENT.len(), indent);
    }
}
