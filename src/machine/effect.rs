//! What passes between a run and its driver.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::definition::StateId;
use super::loaded::Machine;
use crate::ir::value::exact;
use crate::ir::{Call, Callee, Listing, Record, SiteId, Tool, Value};

/// Names a call or sleep by its place in the run: which state, in which item, for which time.
/// It is the same in every replay, whatever the order in which other calls finish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallId(pub u64);

/// `now` is the milliseconds that the run has taken, pauses left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Sets a new run going, and answers [`Effect::Busy`].
    Continue,
    /// `printed` is what a program wrote, and empty for any other call.
    Returned {
        id: CallId,
        result: Result<Value, String>,
        printed: String,
        now: u64,
    },
    Woke {
        id: CallId,
        now: u64,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Visit(SiteId),
    /// Answer with [`Event::Returned`].
    Call(Request),
    /// The reply just given is not of its call's type, so the call has failed.
    Rejected(CallId),
    /// Answer with [`Event::Woke`].
    Sleep {
        id: CallId,
        milliseconds: u64,
    },
    Say {
        site: Option<SiteId>,
        text: Value,
    },
    ItemsStarted {
        site: Option<SiteId>,
        count: usize,
    },
    ItemEnded {
        site: Option<SiteId>,
        index: usize,
        count: usize,
        failure: Option<Failure>,
    },
    /// A for-each has failed; these are its finished items, by index.
    ItemsKept {
        site: Option<SiteId>,
        finished: Vec<(usize, Value)>,
    },
    /// The run has worked for a while and gives the driver a turn. Answer with [`Event::Continue`]
    /// before any other event, or a replay may differ.
    Busy,
    /// Always the last effect. Calls still under way no longer matter.
    Finished(Ending),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Done,
    /// The run's step limit, or a loop's last guard.
    StepLimit(Failure),
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Where it arose.
    pub site: Option<SiteId>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: CallId,
    pub state: StateId,
    /// Present where the state's model asks for one of its bound tools: that tool's position.
    pub bound_tool: Option<u32>,
    /// A record.
    #[serde(with = "exact")]
    pub arguments: Value,
    /// The program, for a call of code.
    pub source: Option<Value>,
}

impl CallId {
    /// A place within this one. Checkpoints store the result, so the hash must never change.
    pub(super) fn then(self, first: u32, second: u32) -> Self {
        let step = u64::from(first) << 32 | u64::from(second);
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(&step.to_le_bytes(), self.0))
    }
}

impl Request {
    pub fn site(&self, machine: &Machine) -> Option<SiteId> {
        machine.state(self.state).site
    }

    /// The state's own call, unless this request is for a tool that its model asks for.
    pub fn call<'m>(&self, machine: &'m Machine) -> Option<&'m Call> {
        self.bound_tool.is_none().then(|| self.of_state(machine))
    }

    pub fn callee<'m>(&self, machine: &'m Machine) -> Cow<'m, Callee> {
        match self.bound(machine) {
            Some((_, tool)) => Cow::Owned(Callee::Tool(tool.clone())),
            None => Cow::Borrowed(&self.of_state(machine).callee),
        }
    }

    /// The key of its replies in a replies file.
    pub fn key<'m>(&self, machine: &'m Machine) -> &'m str {
        self.bound(machine).map_or(&self.of_state(machine).key, |(key, _)| key)
    }

    /// Its name in a run's list of calls.
    pub fn label<'m>(&self, machine: &'m Machine) -> &'m str {
        self.bound(machine).map_or(self.of_state(machine).callee.label(), |(_, tool)| &tool.label)
    }

    /// Its arguments as a run's list of calls shows them, or `None` if it is not listed.
    pub fn listed_arguments(&self, machine: &Machine) -> Option<Value> {
        let Some(call) = self.call(machine) else { return Some(self.arguments.clone()) };
        match (call.listing, self.arguments.as_record()) {
            (Listing::Omitted, _) => None,
            (Listing::WithoutArguments, _) => Some(Record::default().into()),
            (Listing::Full, Some(arguments)) if call.callee.bound_tools().is_some() => {
                let mut arguments = arguments.clone();
                if let Some(messages) = arguments.get_mut("messages") {
                    *messages = without_tool_ids(messages.as_list().unwrap_or_default());
                }
                Some(arguments.into())
            }
            (Listing::Full, _) => Some(self.arguments.clone()),
        }
    }

    /// For a model: the conversation, however the arguments give it. After a call of tools, an
    /// assistant's message has `tool_calls` (`[{id, name, args}]`) and each tool's a `tool_call_id`.
    pub fn messages(&self) -> Vec<Value> {
        if let Some(messages) = self.arguments.get("messages").and_then(Value::as_list) {
            return messages.to_vec();
        }
        let said = |(role, name): (&str, _)| {
            let content = self.arguments.get(name).filter(|content| **content != Value::Null)?;
            Some(Value::record([("role", role.into()), ("content", content.clone())]))
        };
        [("system", "system"), ("user", "prompt")].into_iter().filter_map(said).collect()
    }

    fn of_state<'m>(&self, machine: &'m Machine) -> &'m Call {
        machine.state(self.state).action.as_call().expect("only a call's state makes a request")
    }

    fn bound<'m>(&self, machine: &'m Machine) -> Option<(&'m str, &'m Tool)> {
        let position = self.bound_tool? as usize;
        let bound = self.of_state(machine).callee.bound_tools()?;
        Some((&bound.key, bound.tools.get(position)?))
    }
}

/// Messages as a workflow sees them.
pub(super) fn without_tool_ids(messages: &[Value]) -> Value {
    Value::list(messages.iter().map(|message| match message.as_record() {
        Some(fields) => {
            let kept = fields.iter().filter(|(name, _)| !name.starts_with("tool_call"));
            Value::record(kept.map(|(name, value)| (name, value.clone())))
        }
        None => message.clone(),
    }))
}
