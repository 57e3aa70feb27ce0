//! A shared list that grows at its end and shrinks at either end in constant time.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::{Extent, Value, list_fits};

/// A window on shared items, so that `pending = pending[1:]` in a loop stays linear.
#[derive(Clone, Debug, Default)]
pub struct List {
    items: Arc<Items>,
    start: u32,
    end: u32,
}

#[derive(Debug, Default)]
struct Items {
    values: Vec<Value>,
    extent: Extent,
}

impl List {
    /// Gathers values up to the first failure, or until the list would be too large.
    pub fn gather(all: impl IntoIterator<Item = Result<Value, String>>) -> Result<Self, String> {
        let mut items = Items::default();
        for value in all {
            let value = value?;
            items.extent = items.extent.with([&value]);
            items.extent.fits()?;
            items.values.push(value);
            list_fits(items.values.len())?;
        }
        Ok(items.into())
    }

    /// The part in `range`, which must lie within the list.
    pub fn part(&self, range: Range<usize>) -> Self {
        // A short part stands alone, so that it does not count as large as the whole.
        if range.len() <= self.items.values.len() / 2 {
            return self[range].to_vec().into();
        }
        let (start, end) = (self.start + range.start as u32, self.start + range.end as u32);
        Self { items: self.items.clone(), start, end }
    }

    /// A part of another list has none.
    pub(super) fn address(&self) -> Option<usize> {
        (self.len() == self.items.values.len()).then(|| Arc::as_ptr(&self.items).addr())
    }

    /// That of all the items which it shares.
    pub(super) fn extent(&self) -> Extent {
        self.items.extent
    }

    /// Appends in place where nothing else holds the items. A failure leaves it as it was.
    pub fn extend(&mut self, more: &[Value]) -> Result<(), String> {
        list_fits(self.len() + more.len())?;
        let Some(Items { values, extent }) = Arc::get_mut(&mut self.items) else {
            let longer = Self::from([&self[..], more].concat());
            return longer.extent().fits().map(|()| *self = longer);
        };
        let grown = extent.without(&values[self.end as usize..]).with(more);
        grown.fits()?;
        values.truncate(self.end as usize);
        values.extend_from_slice(more);
        (self.end, *extent) = (values.len() as u32, grown);
        Ok(())
    }

    /// As [`Self::extend`], but in place too where some of `others` are all that else holds the items.
    /// Each of those stays the same window on them.
    pub fn extend_beside(&mut self, more: &[Value], others: &mut [Value]) -> Result<(), String> {
        if Arc::strong_count(&self.items) == 1 || self.len() < others.len() {
            return self.extend(more);
        }
        let mut holders = Vec::new();
        for other in others {
            match other {
                Value::List(list) if Arc::ptr_eq(&list.items, &self.items) && list.end <= self.end => {
                    holders.push(list)
                }
                _ => {}
            }
        }
        if holders.len() + 1 < Arc::strong_count(&self.items) {
            return self.extend(more);
        }
        holders.iter_mut().for_each(|holder| holder.items = Arc::default());
        let extended = self.extend(more);
        holders.iter_mut().for_each(|holder| holder.items = self.items.clone());
        extended
    }
}

impl From<Items> for List {
    fn from(items: Items) -> Self {
        Self { start: 0, end: items.values.len() as u32, items: Arc::new(items) }
    }
}

impl From<Vec<Value>> for List {
    fn from(values: Vec<Value>) -> Self {
        Items { extent: Extent::default().with(&values), values }.into()
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items.values[self.start as usize..self.end as usize]
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_holders_keep_their_items_and_cause_no_copy() {
        let mut list = List::from(vec![1.into(), 2.into(), 3.into()]);
        let mut others = [Value::List(list.clone()), Value::List(list.part(1..3))];
        let items = Arc::as_ptr(&list.items);
        list.extend_beside(&[4.into()], &mut others).unwrap();
        assert_eq!(Arc::as_ptr(&list.items), items);

        let Value::List(mut shorter) = std::mem::replace(&mut others[0], Value::List(list)) else { panic!() };
        shorter.extend_beside(&[5.into()], &mut others).unwrap();
        assert_eq!(Value::from(others.to_vec()).to_json(), "[[1,2,3,4],[2,3]]");
        assert_eq!(Value::List(shorter).to_json(), "[1,2,3,5]");
    }
}
