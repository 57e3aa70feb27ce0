//! Between spans and the protocol's places, which count lines from 0 and columns in UTF-16 units.

use std::collections::HashMap;

use gen_lsp_types::{Location, Position, Range, TextEdit, Uri, WorkspaceEdit};

use crate::diagnostic::Edit;
use crate::report::ruler::{Ruler, Unit};
use crate::source::{Source, Span};

pub struct Places<'a> {
    uri: &'a Uri,
    ruler: Ruler<'a>,
}

impl<'a> Places<'a> {
    pub fn new(uri: &'a Uri, source: &'a Source) -> Self {
        Self { uri, ruler: Ruler::new(source, Unit::Utf16) }
    }

    pub fn position(&self, offset: u32) -> Position {
        let place = self.ruler.position(offset);
        Position::new(place.line as u32 - 1, (place.column - 1 + self.hidden_units(place.line)) as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn location(&self, span: Span) -> Location {
        Location { uri: self.uri.clone(), range: self.range(span) }
    }

    /// A place past the end of a line or of the text is at that end.
    pub fn offset(&self, position: Position) -> usize {
        let number = position.line as usize + 1;
        let line = self.ruler.source.line_span(number);
        let mut left = (position.character as usize).saturating_sub(self.hidden_units(number));
        let before = self.ruler.source.slice(line).chars().take_while(|character| {
            left.checked_sub(character.len_utf16()).inspect(|&rest| left = rest).is_some()
        });
        line.start as usize + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn span(&self, range: Range) -> Span {
        Span::at(self.offset(range.start)).to(Span::at(self.offset(range.end)))
    }

    pub fn text_edit(&self, edit: &Edit) -> TextEdit {
        TextEdit { range: self.range(edit.span), new_text: edit.text.clone() }
    }

    pub fn workspace_edit(&self, edits: &[Edit]) -> WorkspaceEdit {
        let edits = edits.iter().map(|edit| self.text_edit(edit)).collect();
        WorkspaceEdit {
            changes: Some(HashMap::from([(self.uri.clone(), edits)])),
            ..WorkspaceEdit::default()
        }
    }

    /// A byte order mark that the editor sent is a column to it, and none to a `Source`.
    fn hidden_units(&self, line: usize) -> usize {
        usize::from(line == 1 && self.ruler.source.had_byte_order_mark())
    }
}

/// The one edit that turns `old` into `new` and leaves their common first and last lines alone.
pub fn difference(old: &str, new: &str) -> Edit {
    fn common<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
    }
    let start = common(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let kept = common(old[start..].split_inclusive('\n').rev(), new[start..].split_inclusive('\n').rev());
    Edit { span: Span::new(start, old.len() - kept), text: new[start..new.len() - kept].into() }
}
