//! Keeps keys out of what a run shows and stores, even where a server says one back.

use std::borrow::Cow;

use crate::ir::Value;
use crate::ir::op::library::LibraryOp;
use crate::machine::{Machine, Run};

const MASK: &str = "******";

/// A shorter key, such as the `none` that local servers take, is a part of too much other text.
const SHORTEST: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        let mut keys: Vec<_> = keys.into_iter().filter(|key| key.len() >= SHORTEST).collect();
        let in_url = |key: &String| {
            LibraryOp::UrlEncode.apply(&[key.as_str().into()]).ok()?.as_str().map(String::from)
        };
        keys.extend(
            keys.iter().filter_map(in_url).filter(|encoded| !keys.contains(encoded)).collect::<Vec<_>>(),
        );
        // One key may hold another.
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Self(keys)
    }

    /// The values of the variables that the workflow marks as secret.
    pub fn of_run(machine: &Machine, run: &Run) -> Self {
        let secret = machine.variables.iter().zip(run.variables()).filter(|(variable, _)| variable.is_secret);
        Self::new(secret.filter_map(|(_, value)| value.as_str()).map(String::from))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let hide =
            |text: Cow<'a, str>, key| if text.contains(key) { text.replace(key, MASK).into() } else { text };
        self.0.iter().fold(text.into(), hide)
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
