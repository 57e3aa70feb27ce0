//! Numbered slots that are reused, and that read back from JSON with the same numbers.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Slab<T> {
    slots: Vec<Option<T>>,
    free: Vec<usize>,
}

const IN_USE: &str = "a slot is freed only once nothing refers to it";

impl<T> Slab<T> {
    pub fn new() -> Self {
        Self { slots: Vec::new(), free: Vec::new() }
    }

    /// Stores what `make` builds from the number that it will have.
    pub fn insert(&mut self, make: impl FnOnce(usize) -> T) -> usize {
        let number = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.slots[number] = Some(make(number));
        number
    }

    pub fn remove(&mut self, number: usize) -> T {
        self.free.push(number);
        self.slots[number].take().expect(IN_USE)
    }
}

impl<T> Index<usize> for Slab<T> {
    type Output = T;

    fn index(&self, number: usize) -> &T {
        self.slots[number].as_ref().expect(IN_USE)
    }
}

impl<T> IndexMut<usize> for Slab<T> {
    fn index_mut(&mut self, number: usize) -> &mut T {
        self.slots[number].as_mut().expect(IN_USE)
    }
}
