//! From a file to the IR. Everything that one platform does oddly ends here.

pub mod code;
mod copies;
pub mod dify;
pub mod elitea;
pub mod flowise;
pub mod index;
pub mod javascript;
pub mod jinja;
pub mod python;
mod request;
pub mod tree;
pub mod wf;

use crate::diagnostic::Finding;
use crate::ir::{Catalog, Value, Workflow};
use crate::source::Source;
pub use index::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Wf,
    Elitea,
    Dify,
    Flowise,
}

/// What a front end knows beside the file.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub catalog: Catalog,
    /// The `$options` of a replies file, which stand in for settings of the platform; else unset.
    pub options: Value,
    /// Whether to fill [`Document::index`], which only an editor needs.
    pub wants_index: bool,
}

/// A file that is a workflow, however broken.
#[derive(Debug)]
pub struct Document {
    pub format: Format,
    /// The first is the one that runs. There is none if the file does not parse.
    pub workflows: Vec<Workflow>,
    /// The faults that need no analysis.
    pub findings: Vec<Finding>,
    pub index: Index,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wf => ".wf",
            Self::Elitea => "ELITEA",
            Self::Dify => "Dify",
            Self::Flowise => "Flowise",
        }
    }
}

impl Document {
    pub fn new(format: Format) -> Self {
        Self { format, workflows: Vec::new(), findings: Vec::new(), index: Index::default() }
    }
}

/// Reads a file in whichever format its content shows, or gives `None` if it is no workflow.
///
/// Each reader first looks for its marker keys, and passes at once on a file that lacks them.
pub fn read(source: &Source, context: &Context) -> Option<Document> {
    if source.has_extension("wf") {
        return wf::read(source, context);
    }
    [flowise::read, dify::read, elitea::read, wf::read].iter().find_map(|read| read(source, context))
}
