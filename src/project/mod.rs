//! Files on disk: finding them, settings, ignores, baselines and fixes.

pub mod baseline;
pub mod catalogs;
pub mod files;
pub mod fixes;
pub mod ignores;
mod policy;
pub mod settings;
pub mod side_files;
mod stamps;
pub mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use miette::Result;
use rustc_hash::FxHashMap;

pub use policy::{Flags, Policy, guarded};
pub use settings::Settings;
use stamps::Stamps;

/// Finds the settings of each file, and reads each `wfc.toml` once.
#[derive(Default)]
pub struct Project {
    flags: Arc<Flags>,
    /// By folder as it was given: its canonical path, and its settings.
    folders: FxHashMap<PathBuf, (PathBuf, Arc<Settings>)>,
    loaded: FxHashMap<Option<PathBuf>, Arc<Settings>>,
    stamps: Stamps,
}

impl Project {
    pub fn new(flags: Flags) -> Self {
        Self { flags: Arc::new(flags), ..Self::default() }
    }

    /// Forgets all settings if a file that they came from has changed, and tells whether one has.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.stamps.have_changed();
        if has_changed {
            *self = Self { flags: self.flags.clone(), ..Self::default() };
        }
        has_changed
    }

    /// How to check the file at `path` as if there were no settings.
    pub fn plain_policy(&self, path: &Path) -> Policy {
        Policy { path: path.into(), settings: Arc::default(), flags: self.flags.clone() }
    }

    /// How to check the file at `path`, which need not exist.
    pub fn policy(&mut self, path: &Path) -> Result<Policy> {
        let folder = files::folder_of(path);
        if !self.folders.contains_key(folder) {
            let canonical = files::canonical(folder);
            let settings = self.settings_in(&canonical)?;
            self.folders.insert(folder.into(), (canonical, settings));
        }
        let (canonical, settings) = &self.folders[folder];
        let path = canonical.join(path.file_name().unwrap_or_default());
        Ok(Policy { path, settings: settings.clone(), flags: self.flags.clone() })
    }

    /// `--config`, else the nearest `wfc.toml` above the folder, else above the working directory.
    fn settings_in(&mut self, folder: &Path) -> Result<Arc<Settings>> {
        let mut nearest = |folder: &Path| {
            folder.ancestors().map(|each| each.join(settings::FILE_NAME)).find(|file| self.stamps.note(file))
        };
        let file = (self.flags.config.clone())
            .or_else(|| nearest(folder))
            .or_else(|| nearest(&std::env::current_dir().ok()?));
        if let Some(settings) = self.loaded.get(&file) {
            return Ok(settings.clone());
        }
        let settings = match &file {
            Some(file) => Arc::new(Settings::read(file, &mut self.stamps)?),
            None => Arc::default(),
        };
        self.loaded.insert(file, settings.clone());
        Ok(settings)
    }
}
