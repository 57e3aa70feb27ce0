//! Keeps a run's secret inputs out of its checkpoint, and puts them back when they are given again.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use super::format::{Entry, Start};
use crate::ir::{Record, Value};
use crate::runtime::secrets::{SHORTEST, Secrets};

#[derive(Debug, Default)]
pub struct Withheld {
    /// By input. They are random, so that no reply can hold a stand-in and get a secret in its place.
    tags: BTreeMap<String, String>,
    inputs: Record,
    secrets: Secrets,
}

impl Withheld {
    /// The secret inputs of a new run.
    pub fn of(start: &Start) -> Self {
        let variables = start.machine.variables.iter().filter(|variable| variable.is_secret);
        let given = variables.filter(|variable| secret(start.inputs.get(&variable.name)).is_some());
        let tag = |name| format!("{:016x}", RandomState::new().hash_one(name));
        let tags = given.map(|variable| (variable.name.clone(), tag(&variable.name))).collect();
        Self::new(tags, |name| start.inputs.get(name))
    }

    /// Those that a stored `start` lacks, from the inputs `given` now. Fails with the names of the missing.
    pub fn given_again(start: &Start, given: &Record) -> Result<Self, Vec<String>> {
        let missing = start.withheld.keys().filter(|name| secret(given.get(*name)).is_none());
        let missing: Vec<_> = missing.cloned().collect();
        if missing.is_empty() {
            Ok(Self::new(start.withheld.clone(), |name| given.get(name)))
        } else {
            Err(missing)
        }
    }

    fn new<'a>(tags: BTreeMap<String, String>, input: impl Fn(&str) -> Option<&'a Value>) -> Self {
        let keys = tags.iter().filter_map(|(name, tag)| Some((secret(input(name))?, tag.as_str())));
        let inputs = tags.keys().filter_map(|name| Some((name.clone(), input(name)?.clone()))).collect();
        Self { secrets: Secrets::tagged(keys), inputs, tags }
    }

    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    pub fn hide_in(&self, value: &Value) -> Value {
        self.secrets.hide_in(value)
    }

    pub fn hide_in_start<'a>(&self, start: &'a Start) -> Cow<'a, Start> {
        let mut start = Cow::Borrowed(start);
        if !self.is_empty() {
            start.to_mut().withheld = self.tags.clone();
            swap_in_start(&self.secrets, start.to_mut());
        }
        start
    }

    pub fn hide_in_entry(&self, entry: &mut Entry) {
        swap_in_entry(&self.secrets, entry);
    }

    pub fn put_back(&self, start: &mut Start, entries: &mut [Entry]) {
        let stand_ins = self.secrets.reversed();
        swap_in_start(&stand_ins, start);
        // Two that were the same have one stand-in, and may differ now.
        if let Some(stored) = start.inputs.as_record() {
            start.inputs = stored.clone().into_iter().chain(self.inputs.clone()).collect::<Record>().into();
        }
        entries.iter_mut().for_each(|entry| swap_in_entry(&stand_ins, entry));
    }
}

fn secret(input: Option<&Value>) -> Option<&str> {
    input?.as_str().filter(|text| text.len() >= SHORTEST)
}

fn swap_in_start(swaps: &Secrets, start: &mut Start) {
    (start.inputs, start.replies) = (swaps.hide_in(&start.inputs), swaps.hide_in(&start.replies));
}

fn swap_in_entry(swaps: &Secrets, entry: &mut Entry) {
    if let Entry::Finished { outcome, .. } = entry {
        outcome.reply.iter_mut().for_each(|reply| reply.hide(swaps));
    }
}
