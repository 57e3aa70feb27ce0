//! Keeps keys out of what a run shows and stores, even where a server says one back.

use std::borrow::Cow;

use crate::ir::Value;
use crate::ir::op::library::LibraryOp;
use crate::machine::{Machine, Run};

const MASK: &str = "******";

/// A shorter key, such as the `none` that local servers take, is a part of too much other text.
pub(super) const SHORTEST: usize = 6;

/// Each text to hide, with what stands in for it.
#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        let keys = keys.into_iter().filter(|key| key.len() >= SHORTEST);
        Self::longest_first(keys.flat_map(|key| forms(&key)).map(|(form, _)| (form, MASK.into())).collect())
    }

    /// The values of the variables that the workflow marks as secret.
    pub fn of_run(machine: &Machine, run: &Run) -> Self {
        let secret = machine.variables.iter().zip(run.variables()).filter(|(variable, _)| variable.is_secret);
        Self::new(secret.filter_map(|(_, value)| value.as_str()).map(String::from))
    }

    /// Each key gets a stand-in of its own, made from its tag, so that [`Secrets::reversed`] can put it back.
    pub(super) fn tagged<'a>(keys: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let swaps = |(key, tag)| forms(key).map(|(form, place)| (form, format!("<secret {tag}{place}>")));
        Self::longest_first(keys.into_iter().flat_map(swaps).collect())
    }

    pub(super) fn reversed(&self) -> Self {
        Self(self.0.iter().rev().map(|(key, stand_in)| (stand_in.clone(), key.clone())).collect())
    }

    /// One key may hold another.
    fn longest_first(mut swaps: Vec<(String, String)>) -> Self {
        swaps.sort_by_key(|(key, _)| std::cmp::Reverse(key.len()));
        Self(swaps)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.iter().fold(text.into(), |text, (key, stand_in)| match text.contains(key) {
            true => text.replace(key, stand_in).into(),
            false => text,
        })
    }

    pub fn hide_text(&self, text: &mut String) {
        if let Cow::Owned(hidden) = self.hide(text) {
            *text = hidden;
        }
    }

    pub fn hide_in(&self, value: &Value) -> Value {
        match value {
            _ if self.is_empty() => value.clone(),
            Value::Str(text) => self.hide(text).into_owned().into(),
            Value::List(items) => Value::list(items.iter().map(|item| self.hide_in(item))),
            Value::Record(fields) => {
                Value::record(fields.iter().map(|(name, value)| (self.hide(name), self.hide_in(value))))
            }
            _ => value.clone(),
        }
    }
}

/// A key as it is, in a URL and in a JSON string, each with words for that place.
fn forms(key: &str) -> [(String, &'static str); 3] {
    let in_url = LibraryOp::UrlEncode.apply(&[key.into()]).ok();
    let in_url = in_url.as_ref().and_then(Value::as_str).unwrap_or(key);
    let json = Value::from(key).to_json();
    [(key.into(), ""), (in_url.into(), " in a URL"), (json[1..json.len() - 1].into(), " in JSON")]
}
