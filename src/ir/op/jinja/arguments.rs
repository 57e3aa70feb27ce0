//! The arguments of a filter, test or method, by position or by name.

use crate::ir::{Record, Value};

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub positional: &'a [Value],
    keywords: &'a [String],
    keyword_values: &'a [Value],
}

impl<'a> Arguments<'a> {
    /// The last of `values` belong to the `keywords`.
    pub fn new(values: &'a [Value], keywords: &'a [String]) -> Self {
        let (positional, keyword_values) = values.split_at(values.len() - keywords.len());
        Self { positional, keywords, keyword_values }
    }

    pub fn positional(values: &'a [Value]) -> Self {
        Self::new(values, &[])
    }

    pub fn named(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.keywords.iter().map(String::as_str).zip(self.keyword_values)
    }

    pub fn record_of_named(self) -> Record {
        self.named().map(|(name, value)| (name.to_owned(), value.clone())).collect()
    }

    pub fn without_first(self, count: usize) -> Self {
        Self { positional: self.positional.get(count..).unwrap_or(&[]), ..self }
    }

    pub fn get(self, position: usize, name: &str) -> Option<&'a Value> {
        self.positional.get(position).or_else(|| Some(self.named().find(|(key, _)| *key == name)?.1))
    }

    pub fn required(self, position: usize, name: &str) -> Result<&'a Value, String> {
        self.get(position, name).ok_or_else(|| format!("the argument `{name}` is missing"))
    }

    /// An argument whose default is `None`.
    pub fn given(self, position: usize, name: &str) -> Option<&'a Value> {
        self.get(position, name).filter(|value| **value != Value::Null)
    }

    pub fn flag(self, position: usize, name: &str) -> bool {
        self.get(position, name).is_some_and(Value::is_truthy)
    }

    pub fn integer(self, position: usize, name: &str, default: i64) -> Result<i64, String> {
        self.given(position, name).map_or(Ok(default), |value| {
            value.as_int().ok_or_else(|| format!("`{name}` must be an integer, not {}", value.kind()))
        })
    }

    /// An integer argument, of which a negative one counts as zero.
    pub fn count(self, position: usize, name: &str, default: i64) -> Result<usize, String> {
        Ok(usize::try_from(self.integer(position, name, default)?).unwrap_or(0))
    }
}

pub(super) fn text(value: &Value) -> Result<&str, String> {
    value.as_str().ok_or_else(|| format!("expected text, found {}", value.kind()))
}
