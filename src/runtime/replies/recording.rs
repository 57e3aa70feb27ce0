//! Writes down a run's replies, so that it can be repeated offline.

use indexmap::IndexMap;

use super::{ARGUMENTS, ERROR, OPTIONS, PRINTED, SECONDS, VALUE, shown_arguments};
use crate::ir::Value;
use crate::machine::{CallId, Effect, Machine, Request};
use crate::runtime::driver::Watcher;
use crate::runtime::secrets::Secrets;
use crate::runtime::world::{Outcome, Task};

pub struct Recording<'m> {
    machine: &'m Machine,
    options: Value,
    secrets: &'m Secrets,
    /// In the order in which the calls start, since replies are handed out in that order.
    calls: IndexMap<CallId, Option<(&'m str, Value)>>,
}

impl<'m> Recording<'m> {
    pub fn new(machine: &'m Machine, options: Value, secrets: &'m Secrets) -> Self {
        Self { machine, options, secrets, calls: IndexMap::new() }
    }

    /// Those that may hold a secret are left out, so the reply also fits a run that has another.
    fn open_arguments(&self, request: &Request) -> Value {
        let is_open = |value: &Value| self.secrets.is_empty() || self.secrets.hide_in(value) == *value;
        shown_arguments(self.machine, request, is_open)
    }

    /// One reply a line.
    pub fn to_json(&self) -> String {
        let mut by_key = IndexMap::<_, Vec<_>>::new();
        for (key, reply) in self.calls.values().flatten() {
            by_key.entry(*key).or_default().push(format!("\n    {}", reply.to_json()));
        }
        let lists = by_key.iter().map(|(key, replies)| (*key, format!("[{}\n  ]", replies.join(","))));
        let options = self.options.is_set().then(|| (OPTIONS, self.options.to_json()));
        let field = |(key, value)| format!("\n  {}: {value}", Value::from(key).to_json());
        format!("{{{}\n}}\n", options.into_iter().chain(lists).map(field).collect::<Vec<_>>().join(","))
    }
}

impl Watcher for Recording<'_> {
    fn effect(&mut self, effect: &Effect, _is_past: bool) {
        if let Effect::Call(request) = effect {
            self.calls.insert(request.id, None);
        }
    }

    fn outcome(&mut self, task: &Task, outcome: &Outcome, _is_past: bool) {
        let (Some(request), Some(reply)) = (task.request(), &outcome.reply) else { return };
        let milliseconds = outcome.at.saturating_sub(task.since);
        let fields = [
            Some((ARGUMENTS, self.open_arguments(request))),
            Some(reply.error.as_deref().map_or((VALUE, reply.value.clone()), |why| (ERROR, why.into()))),
            (!reply.printed.is_empty()).then(|| (PRINTED, reply.printed.as_str().into())),
            (milliseconds > 0).then(|| (SECONDS, Value::Float(milliseconds as f64 / 1000.0))),
        ];
        let written = self.secrets.hide_in(&Value::record(fields.into_iter().flatten()));
        self.calls.insert(task.id, Some((request.key(self.machine), written)));
    }
}
