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

#[derive(Default)]
pub struct Outcome {
    /// The findings, rendered.
    pub report: String,
    /// A diff, or the fixed text of standard input.
    pub text: String,
    /// The findings, for a baseline that is being updated.
    pub entries: Vec<Entry>,
    pub summary: Summary,
    pub fails: bool,
}

impl Job {
    /// `None` for a file that the settings exclude.
    pub fn new(found: Found, project: &mut Project, arguments: &Arguments) -> Result<Option<Self>> {
        let stands_for = arguments.stdin_filename.as_ref().filter(|_| files::is_standard_input(&found.path));
        let policy = project.policy(stands_for.unwrap_or(&found.path))?;
        let is_required = found.is_named && !arguments.only_workflows;
        Ok((is_required || !policy.is_excluded()).then_some(Self { path: found.path, is_required, policy }))
    }

    /// `None` for a file that is passed over.
    pub fn run(&self, arguments: &Arguments) -> Result<Option<Outcome>> {
        guarded(&self.path.to_string_lossy(), || self.run_unguarded(arguments))
    }

    fn run_unguarded(&self, arguments: &Arguments) -> Result<Option<Outcome>> {
        let Some(mut source) = self.read(arguments)? else { return Ok(None) };
        let Some((mut findings, tally)) = self.check(&source, arguments)? else {
            return if self.is_required { Err(load::no_workflow(&source)) } else { Ok(None) };
        };
        let summary = Summary { files: 1, known: tally.known, stale: tally.stale, ..Summary::default() };
        let mut outcome = Outcome { summary, ..Outcome::default() };
        if arguments.wants_fixes() {
            self.fix(&mut source, &mut findings, arguments, &mut outcome)?;
        }
        if arguments.update_baseline {
            outcome.entries = findings.iter().map(|finding| Entry::of(&source, finding)).collect();
        } else {
            self.render(&source, &findings, arguments, &mut outcome);
        }
        Ok(Some(outcome))
    }

    fn read(&self, arguments: &Arguments) -> Result<Option<Source>> {
        let read = match &arguments.stdin_filename {
            Some(name) if files::is_standard_input(&self.path) => {
                files::read_standard_input(&name.to_string_lossy())
            }
            _ => files::read_source(&self.path),
        };
        match read {
            Err(why @ Unreadable::TooLarge { .. }) if !self.is_required => {
                output::tell_warning(&format!("{why}, so it is passed over"));
                Ok(None)
            }
            Err(Unreadable::NotUtf8 { name, source })
                if !self.is_required && !self.looks_like_workflow(&name, source.as_bytes()) =>
            {
                Ok(None)
            }
            read => Ok(Some(read?)),
        }
    }

    /// The marker keys of every format are ASCII, so they show in whatever encoding.
    fn looks_like_workflow(&self, name: &str, bytes: &[u8]) -> bool {
        let ascii: String =
            bytes.iter().filter(|byte| (1..128).contains(*byte)).map(|&byte| byte as char).collect();
        !matches!(self.policy.check(&Source::new(name, ascii)), Ok(None))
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
                true => output::takes_colour(&std::io::stderr()),
                false => output::takes_colour(&std::io::stdout()),
            };
            outcome.report = arguments.format.render(source, findings.iter().filter(is_shown), in_colour);
        }
    }
}
