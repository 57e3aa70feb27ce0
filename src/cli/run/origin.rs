//! The file that a run comes from.

use std::path::Path;
use std::sync::Arc;

use miette::Result;

use crate::cli::load::{Loaded, Reading};
use crate::ir::SiteId;
use crate::project::Settings;

#[derive(Debug)]
pub struct Origin<'a> {
    pub file: &'a Path,
    /// Present where they were read to check the workflow.
    settings: Option<Arc<Settings>>,
    name: String,
    /// For each site.
    lines: Vec<usize>,
}

impl<'a> Origin<'a> {
    pub fn written(file: &'a Path, loaded: &Loaded) -> Self {
        let lines = loaded.main().workflow.sites.iter().map(|site| loaded.source.line(site.span.start));
        let (settings, name) = (Some(loaded.settings.clone()), loaded.source.name().into());
        Self { file, settings, name, lines: lines.collect() }
    }

    /// A compiled machine or a checkpoint, which no longer knows where its nodes were written.
    pub fn stored(file: &'a Path) -> Self {
        Self { file, settings: None, name: String::new(), lines: Vec::new() }
    }

    pub fn settings(&self, reading: &Reading) -> Result<Arc<Settings>> {
        self.settings.clone().map_or_else(|| reading.settings(self.file), Ok)
    }

    /// Such as " at review.wf:3", or nothing.
    pub fn at(&self, site: Option<SiteId>) -> String {
        let line = site.and_then(|site| self.lines.get(site.index()));
        line.map(|line| format!(" at {}:{line}", self.name)).unwrap_or_default()
    }
}
