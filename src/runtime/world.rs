//! What a run asks of everything outside its machine, and what it gets back.

use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::sandbox::{CannotRun, Sandbox};
use super::secrets::Secrets;
use crate::ir::value::exact;
use crate::ir::{Call, Callee, Code, Evaluator, Record, Value, is_default};
use crate::machine::{CallId, Effect, Event, Machine, Request, Run};

/// Scripted replies, real models and tools, or a Temporal server.
pub trait World {
    /// Comes before the first step of a new run.
    fn begin(&mut self, _run: &Run) -> Result<(), Halt> {
        Ok(())
    }

    fn start(&mut self, task: &Task) -> Result<(), Halt>;

    /// Waits for any started task to finish. `now` is the run's time at its last event.
    fn next(&mut self, run: &Run, now: u64) -> Result<Outcome, Halt>;

    /// Whether [`World::next`] would answer without waiting.
    fn is_ready(&self) -> bool {
        false
    }

    /// Comes after the machine has ended.
    fn end(&mut self) -> Result<(), Halt> {
        Ok(())
    }

    /// Whether the run goes on after this process has halted.
    fn goes_on_alone(&self) -> bool {
        false
    }
}

/// Something that a run waits for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub id: CallId,
    /// The run's time, in milliseconds, when it asked.
    pub since: u64,
    pub work: Work,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Work {
    Call(Request),
    Sleep { milliseconds: u64 },
}

/// How a task ended. `spec/checkpoint.md` describes it as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    pub id: CallId,
    /// The run's time, in milliseconds.
    pub at: u64,
    /// Absent for a sleep.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply: Option<Reply>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    #[serde(with = "exact", skip_serializing_if = "is_default")]
    pub value: Value,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// What a program wrote.
    #[serde(skip_serializing_if = "is_default")]
    pub printed: String,
    #[serde(skip_serializing_if = "is_default")]
    pub tokens: Tokens,
    /// Which entry of a replies file this is.
    #[serde(skip_serializing_if = "is_default")]
    pub entry: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// Why a run stops before its machine has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Halt {
    /// All that is left waits for a person who is not there.
    Unanswered,
    Interrupted,
    /// The replies lack one. That fails the run, and no error handling of the workflow sees it.
    NoReply(String),
    /// `wfc` cannot do its job.
    Unable {
        reason: String,
        help: Option<String>,
    },
}

impl Task {
    pub fn of(effect: &Effect, now: u64) -> Option<Self> {
        let (id, work) = match effect {
            Effect::Call(request) => (request.id, Work::Call(request.clone())),
            &Effect::Sleep { id, milliseconds } => (id, Work::Sleep { milliseconds }),
            _ => return None,
        };
        Some(Self { id, since: now, work })
    }

    pub fn request(&self) -> Option<&Request> {
        if let Work::Call(request) = &self.work { Some(request) } else { None }
    }

    pub fn question(&self, machine: &Machine) -> Option<&Request> {
        self.request().filter(|request| *request.callee(machine) == Callee::Person)
    }
}

impl Outcome {
    pub fn into_event(self) -> Event {
        let Self { id, at: now, reply } = self;
        match reply {
            Some(Reply { value, error, printed, .. }) => {
                Event::Returned { id, result: error.map_or(Ok(value), Err), printed, now }
            }
            None => Event::Woke { id, now },
        }
    }
}

impl Reply {
    /// What a real model, tool, server or person gave, in the form that a scripted reply has.
    pub(super) fn adapted(self, call: Option<&Call>) -> Self {
        let is_answer = self.error.is_none()
            && !(call.is_some_and(|call| call.callee.bound_tools().is_some())
                && self.value.get("$tool_calls").is_some());
        let Some(adapt) = call.and_then(|call| call.adapt.as_ref()).filter(|_| is_answer) else {
            return self;
        };
        let Self { value, error, .. } =
            Evaluator::new(&[], 0).with_local(Call::RAW, self.value).eval(adapt).into();
        Self { value, error, ..self }
    }

    pub(super) fn hide(&mut self, secrets: &Secrets) {
        self.value = secrets.hide_in(&self.value);
        self.error.iter_mut().chain([&mut self.printed]).for_each(|text| secrets.hide_text(text));
    }

    pub(super) fn of_person(answer: &str, call: Option<&Call>) -> Self {
        Self::from(Ok(answer.into())).adapted(call)
    }

    /// A slip in `--answer` is no failure of the run, and leaves the question open.
    pub(super) fn of_given_answer(answer: &str, call: Option<&Call>) -> Result<Self, Halt> {
        match Self::of_person(answer, call) {
            Self { error: Some(why), .. } => {
                Err(Halt::unable(format!("the answer `{answer}` does not fit: {why}")))
            }
            reply => Ok(reply),
        }
    }

    /// Also gives how long the code asked to sleep.
    pub(super) async fn of_code(
        sandbox: &Sandbox,
        code: &Code,
        request: &Request,
    ) -> Result<(Self, Duration), CannotRun> {
        let source = request.source.as_ref().map(Value::text_or_json).unwrap_or_default();
        let none = Record::default();
        let arguments = request.arguments.as_record().unwrap_or(&none);
        let ran = sandbox.run(code.language, code.form, &source, arguments).await?;
        Ok((Self { printed: ran.printed, ..ran.result.into() }, ran.slept))
    }
}

impl From<Result<Value, String>> for Reply {
    fn from(result: Result<Value, String>) -> Self {
        match result {
            Ok(value) => Self { value, ..Self::default() },
            Err(why) => Self { error: Some(why), ..Self::default() },
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
    }
}

impl Halt {
    /// Present where the run has failed, absent where it only waits.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::NoReply(reason) | Self::Unable { reason, .. } => Some(reason),
            Self::Unanswered | Self::Interrupted => None,
        }
    }

    pub(super) fn hide(&mut self, secrets: &Secrets) {
        if let Self::NoReply(reason) | Self::Unable { reason, .. } = self {
            secrets.hide_text(reason);
        }
    }

    pub fn unable(reason: impl Into<String>) -> Self {
        Self::Unable { reason: reason.into(), help: None }
    }

    /// `key` is that of the code's replies, which is its node's id.
    pub(super) fn cannot_run(key: &str, CannotRun { reason, help }: CannotRun) -> Self {
        Self::Unable { reason: format!("cannot run the code of `{key}`: {reason}"), help: Some(help) }
    }
}
