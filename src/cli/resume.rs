//! `wfc resume`

use std::path::PathBuf;
use std::process::ExitCode;

use miette::{IntoDiagnostic, Result, WrapErr, bail, miette};

use super::run::{Origin, Running, Session, unwritable};
use crate::diagnostic::words;
use crate::ir::Record;
use crate::project::files;
use crate::runtime::Journal;
use crate::runtime::checkpoint::{Checkpoint, Contents, Entry, Start, Withheld};

const EXAMPLES: &str = "Examples:
  wfc resume batch.checkpoint                 after Ctrl-C, a crash or a failed item
  wfc resume review.checkpoint --answer yes   after a pause for a person";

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
    let (mut checkpoint, Contents { mut start, mut entries, .. }) = Checkpoint::open(&file)
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot resume `{}`", file.display()))?;
    let withheld = secrets_among(&running.inputs()?.unwrap_or_default(), &start)?;
    let is_copied = |path: &&PathBuf| files::canonical(path) != files::canonical(&file);
    let copy =
        running.checkpoint.as_ref().filter(is_copied).map(|path| (path, start.clone(), entries.clone()));
    withheld.put_back(&mut start, &mut entries);
    let script = running.script(&start.replies)?.map(|(_, replies)| replies);
    if let Some((path, start, entries)) = copy {
        checkpoint = Checkpoint::create(path, &start, &entries).map_err(|why| unwritable(path, &why))?;
    }
    let stored_limit = |entry: &Entry| if let Entry::StepLimit(limit) = entry { Some(*limit) } else { None };
    if let Some(limit) = running.reading.step_limit.or_else(|| entries.iter().rev().find_map(stored_limit)) {
        start.machine.set_step_limit(limit);
    }
    let path = checkpoint.path().to_owned();
    let mut journal = Journal::resumed(Some(checkpoint), entries).withholding(withheld);
    if local {
        journal.detach().map_err(|why| unwritable(&path, &why))?;
    }
    if let Some(limit) = running.reading.step_limit {
        if journal.attached().is_some() {
            bail!("the step limit of a run cannot change while it is on Temporal");
        }
        journal.add(Entry::StepLimit(limit)).map_err(|why| unwritable(&path, &why))?;
    }
    Session::new(&start, journal, Origin::stored(&file), &running)?.go(script, answers)
}

/// The secrets that the checkpoint lacks. Any other input that is `given` must be the one that it holds.
fn secrets_among(given: &Record, start: &Start) -> Result<Withheld> {
    let withheld = Withheld::given_again(start, given).map_err(|missing| {
        miette!(
            help = "give each again by its name, as in `--input @secrets.json`",
            "a checkpoint holds no secret input, and this run needs {}",
            words::names(missing, "and")
        )
    })?;
    let mut others = given.iter().filter(|(name, _)| !start.withheld.contains_key(*name));
    if others.any(|(name, value)| start.inputs.get(name) != Some(&withheld.hide_in(value))) {
        bail!(
            help = "leave them out of `--input`, or start anew with `wfc run`",
            "the run was started with other inputs"
        );
    }
    Ok(withheld)
}
