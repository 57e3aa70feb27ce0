//! `wfc fmt`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use miette::{Result, miette};

use super::{FAILURE, FINDINGS, output};
use crate::diagnostic::words;
use crate::frontend::wf;
use crate::project::walk::walk;
use crate::project::{files, fixes};
use crate::report::terminal;
use crate::source::Source;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  wfc fmt\n  wfc fmt --check workflows/\n  wfc fmt - < draft.wf")]
pub struct Arguments {
    /// Files or folders; `-` formats standard input to standard output
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write nothing; name the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// As --check, but show the changes
    #[arg(long)]
    diff: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Unchanged,
    Changed,
    HasErrors,
}

pub fn main(arguments: Arguments) -> Result<ExitCode> {
    let (found, mut failures) = walk(&arguments.paths, &["wf"]);
    let mut outcomes = Vec::new();
    for file in &found {
        match arguments.format(&file.path) {
            Ok(outcome) => outcomes.push(outcome),
            Err(failure) => failures.push(failure),
        }
    }
    failures.iter().for_each(output::tell_failure);
    let is_filter = found.iter().all(|file| files::is_standard_input(&file.path));
    if found.is_empty() && failures.is_empty() {
        output::tell_warning("found no .wf file to format");
    } else if !is_filter && !outcomes.is_empty() {
        output::tell(arguments.summary(&outcomes));
    }
    let falls_short = outcomes.contains(&Outcome::HasErrors)
        || arguments.only_looks() && outcomes.contains(&Outcome::Changed);
    Ok(match (failures.is_empty(), falls_short) {
        (false, _) => ExitCode::from(FAILURE),
        (true, true) => ExitCode::from(FINDINGS),
        (true, false) => ExitCode::SUCCESS,
    })
}

impl Arguments {
    fn only_looks(&self) -> bool {
        self.check || self.diff
    }

    fn format(&self, path: &Path) -> Result<Outcome> {
        let (source, is_standard_input) = (files::read_source(path)?, files::is_standard_input(path));
        if !is_standard_input && !wf::is_wf(&source) {
            return Err(miette!(help = "only .wf is formatted", "`{}` is not a .wf file", source.name()));
        }
        let text = match wf::format(&source) {
            Ok(text) => text,
            Err(errors) => {
                output::tell_findings(&source, &errors);
                return Ok(Outcome::HasErrors);
            }
        };
        let is_changed = text != source.text();
        if is_standard_input && !self.only_looks() {
            output::print_verbatim(&files::as_saved(&source, &text))?;
        } else if is_changed && self.diff {
            output::print_verbatim(&fixes::diff(&source, &Source::new(source.name(), text)))?;
        } else if is_changed && self.check {
            output::print(format!("Would format {}\n", terminal::one_line(source.name())))?;
        } else if is_changed {
            files::replace(path, files::as_saved(&source, &text))?;
        }
        Ok(if is_changed { Outcome::Changed } else { Outcome::Unchanged })
    }

    fn summary(&self, outcomes: &[Outcome]) -> String {
        let changed = if self.only_looks() { "would be formatted" } else { "formatted" };
        let wording = [
            (Outcome::Changed, changed),
            (Outcome::Unchanged, "already formatted"),
            (Outcome::HasErrors, "left for syntax errors"),
        ];
        let parts = wording.into_iter().filter_map(|(outcome, words)| {
            let count = outcomes.iter().filter(|each| **each == outcome).count();
            (count > 0).then(|| format!("{} {words}", words::count(count, "file")))
        });
        parts.collect::<Vec<_>>().join(", ") + ".\n"
    }
}
