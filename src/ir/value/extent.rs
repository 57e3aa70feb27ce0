//! How large a value may be. Parts are shared, so a short loop can build one that takes little
//! memory and could never be printed, compared or dropped.

use super::Value;

pub const MAX_TEXT_BYTES: usize = 64 << 20;
pub const MAX_LIST_ITEMS: usize = 4_000_000;
const MAX_BYTES: u64 = 1 << 30;
const MAX_DEPTH: u32 = 1_000;

pub fn text_fits(bytes: usize) -> Result<(), String> {
    if bytes <= MAX_TEXT_BYTES {
        Ok(())
    } else {
        Err(format!("a text grows past {} MB", MAX_TEXT_BYTES >> 20))
    }
}

pub fn list_fits(items: usize) -> Result<(), String> {
    if items <= MAX_LIST_ITEMS { Ok(()) } else { Err(format!("a list grows past {MAX_LIST_ITEMS} items")) }
}

/// The size of a value with no part shared.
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
            Value::Record(fields) => {
                let keys = fields.keys().map(|key| key.len() as u64).sum();
                Self { bytes: keys, depth: 0 }.with(fields.values())
            }
            _ => Self::default(),
        };
        Self { bytes: inner.bytes.saturating_add(size_of::<Value>() as u64), depth: inner.depth + 1 }
    }

    pub fn bytes(self) -> u64 {
        self.bytes
    }

    /// That of a collection after these are added to it.
    pub fn with<'a>(self, values: impl IntoIterator<Item = &'a Value>) -> Self {
        values.into_iter().map(Self::of).fold(self, |all, one| Self {
            bytes: all.bytes.saturating_add(one.bytes),
            depth: all.depth.max(one.depth),
        })
    }

    /// That of a collection after these are taken from it. The depth may be too great.
    pub(super) fn without(self, values: &[Value]) -> Self {
        Self { bytes: self.bytes.saturating_sub(Self::default().with(values).bytes), ..self }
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
