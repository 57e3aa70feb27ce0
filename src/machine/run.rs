//! The step function: takes an event, and runs every state that can run without another.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::effect::{CallId, Effect, Ending, Event, Failure};
use super::inputs;
use super::loaded::Machine;
use super::scope::{Batch, Owner, Pending, ROOT, Scope, ScopeId, Token};
use super::slab::Slab;
use crate::ir::{Action, Case, Evaluator, Exit, Record, Value, VarId};

/// How many states start before the driver gets a turn, to show progress or heed Ctrl-C.
const STATES_A_TURN: u32 = 16_384;

/// A run between two events. It holds no history, so its size does not grow with its length.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub(super) now: u64,
    pub(super) steps: u64,
    pub(super) scopes: Slab<Scope>,
    pub(super) batches: Slab<Batch>,
    pub(super) awake: VecDeque<ScopeId>,
    pub(super) pending: FxHashMap<CallId, Pending>,
    pub(super) ending: Option<Ending>,
}

/// A run while it handles one event.
pub(super) struct Turn<'a> {
    pub machine: &'a Machine,
    pub run: &'a mut Run,
    pub effects: Vec<Effect>,
}

impl Run {
    /// Verifies the inputs. Nothing runs until [`Event::Continue`].
    pub fn start(machine: &Machine, inputs: &Record) -> Result<Self, String> {
        let variables = inputs::initial_values(machine, inputs)?;
        let mut scopes = Slab::new();
        scopes.insert(|_| Scope {
            variables: variables.into(),
            queue: [machine.entry].into(),
            is_awake: true,
            ..Scope::default()
        });
        let pending = FxHashMap::default();
        Ok(Self {
            now: 0,
            steps: 0,
            scopes,
            batches: Slab::new(),
            awake: [ROOT].into(),
            pending,
            ending: None,
        })
    }

    /// An event that nothing waits for, or that comes after the end, changes nothing.
    pub fn step(&mut self, machine: &Machine, event: Event) -> Vec<Effect> {
        if self.ending.is_some() {
            return Vec::new();
        }
        let mut turn = Turn { machine, run: self, effects: Vec::new() };
        match event {
            Event::Continue => {}
            Event::Returned { id, result, printed, now } => turn.returned(id, result, printed, now),
            Event::Woke { id, now } => turn.woke(id, now),
        }
        turn.work();
        turn.effects
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// How many steps it has taken in all.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The workflow's result so far; null where it has none, or has failed.
    pub fn output(&self, machine: &Machine) -> Value {
        match (&self.ending, &machine.habits.step_limit_notice, machine.habits.step_limit) {
            (Some(Ending::Failed(_)), ..) => Value::Null,
            (Some(Ending::StepLimit(_)), Some(notice), Some(limit)) => {
                notice.replace("{limit}", &limit.to_string()).into()
            }
            _ => self.evaluator(ROOT).eval(&machine.output).ok().filter(Value::is_set).unwrap_or(Value::Null),
        }
    }

    /// The declared variables that have a value.
    pub fn state(&self, machine: &Machine) -> Record {
        let all = machine.variables.iter().zip(self.variables());
        let shown = all.filter(|(variable, value)| variable.is_declared && value.is_set());
        shown.map(|(variable, value)| (variable.name.clone(), value.clone())).collect()
    }

    /// Every variable outside any item, by its number.
    pub fn variables(&self) -> &[Value] {
        &self.scopes[ROOT].variables
    }

    pub(super) fn evaluator(&self, scope: ScopeId) -> Evaluator<'_> {
        Evaluator::new(&self.scopes[self.scopes[scope].home].variables, self.now)
    }

    pub(super) fn variable(&mut self, scope: ScopeId, variable: VarId) -> &mut Value {
        let home = self.scopes[scope].home;
        self.scopes[home].variables.get_mut(variable)
    }
}

impl Turn<'_> {
    fn work(&mut self) {
        for _ in 0..STATES_A_TURN {
            if let Some(ending) = &self.run.ending {
                return self.effects.push(Effect::Finished(ending.clone()));
            }
            let Some(&id) = self.run.awake.front() else { return };
            let scope = &mut self.run.scopes[id];
            let must_wait = self.machine.habits.takes_turns && scope.waiting > 0;
            match if must_wait { None } else { scope.queue.pop_front() } {
                Some(state) => self.start(Token { scope: id, state }),
                None => {
                    scope.is_awake = false;
                    self.run.awake.pop_front();
                    if scope.waiting == 0 {
                        self.close(id);
                    }
                }
            }
        }
        self.effects.push(self.run.ending.clone().map_or(Effect::Busy, Effect::Finished));
    }

    fn start(&mut self, token: Token) {
        let state = self.machine.state(token.state);
        if state.is_step && !self.take_step(token) {
            return;
        }
        if let (true, Some(site)) = (state.is_visit, state.site) {
            self.effects.push(Effect::Visit(site));
        }
        match self.act(token, &state.action) {
            Ok(Some(exit)) => self.leave(token, exit),
            Ok(None) => {}
            Err(message) => self.fail(token, self.failure(token, message)),
        }
    }

    fn take_step(&mut self, token: Token) -> bool {
        let account = self.run.scopes[token.scope].account;
        let Scope { steps: taken, extra_steps, .. } = &mut self.run.scopes[account];
        if let Some(limit) =
            self.machine.habits.step_limit.filter(|limit| *taken >= limit.saturating_add(*extra_steps))
        {
            self.stop_at_limit(token, format!("the run reached its limit of {limit} steps"));
            return false;
        }
        *taken += 1;
        self.run.steps += 1;
        true
    }

    fn stop_at_limit(&mut self, token: Token, message: String) {
        self.run.ending = Some(Ending::StepLimit(self.failure(token, message)));
    }

    /// Gives the exit, or `None` if the state now waits.
    fn act(&mut self, token: Token, action: &Action) -> Result<Option<Exit>, String> {
        let scope = token.scope;
        match action {
            Action::Assign(statements) => {
                statements.iter().try_for_each(|statement| self.assign(scope, statement))?
            }
            Action::Branch(cases) => return self.choose(scope, cases).map(Some),
            Action::Call(call) => return self.call(token, call).map(|()| None),
            Action::ForEach(each) => return self.start_batch(token, each).map(|()| None),
            Action::Block => {
                let place = self.suspend(token)?;
                self.open(Owner::Block(token), token, place, None);
                return Ok(None);
            }
            Action::Wait { milliseconds } => {
                let id = self.suspend(token)?;
                self.sleep(id, *milliseconds, Pending { token, call: None });
                return Ok(None);
            }
            Action::Say(text) => {
                let text = self.run.evaluator(scope).eval(text)?;
                self.effects.push(Effect::Say { site: self.machine.state(token.state).site, text });
            }
            Action::Fail(message) => {
                return Err(self.run.evaluator(scope).eval(message)?.text_or_json().into_owned());
            }
            Action::LastGuard { rounds, max } => {
                let rounds = self.run.variable(scope, *rounds);
                let done = rounds.as_int().unwrap_or(0);
                *rounds = Value::Int(done.saturating_add(1));
                if done >= i64::from(*max) {
                    self.stop_at_limit(
                        token,
                        format!("a loop with no `max` is still going after {max} rounds"),
                    );
                }
            }
            Action::End => {}
        }
        Ok(Some(Exit::Next))
    }

    fn choose(&self, scope: ScopeId, cases: &[Case]) -> Result<Exit, String> {
        let mut evaluator = self.run.evaluator(scope);
        for (index, case) in (0..).zip(cases) {
            if evaluator.test(&case.when)? {
                return Ok(Exit::Case(index));
            }
        }
        Ok(Exit::Next)
    }

    fn close(&mut self, id: ScopeId) {
        match self.run.scopes[id].owner {
            Owner::Run => {
                let output = self.run.evaluator(ROOT).eval(&self.machine.output);
                let failed = |message| Ending::Failed(Failure { site: None, message });
                self.run.ending = Some(output.map_or_else(failed, |_| Ending::Done));
            }
            Owner::Block(token) => {
                let failure = self.run.scopes.remove(id).failure;
                self.resume(token, failure);
            }
            Owner::Item { batch, index } => self.end_item(id, batch, index),
        }
    }

    pub(super) fn failure(&self, token: Token, message: String) -> Failure {
        Failure { site: self.machine.state(token.state).site, message }
    }
}
