//! The state of a translation, which also notes what CPython refuses only when it compiles.

use bumpalo::Bump;
use ruff_text_size::Ranged;

use super::span;
use crate::frontend::code::Name;
use crate::frontend::code::scopes::Builder;
use crate::frontend::code::tree::{Statement, Term};
use crate::ir::CodeForm;
use crate::source::{Snippet, Span};

pub(super) struct Translator<'a> {
    pub builder: Builder<'a>,
    pub refusal: Option<(Span, &'static str)>,
    pub top_level_returns: Vec<Span>,
    pub imports: Vec<Name>,
    pub snippet: &'a Snippet<'a>,
    pub form: CodeForm,
    /// In a loop, whether it has had a `break`.
    pub has_break: Option<bool>,
    pub is_in_class: bool,
}

pub(super) type Block<'a> = Vec<Statement<'a>>;

impl<'a> Translator<'a> {
    pub fn new(arena: &'a Bump, snippet: &'a Snippet<'a>, form: CodeForm) -> Self {
        Self {
            builder: Builder::new(arena),
            refusal: None,
            top_level_returns: Vec::new(),
            imports: Vec::new(),
            snippet,
            form,
            has_break: None,
            is_in_class: false,
        }
    }

    pub fn refuse(&mut self, node: &impl Ranged, why: &'static str) {
        self.refusal.get_or_insert((span(node), why));
    }

    pub fn check_await(&mut self, is_async: bool, node: &impl Ranged) {
        let is_allowed = match self.builder.function() {
            Some(function) => self.builder.definition(function).is_async,
            None => self.form != CodeForm::Main,
        };
        if is_async && !is_allowed {
            self.refuse(node, "`await` or `async` outside an `async def`");
        }
    }

    pub fn set(&self, target: Term<'a>, value: Term<'a>) -> Statement<'a> {
        Statement::Term(self.builder.assign(target, value))
    }
}
