//! The real world, from this process: real calls, real time, and a person at the terminal.

use std::time::{Duration, Instant};

use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};

use super::clock::Clock;
use super::executor::Executor;
use super::person::Person;
use super::services::{Errand, Services};
use super::world::{Halt, Outcome, Reply, Task, Work, World};
use crate::machine::{CallId, Machine, Request, Run};

pub struct Live<'a> {
    machine: &'a Machine,
    services: &'a Services,
    person: &'a Person,
    executor: &'a Executor,
    under_way: FuturesUnordered<LocalBoxFuture<'a, (CallId, Finished)>>,
    /// How many of those are questions.
    questions: usize,
    /// It starts after any replay, from the time that the replay reached.
    clock: Option<(Instant, Clock)>,
}

enum Finished {
    Call(Result<Reply, Halt>),
    Question(Result<Option<Reply>, Halt>),
    Sleep,
}

impl<'a> Live<'a> {
    pub fn new(
        machine: &'a Machine,
        services: &'a Services,
        person: &'a Person,
        executor: &'a Executor,
    ) -> Self {
        let under_way = FuturesUnordered::new();
        Self { machine, services, person, executor, under_way, questions: 0, clock: None }
    }

    fn call(&self, request: Request) -> LocalBoxFuture<'a, Finished> {
        let Self { machine, services, .. } = *self;
        let call = async move {
            let reply = services.serve(&Errand::new(machine, &request)).await?;
            Ok(reply.adapted(request.call(machine)))
        };
        call.map(Finished::Call).boxed_local()
    }

    fn ask(&self, request: Request) -> LocalBoxFuture<'a, Finished> {
        let Self { machine, person, .. } = *self;
        async move { Finished::Question(person.ask(machine, &request).await) }.boxed_local()
    }
}

impl World for Live<'_> {
    fn start(&mut self, task: &Task) -> Result<(), Halt> {
        let work = match &task.work {
            Work::Call(request) if task.question(self.machine).is_some() => {
                self.questions += 1;
                self.ask(request.clone())
            }
            Work::Call(request) => self.call(request.clone()),
            &Work::Sleep { milliseconds } => {
                async move { tokio::time::sleep(Duration::from_millis(milliseconds)).await }
                    .map(|()| Finished::Sleep)
                    .boxed_local()
            }
        };
        let id = task.id;
        self.under_way.push(work.map(move |finished| (id, finished)).boxed_local());
        Ok(())
    }

    fn next(&mut self, _run: &Run, now: u64) -> Result<Outcome, Halt> {
        let (epoch, clock) =
            self.clock.get_or_insert_with(|| (Instant::now(), Clock::new(now, Duration::ZERO)));
        loop {
            let is_paused = self.under_way.len() == self.questions;
            let (id, finished) = self.executor.wait(self.under_way.next())?.ok_or(Halt::Unanswered)?;
            let at = clock.advance(epoch.elapsed(), is_paused);
            let reply = match finished {
                // Ctrl-C reaches the servers that the run started too, and their death is no result.
                Finished::Call(Ok(Reply { error: Some(_), .. })) if self.executor.interrupt.has_come() => {
                    return Err(Halt::Interrupted);
                }
                Finished::Call(reply) => Some(reply?),
                Finished::Sleep => None,
                Finished::Question(answer) => {
                    self.questions -= 1;
                    let Some(answer) = answer? else { continue };
                    Some(answer)
                }
            };
            return Ok(Outcome { id, at, reply });
        }
    }
}

impl Drop for Live<'_> {
    /// A call that is dropped tells its server so, for which it needs the runtime.
    fn drop(&mut self) {
        let _inside = self.executor.started().map(|runtime| runtime.enter());
        self.under_way.clear();
    }
}
