//! The loop around the step function.

use rustc_hash::FxHashMap;

use super::blame::Blame;
use super::checkpoint::Entry;
use super::digest;
use super::interrupt::Interrupt;
use super::journal::Journal;
use super::report::{KeptItem, Question, Report, Status, node};
use super::secrets::Secrets;
use super::world::{Halt, Outcome, Task, World};
use crate::ir::Value;
use crate::machine::{CallId, Effect, Ending, Event, Failure, Machine, Run};

/// Sees a run as it goes. `is_past` marks what an earlier process did, and this one only replays.
pub trait Watcher {
    fn effect(&mut self, _effect: &Effect, _is_past: bool) {}

    fn outcome(&mut self, _task: &Task, _outcome: &Outcome, _is_past: bool) {}

    /// The run is about to wait, or has computed for a while.
    fn rest(&mut self, _steps: u64) {}
}

impl Watcher for Vec<&mut dyn Watcher> {
    fn effect(&mut self, effect: &Effect, is_past: bool) {
        self.iter_mut().for_each(|watcher| watcher.effect(effect, is_past));
    }

    fn outcome(&mut self, task: &Task, outcome: &Outcome, is_past: bool) {
        self.iter_mut().for_each(|watcher| watcher.outcome(task, outcome, is_past));
    }

    fn rest(&mut self, steps: u64) {
        self.iter_mut().for_each(|watcher| watcher.rest(steps));
    }
}

pub struct Driver<'m, 'a> {
    pub machine: &'m Machine,
    pub world: &'a mut dyn World,
    pub journal: &'a mut Journal,
    pub watcher: &'a mut dyn Watcher,
    pub interrupt: &'a Interrupt,
    /// Whether the report gets its `path` and `calls`.
    pub keeps_history: bool,
}

#[derive(Debug)]
pub struct Stopped<'m> {
    pub report: Report<'m>,
    /// Absent if the machine came to its own end.
    pub halt: Option<Halt>,
    /// How many failed calls a resumed run will make again.
    pub to_repeat: usize,
}

struct Driving<'m, 'a> {
    with: Driver<'m, 'a>,
    run: Run,
    report: Report<'m>,
    now: u64,
    is_past: bool,
    open: FxHashMap<CallId, Open>,
    opened: u64,
    /// Tasks wait here while the journal replays, which may yet end the run.
    unstarted: Vec<CallId>,
    blame: Blame,
}

struct Open {
    task: Task,
    digest: u64,
    order: u64,
}

impl Stopped<'_> {
    pub fn hide(&mut self, secrets: &Secrets) {
        self.report.hide(secrets);
        self.halt.iter_mut().for_each(|halt| halt.hide(secrets));
    }
}

impl<'m> Driver<'m, '_> {
    pub fn drive(self, run: Run) -> Stopped<'m> {
        let mut driving = Driving {
            is_past: self.journal.has_past(),
            with: self,
            run,
            report: Report::default(),
            now: 0,
            open: FxHashMap::default(),
            opened: 0,
            unstarted: Vec::new(),
            blame: Blame::default(),
        };
        let mut halt = driving.go().err();
        let goes_on = halt.is_some() && driving.with.world.goes_on_alone();
        if !goes_on {
            halt = halt.or(driving.with.journal.detach().err().map(unwritable));
        }
        driving.stop(halt)
    }
}

impl<'m> Driving<'m, '_> {
    fn go(&mut self) -> Result<(), Halt> {
        if !self.is_past {
            self.with.world.begin(&self.run)?;
        }
        let mut event = Event::Continue;
        loop {
            let effects = self.run.step(self.with.machine, event);
            let is_busy = matches!(effects.last(), Some(Effect::Busy));
            effects.into_iter().for_each(|effect| self.take(effect));
            if self.run.ending().is_some() {
                self.with.world.end()?;
                return self.mark_failed_calls();
            }
            if self.with.interrupt.has_come() {
                return Err(Halt::Interrupted);
            }
            event = if is_busy {
                self.with.watcher.rest(self.run.steps());
                Event::Continue
            } else {
                self.next_event()?
            };
        }
    }

    fn take(&mut self, effect: Effect) {
        let machine = self.with.machine;
        if self.with.keeps_history {
            self.report.add_history(machine, &effect);
        }
        let is_past = Task::of(&effect, self.now).map(|task| self.open(task)).unwrap_or(self.is_past);
        self.with.watcher.effect(&effect, is_past);
        self.blame.see(&effect);
        match effect {
            Effect::ItemEnded { site, index, failure: Some(failure), .. } => {
                self.report.add_failure(machine, site, index, failure.message);
            }
            Effect::ItemsKept { site, finished } => {
                let kept = |(index, value)| KeptItem { node: node(machine, site), index, value };
                self.report.finished.extend(finished.into_iter().map(kept));
            }
            _ => {}
        }
    }

    /// Tells whether the journal has the task's outcome.
    fn open(&mut self, task: Task) -> bool {
        let id = task.id;
        let digest = task.request().map_or(0, |request| {
            let callee = request.source.as_ref().map(digest::of).or(request.bound_tool.map(u64::from));
            // A secret leaves no trace in it, and so may be replaced before the run goes on.
            let arguments = self.with.journal.withheld().hide_in(&request.arguments);
            digest::pair(digest::of(&arguments), callee.unwrap_or(u64::MAX))
        });
        self.opened += 1;
        self.open.insert(id, Open { task, digest, order: self.opened });
        let is_past = self.with.journal.recalls(id, digest);
        if !is_past {
            self.unstarted.push(id);
        }
        is_past
    }

    fn next_event(&mut self) -> Result<Event, Halt> {
        let replayed = self.with.journal.replay();
        self.is_past = replayed.is_some();
        let outcome = replayed.map_or_else(|| self.wait(), Ok)?;
        let Open { task, digest, .. } = self
            .open
            .remove(&outcome.id)
            .ok_or_else(|| Halt::unable("a call came back that this run did not make"))?;
        if !self.is_past {
            self.add_to_journal(Entry::Finished { digest, outcome: outcome.clone() })?;
        }
        self.now = self.now.max(outcome.at);
        self.with.watcher.outcome(&task, &outcome, self.is_past);
        match (task.request(), &outcome.reply) {
            (Some(request), Some(reply)) => {
                self.report.tokens += reply.tokens;
                self.blame.returned(task.id, request.site(self.with.machine), reply.error.is_some());
            }
            _ => self.blame.woke(),
        }
        Ok(outcome.into_event())
    }

    fn wait(&mut self) -> Result<Outcome, Halt> {
        for open in self.unstarted.drain(..).filter_map(|id| self.open.get(&id)) {
            self.with.world.start(&open.task)?;
        }
        if !self.with.world.is_ready() {
            self.with.watcher.rest(self.run.steps());
        }
        self.with.world.next(&self.run, self.now)
    }

    fn mark_failed_calls(&mut self) -> Result<(), Halt> {
        let calls = self.blame.calls();
        if calls.is_empty() { Ok(()) } else { self.add_to_journal(Entry::Again(calls)) }
    }

    fn add_to_journal(&mut self, entry: Entry) -> Result<(), Halt> {
        self.with.journal.add(entry).map_err(unwritable)
    }

    fn stop(self, halt: Option<Halt>) -> Stopped<'m> {
        let Self { with: Driver { machine, .. }, run, mut report, open, blame, .. } = self;
        let failed = |status, failure: &Failure| (status, Some(failure.message.clone()), failure.site);
        let (status, error, site) = match (&halt, run.ending()) {
            (Some(halt), _) if halt.reason().is_some() => {
                (Status::Error, halt.reason().map(String::from), None)
            }
            (Some(_), _) | (None, None) => (Status::Paused, None, None),
            (None, Some(Ending::Done)) => (Status::Done, None, None),
            (None, Some(Ending::StepLimit(failure))) => failed(Status::StepLimit, failure),
            (None, Some(Ending::Failed(failure))) => failed(Status::Error, failure),
        };
        if status == Status::Paused {
            let mut open: Vec<_> = open.values().collect();
            open.sort_by_key(|open| open.order);
            let asked = open.iter().filter_map(|open| open.task.question(machine));
            report.questions = asked.map(|request| Question::of(machine, request)).collect();
        }
        if status != Status::Error {
            report.finished.clear();
        }
        report.failures.sort();
        let report = Report {
            status,
            output: if status == Status::Error { Value::Null } else { run.output(machine) },
            state: run.state(machine),
            error,
            error_node: node(machine, site),
            error_site: site,
            steps: run.steps(),
            ..report
        };
        Stopped { report, to_repeat: if halt.is_none() { blame.calls().len() } else { 0 }, halt }
    }
}

fn unwritable(why: std::io::Error) -> Halt {
    Halt::unable(format!("cannot write the checkpoint: {why}"))
}
