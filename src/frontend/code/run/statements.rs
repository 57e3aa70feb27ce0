//! Branches, loops, returns and exceptions.

use super::{Attempt, Binding, Effects, Exit, MAX_WORK, Run, State};
use crate::frontend::code::graph::{Graph, Id, Symbol};
use crate::frontend::code::tree::{Statement, Try};
use crate::ir::{Kinds, Op, Value};

impl<'a> Run<'a> {
    /// Runs the body of a function or program, and gives what it returns.
    pub(super) fn body(&mut self, statements: &'a [Statement<'a>]) -> Option<Id> {
        let always = self.graph.constant(true);
        let (outer_guard, outer_exits) =
            (std::mem::replace(&mut self.guard, always), std::mem::take(&mut self.exits));
        self.block(statements);
        let nothing = if self.calls.is_empty() { self.graph.constant(Value::Null) } else { self.nothing() };
        self.leave_with(nothing);
        self.guard = outer_guard;
        let mut exits = std::mem::replace(&mut self.exits, outer_exits);
        let Exit { mut value, mut state, .. } = exits.pop()?;
        for earlier in exits.into_iter().rev() {
            value = self.graph.choose(earlier.guard, earlier.value, value);
            if !self.calls.is_empty() {
                state = self.merge(earlier.guard, earlier.state, &state);
            }
        }
        self.state = Some(state);
        Some(value)
    }

    fn leave_with(&mut self, value: Id) {
        if let Some(state) = self.state.take() {
            self.exits.push(Exit { guard: self.guard, value, state });
            for attempt in &mut self.attempts {
                attempt.straight_at = attempt.straight_at.filter(|forks| *forks == self.forks);
            }
        }
    }

    pub(super) fn block(&mut self, statements: &'a [Statement<'a>]) {
        for statement in statements {
            if self.state.is_none() || self.graph.work > MAX_WORK {
                return;
            }
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        // JavaScript's ways to throw are not followed.
        if !self.is_python() {
            self.may_raise();
        }
        match statement {
            Statement::Term(term) => _ = self.value(term),
            Statement::If(test, then, otherwise) => {
                let test = self.test(test);
                self.fork(test, |this| this.block(then), |this| this.block(otherwise));
            }
            Statement::Loop(body) => self.repeat(body),
            Statement::Leave => self.state = None,
            Statement::Return(term) => {
                let value = self.value(term);
                self.leave_with(value);
            }
            Statement::Raise => {
                self.may_raise();
                self.state = None;
            }
            Statement::Try(attempt) => self.attempt(attempt),
        }
    }

    /// Runs the sides that can be taken, and merges what they do.
    pub(super) fn fork<T>(
        &mut self,
        test: Id,
        then: impl FnOnce(&mut Self) -> T,
        otherwise: impl FnOnce(&mut Self) -> T,
    ) -> [Option<T>; 2] {
        match self.graph.as_truth(test) {
            Some(true) => return [Some(then(self)), None],
            Some(false) => return [None, Some(otherwise(self))],
            None => {}
        }
        let before = self.state.clone();
        self.graph.work += self.tree.variables.len() / 8;
        self.forks += 1;
        let first = self.guarded(test, then);
        let after_first = std::mem::replace(&mut self.state, before);
        // Where the first side has ended, its exit already comes first or the program has raised.
        let second =
            if after_first.is_none() { otherwise(self) } else { self.guarded_by_not(test, otherwise) };
        self.forks -= 1;
        self.join(test, after_first);
        [Some(first), Some(second)]
    }

    fn guarded<T>(&mut self, test: Id, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard;
        self.guard = self.graph.and(outer, test);
        let result = run(self);
        self.guard = outer;
        result
    }

    fn guarded_by_not<T>(&mut self, test: Id, run: impl FnOnce(&mut Self) -> T) -> T {
        let negated = self.graph.test(Op::Not, &[test]);
        self.guarded(negated, run)
    }

    /// Merges in the path on which `test` holds.
    fn join(&mut self, test: Id, other: Option<State>) {
        self.state = match (other, self.state.take()) {
            (Some(then), Some(otherwise)) => Some(self.merge(test, then, &otherwise)),
            (then, otherwise) => then.or(otherwise),
        };
    }

    fn merge(&mut self, test: Id, mut then: State, otherwise: &State) -> State {
        self.graph.work += then.len() / 8;
        for (first, second) in then.iter_mut().zip(otherwise).filter(|(first, second)| **first != **second) {
            *first = self.merge_binding(test, *first, *second);
        }
        then
    }

    fn merge_binding(&mut self, test: Id, then: Binding, otherwise: Binding) -> Binding {
        let value = match (then.value, otherwise.value) {
            (Some(then), Some(otherwise)) => Some(self.graph.merge(test, then, otherwise)),
            (then, otherwise) => then.or(otherwise),
        };
        Binding { value, is_certain: then.is_certain && otherwise.is_certain }
    }

    /// After `forget`, the state stands for the start of any round and for the end.
    fn repeat(&mut self, body: &'a [Statement<'a>]) {
        let effects = Effects::of(body, self.tree, self.dialect.library());
        let read = self.forget(&effects);
        if effects.returns {
            let any_round = self.graph.add(Symbol::Unknown, read.of(Kinds::BOOL));
            let after = self.state.clone();
            self.forks += 1;
            self.guarded(any_round, |this| this.block(body));
            self.forks -= 1;
            self.state = after;
        }
    }

    fn attempt(&mut self, attempt: &'a Try<'a>) {
        let earlier_exits = self.exits.len();
        self.catching(attempt);
        if attempt.finally.is_empty() {
            return;
        }
        let effects = Effects::of(attempt.finally, self.tree, self.dialect.library());
        if effects.returns {
            self.graph.work += MAX_WORK;
        }
        let goes_on = self.state.take();
        for index in earlier_exits..self.exits.len() {
            self.state = Some(std::mem::take(&mut self.exits[index].state));
            self.forget(&effects);
            self.exits[index].state = self.state.take().unwrap_or_default();
        }
        // An exception on its way out runs it too.
        self.state = self.attempts.last().and_then(|outer| Some(outer.raised.as_ref()?.0.clone()));
        self.forget(&effects);
        self.state = goes_on;
        self.block(attempt.finally);
    }

    fn catching(&mut self, attempt: &'a Try<'a>) {
        let succeeds = self.graph.unknown(Kinds::BOOL, &[]);
        self.attempts.push(Attempt { raised: None, steps: Some(Vec::new()), straight_at: Some(self.forks) });
        self.guarded(succeeds, |this| this.block(attempt.body));
        let Some(Attempt { raised: Some((raised, _)), steps, .. }) = self.attempts.pop() else {
            self.graph.define(succeeds, Symbol::Constant(true.into()), 0);
            return self.block(attempt.otherwise);
        };
        if let Some(steps) = steps {
            let reads = self.graph.union(&steps).reads;
            self.graph.define(succeeds, Symbol::Succeeds(steps), reads);
        }
        self.forks += 1;
        self.guarded(succeeds, |this| this.block(attempt.otherwise));
        let succeeded = self.state.replace(raised);
        // No handler need be for this exception.
        self.may_raise();
        self.guarded_by_not(succeeds, |this| this.any_of(attempt.handlers));
        self.forks -= 1;
        self.join(succeeds, succeeded);
    }

    fn any_of(&mut self, blocks: &'a [&'a [Statement<'a>]]) {
        match blocks {
            [] => self.state = None,
            [only] => self.block(only),
            [first, others @ ..] => {
                let is_first = self.graph.unknown(Kinds::BOOL, &[]);
                self.fork(is_first, |this| this.block(first), |this| this.any_of(others));
            }
        }
    }

    /// The program may raise here, for all that is known.
    pub fn may_raise(&mut self) {
        self.raise_point(None);
    }

    /// The program raises here exactly if evaluating `step` fails.
    pub fn raises_with(&mut self, step: Id) -> Id {
        if self.graph.as_truth(step).is_none() {
            self.raise_point(Some(step));
        }
        step
    }

    /// The program raises here exactly if the test does not hold.
    pub fn requires(&mut self, test: impl FnOnce(&mut Graph<'a>) -> Id) {
        if !self.attempts.is_empty() {
            let (test, message) = (test(&mut self.graph), self.graph.text(""));
            let failure = self.graph.op(Op::Fail, &[message], Kinds::NONE);
            let step = self.graph.or(test, failure);
            self.raises_with(step);
        }
    }

    fn raise_point(&mut self, step: Option<Id>) {
        let Some(mut attempt) = self.attempts.pop_if(|_| self.state.is_some()) else { return };
        let state = self.state.take().unwrap_or_default();
        self.graph.work += state.len() / 8;
        match (&mut attempt.steps, step.filter(|_| attempt.straight_at == Some(self.forks))) {
            (Some(steps), Some(step)) => steps.push(step),
            (steps, _) => *steps = None,
        }
        let (merged, last) = attempt.raised.get_or_insert_with(|| (state.clone(), state.clone()));
        // Each variable on its own holds any of the values that it has had.
        for ((merged, last), now) in merged.iter_mut().zip(last).zip(&state) {
            if std::mem::replace(last, *now) != *now {
                let is_later = self.graph.unknown(Kinds::BOOL, &[]);
                *merged = self.merge_binding(is_later, *now, *merged);
            }
        }
        self.state = Some(state);
        self.attempts.push(attempt);
    }
}
