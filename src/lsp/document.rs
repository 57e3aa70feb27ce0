//! A file that the editor has open.

use std::path::PathBuf;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};
use miette::Result;

use super::places::Places;
use crate::check::Checked;
use crate::diagnostic::Rule;
use crate::frontend::Index;
use crate::project::{Policy, files};
use crate::source::{MAX_FILE_BYTES, Source, Span};

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// Where its settings are sought. A document that is not saved yet is in the working directory.
    pub path: PathBuf,
    pub source: Source,
    /// Whether its text or settings have changed since it was checked.
    pub is_outdated: bool,
    checked: Option<(Policy, Checked)>,
    /// The names of the last text that parsed, for completion in the middle of an edit.
    last_whole: Option<(String, Index)>,
}

/// A document that is a workflow, with all that a request needs of it.
pub struct View<'a> {
    pub source: &'a Source,
    pub places: Places<'a>,
    pub policy: &'a Policy,
    pub checked: &'a Checked,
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
        if let Some((_, checked)) = self.checked.take().filter(|(_, checked)| parses(checked)) {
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
        if !policy.is_excluded() && self.source.text().len() <= MAX_FILE_BYTES {
            self.checked = check(&policy, &self.source)?.map(|checked| (policy, checked));
        }
        Ok(())
    }

    pub fn view(&self) -> Option<View<'_>> {
        let (policy, checked) = self.checked.as_ref()?;
        let last_whole = self.last_whole.as_ref().filter(|_| !parses(checked));
        Some(View {
            source: &self.source,
            places: Places::new(&self.uri, &self.source),
            policy,
            checked,
            last_whole,
        })
    }
}

/// What the command line would find.
pub fn check(policy: &Policy, source: &Source) -> Result<Option<Checked>> {
    let mut checked = policy.check(source)?;
    if let Some(checked) = &mut checked {
        policy.subtract_baseline(source, &mut checked.findings);
    }
    Ok(checked)
}

pub fn parses(checked: &Checked) -> bool {
    !checked.workflows.is_empty() && checked.findings.iter().all(|finding| finding.rule != Rule::Syntax)
}
