//! A world of scripted replies on a virtual clock: nothing leaves the machine, and nothing waits.

use std::collections::{BTreeMap, VecDeque};

use super::driver::Driver;
use super::executor::Executor;
use super::interrupt::Interrupt;
use super::journal::Journal;
use super::replies::{Planned, Replies};
use super::report::Report;
use super::sandbox::{self, Sandbox};
use super::world::{Halt, Outcome, Reply, Task, Work, World};
use crate::ir::{Callee, Code, Record, Value};
use crate::machine::{CallId, Machine, Request, Run};

pub struct Scripted<'m> {
    machine: &'m Machine,
    replies: Replies,
    /// What `--answer` gave; they come before the replies.
    answers: VecDeque<String>,
    /// By when they finish, then by when they started.
    under_way: BTreeMap<(u64, u64), (CallId, Coming<'m>)>,
    started: u64,
    // Dropped before the runtime that its processes belong to.
    sandbox: Sandbox,
    executor: Executor,
}

enum Coming<'m> {
    Known(Option<Reply>),
    Code(&'m Code, Request),
}

/// Runs a machine in this process on the content of a replies file. It fails only if the inputs or
/// the replies are malformed. `$options` is the caller's to apply, before it compiles the machine.
pub fn run_scripted<'m>(
    machine: &'m Machine,
    inputs: &Record,
    replies: &Value,
    sandbox: sandbox::Options,
) -> Result<Report<'m>, String> {
    let (run, interrupt) = (Run::start(machine, inputs)?, Interrupt::default());
    let replies = Replies::from_value(replies)?;
    let mut world = Scripted::new(machine, replies, Vec::new(), Sandbox::new(sandbox), interrupt.clone());
    let driver = Driver {
        machine,
        world: &mut world,
        journal: &mut Journal::default(),
        watcher: &mut Vec::new(),
        interrupt: &interrupt,
        keeps_history: true,
    };
    Ok(driver.drive(run).report)
}

impl<'m> Scripted<'m> {
    pub fn new(
        machine: &'m Machine,
        replies: Replies,
        answers: Vec<String>,
        sandbox: Sandbox,
        interrupt: Interrupt,
    ) -> Self {
        Self {
            machine,
            replies,
            answers: answers.into(),
            under_way: BTreeMap::new(),
            started: 0,
            sandbox,
            executor: Executor::new(interrupt),
        }
    }

    /// How long a call takes and what it gives, or `None` for a question that has no answer.
    fn plan(&mut self, request: &Request) -> Result<Option<(u64, Coming<'m>)>, Halt> {
        let call = request.call(self.machine);
        let callee = call.map(|call| &call.callee);
        if let Some(answer) = self.answers.pop_front_if(|_| callee == Some(&Callee::Person)) {
            return Ok(Some((0, Coming::Known(Some(Reply::of_given_answer(&answer, call)?)))));
        }
        Ok(match (self.replies.plan(self.machine, request)?, callee) {
            (Planned::Reply(timed), _) => Some((timed.milliseconds, Coming::Known(Some(timed.reply)))),
            (Planned::Real, Some(Callee::Code(code))) => Some((0, Coming::Code(code, request.clone()))),
            _ => None,
        })
    }

    /// Also gives the milliseconds that the code asked to sleep.
    fn run_code(&self, code: &Code, request: &Request) -> Result<(Reply, u64), Halt> {
        match self.executor.wait(Reply::of_code(&self.sandbox, code, request))? {
            Ok((reply, slept)) => Ok((reply.adapted(request.call(self.machine)), slept.as_millis() as u64)),
            Err(why) => Err(Halt::cannot_run(request.key(self.machine), why)),
        }
    }
}

impl World for Scripted<'_> {
    fn start(&mut self, task: &Task) -> Result<(), Halt> {
        let planned = match &task.work {
            Work::Call(request) => self.plan(request)?,
            Work::Sleep { milliseconds } => Some((*milliseconds, Coming::Known(None))),
        };
        if let Some((milliseconds, coming)) = planned {
            self.started += 1;
            self.under_way.insert((task.since.saturating_add(milliseconds), self.started), (task.id, coming));
        }
        Ok(())
    }

    fn next(&mut self, _run: &Run, now: u64) -> Result<Outcome, Halt> {
        loop {
            let ((at, order), (id, coming)) = self.under_way.pop_first().ok_or(Halt::Unanswered)?;
            match coming {
                Coming::Known(reply) => return Ok(Outcome { id, at: at.max(now), reply }),
                Coming::Code(code, request) => {
                    let (reply, slept) = self.run_code(code, &request)?;
                    self.under_way
                        .insert((at.saturating_add(slept), order), (id, Coming::Known(Some(reply))));
                }
            }
        }
    }

    fn is_ready(&self) -> bool {
        !matches!(self.under_way.first_key_value(), Some((_, (_, Coming::Code(..)))))
    }
}
