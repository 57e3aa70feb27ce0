//! What statements may do, found without running them: for loops, and for functions that are passed around.

use rustc_hash::FxHashSet;

use super::tree::{self, Call, Form, FunctionId, Operator, Slot, Statement, Term, Tree};
use crate::ir::Op;

/// What a function or method of the library does with its receiver and arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Conduct {
    /// Its result is no part of them.
    Inspects,
    /// It changes none of them.
    Reads,
    Unknown,
}

/// Tells the conduct of `function(…)` or `receiver.name(…)`, given the outside name of the callee and the method.
pub type Library = fn(Option<&str>, Option<&str>) -> Conduct;

#[derive(Default)]
pub(super) struct Effects {
    pub assigned: Vec<Slot>,
    /// The variables whose value may itself be changed or kept.
    pub whole: Vec<Slot>,
    /// Those of which only what the value holds may be.
    pub parts: Vec<Slot>,
    pub mutates: bool,
    pub returns: bool,
    entered: FxHashSet<FunctionId>,
    /// How many terms were looked at.
    pub work: usize,
}

impl Effects {
    pub fn of<'a>(statements: &'a [Statement<'a>], tree: &'a Tree<'a>, library: Library) -> Self {
        let mut scan = Scan { tree, library, effects: Self::default(), pending: Vec::new() };
        tree::walk(statements, &mut |statement, _| {
            scan.effects.returns |= matches!(statement, Statement::Return(_))
        });
        scan.block(statements);
        scan.finish()
    }

    pub fn of_calling(functions: Vec<FunctionId>, tree: &Tree, library: Library) -> Self {
        Scan { tree, library, effects: Self::default(), pending: functions }.finish()
    }
}

struct Scan<'a> {
    tree: &'a Tree<'a>,
    library: Library,
    effects: Effects,
    pending: Vec<FunctionId>,
}

impl<'a> Scan<'a> {
    fn finish(mut self) -> Effects {
        while let Some(function) = self.pending.pop() {
            if self.effects.entered.insert(function) {
                let function = &self.tree.functions[function.0];
                self.effects
                    .assigned
                    .extend(function.parameters.iter().map(|(name, _)| self.tree.slot(*name)));
                self.block(function.body);
            }
        }
        self.effects
    }

    fn block(&mut self, statements: &'a [Statement<'a>]) {
        tree::walk(statements, &mut |statement, term| {
            term.into_iter().for_each(|term| self.term(term, !matches!(statement, Statement::If(..))));
        });
    }

    fn term(&mut self, term: &'a Term<'a>, is_whole: bool) {
        self.effects.work += 1;
        match term.form {
            Form::Name(name) => {
                self.pending.extend(self.tree.function_at(term));
                if is_whole { &mut self.effects.whole } else { &mut self.effects.parts }
                    .push(self.tree.slot(name));
            }
            Form::Function(function) => self.pending.push(function),
            Form::Built(_, body) => self.block(body),
            Form::Assign([target, value]) => {
                self.target(target);
                self.term(value, true);
            }
            Form::Call(call) => self.call(call),
            Form::Operator(operator, operands) => {
                let counts = matches!((operator, operands), (Operator::InPlace(Some(Op::Add | Op::Sub)), [_, by]) if matches!(by.form, Form::Scalar(_)));
                let mutates = matches!(operator, Operator::Foreign | Operator::InPlace(_)) && !counts;
                self.effects.mutates |= mutates;
                let is_whole = mutates
                    || matches!(
                        operator,
                        Operator::Other | Operator::Sequence | Operator::Common(Op::FirstSet)
                    );
                operands.iter().for_each(|operand| self.term(operand, is_whole));
            }
            Form::And(_) | Form::Or(_) | Form::Choose(_) => {
                term.for_each_child(|child| self.term(child, is_whole))
            }
            _ => term.for_each_child(|child| self.term(child, true)),
        }
    }

    fn target(&mut self, target: &'a Term<'a>) {
        match target.form {
            Form::Name(name) => self.effects.assigned.push(self.tree.slot(name)),
            Form::Tuple(targets) | Form::List(targets) => {
                targets.iter().for_each(|target| self.target(target))
            }
            _ => {
                self.effects.mutates = true;
                target.for_each_child(|child| self.term(child, true));
            }
        }
    }

    fn call(&mut self, call: &'a Call<'a>) {
        let conduct = match self.tree.function_at(&call.callee) {
            Some(_) => Conduct::Reads,
            None => conduct(call, self.tree, self.library),
        };
        self.effects.mutates |= conduct == Conduct::Unknown;
        self.term(&call.callee, conduct == Conduct::Unknown);
        call.arguments.iter().for_each(|argument| self.term(argument, conduct != Conduct::Inspects));
    }
}

/// A function that is given a function may do whatever that does.
pub(super) fn conduct(call: &Call, tree: &Tree, library: Library) -> Conduct {
    let takes_function = call.keywords.iter().any(|keyword| ["key", "default"].contains(keyword))
        || call.arguments.iter().any(|each| {
            matches!(each.form, Form::Function(_) | Form::Operator(Operator::Sequence, _))
                || tree.function_at(each).is_some()
        });
    if takes_function { Conduct::Unknown } else { library(tree.outside_name(&call.callee), call.method) }
}

/// The functions that may be called from where the run cannot see.
pub(super) fn escaping(tree: &Tree) -> Vec<FunctionId> {
    let mut found: Vec<_> =
        (0..tree.functions.len()).map(FunctionId).filter(|id| tree.functions[id.0].is_indirect).collect();
    for body in tree.functions.iter().map(|function| function.body).chain([tree.body]) {
        escapes_in_block(body, tree, &mut found);
    }
    found
}

fn escapes_in_block<'a>(statements: &'a [Statement<'a>], tree: &Tree, found: &mut Vec<FunctionId>) {
    tree::walk(statements, &mut |_, term| term.into_iter().for_each(|term| escapes_in(term, tree, found)));
}

fn escapes_in(term: &Term, tree: &Tree, found: &mut Vec<FunctionId>) {
    match term.form {
        Form::Assign([name, Term { form: Form::Function(_), .. }]) if tree.function_at(name).is_some() => {}
        Form::Function(function) => found.push(function),
        Form::Name(_) => found.extend(tree.function_at(term)),
        Form::Built(_, body) => escapes_in_block(body, tree, found),
        Form::Call(call)
            if call.method.is_none()
                && tree
                    .function_at(&call.callee)
                    .is_some_and(|id| call.is_awaited || !tree.functions[id.0].is_async) =>
        {
            call.arguments.iter().for_each(|argument| escapes_in(argument, tree, found));
        }
        _ => term.for_each_child(|child| escapes_in(child, tree, found)),
    }
}
