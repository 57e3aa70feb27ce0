//! Checks, fixes and renders one file.

use std::path::PathBuf;

use miette::Result;

use super::arguments::Arguments;
use crate::cli::{load, output};
use crate::diagnostic::{Finding, Severity};
use crate::project::baseline::{Entry, Tally};
use crate::project::files::{self, Unreadable};
use crate::project::walk::Found;
use crate::project::{Policy, Project, fixes, guarded};
use crate::report::Summary;
use crate::source::Source;

pub struct Job {
    path: PathBuf,
    /// Whether it is a failure for this file to be no workflow.
    is_required: bool,
    pub policy: Policy,
}

/// The default is that of a file that is passed over.
#[derive(Default)]
pub struct Outcome {
    /// Why a file that may be no workflow at all was not read.
    pub unread: Option<Unreadable>,
    /// The findings, rendered.
    pub report: String,
    /// A diff, or the fixed text of standard input.
    pub text: String,
    /// The findings, for a baseline that is being updated.
    pub entries: Option<Vec<Entry>>,
    pub summary: Summary,
    pub fails: bool,
}

impl Job {
    pub fn new(found: Found, project: &mut Project, arguments: &Arguments) -> Result<Self> {
        let stands_for = arguments.stdin_filename.as_ref().filter(|_| files::is_standard_input(&found.path));
        let policy = project.policy(stands_for.unwrap_or(&found.path))?;
        Ok(Self { path: found.path, is_required: found.is_named && !arguments.only_workflows, policy })
    }

    pub fn run(&self, arguments: &Arguments) -> Result<Outcome> {
        guarded(&self.path.to_string_lossy(), || self.run_unguarded(arguments))
    }

    fn run_unguarded(&self, arguments: &Arguments) -> Result<Outcome> {
        let is_excluded = !self.is_required && self.policy.is_excluded();
        let is_filter = arguments.wants_fixes() && !arguments.diff && files::is_standard_input(&self.path);
        if is_excluded && !is_filter {
            return Ok(Outcome::default());
        }
        let mut source = match self.read(arguments) {
            Err(why @ (Unreadable::TooLarge { .. } | Unreadable::NotUtf8 { .. }))
                if !(self.is_required || is_filter || self.is_wf()) =>
            {
                return Ok(Outcome { unread: Some(why), ..Outcome::default() });
            }
            read => read?,
        };
        let checked = if is_excluded { None } else { self.check(&source, arguments)? };
        let Some((mut findings, tally)) = checked else {
            if self.is_required {
                return Err(load::no_workflow(&source));
            }
            // What a filter prints takes the place of its input.
            let text = if is_filter { files::as_saved(&source, source.text()) } else { String::new() };
            return Ok(Outcome { text, ..Outcome::default() });
        };
        let summary = Summary { files: 1, known: tally.known, stale: tally.stale, ..Summary::default() };
        let mut outcome = Outcome { summary, ..Outcome::default() };
        if arguments.wants_fixes() {
            self.fix(&mut source, &mut findings, arguments, &mut outcome)?;
        }
        if arguments.update_baseline {
            outcome.entries = Some(findings.iter().map(|finding| Entry::of(&source, finding)).collect());
        } else {
            self.render(&source, &findings, arguments, &mut outcome);
        }
        Ok(outcome)
    }

    fn read(&self, arguments: &Arguments) -> Result<Source, Unreadable> {
        match &arguments.stdin_filename {
            Some(name) if files::is_standard_input(&self.path) => {
                files::read_standard_input(&name.to_string_lossy())
            }
            _ => files::read_source(&self.path),
        }
    }

    /// Any other file shows only by its content whether it is a workflow.
    fn is_wf(&self) -> bool {
        files::has_extension(&self.path, "wf")
    }

    fn check(&self, source: &Source, arguments: &Arguments) -> Result<Option<(Vec<Finding>, Tally)>> {
        let Some(mut findings) = self.policy.check(source)?.map(|checked| checked.findings) else {
            return Ok(None);
        };
        let tally = match arguments.update_baseline {
            true => Tally::default(),
            false => self.policy.subtract_baseline(source, &mut findings),
        };
        Ok(Some((findings, tally)))
    }

    fn fix(
        &self,
        source: &mut Source,
        findings: &mut Vec<Finding>,
        arguments: &Arguments,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let check = |source: &Source| Ok(self.check(source, arguments)?.map(|(findings, _)| findings));
        let fixed = fixes::fix_all(source, findings, arguments.unsafe_fixes, check)?;
        if arguments.diff {
            outcome.text = fixed.map(|fixed| fixes::diff(source, &fixed.source)).unwrap_or_default();
            return Ok(());
        }
        if let Some(fixed) = fixed {
            (*source, *findings, outcome.summary.fixed) = (fixed.source, fixed.findings, fixed.applied);
        }
        if files::is_standard_input(&self.path) {
            outcome.text = files::as_saved(source, source.text());
        } else if outcome.summary.fixed > 0 {
            files::replace(&self.path, files::as_saved(source, source.text()))?;
        }
        Ok(())
    }

    fn render(&self, source: &Source, findings: &[Finding], arguments: &Arguments, outcome: &mut Outcome) {
        let fail_on = self.policy.fail_on();
        let shows_notes = arguments.show_notes
            || arguments.format.is_data()
            || fail_on == Severity::Note
            || !self.policy.flags.select.is_empty();
        let is_shown = |finding: &&Finding| shows_notes || finding.severity > Severity::Note;
        for finding in findings {
            outcome.summary.count(finding, is_shown(&finding));
            outcome.fails |= finding.severity >= fail_on;
        }
        if !(arguments.diff || findings.is_empty()) {
            let in_colour = match arguments.reports_on_standard_error() {
                true => *output::ERROR_TAKES_COLOUR,
                false => *output::OUTPUT_TAKES_COLOUR,
            };
            outcome.report = arguments.format.render(source, findings.iter().filter(is_shown), in_colour);
        }
    }
}
