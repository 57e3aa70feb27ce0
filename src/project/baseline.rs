//! The findings that a project has accepted for now, so that only new ones fail a check.
//!
//! A finding is known by its file, rule, node and underlined text: never by its line or wording.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use miette::{IntoDiagnostic, Result, WrapErr, ensure};
use serde::{Deserialize, Serialize};

use super::files;
use crate::diagnostic::Finding;
use crate::source::Source;

const VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    /// The canonical folder of `path`, from which the names of files count.
    root: PathBuf,
    files: BTreeMap<String, Vec<Entry>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    node: Option<String>,
    hash: String,
}

#[derive(Serialize, Deserialize)]
struct Saved<Files> {
    version: u32,
    files: Files,
}

/// How a file's findings stand to the baseline.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub known: usize,
    pub stale: usize,
}

impl Entry {
    pub fn of(source: &Source, finding: &Finding) -> Self {
        // Without its white space, the text outlasts a change of indentation or line breaks.
        let text: String = source.slice(finding.span).split_whitespace().collect();
        let hash = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        Self { rule: finding.rule.name().into(), node: finding.node.clone(), hash }
    }
}

impl Baseline {
    pub fn empty(path: &Path) -> Self {
        Self { path: path.into(), root: files::canonical(files::folder_of(path)), files: BTreeMap::new() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let source = files::read_source(path)?;
        let damaged = || format!("`{}` is not a baseline", source.name());
        let saved: Saved<Option<serde_json::Value>> =
            serde_json::from_str(source.text()).into_diagnostic().wrap_err_with(damaged)?;
        ensure!(
            saved.version == VERSION,
            help = "upgrade wfc, or delete the file and write it again with --update-baseline",
            "`{}` is a baseline of version {}, and this wfc reads version {VERSION}",
            source.name(),
            saved.version,
        );
        let files = serde_json::from_value(saved.files.unwrap_or_default())
            .into_diagnostic()
            .wrap_err_with(damaged)?;
        Ok(Self { files, ..Self::empty(path) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Takes out the findings that it holds for the file at the canonical `path`, one for each entry.
    pub fn subtract(&self, path: &Path, source: &Source, findings: &mut Vec<Finding>) -> Tally {
        let Some(entries) = self.files.get(&files::relative(&self.root, path)) else {
            return Tally::default();
        };
        let mut unmatched = BTreeMap::<_, usize>::new();
        for entry in entries {
            *unmatched.entry(entry.clone()).or_default() += 1;
        }
        let before = findings.len();
        findings.retain(|finding| match unmatched.get_mut(&Entry::of(source, finding)) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        });
        Tally { known: before - findings.len(), stale: unmatched.values().sum() }
    }

    /// Replaces what it holds for the file at the canonical `path`.
    pub fn set(&mut self, path: &Path, mut entries: Vec<Entry>) {
        entries.sort();
        self.files.insert(files::relative(&self.root, path), entries);
    }

    /// Writes it without the files that are clean or gone, and tells how many findings it holds.
    pub fn write(mut self) -> Result<usize> {
        self.files.retain(|name, entries| !entries.is_empty() && self.root.join(name).exists());
        let text = serde_json::to_string_pretty(&Saved { version: VERSION, files: &self.files })
            .into_diagnostic()?;
        files::replace(&self.path, text + "\n")?;
        Ok(self.files.values().map(Vec::len).sum())
    }
}
