//! The flags of `wfc check`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use miette::{Result, ensure};

use crate::cli::load::Reading;
use crate::diagnostic::{Rule, Severity};
use crate::project::baseline::Baseline;
use crate::project::settings::rule_named;
use crate::project::{Flags, files};
use crate::report::Format;

const SEVERITIES: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Note];

const EXAMPLES: &str = "\
Examples:
  wfc check                                  every workflow under this folder
  wfc check support.yml --tools tools.json   one file, with its calls held against a catalog
  wfc check --unsafe-fixes --diff            what the fixes would change
  wfc check --format sarif > wfc.sarif       a report for code scanning

Exit status: 0 fine; 1 findings at or above --fail-on; 2 a file could not be checked.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Report a workflow that can make more model calls than this
    #[arg(long, value_name = "N")]
    max_model_calls: Option<u64>,
    /// The path that standard input stands for, in findings and in settings
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,
    /// Pass over a named file that is excluded or no workflow, as in a folder
    #[arg(long)]
    pub only_workflows: bool,

    /// How to print findings
    #[arg(long, value_enum, default_value_t, help_heading = "Findings")]
    pub format: Format,
    /// Report only these rules
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', value_parser = rule_named, help_heading = "Findings")]
    select: Vec<Rule>,
    /// Do not report these rules
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', value_parser = rule_named, help_heading = "Findings")]
    ignore: Vec<Rule>,
    /// The lowest level that gives exit status 1 [default: warning]
    #[arg(long, value_name = "LEVEL", value_parser = severity(), help_heading = "Findings")]
    fail_on: Option<Severity>,
    /// Print notes, which are otherwise only counted
    #[arg(long, help_heading = "Findings")]
    pub show_notes: bool,
    /// Leave out the findings that this file holds
    #[arg(long, value_name = "FILE", help_heading = "Findings")]
    baseline: Option<PathBuf>,
    /// Write the present findings to the baseline instead of printing them
    #[arg(long, conflicts_with_all = ["select", "ignore", "diff"], help_heading = "Findings")]
    pub update_baseline: bool,

    /// Apply the fixes that keep the meaning
    #[arg(long, help_heading = "Fixes")]
    fix: bool,
    /// Apply also the fixes that choose a meaning, such as a close name or a cap on a loop
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,
    /// Print the fixes as a diff, and change no file
    #[arg(long, help_heading = "Fixes")]
    pub diff: bool,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(SEVERITIES.map(Severity::name)).try_map(|name| {
        SEVERITIES.into_iter().find(|severity| severity.name() == name).ok_or("no such level")
    })
}

impl Arguments {
    pub fn flags(&self) -> Result<Flags> {
        let mut flags = Flags {
            select: self.select.clone(),
            ignore: self.ignore.clone(),
            fail_on: self.fail_on,
            baseline: self.read_baseline()?,
            ..self.reading.flags()?
        };
        flags.options.max_model_calls = self.max_model_calls;
        Ok(flags)
    }

    fn read_baseline(&self) -> Result<Option<Baseline>> {
        let Some(path) = &self.baseline else { return Ok(None) };
        if path.exists() {
            return Baseline::read(path).map(Some);
        }
        ensure!(
            self.update_baseline,
            help = "write it with --update-baseline",
            "there is no baseline `{}`",
            path.display()
        );
        Ok(Some(Baseline::empty(path)))
    }

    pub fn wants_fixes(&self) -> bool {
        self.fix || self.unsafe_fixes || self.diff
    }

    /// Whether standard output is taken by a diff, or by the fixed text of standard input.
    pub fn reports_on_standard_error(&self) -> bool {
        self.diff || (self.wants_fixes() && self.paths.iter().any(|path| files::is_standard_input(path)))
    }
}
