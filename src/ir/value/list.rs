//! A shared list that grows at its end and shrinks at either end in constant time.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::Value;

/// A window on shared items, so that `pending = pending[1:]` in a loop stays linear.
#[derive(Clone, Debug, Default)]
pub struct List {
    items: Arc<Vec<Value>>,
    start: u32,
    end: u32,
}

impl List {
    /// The part in `range`, which must lie within the list.
    pub fn part(&self, range: Range<usize>) -> Self {
        let (start, end) = (self.start + range.start as u32, self.start + range.end as u32);
        Self { items: self.items.clone(), start, end }
    }

    pub(super) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.items) > 1
    }

    /// Appends in place where nothing else holds the items.
    pub fn extend(&mut self, more: &[Value]) {
        match Arc::get_mut(&mut self.items) {
            Some(items) => {
                items.truncate(self.end as usize);
                items.extend_from_slice(more);
                self.end = items.len() as u32;
            }
            None => *self = [&self[..], more].concat().into(),
        }
    }
}

impl From<Vec<Value>> for List {
    fn from(items: Vec<Value>) -> Self {
        Self { start: 0, end: items.len() as u32, items: Arc::new(items) }
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items[self.start as usize..self.end as usize]
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}
