//! What one execution of the workflow starts from, and hands to the next.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::machine::{CallId, Effect, Event, Machine, Run};
use crate::runtime::replies::{Planned, Replies};
use crate::runtime::world::{Halt, Reply, Task, Work};

/// Orders jobs: by when they finish on a scripted run's virtual clock, then by when they started.
pub type Turn = (u64, u64);

#[derive(Debug, Serialize, Deserialize)]
pub struct Leg {
    pub machine: Machine,
    pub run: Run,
    pub now: u64,
    /// Present for a scripted run.
    pub replies: Option<Replies>,
    /// Tasks that no execution has looked at yet.
    pub tasks: Vec<Task>,
    #[serde(with = "pairs")]
    pub jobs: BTreeMap<Turn, Job>,
    /// The questions that wait for a signal, oldest first.
    pub questions: Vec<Task>,
    /// Signals that no question has taken yet.
    pub answers: VecDeque<Answer>,
    /// How many outcomes the executions before this one had.
    pub earlier: u64,
    started: u64,
}

/// A task that a timer or an activity will finish.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    pub scripted: Option<Reply>,
}

/// The input of the signal `answer`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Answer {
    /// For the oldest question, or the next to come.
    Text(String),
    To {
        id: CallId,
        reply: Reply,
    },
}

impl Leg {
    pub fn new(machine: Machine, run: Run, now: u64, replies: Option<Replies>, tasks: Vec<Task>) -> Self {
        let (jobs, questions, answers) = Default::default();
        Self { machine, run, now, replies, tasks, jobs, questions, answers, earlier: 0, started: 0 }
    }

    /// Tells whether the machine is still busy.
    pub fn step(&mut self, event: Event) -> bool {
        let effects = self.run.step(&self.machine, event);
        self.tasks.extend(effects.iter().filter_map(|effect| Task::of(effect, self.now)));
        matches!(effects.last(), Some(Effect::Busy))
    }

    /// Sorts the new tasks into jobs and questions.
    pub fn plan(&mut self) -> Result<(), Halt> {
        for task in std::mem::take(&mut self.tasks) {
            let planned = match (&mut self.replies, &task.work) {
                (Some(replies), Work::Call(request)) => replies.plan(&self.machine, request)?,
                _ if task.question(&self.machine).is_some() => Planned::Unanswered,
                _ => Planned::Real,
            };
            let (milliseconds, scripted) = match (planned, &task.work) {
                (Planned::Unanswered, _) => {
                    self.questions.push(task);
                    continue;
                }
                (Planned::Reply(timed), _) => (timed.milliseconds, Some(timed.reply)),
                (Planned::Real, Work::Sleep { milliseconds }) => (*milliseconds, None),
                (Planned::Real, Work::Call(_)) => (0, None),
            };
            let due = if self.replies.is_some() { task.since.saturating_add(milliseconds) } else { 0 };
            self.started += 1;
            self.jobs.insert((due, self.started), Job { task, scripted });
        }
        Ok(())
    }

    /// The first signal that fits a question. One for a question that is already answered is dropped.
    pub fn take_answer(&mut self) -> Option<(CallId, Reply)> {
        while let Some(oldest) = self.questions.first() {
            let (id, reply) = match self.answers.pop_front()? {
                Answer::To { id, reply } => (id, reply),
                Answer::Text(text) => {
                    let call = oldest.request().and_then(|request| request.call(&self.machine));
                    (oldest.id, Reply::of_person(&text, call))
                }
            };
            if let Some(place) = self.questions.iter().position(|question| question.id == id) {
                self.questions.remove(place);
                return Some((id, reply));
            }
        }
        None
    }
}

/// JSON has only text for keys.
mod pairs {
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(jobs: &BTreeMap<Turn, Job>, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(jobs)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<Turn, Job>, D::Error> {
        Ok(Vec::deserialize(input)?.into_iter().collect())
    }
}
