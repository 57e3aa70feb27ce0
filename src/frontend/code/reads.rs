//! Finds where a program reads its arguments by literal keys, on any path.

use rustc_hash::FxHashMap;

use super::run::Dialect;
use super::tree::{self, Form, Operator, Slot, Statement, Term, Tree};
use super::{KeyRead, Name};
use crate::ir::{Language, Op};
use crate::source::{Snippet, Span};

/// No platform's data is named by a longer path.
const MAX_KEYS: usize = 6;

pub(super) fn find(tree: &Tree, dialect: &dyn Dialect, snippet: &Snippet) -> Vec<KeyRead> {
    let is_python = dialect.language() == Language::Python;
    let mut finder = Finder { tree, is_python, snippet, aliases: FxHashMap::default(), reads: Vec::new() };
    finder.block(tree.body);
    tree.functions.iter().for_each(|function| finder.block(function.body));
    let unused = finder.aliases.into_values().filter(|(_, is_used)| !is_used);
    finder.reads.extend(unused.map(|(read, _)| read));
    finder.reads.sort_by_key(|read| (read.keys.last().unwrap_or(&read.root).span, read.root.span));
    finder.reads.dedup();
    finder.reads
}

struct Finder<'a> {
    tree: &'a Tree<'a>,
    is_python: bool,
    snippet: &'a Snippet<'a>,
    /// Such as `state` after `const state = $flow.state`, with whether it has been used.
    aliases: FxHashMap<Slot, (KeyRead, bool)>,
    reads: Vec<KeyRead>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Guarded,
    Write,
}

impl<'a> Finder<'a> {
    fn block(&mut self, statements: &'a [Statement<'a>]) {
        tree::walk(statements, &mut |_, term| term.into_iter().for_each(|term| self.term(term, Use::Read)));
    }

    fn term(&mut self, term: &'a Term<'a>, used: Use) {
        if let Some(mut read) = self.path(term, 0) {
            read.is_guarded |= used == Use::Guarded;
            read.is_write = used == Use::Write;
            return self.reads.push(read);
        }
        match term.form {
            Form::Assign([target, value]) => self.assignment(target, value),
            Form::Built(_, body) => self.block(body),
            Form::Operator(Operator::Common(Op::In), [key @ Term { form: Form::Text(_), .. }, whole])
                if let Some(read) = self.step(whole, key, 0) =>
            {
                self.reads.push(KeyRead { is_guarded: true, ..read });
            }
            Form::Or([first @ .., last]) => {
                first.iter().for_each(|operand| self.term(operand, Use::Guarded));
                self.term(last, used);
            }
            Form::Operator(Operator::TypeOf, [operand]) => self.term(operand, Use::Guarded),
            Form::Operator(Operator::Common(Op::Is(_) | Op::FirstSet), [operand, fallback @ ..])
                if !self.is_python =>
            {
                self.term(operand, Use::Guarded);
                fallback.iter().for_each(|fallback| self.term(fallback, used));
            }
            Form::Call(call) if call.method.is_none() && matches!(call.callee.form, Form::Name(_)) => {
                call.arguments.iter().for_each(|argument| self.term(argument, Use::Read));
            }
            _ => term.for_each_child(|child| self.term(child, Use::Read)),
        }
    }

    fn assignment(&mut self, target: &'a Term<'a>, value: &'a Term<'a>) {
        let Form::Name(name) = target.form else {
            self.term(target, Use::Write);
            return self.term(value, Use::Read);
        };
        match self.path(value, 0) {
            Some(read)
                if self.tree.variable(name).writes == 1 && (!self.is_python || read.keys.is_empty()) =>
            {
                self.aliases.insert(self.tree.slot(name), (read, false));
            }
            Some(read) => self.reads.push(read),
            None => self.term(value, Use::Read),
        }
    }

    fn path(&mut self, term: &'a Term<'a>, depth: usize) -> Option<KeyRead> {
        match term.form {
            _ if depth > MAX_KEYS => None,
            Form::Name(name) => {
                if let Some((read, is_used)) = self.aliases.get_mut(&self.tree.slot(name)) {
                    *is_used = true;
                    return Some(read.clone());
                }
                let variable = self.tree.variable(name);
                (variable.writes == 0).then(|| KeyRead {
                    root: self.name(variable.name, term.span),
                    keys: Vec::new(),
                    is_guarded: false,
                    is_write: false,
                })
            }
            Form::Operator(Operator::Item, [whole, key]) => self.step(whole, key, depth),
            Form::Call(call) if self.is_python && call.method == Some("get") => {
                let (key, default) = call.arguments.split_first()?;
                let read = self.step(&call.callee, key, depth)?;
                default.iter().for_each(|default| self.term(default, Use::Guarded));
                Some(KeyRead { is_guarded: !default.is_empty(), ..read })
            }
            _ => None,
        }
    }

    fn step(&mut self, whole: &'a Term<'a>, key: &Term, depth: usize) -> Option<KeyRead> {
        let Form::Text(text) = key.form else { return None };
        let mut read = self.path(whole, depth + 1)?;
        if read.keys.len() < MAX_KEYS {
            read.keys.push(self.name(text, key.span));
        }
        Some(read)
    }

    fn name(&self, text: &str, span: Span) -> Name {
        Name::within(self.snippet, text, span)
    }
}
