//! The state of a translation.

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use crate::frontend::code::scopes::{Builder, Scope};
use crate::frontend::code::tree::{Form, Statement, Term};
use crate::frontend::code::{Main, Name};
use crate::source::{Snippet, Span};

pub(super) struct Translator<'a> {
    pub builder: Builder<'a>,
    pub snippet: &'a Snippet<'a>,
    pub refusal: Option<(Span, String)>,
    pub top_level_returns: Vec<Span>,
    pub imports: Vec<Name>,
    pub main: Option<Main>,
    /// What `let` and `const` have declared in the innermost block.
    pub declared: FxHashSet<&'a str>,
}

pub(super) type Block<'a> = Vec<Statement<'a>>;

impl<'a> Translator<'a> {
    pub fn new(arena: &'a Bump, snippet: &'a Snippet<'a>) -> Self {
        Self {
            builder: Builder::new(arena),
            snippet,
            refusal: None,
            top_level_returns: Vec::new(),
            imports: Vec::new(),
            main: None,
            declared: FxHashSet::default(),
        }
    }

    pub fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.enter(Scope::Block);
        let outer = std::mem::take(&mut self.declared);
        let translated = translate(self);
        self.declared = outer;
        self.builder.exit();
        translated
    }

    /// Evaluates a term once, and gives a name for its value.
    pub fn keep(&mut self, value: Term<'a>, out: &mut Block<'a>) -> Term<'a> {
        let name = Term { form: Form::Name(self.builder.temporary()), span: value.span };
        out.push(Statement::Term(self.builder.assign(name, value)));
        name
    }
}
