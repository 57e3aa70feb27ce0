//! YAML events into an arena.

use std::borrow::Cow;

use granit_parser::{Event, Options, Parser, ScalarKind, ScalarStyle, StructureStyle, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arena::{Arena, Id, MAX_DEPTH, Style};
use super::typing::{self, Kind};
use super::wording::{Fault, character};
use crate::source::Span;

/// How much all aliases together may stand for, counting each value as its text and 8 bytes more.
pub const MAX_ALIASED_BYTES: usize = 16 << 20;
pub const BYTES_PER_VALUE: usize = 8;

pub fn read<'a>(text: &'a str, arena: &mut Arena<'a>) -> Result<(), Fault> {
    let mut options = Options::default();
    options.block_scalar_eof_without_line_feed = true;
    options.bom_inside_document_as_content = true;
    options.block_scalar_indent_at_least_one = true;
    options.emit_anchor_events = true;
    let mut builder = Builder {
        text,
        arena,
        frames: Vec::new(),
        anchors: FxHashMap::default(),
        anchor_names: FxHashSet::default(),
        size: 0,
        aliased: 0,
        end: 0,
        has_document: false,
    };
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, place) = event.map_err(|error| Fault::of_yaml(&error, text))?;
        builder.take(event, &place)?;
    }
    Ok(())
}

struct Builder<'a, 'b> {
    text: &'a str,
    arena: &'b mut Arena<'a>,
    frames: Vec<Frame>,
    anchors: FxHashMap<usize, Built>,
    anchor_names: FxHashSet<Cow<'a, str>>,
    /// Of all values so far, with aliases expanded.
    size: usize,
    aliased: usize,
    /// Where the last value ended.
    end: usize,
    has_document: bool,
}

/// An open list or map.
struct Frame {
    anchor: usize,
    size_before: usize,
    height: usize,
    is_map: bool,
    awaits_value: bool,
    /// Whether the awaited value is that of `<<`.
    merges: bool,
    merged: Vec<Id>,
}

#[derive(Clone, Copy)]
struct Built {
    id: Id,
    size: usize,
    height: usize,
}

impl<'a> Builder<'a, '_> {
    fn take(&mut self, event: Event<'a>, place: &granit_parser::Span) -> Result<(), Fault> {
        let range = place.byte_range().unwrap_or_default();
        let span = Span::new(range.start, range.end);
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let header = style.block_syntax().and_then(|block| block.header_byte_range(place));
                let span =
                    header.map_or(span, |header| self.block_span(header.start, range.end.max(header.end)));
                self.scalar(value, style, tag.as_deref(), span, anchor_id)
            }
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                self.open(Kind::List, style, tag.as_deref(), span, anchor_id)
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                self.open(Kind::Map, style, tag.as_deref(), span, anchor_id)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(span),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span),
            Event::Anchor { name, .. } => self.name_anchor(name, span),
            Event::DocumentStart { .. } if std::mem::replace(&mut self.has_document, true) => {
                Err(Fault::new(span, "a second YAML document starts here")
                    .help("a file holds one document; delete this `---` or split the file"))
            }
            _ => Ok(()),
        }
    }

    fn name_anchor(&mut self, name: Cow<'a, str>, span: Span) -> Result<(), Fault> {
        let message = match name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
            true if self.anchor_names.insert(name) => return Ok(()),
            true => "an anchor of this name is defined already",
            false => {
                "YAML reads `&` as the start of an anchor, whose name has only letters, digits, `-` and `_`"
            }
        };
        Err(Fault::new(span, message).help("rename it; if it is text, put the whole value in quotes"))
    }

    /// Where YAML 1.1 is stricter about an unquoted scalar.
    fn check_plain(&self, written: ScalarStyle, span: Span) -> Result<(), Fault> {
        let start = span.start as usize;
        if written.is_omitted() {
            let is_explicit =
                self.text[self.end..start.max(self.end)].contains('?') || self.text[start..].starts_with('?');
            let fault = || Fault::new(character(self.text, start), "this `:` has no key before it");
            return if self.awaits_key() && !is_explicit { Err(fault()) } else { Ok(()) };
        }
        if !self.arena.innermost().is_some_and(|(collection, _)| collection.style == Style::Flow) {
            return Ok(());
        }
        let own = &self.text[span.range()];
        let is_key = || self.awaits_key() && self.text[span.end as usize..].starts_with(':');
        let (ahead, why) = match own.find('?') {
            Some(ahead) => (ahead, "hold a `?`"),
            None if own.starts_with(':') => (0, "start with `:`"),
            None if is_key() && own.contains('\n') => (0, "be a key of several lines"),
            None => return Ok(()),
        };
        let message = format!("inside brackets, an unquoted value cannot {why}");
        Err(Fault::new(character(self.text, start + ahead), message).help("put the value in quotes"))
    }

    fn block_span(&self, start: usize, end: usize) -> Span {
        Span::new(start, start + self.text[start..end].trim_end_matches([' ', '\t', '\r', '\n']).len())
    }

    fn awaits_key(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.is_map && !frame.awaits_value)
    }

    fn scalar(
        &mut self,
        mut text: Cow<'a, str>,
        written: ScalarStyle,
        tag: Option<&Tag>,
        mut span: Span,
        anchor: usize,
    ) -> Result<(), Fault> {
        let style = match written.kind() {
            ScalarKind::SingleQuoted => Style::SingleQuoted,
            ScalarKind::DoubleQuoted => Style::DoubleQuoted,
            ScalarKind::Literal => Style::Literal,
            ScalarKind::Folded => Style::Folded,
            _ => Style::Plain,
        };
        if style == Style::Plain && (tag.is_none() && anchor == 0 || !written.is_omitted()) {
            self.check_plain(written, span)?;
        }
        if written.is_omitted() {
            (text, span) = ("".into(), Span::at(self.after_indicator()));
        }
        let kind = match tag {
            Some(tag) => tagged(tag, &text).ok_or_else(|| Fault::unknown_tag(&tag.original(), span))?,
            None if style == Style::Plain => typing::kind(&text),
            None => Kind::Str,
        };
        let is_special = style == Style::Plain && tag.is_none() && matches!(&*text, "<<" | "=");
        if is_special && !self.awaits_key() || !typing::is_buildable(kind, &text) {
            return Err(Fault::unbuildable(kind, &text, span));
        }
        let merges = is_special && text == "<<";
        let size = BYTES_PER_VALUE + text.len();
        let id = self.arena.scalar(kind, style, span, text);
        self.added(Built { id, size, height: 0 }, anchor, span)?;
        if let Some(frame) = self.frames.last_mut() {
            frame.merges = merges;
        }
        Ok(())
    }

    /// Where an omitted value would stand: after the `:` or `-` that follows the last value.
    fn after_indicator(&self) -> usize {
        let rest = self.text[self.end..].trim_start_matches([' ', '\r', '\n']);
        if rest.starts_with([':', '-']) { self.text.len() - rest.len() + 1 } else { self.end }
    }

    fn open(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        tag: Option<&Tag>,
        span: Span,
        anchor: usize,
    ) -> Result<(), Fault> {
        if self.arena.depth() == MAX_DEPTH {
            return Err(Fault::too_deep(span.start as usize));
        }
        if self.awaits_key() {
            return Err(Fault::collection_as_key(span, self.text));
        }
        let is_map = kind == Kind::Map;
        let names: &[_] = if is_map { &["map", "set"] } else { &["seq", "omap", "pairs"] };
        if let Some(tag) = tag.filter(|tag| !is_bare(tag) && !names.contains(&&*standard_name(tag))) {
            return Err(Fault::unknown_tag(&tag.original(), span));
        }
        let style = if style == StructureStyle::Flow { Style::Flow } else { Style::Block };
        self.end = span.start as usize;
        if !is_map && style == Style::Block && !self.text[self.end..].starts_with('-') {
            // A list that is not indented under its key is reported from after its first dash.
            self.end = self.text[..self.end].rfind('-').unwrap_or(self.end);
        }
        self.arena.open(kind, style, self.end);
        self.frames.push(Frame {
            anchor,
            size_before: self.size,
            height: 1,
            is_map,
            awaits_value: false,
            merges: false,
            merged: Vec::new(),
        });
        Ok(())
    }

    fn close(&mut self, span: Span) -> Result<(), Fault> {
        let frame = self.frames.pop().expect("the parser closes only what it opened");
        let is_flow = self.arena.innermost().is_some_and(|(collection, _)| collection.style == Style::Flow);
        let end = if is_flow && !span.is_empty() { span.start as usize + 1 } else { self.end };
        let id = self.arena.close(end, &frame.merged);
        let size = BYTES_PER_VALUE + std::mem::replace(&mut self.size, frame.size_before) - frame.size_before;
        self.added(Built { id, size, height: frame.height }, frame.anchor, self.arena.slot(id).span)
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Fault> {
        let Some(&built) = self.anchors.get(&anchor) else {
            return Err(Fault::new(span, "this alias stands for a value that holds it, and so has no end"));
        };
        self.aliased += built.size;
        if self.aliased > MAX_ALIASED_BYTES {
            let limit = MAX_ALIASED_BYTES >> 20;
            return Err(Fault::new(
                span,
                format!("aliases expand to more than {limit} MB, the most that wfc reads"),
            ));
        }
        if self.arena.depth() + built.height > MAX_DEPTH {
            return Err(Fault::too_deep(span.start as usize));
        }
        if built.height > 0 && self.awaits_key() {
            return Err(Fault::collection_as_key(span, self.text));
        }
        self.arena.share(built.id);
        self.added(built, 0, span)
    }

    fn added(&mut self, built: Built, anchor: usize, span: Span) -> Result<(), Fault> {
        self.size += built.size;
        self.end = span.end as usize;
        if anchor != 0 {
            self.anchors.insert(anchor, built);
        }
        let Some(frame) = self.frames.last_mut() else { return Ok(()) };
        frame.height = frame.height.max(built.height + 1);
        frame.awaits_value = frame.is_map && !frame.awaits_value;
        if std::mem::take(&mut frame.merges) {
            let value = self.arena.take_entry();
            let is_list = self.arena.slot(value).kind == Kind::List;
            let maps = if is_list { self.arena.children(value) } else { &[value] };
            if maps.iter().any(|&map| self.arena.slot(map).kind != Kind::Map) {
                return Err(Fault::new(span, "`<<` can merge only a mapping or a list of mappings"));
            }
            frame.merged.extend(maps.iter().rev());
        }
        Ok(())
    }
}

/// A lone `!`, which PyYAML treats as no tag on an unquoted value.
fn is_bare(tag: &Tag) -> bool {
    tag.original() == "!"
}

fn standard_name(tag: &Tag) -> Cow<'_, str> {
    tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default()
}

fn tagged(tag: &Tag, text: &str) -> Option<Kind> {
    Some(match &*standard_name(tag) {
        _ if is_bare(tag) => typing::kind(text),
        "str" | "binary" => Kind::Str,
        "null" => Kind::Null,
        "bool" => Kind::Bool,
        "int" => Kind::Int,
        "float" => Kind::Float,
        "timestamp" => Kind::Date,
        _ => return None,
    })
}
