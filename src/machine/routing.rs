//! How control moves: along edges, through joins, into bodies and back, and up on a failure.

use smallvec::SmallVec;

use super::definition::{StateId, Transition};
use super::effect::{CallId, Ending, Failure};
use super::loaded::Machine;
use super::run::Turn;
use super::scope::{Owner, ROOT, Scope, ScopeId, Token};
use super::variables::Variables;
use crate::ir::{Exit, Join};

/// No front end nests this deep, but the bodies of a damaged machine may hold each other.
const MAX_DEPTH: u32 = 1_000;

/// The most states that may be in line in one scope. A cycle that forks would double them for ever.
const MAX_QUEUED: usize = 1_000_000;

enum Arrival {
    Starts,
    Waits,
    IsSkipped,
}

impl Turn<'_> {
    pub(super) fn leave(&mut self, token: Token, exit: Exit) {
        let machine = self.machine;
        let scope = &mut self.run.scopes[token.scope];
        // Plumbing goes on at once and steps get in line, so forks take turns by whole sites.
        let mut going_on = 0;
        let mut skipped = SmallVec::<[StateId; 4]>::new();
        let (mut state, mut taken) = (token.state, Some(exit));
        loop {
            for transition in
                machine.state(state).next.iter().filter(|transition| transition.on != Exit::Body)
            {
                match arrive(machine, scope, transition, taken == Some(transition.on)) {
                    Arrival::Starts if machine.state(transition.to).is_step => {
                        scope.queue.push_back(transition.to)
                    }
                    Arrival::Starts => {
                        scope.queue.insert(going_on, transition.to);
                        going_on += 1;
                    }
                    Arrival::IsSkipped => skipped.push(transition.to),
                    Arrival::Waits => {}
                }
            }
            let Some(next) = skipped.pop() else { break };
            (state, taken) = (next, None);
        }
        if scope.queue.len() + scope.waiting as usize > MAX_QUEUED {
            let message = format!("the run has forked into more than {MAX_QUEUED} branches");
            self.run.ending = Some(Ending::Failed(self.failure(token, message)));
        }
    }

    pub(super) fn fail(&mut self, token: Token, failure: Failure) {
        let state = self.machine.state(token.state);
        if state.next.iter().any(|transition| transition.on == Exit::Error) {
            if let Some(error) = state.error {
                *self.run.variable(token.scope, error) = failure.message.into();
            }
            self.leave(token, Exit::Error);
        } else if token.scope == ROOT {
            self.run.ending = Some(Ending::Failed(failure));
        } else {
            let scope = &mut self.run.scopes[token.scope];
            scope.queue.clear();
            scope.failure = Some(failure);
        }
    }

    /// Marks a state as waiting, and gives the place of this start of it.
    pub(super) fn suspend(&mut self, token: Token) -> Result<CallId, String> {
        let scope = &mut self.run.scopes[token.scope];
        if scope.depth > MAX_DEPTH {
            return Err(format!("bodies nest deeper than {MAX_DEPTH} levels"));
        }
        scope.waiting += 1;
        let starts = scope.starts.entry(token.state).or_default();
        *starts = starts.wrapping_add(1);
        Ok(scope.place.then(token.state.0, *starts))
    }

    /// Ends the wait of a state.
    pub(super) fn resume(&mut self, token: Token, failure: Option<Failure>) {
        let scope = &mut self.run.scopes[token.scope];
        scope.waiting -= 1;
        if !std::mem::replace(&mut scope.is_awake, true) {
            self.run.awake.push_back(token.scope);
        }
        match failure {
            _ if scope.failure.is_some() => {}
            Some(failure) => self.fail(token, failure),
            None => self.leave(token, Exit::Next),
        }
    }

    /// Starts the body of `container`, on its own `variables` if it is given some.
    pub(super) fn open(
        &mut self,
        owner: Owner,
        container: Token,
        place: CallId,
        variables: Option<Variables>,
    ) -> ScopeId {
        let &Scope { home, account, depth, .. } = &self.run.scopes[container.scope];
        let counts_alone = self.machine.habits.steps_count_per_item && matches!(owner, Owner::Item { .. });
        let body =
            self.machine.state(container.state).next.iter().filter(|transition| transition.on == Exit::Body);
        let id = self.run.scopes.insert(|id| Scope {
            owner,
            depth: depth + 1,
            place,
            home: if variables.is_some() { id } else { home },
            variables: variables.unwrap_or_default(),
            account: if counts_alone { id } else { account },
            queue: body.map(|transition| transition.to).collect(),
            is_awake: true,
            ..Scope::default()
        });
        self.run.awake.push_back(id);
        id
    }
}

fn arrive(machine: &Machine, scope: &mut Scope, transition: &Transition, is_taken: bool) -> Arrival {
    let (target, awaited) = (transition.to, machine.awaited(transition.to));
    let settle = |any_taken| if any_taken { Arrival::Starts } else { Arrival::IsSkipped };
    let (is_met, any_taken) = match (machine.state(target).join, transition.group) {
        (Join::Any, _) if !is_taken => return Arrival::Waits,
        (Join::Any, None) => return Arrival::Starts,
        _ if awaited == 1 => return settle(is_taken),
        (Join::Any, Some(group)) => {
            let arrivals = scope.joins.entry(target).or_default();
            arrivals.groups.insert(group);
            (arrivals.groups.len() == awaited as usize, true)
        }
        (Join::All, _) => {
            let arrivals = scope.joins.entry(target).or_default();
            arrivals.edges += 1;
            arrivals.any_taken |= is_taken;
            (arrivals.edges == awaited, arrivals.any_taken)
        }
    };
    if !is_met {
        return Arrival::Waits;
    }
    scope.joins.remove(&target);
    settle(any_taken)
}
