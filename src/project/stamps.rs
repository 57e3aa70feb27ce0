//! Remembers the files that settings were read from, or sought at, to tell when they change.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

/// When a file was last written, and its size; `None` where there is no file.
type Stamp = Option<(Option<SystemTime>, u64)>;

#[derive(Debug, Default)]
pub struct Stamps(FxHashMap<PathBuf, Stamp>);

impl Stamps {
    /// Remembers how the file is now, and tells whether it exists.
    pub fn note(&mut self, path: &Path) -> bool {
        self.0.entry(path.into()).or_insert_with(|| stamp(path)).is_some()
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, noted)| stamp(path) != *noted)
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
    Some((metadata.modified().ok(), metadata.len()))
}
