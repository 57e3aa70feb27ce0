//! For-each: starts items up to the cap, and gathers what they yield in the order of the list.

use super::effect::{Effect, Failure};
use super::loaded::Machine;
use super::run::Turn;
use super::scope::{Batch, BatchId, Owner, ScopeId, Token};
use super::variables::Variables;
use crate::ir::value::Extent;
use crate::ir::{Action, ForEach, OnError, Value};

fn for_each(machine: &Machine, token: Token) -> &ForEach {
    match &machine.state(token.state).action {
        Action::ForEach(each) => each,
        _ => unreachable!("only a for-each starts a batch"),
    }
}

fn items(batch: &Batch) -> &[Value] {
    batch.list.as_list().unwrap_or_default()
}

impl Turn<'_> {
    pub(super) fn start_batch(&mut self, token: Token, each: &ForEach) -> Result<(), String> {
        let list = self.run.evaluator(token.scope).eval(&each.list)?;
        let count =
            list.as_list().ok_or_else(|| format!("a loop needs a list, and got {}", list.kind()))?.len();
        if let Some(max) = each.max.filter(|max| count > *max as usize) {
            return Err(format!("the list has {count} items, and the loop allows at most {max}"));
        }
        let place = self.suspend(token)?;
        self.effects.push(Effect::ItemsStarted { site: self.machine.state(token.state).site, count });
        let results = Vec::with_capacity(count);
        let scope = &self.run.scopes[token.scope];
        let is_alone = scope.home == token.scope && scope.waiting == 1 && scope.queue.is_empty();
        let batch = Batch {
            token,
            place,
            list,
            results,
            extent: Extent::default(),
            running: 0,
            is_alone,
            failure: None,
        };
        let batch = self.run.batches.insert(|_| batch);
        self.advance(batch, None);
        Ok(())
    }

    pub(super) fn end_item(&mut self, scope: ScopeId, id: BatchId, index: usize) {
        let token = self.run.batches[id].token;
        let each = for_each(self.machine, token);
        let yielded = match self.run.scopes[scope].failure.take() {
            Some(failure) => Err(failure),
            None => {
                self.run.evaluator(scope).eval(&each.yields).map_err(|message| self.failure(token, message))
            }
        };
        let variables = self.run.scopes.remove(scope).variables;
        let batch = &mut self.run.batches[id];
        let spare = batch.is_alone.then_some(variables);
        batch.running -= 1;
        let failure = yielded.as_ref().err().cloned();
        let site = self.machine.state(token.state).site;
        self.effects.push(Effect::ItemEnded { site, index, count: items(batch).len(), failure });
        batch.extent = batch.extent.with(&yielded);
        if let (Err(message), None) = (batch.extent.fits(), &batch.failure) {
            batch.failure = Some((index, Failure { site, message }));
        }
        match (yielded, each.on_error) {
            (Ok(value), _) => batch.results[index] = value,
            (Err(_), OnError::Null) => batch.results[index] = Value::Null,
            (Err(failure), OnError::Message) => batch.results[index] = failure.message.into(),
            (Err(failure), OnError::Stop)
                if batch.failure.as_ref().is_none_or(|(first, _)| index < *first) =>
            {
                batch.failure = Some((index, failure));
            }
            (Err(_), OnError::Skip | OnError::Stop) => {}
        }
        self.advance(id, spare);
    }

    /// Starts as many items as may run, or ends the batch. `spare` are the variables of one that has ended.
    fn advance(&mut self, id: BatchId, mut spare: Option<Variables>) {
        let Batch { token, place, .. } = self.run.batches[id];
        let each = for_each(self.machine, token);
        let at_once = if each.shares_state { 1 } else { each.parallel.max(1) };
        let home = self.run.scopes[token.scope].home;
        while self.run.scopes[token.scope].failure.is_none() {
            let batch = &mut self.run.batches[id];
            let index = batch.results.len();
            let may_start = batch.running < at_once && batch.failure.is_none();
            let Some(item) = items(batch).get(index).filter(|_| may_start).cloned() else { break };
            batch.results.push(Value::Unset);
            batch.running += 1;
            let outer = &self.run.scopes[home].variables;
            let copy = (!each.shares_state).then(|| match spare.take() {
                Some(used) => used.reset_to(outer),
                None => outer.to_vec().into(),
            });
            let scope = self.open(Owner::Item { batch: id, index }, token, place.then(index as u32, 0), copy);
            *self.run.variable(scope, each.item) = item;
            *self.run.variable(scope, each.index) = index.into();
        }
        if self.run.batches[id].running == 0 {
            self.end_batch(id, each);
        }
    }

    fn end_batch(&mut self, id: BatchId, each: &ForEach) {
        let Batch { token, mut results, extent, failure, .. } = self.run.batches.remove(id);
        // What is too large to keep is too large to report.
        if failure.is_some() && extent.fits().is_ok() {
            let finished = results.iter().cloned().enumerate().filter(|(_, value)| value.is_set()).collect();
            self.effects.push(Effect::ItemsKept { site: self.machine.state(token.state).site, finished });
        }
        results.retain(Value::is_set);
        let results = Value::from(results);
        let too_large = Extent::of(&results).fits().err().map(|message| self.failure(token, message));
        if too_large.is_none() {
            *self.run.variable(token.scope, each.result) = results;
        }
        let by_index = |(index, failure): (usize, Failure)| Failure {
            message: format!("item {index}: {}", failure.message),
            ..failure
        };
        self.resume(token, failure.map(by_index).or(too_large));
    }
}
