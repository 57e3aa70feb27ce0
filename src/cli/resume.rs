//! `wfc resume`

use std::path::PathBuf;
use std::process::ExitCode;

use miette::{IntoDiagnostic, Result, WrapErr, bail};

use super::run::{Running, Session, unwritable};
use crate::project::files;
use crate::runtime::Journal;
use crate::runtime::checkpoint::{Checkpoint, Contents, Entry};

const EXAMPLES: &str = "Examples:
  wfc resume batch.checkpoint                 after Ctrl-C, a crash or a failed item
  wfc resume review.checkpoint --answer yes   after a pause for a person";

/// Go on from a checkpoint, repeating only the calls that were under way or failed
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A checkpoint that `wfc run` wrote
    file: PathBuf,
    /// The answer to the question that the run waits for; repeat it for the questions after that
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Vec<String>,
    /// Go on here with a run that was on Temporal, once it has been ended there
    #[arg(long, conflicts_with = "temporal")]
    local: bool,
    #[command(flatten)]
    running: Running,
}

pub fn main(Arguments { file, answer: answers, local, running }: Arguments) -> Result<ExitCode> {
    let (mut checkpoint, Contents { mut start, entries, .. }) = Checkpoint::open(&file)
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot resume `{}`", file.display()))?;
    if running.inputs()?.is_some_and(|inputs| start.inputs.as_record() != Some(&inputs)) {
        bail!(
            help = "leave `--input` out, or start anew with `wfc run`",
            "the run was started with other inputs"
        );
    }
    let script = running.script(&start.replies)?.map(|(_, replies)| replies);
    if let Some(copy) =
        running.checkpoint.as_ref().filter(|path| files::canonical(path) != files::canonical(&file))
    {
        checkpoint = Checkpoint::create(copy, &start, &entries).map_err(|why| unwritable(copy, &why))?;
    }
    let stored_limit = |entry: &Entry| if let Entry::StepLimit(limit) = entry { Some(*limit) } else { None };
    if let Some(limit) = running.reading.step_limit.or_else(|| entries.iter().rev().find_map(stored_limit)) {
        start.machine.set_step_limit(limit);
    }
    let path = checkpoint.path().to_owned();
    let mut journal = Journal::resumed(Some(checkpoint), entries);
    if local {
        journal.detach().map_err(|why| unwritable(&path, &why))?;
    }
    if let Some(limit) = running.reading.step_limit {
        if journal.attached().is_some() {
            bail!("the step limit of a run cannot change while it is on Temporal");
        }
        journal.add(Entry::StepLimit(limit)).map_err(|why| unwritable(&path, &why))?;
    }
    Session::new(&start, journal, &file, &running)?.go(script, answers)
}
