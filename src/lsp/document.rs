//! A file that the editor has open.

use std::path::PathBuf;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};
use miette::Result;
use rustc_hash::FxHashMap;

use super::places::Places;
use crate::check::Checked;
use crate::diagnostic::{Rule, Severity};
use crate::frontend::Index;
use crate::project::Policy;
use crate::project::files::{self, Unreadable};
use crate::source::{MAX_FILE_BYTES, Source, Span};

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// Where its settings are sought. A document that is not saved yet is in the working directory.
    pub path: PathBuf,
    pub source: Source,
    /// Whether its text or settings have changed since it was checked.
    pub is_outdated: bool,
    checked: Option<(Policy, Checked, FaultCounts)>,
    /// The names of the last text that parsed, for completion in the middle of an edit.
    last_whole: Option<(String, Index)>,
}

/// How many errors and warnings of each rule a text has, with those that the baseline holds.
pub type FaultCounts = FxHashMap<Rule, usize>;

/// A document that is a workflow, with all that a request needs of it.
pub struct View<'a> {
    pub source: &'a Source,
    pub places: Places<'a>,
    pub policy: &'a Policy,
    pub checked: &'a Checked,
    pub faults: &'a FaultCounts,
    pub last_whole: Option<&'a (String, Index)>,
}

impl Document {
    pub fn open(item: TextDocumentItem) -> Self {
        let mut path = item.uri.to_file_path().unwrap_or_else(|()| "untitled".into());
        if path.extension().is_none() && item.language_id.to_string() == "wf" {
            path.set_extension("wf");
        }
        let source = Source::new(path.to_string_lossy(), item.text);
        Self {
            uri: item.uri,
            version: item.version,
            path,
            source,
            is_outdated: true,
            checked: None,
            last_whole: None,
        }
    }

    pub fn change(&mut self, change: Change) {
        if let Some((_, checked, _)) = self.checked.take().filter(|(_, checked, _)| parses(checked)) {
            self.last_whole = Some((self.source.text().into(), checked.index));
        }
        let text = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let Span { start, end } = Places::new(&self.uri, &self.source).span(part.range);
                let old = self.source.text();
                files::as_saved(
                    &self.source,
                    &[&old[..start as usize], &part.text, &old[end as usize..]].concat(),
                )
            }
        };
        self.source = Source::new(self.source.name(), text);
        self.is_outdated = true;
    }

    pub fn check(&mut self, policy: Policy) -> Result<()> {
        (self.checked, self.is_outdated) = (None, false);
        if policy.is_excluded() {
            return Ok(());
        }
        if self.source.text().len() > MAX_FILE_BYTES {
            return Err(Unreadable::TooLarge { name: self.source.name().into() }.into());
        }
        let Some(mut checked) = policy.check(&self.source)? else { return Ok(()) };
        let mut faults = FaultCounts::default();
        for finding in checked.findings.iter().filter(|finding| finding.severity > Severity::Note) {
            *faults.entry(finding.rule).or_default() += 1;
        }
        policy.subtract_baseline(&self.source, &mut checked.findings);
        self.checked = Some((policy, checked, faults));
        Ok(())
    }

    pub fn view(&self) -> Option<View<'_>> {
        let (policy, checked, faults) = self.checked.as_ref()?;
        let last_whole = self.last_whole.as_ref().filter(|_| !parses(checked));
        Some(View {
            source: &self.source,
            places: Places::new(&self.uri, &self.source),
            policy,
            checked,
            faults,
            last_whole,
        })
    }
}

pub fn parses(checked: &Checked) -> bool {
    !checked.workflows.is_empty() && checked.findings.iter().all(|finding| finding.rule != Rule::Syntax)
}
