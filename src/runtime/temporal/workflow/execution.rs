//! One execution of the workflow. It may use no clock, thread or randomness but Temporal's.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::Poll;
use std::time::{Duration, UNIX_EPOCH};

use futures::FutureExt;
use futures::future::{LocalBoxFuture, OptionFuture};
use temporalio_common::RetryPolicy;
use temporalio_sdk::{ActivityExecutionError, ActivityOptions, WorkflowContext};

use super::{MachineRun, Standing};
use crate::ir::Value;
use crate::machine::{Ending, Event};
use crate::runtime::clock::Clock;
use crate::runtime::services::Errand;
use crate::runtime::temporal::activities::{Calls, Served};
use crate::runtime::temporal::leg::{Job, Leg, Turn};
use crate::runtime::temporal::packed::{MAX_PAYLOAD_BYTES, Packed};
use crate::runtime::world::{Halt, Outcome, Reply, Work};

/// An execution continues as new after this much history, which keeps a replay short.
const LEG: History = History { events: 2_000, bytes: 4 << 20 };
/// A server ends an execution at 51,200 events or 50 MiB.
const LONGEST_LEG: History = History { events: 45_000, bytes: 40 << 20 };
/// A server allows 2,000 pending activities, and as many timers.
const MOST_JOBS_AT_ONCE: usize = 1_000;
/// A workflow task has ten seconds, so a machine that only computes must yield now and then.
const BUSY_TURNS_A_TASK: u64 = 16;
/// How long a silent worker counts as alive.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);
/// The worker's own settings limit a call; Temporal only demands some limit.
const LONGEST_CALL: Duration = Duration::from_secs(7 * 86_400);
const MOST_LOST_WORKERS: u32 = 10;

pub enum Stop {
    Continues(Packed<Leg>),
    Ends(Ending, Value),
}

#[derive(Clone, Copy, Default)]
struct History {
    events: u32,
    bytes: usize,
}

pub struct Execution<'a> {
    context: &'a WorkflowContext<MachineRun>,
    leg: Leg,
    /// The jobs that have their timer or activity. They are polled in order, so that a replay agrees.
    under_way: BTreeMap<Turn, Started<'a>>,
    clock: Clock,
    payload_bytes: usize,
    /// The history at which the last attempt to continue as new failed.
    tried_at: History,
}

struct Started<'a> {
    finish: LocalBoxFuture<'a, Result<Option<Packed<Reply>>, Halt>>,
    /// The size of an activity's input; none for a timer.
    bytes: usize,
}

impl<'a> Execution<'a> {
    pub fn new(context: &'a WorkflowContext<MachineRun>, leg: Leg) -> Self {
        context.state_mut(|state| state.earlier = leg.earlier);
        let clock = Clock::new(leg.now, reading(context));
        Self {
            context,
            leg,
            under_way: BTreeMap::new(),
            clock,
            payload_bytes: 0,
            tried_at: History::default(),
        }
    }

    pub async fn go(mut self) -> Result<Stop, Halt> {
        if self.leg.earlier == 0 && self.leg.replies.is_none() {
            let machine = Packed::new(&self.leg.machine);
            self.context
                .execute_activity(Calls::prepare, machine, options("prepare"))
                .await
                .map_err(lost)??;
            self.clock.advance(reading(self.context), true);
        }
        let mut event = Event::Continue;
        loop {
            self.step(event).await;
            if let Some(ending) = self.leg.run.ending() {
                return Ok(Stop::Ends(ending.clone(), self.leg.run.output(&self.leg.machine)));
            }
            self.leg.plan()?;
            if let Some(next) = self.next_leg()? {
                return Ok(Stop::Continues(next));
            }
            if !self.is_long() {
                self.start_jobs()?;
            }
            let outcome = self.next_outcome().await?;
            self.context.state_mut(|state| state.outcomes.push(outcome.clone()));
            self.leg.now = outcome.at;
            event = outcome.into_event();
        }
    }

    async fn step(&mut self, event: Event) {
        let mut is_busy = self.leg.step(event);
        for turn in 1_u64.. {
            if !is_busy || self.context.cancellation_token().is_cancelled() {
                return;
            }
            if turn.is_multiple_of(BUSY_TURNS_A_TASK) {
                self.context.timer(Duration::from_millis(1)).await;
            }
            is_busy = self.leg.step(Event::Continue);
        }
    }

    fn history(&self) -> History {
        History { events: self.context.history_length(), bytes: self.payload_bytes }
    }

    fn is_long(&self) -> bool {
        let History { events, bytes } = self.history();
        events - self.tried_at.events > LEG.events || bytes - self.tried_at.bytes > LEG.bytes
    }

    /// A long execution starts no more calls and, once none is under way, hands over to a new one.
    /// While the run's state is too large for that, it goes on as far as a history can.
    fn next_leg(&mut self) -> Result<Option<Packed<Leg>>, Halt> {
        let has_real_calls =
            self.leg.replies.is_none() && self.under_way.values().any(|started| started.bytes > 0);
        if !self.is_long() || has_real_calls {
            return Ok(None);
        }
        self.take_signals();
        self.leg.earlier = self.context.state(|state| state.earlier + state.outcomes.len() as u64);
        self.tried_at = self.history();
        let History { events, bytes } = self.tried_at;
        match Packed::within_limit(&self.leg, "the run's state") {
            Err(_) if events + LEG.events < LONGEST_LEG.events && bytes + LEG.bytes < LONGEST_LEG.bytes => {
                Ok(None)
            }
            next => next.map(Some),
        }
    }

    /// All that one workflow task starts goes to the server in one message, whose size is limited.
    fn start_jobs(&mut self) -> Result<(), Halt> {
        let mut bytes: usize = self.under_way.values().map(|started| started.bytes).sum();
        for (place, (turn, job)) in self.leg.jobs.iter().enumerate() {
            // A scripted run waits for its first job, whatever else is under way.
            if place > 0 && (self.under_way.len() >= MOST_JOBS_AT_ONCE || bytes > MAX_PAYLOAD_BYTES) {
                break;
            }
            if !self.under_way.contains_key(turn) {
                let started = self.start(job)?;
                bytes += started.bytes;
                self.payload_bytes += started.bytes;
                self.under_way.insert(*turn, started);
            }
        }
        Ok(())
    }

    fn start(&self, Job { task, scripted }: &Job) -> Result<Started<'a>, Halt> {
        let Self { context, leg: Leg { machine, now, replies, .. }, .. } = self;
        let reply = |served: Result<Served, _>| served.map_err(lost)?.map(Some);
        Ok(match (&task.work, scripted) {
            (Work::Sleep { milliseconds }, _) => {
                let left = task.since.saturating_add(*milliseconds).saturating_sub(*now);
                let timer =
                    (replies.is_none() && left > 0).then(|| context.timer(Duration::from_millis(left)));
                Started { finish: OptionFuture::from(timer).map(|_| Ok(None)).boxed_local(), bytes: 0 }
            }
            (Work::Call(request), Some(scripted)) => {
                let input = Packed::within_limit(scripted, "a reply")?;
                let (bytes, options) = (input.bytes(), options(request.label(machine)));
                let finish = context.execute_activity(Calls::scripted_call, input, options);
                Started { finish: finish.map(reply).boxed_local(), bytes }
            }
            (Work::Call(request), None) => {
                let input = Packed::within_limit(&Errand::new(machine, request), "a call")?;
                let (bytes, options) = (input.bytes(), options(request.label(machine)));
                let finish = context.execute_activity(Calls::call, input, options);
                Started { finish: finish.map(reply).boxed_local(), bytes }
            }
        })
    }

    async fn next_outcome(&mut self) -> Result<Outcome, Halt> {
        let (is_scripted, is_paused) = (self.leg.replies.is_some(), self.leg.jobs.is_empty());
        let questions = self.leg.questions.iter().map(|question| question.id).collect();
        self.context.state_mut(|state| state.standing = Standing::Working { questions, is_paused });
        let (id, due, reply) = loop {
            self.take_signals();
            if let Some((id, reply)) = self.leg.take_answer() {
                break (id, 0, Some(reply));
            }
            let Some((turn, reply)) = self.next_job().await? else { continue };
            self.under_way.remove(&turn);
            self.payload_bytes += reply.as_ref().map_or(0, Packed::bytes);
            let reply = reply.as_ref().map(Packed::unpack).transpose()?;
            let Job { task, scripted } = self.leg.jobs.remove(&turn).expect("only a job is under way");
            let call = task.request().and_then(|request| request.call(&self.leg.machine));
            break (task.id, turn.0, reply.map(|reply| reply.adapted(call.filter(|_| scripted.is_none()))));
        };
        let at = if is_scripted {
            due.max(self.leg.now)
        } else {
            self.clock.advance(reading(self.context), is_paused)
        };
        Ok(Outcome { id, at, reply })
    }

    /// Gives `None` when a signal comes first.
    async fn next_job(&mut self) -> Result<Option<(Turn, Option<Packed<Reply>>)>, Halt> {
        let awaited = if self.leg.replies.is_some() { 1 } else { usize::MAX };
        let mut signal = std::pin::pin!(self.context.wait_condition(|state| !state.signals.is_empty()));
        poll_fn(|waker| {
            if let Poll::Ready(signalled) = signal.poll_unpin(waker) {
                return Poll::Ready(signalled.map(|()| None).map_err(|_| Halt::Interrupted));
            }
            let mut jobs = self.under_way.iter_mut().take(awaited);
            let finished = jobs.find_map(|(turn, started)| match started.finish.poll_unpin(waker) {
                Poll::Ready(reply) => Some(reply.map(|reply| Some((*turn, reply)))),
                Poll::Pending => None,
            });
            finished.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    fn take_signals(&mut self) {
        self.context.state_mut(|state| self.leg.answers.append(&mut state.signals));
    }
}

fn reading(context: &WorkflowContext<MachineRun>) -> Duration {
    context.workflow_time().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

fn options(summary: &str) -> ActivityOptions {
    ActivityOptions::with_start_to_close_timeout(LONGEST_CALL)
        .heartbeat_timeout(HEARTBEAT_TIMEOUT)
        .retry_policy(RetryPolicy::builder().maximum_attempts(MOST_LOST_WORKERS).build())
        .do_not_eagerly_execute(true)
        .summary(summary)
        .build()
}

fn lost(why: ActivityExecutionError) -> Halt {
    Halt::unable(format!("no worker finished a call: {why}"))
}
