//! Output formats.
//!
//! Findings are rendered one file at a time, so that a run over many files holds none of them for long.

pub mod cost;
mod excerpt;
mod github;
mod json;
pub mod ruler;
mod sarif;
mod summary;
pub mod terminal;
pub mod text;

use crate::diagnostic::Finding;
use crate::source::Source;
use ruler::{Ruler, Unit};
pub use summary::Summary;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with the lines that cause it
    #[default]
    Full,
    /// One line a finding
    Concise,
    /// An array of findings, notes included
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl Format {
    /// Whether a program reads it, and so gets the notes too and no summary.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Json | Self::Sarif)
    }

    /// What comes before the first file's findings.
    pub fn opening(self) -> String {
        match self {
            Self::Json => "[".into(),
            Self::Sarif => sarif::opening(),
            _ => String::new(),
        }
    }

    /// What comes between two findings, and so between those of two files.
    pub fn separator(self) -> &'static str {
        if self.is_data() { "," } else { "" }
    }

    /// What comes last. `failures` tells of the files that could not be checked.
    pub fn closing(self, has_findings: bool, failures: &[String]) -> String {
        match self {
            Self::Json if has_findings => "\n]\n".into(),
            Self::Json => "]\n".into(),
            Self::Sarif => sarif::closing(failures),
            Self::Github => failures.iter().map(|failure| github::failure(failure)).collect(),
            Self::Full | Self::Concise => String::new(),
        }
    }

    pub fn render<'a>(
        self,
        source: &Source,
        findings: impl IntoIterator<Item = &'a Finding>,
        in_colour: bool,
    ) -> String {
        let ruler = Ruler::new(source, Unit::Character);
        let rendered = findings.into_iter().map(|finding| match self {
            Self::Full => text::full(&ruler, finding, in_colour),
            Self::Concise => text::concise(&ruler, finding, in_colour),
            Self::Json => format!("\n  {}", json::finding(&ruler, finding)),
            Self::Sarif => format!("\n{}", sarif::result(&ruler, finding)),
            Self::Github => github::annotation(&ruler, finding),
        });
        rendered.collect::<Vec<_>>().join(self.separator())
    }
}

/// A failure of `wfc` itself and its causes, as one sentence.
pub fn describe(failure: &miette::Report) -> String {
    failure.chain().map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
