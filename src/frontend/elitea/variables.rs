//! Every place that names a variable. Some faults show only when all of them are known.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::history::Left;
use super::lowering::Lowering;
use crate::diagnostic::Finding;
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Expr, Statement};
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

impl<'a> Lowering<'a> {
    pub fn mention(&mut self, name: impl Into<Cow<'a, str>>, host: Node<'a>, span: Span, how: Use<'a>) {
        let mention = Mention { step: self.position(), host, span, how };
        self.mentions.by_name.entry(name.into()).or_default().push(mention);
    }

    pub fn mention_name(&mut self, name: Node<'a>, how: Use<'a>) {
        if name.str().is_some() {
            self.mention(name.text(), name, name.inner_span(), how);
        }
    }

    pub fn mention_all(&mut self, list: Node<'a>, how: Use<'a>) {
        list.items().for_each(|name| self.mention_name(name, how.clone()));
    }

    /// Writes to a variable. The platform drops a write to one that does not exist.
    pub fn write(&mut self, statements: &mut Vec<Statement>, name: &str, value: Expr) {
        if name == "messages" {
            self.put_messages(statements, Expr::op(PipelineOp::Messages, [value]), Left::ANY);
        } else if let Some(variable) = self.variable(name) {
            statements.push(Statement::Set(variable, value));
        }
    }
}
