//! The names and loops that can be seen from a statement.

use rustc_hash::FxHashMap;

use super::Typed;
use super::templates::Escaping;
use crate::frontend::wf::ast::Name;
use crate::ir::{Type, VarId};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Parameter,
    /// With the span of its `let`.
    Constant(Span),
    /// A `var` with a declared type.
    Variable,
    /// A `var` whose type is that of all that it is given.
    Inferred,
    /// As `Inferred`, but it starts as `null` or `[]`, so it may be given values of several kinds.
    Open,
    /// Assigned but never declared, with the number of the finding that says so.
    Undeclared(usize),
    Item,
    Index,
    Error,
    /// The result of a `for` that is still running.
    Unfinished,
}

impl Role {
    pub fn is_inferred(self) -> bool {
        matches!(self, Self::Inferred | Self::Open)
    }
}

pub struct Binding<'a> {
    pub name: Name<'a>,
    pub role: Role,
    pub value: Typed,
    /// The keyword of the innermost `for` whose body it is in.
    pub owner: Option<Span>,
    hidden: Option<usize>,
}

#[derive(Default)]
pub struct Scope<'a> {
    bindings: Vec<Binding<'a>>,
    visible: FxHashMap<&'a str, usize>,
    /// Each open block, with how many bindings came before it.
    blocks: Vec<(Span, usize)>,
    /// The last binding of each name whose block has closed.
    ended: FxHashMap<&'a str, Binding<'a>>,
}

impl<'a> Scope<'a> {
    pub fn open(&mut self, extent: Span) {
        self.blocks.push((extent, self.bindings.len()));
    }

    pub fn close(&mut self) {
        let (_, outer) = self.blocks.pop().unwrap_or_default();
        for binding in self.bindings.drain(outer..).rev() {
            match binding.hidden {
                Some(hidden) => self.visible.insert(binding.name.text, hidden),
                None => self.visible.remove(binding.name.text),
            };
            if !matches!(binding.role, Role::Unfinished | Role::Error) {
                self.ended.insert(binding.name.text, binding);
            }
        }
    }

    pub fn add(&mut self, name: Name<'a>, role: Role, value: Typed, owner: Option<Span>) {
        let hidden = self.visible.insert(name.text, self.bindings.len());
        self.bindings.push(Binding { name, role, value, owner, hidden });
    }

    pub fn get(&self, name: &str) -> Option<&Binding<'a>> {
        self.visible.get(name).map(|&place| &self.bindings[place])
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Binding<'a>> {
        self.visible.get(name).map(|&place| &mut self.bindings[place])
    }

    pub fn in_this_block(&self, name: &str) -> Option<&Binding<'a>> {
        let (_, outer) = self.blocks.last()?;
        self.get(name).filter(|_| self.visible[name] >= *outer)
    }

    pub fn ended(&self, name: &str) -> Option<&Binding<'a>> {
        self.ended.get(name)
    }

    fn nearest(&self) -> impl Iterator<Item = &Binding<'a>> {
        self.bindings.iter().rev().take(100)
    }

    /// The nearest of them, for a suggestion.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.nearest().map(|binding| binding.name.text)
    }

    /// Those of the nearest names that can be assigned.
    pub fn variables(&self) -> impl Iterator<Item = &'a str> {
        self.nearest()
            .filter(|binding| binding.role == Role::Variable || binding.role.is_inferred())
            .map(|binding| binding.name.text)
    }

    pub fn extent(&self) -> Span {
        self.blocks.last().map(|(extent, _)| *extent).unwrap_or_default()
    }

    /// 1 in a workflow's own block.
    pub fn depth(&self) -> usize {
        self.blocks.len()
    }
}

/// A loop that `break`, `continue` or `yield` may refer to.
pub enum Enclosing {
    Cycle(Jumps),
    For(Items),
}

/// Which jumps a path in the body gets to.
#[derive(Default)]
pub struct Jumps {
    pub has_break: bool,
    pub has_continue: bool,
}

pub struct Items {
    pub keyword: Span,
    pub yields: VarId,
    pub wanted: Option<Type>,
    /// What its `yield`s give, if it has any.
    pub yielded: Option<Type>,
    pub escaping: Escaping,
    /// The outer variables that its body assigns.
    pub leaked: Vec<VarId>,
}

impl Enclosing {
    pub fn for_keyword(&self) -> Option<Span> {
        if let Self::For(items) = self { Some(items.keyword) } else { None }
    }
}
