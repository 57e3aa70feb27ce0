//! Calls and sleeps: asking the driver, trying again, and taking the reply in.

use super::effect::{CallId, Effect, Request};
use super::exchange::Exchange;
use super::run::Turn;
use super::scope::{OpenCall, Pending, Token};
use crate::diagnostic::words;
use crate::ir::{Call, Callee, Code, Record, Value};

/// How often a model may be asked where neither it nor the run has a limit.
const DEFAULT_TURNS: u64 = 1_000;

impl Turn<'_> {
    pub(super) fn call(&mut self, token: Token, call: &Call) -> Result<(), String> {
        let mut evaluator = self.run.evaluator(token.scope);
        let mut arguments = Record::default();
        for argument in &call.arguments {
            let value = evaluator.eval(&argument.value)?;
            if value.is_set() {
                arguments.insert(argument.name.clone(), value);
            }
        }
        if let Some(more) = &call.more_arguments {
            let more = evaluator.eval(more)?;
            let fields =
                more.as_record().ok_or_else(|| format!("arguments must be a record, not {}", more.kind()))?;
            arguments.extend(fields.iter().map(|(name, value)| (name.clone(), value.clone())));
        }
        let source =
            if let Callee::Code(code) = &call.callee { Some(evaluator.eval(&code.source)?) } else { None };
        let id = self.suspend(token)?;
        let request =
            Request { id, state: token.state, bound_tool: None, arguments: arguments.into(), source };
        self.send(id, token, OpenCall { request, failures: 0, exchange: None });
        Ok(())
    }

    pub(super) fn sleep(&mut self, id: CallId, milliseconds: u64, pending: Pending) {
        self.run.pending.insert(id, pending);
        self.effects.push(Effect::Sleep { id, milliseconds });
    }

    pub(super) fn woke(&mut self, id: CallId, now: u64) {
        match self.take_pending(id, now) {
            Some(Pending { token, call: Some(open) }) => self.send(following(id), token, open),
            Some(Pending { token, call: None }) => self.resume(token, None),
            None => {}
        }
    }

    pub(super) fn returned(&mut self, id: CallId, result: Result<Value, String>, printed: String, now: u64) {
        let Some(Pending { token, call: open }) = self.take_pending(id, now) else { return };
        let (Some(mut open), Some(call)) = (open, self.machine.state(token.state).action.as_call()) else {
            return self.resume(token, None);
        };
        if let Some(exchange) = open.exchange.as_mut().filter(|exchange| exchange.waits_for_tool()) {
            exchange.tool_gave(result);
            return self.send(following(id), token, open);
        }
        if let (Some(bound), Some(calls)) =
            (call.callee.bound_tools(), result.as_ref().ok().and_then(Exchange::tool_calls))
        {
            let exchange = open.exchange.get_or_insert_default();
            exchange.model_asked(calls);
            let turns =
                bound.turns.map(u64::from).or(self.machine.habits.step_limit).unwrap_or(DEFAULT_TURNS);
            if exchange.turns < turns {
                return self.send(following(id), token, open);
            }
            let message = format!("the model still asks for tools after {}", words::count(turns, "turn"));
            return self.resume(token, Some(self.failure(token, message)));
        }
        match &call.callee {
            Callee::Code(Code { printed: Some(target), .. }) => {
                *self.run.variable(token.scope, *target) = printed.into()
            }
            Callee::Person if self.machine.habits.steps_restart_after_pause => {
                let account = self.run.scopes[token.scope].account;
                let account = &mut self.run.scopes[account];
                (account.steps, account.extra_steps) = (0, self.machine.habits.extra_steps_after_pause);
            }
            _ => {}
        }
        match result.and_then(|reply| self.verify(id, call, reply)) {
            Ok(reply) => self.accept(token, call, &open, reply),
            Err(_) if open.failures < call.retry.times => {
                open.failures += 1;
                self.sleep(following(id), call.retry.wait_ms, Pending { token, call: Some(open) });
            }
            Err(message) => self.resume(token, Some(self.failure(token, message))),
        }
    }

    fn verify(&mut self, id: CallId, call: &Call, reply: Value) -> Result<Value, String> {
        call.reply.admit(reply).map_err(|mismatch| {
            self.effects.push(Effect::Rejected(id));
            mismatch.of("reply")
        })
    }

    fn accept(&mut self, token: Token, call: &Call, open: &OpenCall, reply: Value) {
        if let Some(target) = call.callee.bound_tools().and_then(|bound| bound.transcript) {
            *self.run.variable(token.scope, target) =
                open.exchange.as_ref().map_or(Value::list([]), Exchange::transcript);
        }
        *self.run.variable(token.scope, call.result) = reply;
        self.resume(token, None);
    }

    fn send(&mut self, id: CallId, token: Token, mut open: OpenCall) {
        let bound =
            self.machine.state(token.state).action.as_call().and_then(|call| call.callee.bound_tools());
        let request = match (&mut open.exchange, bound) {
            (Some(exchange), Some(bound)) => exchange.next_request(&open.request, bound),
            _ => open.request.clone(),
        };
        self.effects.push(Effect::Call(Request { id, ..request }));
        self.run.pending.insert(id, Pending { token, call: Some(open) });
    }

    fn take_pending(&mut self, id: CallId, now: u64) -> Option<Pending> {
        let pending = self.run.pending.remove(&id)?;
        self.run.now = self.run.now.max(now);
        Some(pending)
    }
}

/// The id of whatever the same state waits for next.
fn following(id: CallId) -> CallId {
    id.then(0, 0)
}
