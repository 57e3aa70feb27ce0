//! Replies files, the stand-in for models, tools and people.

mod recording;

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::digest;
use super::world::{Halt, Reply};
use crate::diagnostic::words;
use crate::ir::{Callee, Listing, Record, Value};
use crate::machine::{Machine, Request};
pub use recording::Recording;

const OPTIONS: &str = "$options";
const ARGUMENTS: &str = "$args";
const VALUE: &str = "$value";
const ERROR: &str = "$error";
const SECONDS: &str = "$seconds";
const PRINTED: &str = "$printed";

/// Where each answer restarts the count of steps, nothing else would end a circle on a repeating one.
const MOST_QUESTIONS_IN_A_CIRCLE: u32 = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replies {
    /// What stands in for settings of the platform; unset if nothing does.
    pub options: Value,
    by_key: IndexMap<String, Vec<Group>, rustc_hash::FxBuildHasher>,
    /// How many questions have restarted the count of steps.
    questions: u32,
}

/// The replies of one key whose `$args` have the same names, by the digest of those arguments.
/// Replies without `$args` are the group with no names.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Group {
    names: Vec<String>,
    queues: FxHashMap<u64, VecDeque<Timed>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timed {
    pub reply: Reply,
    pub milliseconds: u64,
    is_used: bool,
}

/// How a call of a scripted run is answered.
pub(super) enum Planned {
    Reply(Timed),
    /// Code that has no reply runs.
    Real,
    /// A question that has no reply waits.
    Unanswered,
}

impl Replies {
    pub fn from_value(file: &Value) -> Result<Self, String> {
        let mut replies = Self::default();
        let keys = file.as_record().ok_or(r#"expected {"KEY": [reply, …], …}"#)?;
        for (key, listed) in keys {
            match (key.as_str(), listed) {
                (OPTIONS, Value::Record(_)) => replies.options = listed.clone(),
                (OPTIONS, other) => return Err(format!("`{OPTIONS}` is {}, not a record", other.kind())),
                (_, Value::List(listed)) => _ = replies.by_key.insert(key.clone(), groups(key, listed)?),
                (_, other) => {
                    return Err(format!(
                        "`{key}` is {}, not a list of replies; put it in `[` `]`",
                        other.kind()
                    ));
                }
            }
        }
        match replies.options.get("step_limit") {
            None | Some(Value::Int(1..)) => Ok(replies),
            Some(other) => Err(format!("`step_limit` is {}, not a whole number above 0", other.to_json())),
        }
    }

    pub fn step_limit(&self) -> Option<u64> {
        self.options.get("step_limit")?.as_int()?.try_into().ok()
    }

    /// Leaves out the entries that a resumed run has had already. An entry is known by its key,
    /// place and content, so a file that was corrected or replaced since gives what is new in it.
    pub fn skip(&mut self, spent: &FxHashSet<u64>) {
        for queue in self.by_key.values_mut().flatten().flat_map(|group| group.queues.values_mut()) {
            let last = queue.pop_back();
            queue.retain(|timed| !timed.reply.entry.is_some_and(|entry| spent.contains(&entry)));
            queue.extend(last);
        }
    }

    pub(super) fn plan(&mut self, machine: &Machine, request: &Request) -> Result<Planned, Halt> {
        let call = request.call(machine);
        let unscripted =
            || Some(Timed { reply: Ok(call?.unscripted.clone()?).into(), milliseconds: 0, is_used: false });
        let callee = call.map(|call| &call.callee);
        let restarts_steps = callee == Some(&Callee::Person) && machine.habits.steps_restart_after_pause;
        self.questions += u32::from(restarts_steps);
        let may_repeat = !restarts_steps || self.questions <= MOST_QUESTIONS_IN_A_CIRCLE;
        match (self.take(machine, request, may_repeat).or_else(unscripted), callee) {
            (Some(timed), _) => Ok(Planned::Reply(timed)),
            (None, Some(Callee::Code(_))) => Ok(Planned::Real),
            (None, Some(Callee::Person)) => Ok(Planned::Unanswered),
            (None, _) => Err(Halt::NoReply(self.why_none(machine, request))),
        }
    }

    fn take(&mut self, machine: &Machine, request: &Request, may_repeat: bool) -> Option<Timed> {
        let groups = self.by_key.get_mut(request.key(machine))?;
        let arguments = matched_arguments(machine, request);
        let queue = groups
            .iter_mut()
            .find_map(|group| group.queues.get_mut(&selection(&group.names, &arguments)?))?;
        if queue.len() > 1 {
            return queue.pop_front();
        }
        let last = queue.front_mut()?;
        (!std::mem::replace(&mut last.is_used, true) || may_repeat).then(|| last.clone())
    }

    fn why_none(&self, machine: &Machine, request: &Request) -> String {
        let key = request.key(machine);
        if self.by_key.get(key).is_some_and(|groups| !groups.is_empty()) {
            let arguments = shown_arguments(machine, request, |_| true).to_json();
            return format!("no reply for `{key}` has `{ARGUMENTS}` that fit {arguments}");
        }
        match words::closest(key, self.by_key.keys().map(String::as_str)) {
            Some(close) => format!("there is no reply for `{key}`, but there is one for `{close}`"),
            None => format!("there is no reply for `{key}`"),
        }
    }
}

/// What `$args` is held against: the arguments as a report lists them, where it does.
fn matched_arguments(machine: &Machine, request: &Request) -> Value {
    let is_listed = request.call(machine).is_some_and(|call| call.listing == Listing::Full);
    is_listed
        .then(|| request.listed_arguments(machine))
        .flatten()
        .unwrap_or_else(|| request.arguments.clone())
}

/// Those of them that are wanted, but never the headers of an HTTP request, which often hold a key.
fn shown_arguments(machine: &Machine, request: &Request, is_wanted: impl Fn(&Value) -> bool) -> Value {
    let is_http = *request.callee(machine) == Callee::Http;
    let arguments = matched_arguments(machine, request);
    let all = arguments.as_record().into_iter().flatten();
    let shown = all.filter(|(name, value)| !(is_http && *name == "headers") && is_wanted(value));
    Value::record(shown.map(|(name, value)| (name, value.clone())))
}

fn selection(names: &[String], arguments: &Value) -> Option<u64> {
    names.iter().try_fold(0, |so_far, name| Some(digest::pair(so_far, digest::of(arguments.get(name)?))))
}

/// The groups that name most arguments come first.
fn groups(key: &str, listed: &[Value]) -> Result<Vec<Group>, String> {
    let mut by_names = IndexMap::<Vec<String>, FxHashMap<u64, VecDeque<Timed>>>::new();
    for (place, written) in listed.iter().enumerate() {
        let wrong = |problem| format!("reply {} of `{key}`: {problem}", place + 1);
        let mut names: Vec<_> = match written.get(ARGUMENTS) {
            Some(Value::Record(arguments)) => arguments.keys().cloned().collect(),
            Some(other) => return Err(wrong(format!("`{ARGUMENTS}` is {}, not a record", other.kind()))),
            None => Vec::new(),
        };
        names.sort();
        let selected = written.get(ARGUMENTS).and_then(|arguments| selection(&names, arguments));
        let mut timed = timed(written).map_err(wrong)?;
        timed.reply.entry = Some(digest::named(key, digest::pair(place as u64, digest::of(written))));
        by_names
            .entry(names)
            .or_default()
            .entry(selected.unwrap_or(0))
            .or_insert_with(|| VecDeque::with_capacity(1))
            .push_back(timed);
    }
    let mut groups: Vec<_> = by_names.into_iter().map(|(names, queues)| Group { names, queues }).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.names.len()));
    Ok(groups)
}

fn timed(written: &Value) -> Result<Timed, String> {
    let milliseconds = match written.get(SECONDS) {
        Some(seconds) => match seconds.as_number() {
            Some(seconds @ 0.0..) => (seconds * 1000.0).round() as u64,
            _ => return Err(format!("`{SECONDS}` is {}, not a number of seconds", seconds.to_json())),
        },
        None => 0,
    };
    let result = match (written.get(ERROR), written.get(VALUE)) {
        (Some(why), _) => Err(why.text_or_json().into_owned()),
        (None, Some(value)) => Ok(value.clone()),
        (None, None) => Ok(written.as_record().map_or_else(|| written.clone(), own_fields)),
    };
    let printed = written.get(PRINTED).map(Value::text_or_json).unwrap_or_default().into_owned();
    Ok(Timed { reply: Reply { printed, ..result.into() }, milliseconds, is_used: false })
}

/// A record that has `$args` or `$seconds` but no `$value` is itself the reply.
fn own_fields(fields: &Record) -> Value {
    let own = fields.iter().filter(|(name, _)| ![ARGUMENTS, SECONDS, PRINTED].contains(&name.as_str()));
    Value::record(own.map(|(name, value)| (name, value.clone())))
}
