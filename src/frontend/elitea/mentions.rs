//! Every place that names a variable. Some faults show only when all of them are known.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::diagnostic::Finding;
use crate::frontend::tree::Node;
use crate::source::Span;

#[derive(Default)]
pub(super) struct Mentions<'a> {
    pub by_name: IndexMap<Cow<'a, str>, Vec<Mention<'a>>, FxBuildHasher>,
    /// The fields of each loop's items, with the loop and the place that names the field.
    pub item_fields: FxHashMap<String, (usize, Span)>,
    /// Where `interrupt_after` lists each step.
    pub interrupts: FxHashMap<usize, Span>,
    /// How many steps the searches for a later reader have passed.
    pub searched: usize,
}

pub(super) struct Mention<'a> {
    pub step: usize,
    /// The string that it is in.
    pub host: Node<'a>,
    pub span: Span,
    pub how: Use<'a>,
}

#[derive(Clone)]
pub(super) enum Use<'a> {
    /// In an `input` or its like, which alone reads nothing.
    Listed,
    Read {
        /// What happens if it does not exist.
        effect: &'static str,
        /// The list that must have it.
        input: Option<Node<'a>>,
        /// Whether the reader expects that it may be missing.
        is_guarded: bool,
    },
    /// A `{word}` that names no variable, with what to say unless more is known.
    Placeholder(Box<Finding>),
    Written,
    /// Written by a state_modifier, which stores null where it finds null.
    Converted,
    /// A key of a code node's result.
    Returned,
    /// An output that does not get what it seems to, with what to say of that.
    Lost(Box<Finding>),
}

impl Use<'_> {
    pub fn read(effect: &'static str) -> Self {
        Self::Read { effect, input: None, is_guarded: false }
    }

    pub fn is_read(&self) -> bool {
        matches!(self, Self::Read { .. } | Self::Placeholder(_))
    }

    pub fn is_write(&self) -> bool {
        matches!(self, Self::Written | Self::Converted | Self::Returned)
    }
}
