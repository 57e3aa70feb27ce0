//! The storage of a tree, filled in reading order.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::typing::{self, Kind};
use crate::source::Span;

/// How deep lists and maps may nest.
pub const MAX_DEPTH: usize = 250;

/// A map with more entries than this is searched through a sorted index.
const MOST_SCANNED: usize = 24;

pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// `|`
    Literal,
    /// `>`
    Folded,
    /// A list or map in brackets.
    Flow,
    /// A list or map by indentation.
    Block,
}

#[derive(Debug)]
pub struct Slot<'a> {
    pub kind: Kind,
    pub style: Style,
    /// In the parsed text, not in the file.
    pub span: Span,
    /// Of a scalar.
    pub text: Cow<'a, str>,
    /// A list's items, or a map's keys and values in turn. A large map's index follows them.
    children: Range<u32>,
}

#[derive(Debug, Default)]
pub struct Arena<'a> {
    slots: Vec<Slot<'a>>,
    children: Vec<Id>,
    /// Each entry that lost, with the later one that won.
    pub duplicates: Vec<([Id; 2], [Id; 2])>,
    /// Finished values whose collection is still open.
    pending: Vec<Id>,
    /// The open collections, each with where its children start in `pending`.
    open: Vec<(Id, usize)>,
}

/// What Python's `dict` tells keys apart by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity<'a> {
    Text(&'a str),
    Number(u64),
    Null,
}

impl Slot<'_> {
    fn identity(&self) -> Identity<'_> {
        match self.kind {
            Kind::Str | Kind::Date => Identity::Text(&self.text),
            kind => typing::value(kind, &self.text)
                .as_number()
                .map_or(Identity::Null, |number| Identity::Number(number.to_bits())),
        }
    }
}

impl<'a> Arena<'a> {
    pub fn for_text(text: &str) -> Self {
        let expected = (text.len() / 20).min(1 << 14);
        Self {
            slots: Vec::with_capacity(expected),
            children: Vec::with_capacity(expected),
            ..Self::default()
        }
    }

    /// Turns an arena of `copy` into one of the `original`, which is as long.
    pub fn rebased<'b>(self, copy: &str, original: &'b str) -> Arena<'b> {
        let Self { slots, children, duplicates, pending, open } = self;
        let rebased = |Slot { kind, style, span, text, children }| Slot {
            kind,
            style,
            span,
            text: same_part(&text, copy, original),
            children,
        };
        Arena { slots: slots.into_iter().map(rebased).collect(), children, duplicates, pending, open }
    }

    pub fn slot(&self, id: Id) -> &Slot<'a> {
        &self.slots[id as usize]
    }

    pub fn slots(&self) -> &[Slot<'a>] {
        &self.slots
    }

    pub fn children(&self, id: Id) -> &[Id] {
        let range = &self.slot(id).children;
        &self.children[range.start as usize..range.end as usize]
    }

    /// The key and the value of a map's entry.
    pub fn entry(&self, map: Id, key: &str) -> Option<(Id, Id)> {
        let pairs = self.children(map).as_chunks().0;
        let &[key, value] = if pairs.len() <= MOST_SCANNED {
            pairs.iter().find(|pair| self.slot(pair[0]).text == key)?
        } else {
            let index = &self.children[self.slot(map).children.end as usize..][..pairs.len()];
            let found = index.binary_search_by_key(&key, |&at| &self.slot(pairs[at as usize][0]).text);
            &pairs[index[found.ok()?] as usize]
        };
        Some((key, value))
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// The innermost open collection, and the children that it has so far.
    pub fn innermost(&self) -> Option<(&Slot<'a>, &[Id])> {
        self.open.last().map(|&(id, from)| (self.slot(id), &self.pending[from..]))
    }

    pub fn scalar(&mut self, kind: Kind, style: Style, span: Span, text: Cow<'a, str>) -> Id {
        let id = self.slots.len() as Id;
        self.slots.push(Slot { kind, style, span, text, children: 0..0 });
        self.pending.push(id);
        id
    }

    /// Adds an earlier value once more.
    pub fn share(&mut self, id: Id) {
        self.pending.push(id);
    }

    pub fn open(&mut self, kind: Kind, style: Style, start: usize) {
        let id = self.scalar(kind, style, Span::at(start), Cow::Borrowed(""));
        self.open.push((id, self.pending.len()));
    }

    /// Takes the innermost map's last entry off it, and gives the value.
    pub fn take_entry(&mut self) -> Id {
        let value = self.pending[self.pending.len() - 1];
        self.pending.truncate(self.pending.len() - 2);
        value
    }

    /// Closes the innermost collection. A map inherits the entries of `merged`, of which later ones win.
    pub fn close(&mut self, end: usize, merged: &[Id]) -> Id {
        let (id, from) = self.open.pop().expect("the parsers close only what they opened");
        let is_map = self.slot(id).kind == Kind::Map;
        if is_map {
            self.drop_duplicates(from, true);
        }
        if !merged.is_empty() {
            let inherited: Vec<_> = merged.iter().flat_map(|&map| self.children(map)).copied().collect();
            self.pending.splice(from..from, inherited);
            self.drop_duplicates(from, false);
        }
        let start = self.children.len() as u32;
        self.children.extend_from_slice(&self.pending[from..]);
        let slot = &mut self.slots[id as usize];
        slot.children = start..self.children.len() as u32;
        slot.span.end = slot.span.start.max(end as u32);
        let pairs = self.pending[from..].as_chunks::<2>().0;
        if is_map && pairs.len() > MOST_SCANNED {
            let mut index: Vec<_> = (0..pairs.len() as u32).collect();
            index.sort_by_key(|&at| &self.slot(pairs[at as usize][0]).text);
            self.children.extend(index);
        }
        self.pending.truncate(from);
        id
    }

    /// As in a `dict`, a repeated key keeps its first position and takes the last value.
    fn drop_duplicates(&mut self, from: usize, reports: bool) {
        let pairs = self.pending[from..].as_chunks::<2>().0;
        let identity = |pair: &[Id; 2]| self.slots[pair[0] as usize].identity();
        let repeats = |(at, pair): (usize, &[Id; 2])| {
            let own = identity(pair);
            pairs[..at].iter().any(|earlier| identity(earlier) == own)
        };
        if pairs.len() <= MOST_SCANNED && !pairs.iter().enumerate().any(repeats) {
            return;
        }
        let mut kept = Vec::<[Id; 2]>::with_capacity(pairs.len());
        let mut positions = FxHashMap::default();
        for pair in pairs {
            let position = *positions.entry(identity(pair)).or_insert(kept.len());
            match kept.get_mut(position) {
                Some(earlier) => {
                    self.duplicates.extend(reports.then_some((*earlier, *pair)));
                    *earlier = *pair;
                }
                None => kept.push(*pair),
            }
        }
        self.pending.truncate(from);
        self.pending.extend(kept.as_flattened());
    }

    /// Closes what an error left open, and gives the root.
    pub fn finish(&mut self) -> Id {
        let end = self.slots.last().map_or(0, |slot| slot.span.end as usize);
        while let Some((collection, children)) = self.innermost() {
            if collection.kind == Kind::Map && children.len() % 2 == 1 {
                self.omitted(end);
            }
            self.close(end, &[]);
        }
        self.pending.first().copied().unwrap_or_else(|| self.omitted(0))
    }

    pub fn omitted(&mut self, at: usize) -> Id {
        self.scalar(Kind::Null, Style::Plain, Span::at(at), Cow::Borrowed(""))
    }
}

/// If `part` is a slice of `whole`, the slice at the same place in `other`; else a copy.
pub fn same_part<'a>(part: &str, whole: &str, other: &'a str) -> Cow<'a, str> {
    let offset = part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
    let same = other.get(offset..).and_then(|rest| rest.get(..part.len()));
    same.map_or_else(|| part.to_owned().into(), Cow::Borrowed)
}
