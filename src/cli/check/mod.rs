//! `wfc check`

mod arguments;
mod job;

use std::process::ExitCode;

use miette::{Report, Result, miette};
use rayon::prelude::*;

use super::{FAILURE, FINDINGS, output};
use crate::check::STACK_BYTES;
use crate::diagnostic::words;
use crate::project::baseline::Baseline;
use crate::project::walk::{WORKFLOW_EXTENSIONS, walk};
use crate::project::{Project, files};
use crate::report::{self, Summary, terminal};
pub use arguments::Arguments;
use job::{Job, Outcome};

/// How many files are checked before their findings are printed. Memory grows with this, and the time
/// that threads wait for each other shrinks.
const BATCH: usize = 512;

pub fn main(arguments: Arguments) -> Result<ExitCode> {
    let mut project = Project::new(arguments.flags()?);
    let (found, failures) = walk(&arguments.paths, WORKFLOW_EXTENSIONS);
    let jobs = found.into_iter().map(|found| Job::new(found, &mut project, &arguments));
    let jobs: Vec<_> = jobs.collect::<Result<_>>()?;
    let baseline = arguments.update_baseline.then(|| baseline_to_update(&mut project)).transpose()?;
    let mut run = Run::start(&arguments, baseline)?;
    failures.iter().for_each(|failure| run.fail(failure));
    // One file needs no threads, and where none can be had, this one does the work.
    let pool = (jobs.len() > 1)
        .then(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).use_current_thread().build().ok())
        .flatten();
    for batch in jobs.chunks(BATCH) {
        let check = |job: &Job| job.run(&arguments);
        let outcomes: Vec<_> = match &pool {
            Some(pool) => pool.install(|| batch.par_iter().with_max_len(1).map(check).collect()),
            None => batch.iter().map(check).collect(),
        };
        for (job, outcome) in batch.iter().zip(outcomes) {
            match outcome {
                Ok(outcome) => run.take(job, outcome)?,
                Err(failure) => run.fail(&failure),
            }
        }
    }
    run.finish()
}

/// That of `--baseline`, else that of the working directory's settings.
fn baseline_to_update(project: &mut Project) -> Result<Baseline> {
    let policy = project.policy("-".as_ref())?;
    let named = policy.settings.table.baseline.as_ref().map(|name| policy.settings.root().join(name));
    policy.baseline().cloned().or_else(|| named.as_deref().map(Baseline::empty)).ok_or_else(|| {
        miette!(
            help = "pass --baseline FILE, or set `baseline` in wfc.toml",
            "there is no baseline to update"
        )
    })
}

/// Prints each file's outcome in turn, and keeps only the totals.
struct Run<'a> {
    arguments: &'a Arguments,
    /// The baseline that is being updated.
    baseline: Option<Baseline>,
    summary: Summary,
    failures: Vec<String>,
    has_printed: bool,
    has_failing_findings: bool,
}

impl<'a> Run<'a> {
    fn start(arguments: &'a Arguments, baseline: Option<Baseline>) -> Result<Self> {
        let run = Self {
            arguments,
            baseline,
            summary: Summary::default(),
            failures: Vec::new(),
            has_printed: false,
            has_failing_findings: false,
        };
        run.report(&arguments.format.opening())?;
        Ok(run)
    }

    fn take(&mut self, job: &Job, outcome: Outcome) -> Result<()> {
        if let Some(why) = outcome.unread {
            output::tell_warning(&format!("{why}, so it is passed over"));
        }
        if !outcome.text.is_empty() {
            output::print_verbatim(&outcome.text)?;
        }
        if !outcome.report.is_empty() {
            let separator = if self.has_printed { self.arguments.format.separator() } else { "" };
            self.report(&[separator, &outcome.report].concat())?;
            self.has_printed = true;
        }
        if let (Some(baseline), Some(entries)) = (&mut self.baseline, outcome.entries) {
            baseline.set(&job.policy.path, entries);
        }
        self.summary += outcome.summary;
        self.has_failing_findings |= outcome.fails;
        Ok(())
    }

    fn fail(&mut self, failure: &Report) {
        output::tell_failure(failure);
        self.failures.push(report::describe(failure));
    }

    fn report(&self, text: &str) -> Result<()> {
        if self.arguments.reports_on_standard_error() {
            output::tell(text);
            return Ok(());
        }
        // JSON may hold controls beyond ASCII as they are; the other formats hold only our colours.
        if self.arguments.format.is_data() { output::print_verbatim(text) } else { output::print(text) }
    }

    fn finish(self) -> Result<ExitCode> {
        self.report(&self.arguments.format.closing(self.has_printed, &self.failures))?;
        if self.summary.files == 0 && self.failures.is_empty() && !self.arguments.only_workflows {
            output::tell_warning("found no workflow to check");
        }
        if let Some(baseline) = self.baseline {
            let name = files::from_here(&files::canonical(baseline.path()));
            let findings = words::count(baseline.write()?, "finding");
            output::tell(format!("Wrote {findings} to {}.\n", terminal::one_line(&name)));
        } else if self.summary.files > 0 && !self.arguments.format.is_data() {
            output::tell(self.summary.to_string());
        }
        Ok(match (self.failures.is_empty(), self.has_failing_findings) {
            (false, _) => ExitCode::from(FAILURE),
            (true, true) => ExitCode::from(FINDINGS),
            (true, false) => ExitCode::SUCCESS,
        })
    }
}
