//! Where a run's nodes are written. A compiled machine or a checkpoint no longer knows.

use crate::cli::load::Loaded;
use crate::ir::SiteId;

#[derive(Debug, Default)]
pub struct Places {
    file: String,
    /// For each site.
    lines: Vec<usize>,
}

impl Places {
    pub fn of(loaded: &Loaded) -> Self {
        let lines = loaded.main().workflow.sites.iter().map(|site| loaded.source.line(site.span.start));
        Self { file: loaded.source.name().into(), lines: lines.collect() }
    }

    /// Such as " at review.wf:3", or nothing.
    pub fn at(&self, site: Option<SiteId>) -> String {
        let line = site.and_then(|site| self.lines.get(site.index()));
        line.map(|line| format!(" at {}:{line}", self.file)).unwrap_or_default()
    }
}
