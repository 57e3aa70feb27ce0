//! Builds a tree, and finds the variable that each name means.
//!
//! A scope may declare a name after using it, so a mention is resolved only when its scope ends.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::tree::{Form, Function, FunctionId, Mention, Operator, Slot, Statement, Term, Tree, Variable};
use crate::ir::{Kinds, Op, Value};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Function(FunctionId),
    Block,
    /// A Python class, whose names its methods do not see.
    Class,
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Free,
    Declared,
    Outer,
    Global,
    /// It means a variable of a scope further out.
    Resolved,
}

pub struct Builder<'a> {
    pub arena: &'a Bump,
    pub is_reflective: bool,
    functions: Vec<Function<'a>>,
    mentions: Vec<(Variable<'a>, Binding)>,
    scopes: Vec<Open<'a>>,
    /// Each resolved mention with the one that it means, inner scopes first.
    resolved: Vec<(Mention, Mention)>,
}

/// A scope that has not ended.
struct Open<'a> {
    scope: Scope,
    /// The function that it is, or is in.
    owner: Option<FunctionId>,
    names: FxHashMap<&'a str, Mention>,
}

impl<'a> Builder<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let scopes = vec![Open { scope: Scope::Block, owner: None, names: FxHashMap::default() }];
        let (functions, mentions, resolved) = Default::default();
        Self { arena, is_reflective: false, functions, mentions, scopes, resolved }
    }

    pub fn enter(&mut self, scope: Scope) {
        let owner = if let Scope::Function(function) = scope { Some(function) } else { self.function() };
        self.scopes.push(Open { scope, owner, names: FxHashMap::default() });
    }

    pub fn exit(&mut self) {
        let Some(Open { names, .. }) = self.scopes.pop() else { return };
        let outer = self.scopes.iter().rposition(|open| open.scope != Scope::Class).unwrap_or(0);
        for (name, inner) in names {
            let depth = match self.mentions[inner.0].1 {
                Binding::Declared => continue,
                Binding::Global => 0,
                _ => outer,
            };
            let meant = self.mention_in(depth, name);
            let Variable { writes, owner, is_shared, .. } = self.mentions[inner.0].0;
            let variable = &mut self.mentions[meant.0].0;
            variable.writes += writes;
            variable.is_shared |= is_shared || owner != variable.owner;
            self.mentions[inner.0].1 = Binding::Resolved;
            self.resolved.push((inner, meant));
        }
    }

    /// The function being translated.
    pub fn function(&self) -> Option<FunctionId> {
        self.scopes.last()?.owner
    }

    /// Enters a function, which [`Self::exit_function`] then fills in.
    pub fn enter_function(&mut self, is_async: bool) -> FunctionId {
        let function = FunctionId(self.functions.len());
        self.functions.push(Function { is_async, ..Function::default() });
        self.enter(Scope::Function(function));
        function
    }

    pub fn exit_function(
        &mut self,
        function: FunctionId,
        parameters: &[(Mention, Option<Term<'a>>)],
        body: &[Statement<'a>],
    ) {
        self.exit();
        self.functions[function.0].parameters = self.arena.alloc_slice_copy(parameters);
        self.functions[function.0].body = self.block(body);
    }

    pub fn definition(&mut self, function: FunctionId) -> &mut Function<'a> {
        &mut self.functions[function.0]
    }

    fn mention_in(&mut self, depth: usize, name: &'a str) -> Mention {
        if let Some(known) = self.scopes[depth].names.get(name) {
            return *known;
        }
        let mention = self.fresh(name, depth, Binding::Free);
        self.scopes[depth].names.insert(name, mention);
        mention
    }

    fn fresh(&mut self, name: &'a str, depth: usize, binding: Binding) -> Mention {
        self.mentions.push((
            Variable { name, owner: self.scopes[depth].owner, is_global: depth == 0, ..Variable::default() },
            binding,
        ));
        Mention(self.mentions.len() - 1)
    }

    pub fn mention(&mut self, name: &'a str) -> Mention {
        self.mention_in(self.scopes.len() - 1, name)
    }

    /// A name that is assigned to here, wherever it is declared.
    pub fn written(&mut self, name: &'a str) -> Mention {
        let mention = self.mention(name);
        self.mentions[mention.0].0.writes += 1;
        mention
    }

    /// Declares a name in the innermost scope, or with `skips_blocks` in the function or class around it.
    pub fn declare(&mut self, name: &'a str, skips_blocks: bool) -> Mention {
        let depth = self.scopes.iter().rposition(|open| !skips_blocks || open.scope != Scope::Block);
        let mention = self.mention_in(depth.unwrap_or(0), name);
        let binding = &mut self.mentions[mention.0].1;
        if *binding == Binding::Free {
            *binding = Binding::Declared;
        }
        mention
    }

    /// Python's `global` and `nonlocal`.
    pub fn declare_outer(&mut self, name: &'a str, is_global: bool) {
        let mention = self.mention(name);
        self.mentions[mention.0].1 = if is_global { Binding::Global } else { Binding::Outer };
    }

    /// A variable of the translation's own, which is assigned once.
    pub fn temporary(&mut self) -> Mention {
        let mention = self.fresh("", self.scopes.len() - 1, Binding::Declared);
        self.mentions[mention.0].0.writes = 1;
        mention
    }

    pub fn variable(&mut self, mention: Mention) -> &mut Variable<'a> {
        &mut self.mentions[mention.0].0
    }

    pub fn finish(mut self, body: &[Statement<'a>]) -> Tree<'a> {
        while self.scopes.len() > 1 {
            self.exit();
        }
        let (mut variables, mut slots) = (Vec::new(), vec![Slot(0); self.mentions.len()]);
        for (index, (variable, binding)) in self.mentions.iter().enumerate() {
            if *binding != Binding::Resolved {
                slots[index] = Slot(variables.len());
                variables.push(variable.clone());
            }
        }
        for (inner, meant) in self.resolved.iter().rev() {
            slots[inner.0] = slots[meant.0];
        }
        Tree {
            body: self.block(body),
            functions: self.functions,
            variables,
            slots,
            is_reflective: self.is_reflective,
        }
    }

    pub fn block(&self, statements: &[Statement<'a>]) -> &'a [Statement<'a>] {
        self.arena.alloc_slice_copy(statements)
    }

    pub fn terms(&self, terms: &[Term<'a>]) -> &'a [Term<'a>] {
        self.arena.alloc_slice_copy(terms)
    }

    pub fn scalar(&self, value: impl Into<Value>, span: Span) -> Term<'a> {
        Term { form: Form::Scalar(self.arena.alloc(value.into())), span }
    }

    pub fn apply(&self, operator: Operator<'a>, operands: &[Term<'a>], span: Span) -> Term<'a> {
        Term { form: Form::Operator(operator, self.terms(operands)), span }
    }

    pub fn common(&self, op: Op, operands: &[Term<'a>], span: Span) -> Term<'a> {
        self.apply(Operator::Common(self.arena.alloc(op)), operands, span)
    }

    /// A test that may go either way.
    pub fn doubt(&self, span: Span) -> Term<'a> {
        self.apply(Operator::Inspect(Kinds::BOOL), &[], span)
    }

    pub fn assign(&self, target: Term<'a>, value: Term<'a>) -> Term<'a> {
        Term { form: Form::Assign(self.arena.alloc([target, value])), span: target.span.to(value.span) }
    }

    /// An assignment whose value repeats its target, as `a[k] = a[k] + 1` does for `a[k] += 1`.
    pub fn update(&mut self, target: Term<'a>, value: Term<'a>) -> Term<'a> {
        self.is_reflective |= !can_repeat(&target, 0);
        self.assign(target, value)
    }

    pub fn choose(&self, parts: [Term<'a>; 3], span: Span) -> Term<'a> {
        Term { form: Form::Choose(self.arena.alloc(parts)), span }
    }
}

/// Whether evaluating it twice does no more than once, and takes little longer.
pub fn can_repeat(term: &Term, depth: usize) -> bool {
    let mut is_plain = depth < 6
        && match term.form {
            Form::Call(call) => {
                call.method.is_some_and(|name| ["get", "lower", "upper", "strip"].contains(&name))
            }
            Form::Assign(_) | Form::Built(..) | Form::Function(_) => false,
            _ => true,
        };
    term.for_each_child(|child| is_plain = is_plain && can_repeat(child, depth + 1));
    is_plain
}
