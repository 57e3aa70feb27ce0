//! Reading a tree.

use std::fmt;

use super::arena::{Arena, Id, Slot, Style};
use super::inside;
use super::typing::{self, Kind};
use crate::diagnostic::{Finding, Rule, Severity};
use crate::ir::Value;
use crate::source::{Snippet, Span};

/// One document. After a syntax error it holds what came before the error.
#[derive(Debug)]
pub struct Tree<'a> {
    pub(super) text: &'a Snippet<'a>,
    pub(super) arena: Arena<'a>,
    pub(super) root: Id,
    pub(super) is_json: bool,
    /// The string of another tree that this one was parsed from.
    pub(super) host: Option<Node<'a>>,
    pub error: Option<Finding>,
}

/// A value or a key. An accessor for another kind gives nothing.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) tree: &'a Tree<'a>,
    id: Id,
    /// Then `id` is the value in which a key was sought in vain.
    is_absent: bool,
}

impl<'a> Tree<'a> {
    /// Says that the text is the [`Node::snippet`] of `host`, so that edits are escaped and indented for it.
    pub fn inside(self, host: Node<'a>) -> Self {
        Self { host: Some(host), ..self }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(self.root)
    }

    /// Each key that was dropped, with the later key of the same map that won.
    pub fn duplicates(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        self.arena.duplicates.iter().map(|&(lost, won)| (self.node(lost[0]), self.node(won[0])))
    }

    pub fn duplicate_findings(&self) -> impl Iterator<Item = Finding> {
        self.arena.duplicates.iter().map(|&(lost, won)| {
            let ([lost, dropped], [won, kept]) = (lost.map(|id| self.node(id)), won.map(|id| self.node(id)));
            let finding = |then| {
                Finding::new(
                    Rule::DuplicateKey,
                    won.span(),
                    format!("`{}` is given twice, {then}", won.text()),
                )
            };
            match dropped.to_value() == kept.to_value() {
                true => finding("with the same value")
                    .severity(Severity::Note)
                    .related(lost.span(), "the first")
                    .help("delete one"),
                false => finding("and only this last value is used")
                    .related(lost.span(), "this value is dropped")
                    .help("merge the two, or delete one"),
            }
        })
    }

    fn node(&self, id: Id) -> Node<'_> {
        Node { tree: self, id, is_absent: false }
    }
}

impl<'a> Node<'a> {
    pub(super) fn slot(self) -> &'a Slot<'a> {
        self.tree.arena.slot(self.id)
    }

    pub fn kind(self) -> Kind {
        if self.is_absent { Kind::Absent } else { self.slot().kind }
    }

    pub fn style(self) -> Style {
        self.slot().style
    }

    pub fn is_flow(self) -> bool {
        self.style() == Style::Flow
    }

    pub fn is_map(self) -> bool {
        self.kind() == Kind::Map
    }

    pub fn is_list(self) -> bool {
        self.kind() == Kind::List
    }

    /// Null or absent.
    pub fn is_null(self) -> bool {
        matches!(self.kind(), Kind::Null | Kind::Absent)
    }

    /// In the file, with any quotes or block header. An absent node has the span of the value that lacks it.
    pub fn span(self) -> Span {
        self.tree.text.span(self.slot().span.range())
    }

    /// The span without quotes or block header.
    pub fn inner_span(self) -> Span {
        self.tree.text.span(inside::content(self.tree.text.text(), self.slot()))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.entry(key).map(|(_, value)| value)
    }

    /// Like [`Self::get`], but a missing key gives an absent node, so that calls chain.
    pub fn at(self, key: &str) -> Self {
        self.get(key).unwrap_or(Self { is_absent: true, ..self })
    }

    /// The key and its value. A key is found by its text, whatever its kind.
    pub fn entry(self, key: &str) -> Option<(Self, Self)> {
        let (key, value) = self.is_map().then(|| self.tree.arena.entry(self.id, key))??;
        Some((self.tree.node(key), self.tree.node(value)))
    }

    pub fn entries(self) -> impl DoubleEndedIterator<Item = (Self, Self)> + ExactSizeIterator + Clone {
        let pairs = self.children(Kind::Map).as_chunks().0;
        pairs.iter().map(move |&[key, value]| (self.tree.node(key), self.tree.node(value)))
    }

    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.children(Kind::List).iter().map(move |&id| self.tree.node(id))
    }

    fn children(self, kind: Kind) -> &'a [Id] {
        if self.kind() == kind { self.tree.arena.children(self.id) } else { &[] }
    }

    pub fn str(self) -> Option<&'a str> {
        (self.kind() == Kind::Str).then(|| self.text())
    }

    /// A string, or any other scalar as it is written; else empty.
    pub fn text(self) -> &'a str {
        if self.is_absent { "" } else { &self.slot().text }
    }

    pub fn bool(self) -> Option<bool> {
        (self.kind() == Kind::Bool).then(|| self.to_value().is_truthy())
    }

    pub fn int(self) -> Option<i64> {
        (self.kind() == Kind::Int).then(|| self.to_value().as_int())?
    }

    pub fn number(self) -> Option<f64> {
        matches!(self.kind(), Kind::Int | Kind::Float).then(|| self.to_value().as_number())?
    }

    /// As in Python.
    pub fn is_truthy(self) -> bool {
        match self.kind() {
            Kind::List | Kind::Map => !self.tree.arena.children(self.id).is_empty(),
            Kind::Str => !self.text().is_empty(),
            _ => self.to_value().is_truthy(),
        }
    }

    /// Absent is unset. Dates, and keys that are not strings, become their text.
    pub fn to_value(self) -> Value {
        match self.kind() {
            Kind::List => Value::list(self.items().map(Self::to_value)),
            Kind::Map => Value::record(self.entries().map(|(key, value)| (key.text(), value.to_value()))),
            kind => typing::value(kind, self.text()),
        }
    }

    /// [`Self::text`], with the place in the file of each part of it.
    pub fn snippet(self) -> Snippet<'a> {
        if self.text().is_empty() {
            return Snippet::verbatim("", self.inner_span().start as usize);
        }
        self.tree.text.place(inside::snippet(self.tree.text.text(), self.slot()))
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?} {:?} at {:?}", self.kind(), self.text(), self.span().range())
    }
}
