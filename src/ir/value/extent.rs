//! How large a value is when written out. Parts are shared, so a short loop can build one that
//! takes little memory and could never be printed, compared or dropped.

use super::Value;

const MAX_BYTES: u64 = 1 << 30;
const MAX_DEPTH: u32 = 1_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    bytes: u64,
    depth: u32,
}

impl Extent {
    /// A list knows its own, so the time goes only to the records outside any list.
    pub fn of(value: &Value) -> Self {
        let inner = match value {
            Value::Str(text) => Self { bytes: text.len() as u64, depth: 0 },
            Value::List(items) => items.extent(),
            Value::Record(fields) => Self::default().with(fields.values()),
            _ => Self::default(),
        };
        Self { bytes: inner.bytes.saturating_add(size_of::<Value>() as u64), depth: inner.depth + 1 }
    }

    /// That of a collection after these are added to it.
    pub fn with<'a>(self, values: impl IntoIterator<Item = &'a Value>) -> Self {
        values.into_iter().map(Self::of).fold(self, |all, one| Self {
            bytes: all.bytes.saturating_add(one.bytes),
            depth: all.depth.max(one.depth),
        })
    }

    pub fn fits(self) -> Result<(), String> {
        if self.depth > MAX_DEPTH {
            Err(format!("a value nests deeper than {MAX_DEPTH} levels"))
        } else if self.bytes > MAX_BYTES {
            Err(format!("a value grows past {} GB", MAX_BYTES >> 30))
        } else {
            Ok(())
        }
    }
}
