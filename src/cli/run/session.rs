//! What `run` and `resume` share: sets up a world, drives the run in it, and keeps what it made.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use miette::{IntoDiagnostic, Result, WrapErr, bail, miette};
use tokio::runtime::Runtime;

use super::ending::{self, Format};
use super::trace::{self, Trace};
use crate::cli::load::Reading;
use crate::cli::output;
use crate::ir::Value;
use crate::machine::Run;
use crate::project::files;
use crate::runtime::checkpoint::Start;
use crate::runtime::replies::{Recording, Replies};
use crate::runtime::sandbox::{self, Sandbox};
use crate::runtime::{
    Driver, Interrupt, Journal, Live, Person, Scripted, Secrets, Services, Status, Watcher, World,
};

/// The flags of `run` and `resume`.
#[derive(Debug, clap::Args)]
pub struct Running {
    /// Answer every call from this JSON or YAML file; nothing leaves the machine
    #[arg(long, value_name = "FILE")]
    replies: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Journal each finished call in this new file, for `wfc resume`
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Write the replies that repeat this run offline
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Run Python with this interpreter, which is not confined, in place of the sandbox
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// Run a workflow even if it has errors
    #[arg(long)]
    pub unchecked: bool,
    /// Do not show the steps
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    pub reading: Reading,
}

pub struct Script {
    pub written: Value,
    pub replies: Replies,
}

pub struct Session<'a> {
    pub start: Start,
    /// Absent for a run that makes real calls.
    pub script: Option<Replies>,
    pub journal: Journal,
    pub answers: Vec<String>,
    /// The workflow or checkpoint, by which settings are found.
    pub file: &'a Path,
    pub running: &'a Running,
}

/// A session whose world is being set up.
struct Drive<'a> {
    start: &'a Start,
    run: Run,
    journal: Journal,
    interrupt: &'a Interrupt,
    /// The `$options` of its replies.
    options: Value,
    is_scripted: bool,
    file: &'a Path,
    running: &'a Running,
}

impl Running {
    /// The replies of `--replies`, else the `stored` ones, if there are any.
    pub fn script(&self, stored: &Value) -> Result<Option<Script>> {
        let (written, name) = match &self.replies {
            Some(path) => (files::read_value(path)?, format!("`{}`", path.display())),
            None if stored.is_set() => (stored.clone(), "the checkpoint".into()),
            None => return Ok(None),
        };
        let replies = Replies::from_value(&written).map_err(|why| miette!("bad replies in {name}: {why}"))?;
        Ok(Some(Script { written, replies }))
    }
}

impl Session<'_> {
    pub fn go(self) -> Result<ExitCode> {
        let Self { start, script, journal, answers, file, running } = self;
        let machine = &start.machine;
        let inputs = start.inputs.as_record().ok_or_else(|| miette!("the inputs are not a record"))?;
        let run = Run::start(machine, inputs)
            .map_err(|why| miette!(help = "set inputs with `--input`", "{why}"))?;
        if let Some(path) = &running.record {
            refuse_to_record_over(path, [Some(file), running.checkpoint.as_deref()])?;
        }
        let interrupt = &Interrupt::on_signal().into_diagnostic().wrap_err("cannot listen for Ctrl-C")?;
        let options = script.as_ref().map(|replies| replies.options.clone()).unwrap_or_default();
        let is_scripted = script.is_some();
        let drive = Drive { start: &start, run, journal, interrupt, options, is_scripted, file, running };
        let Some(mut replies) = script else { return drive.live(answers) };
        replies.skip(drive.journal.spent_replies());
        let sandbox = sandbox(running.python.clone());
        drive.within(
            &mut Scripted::new(machine, replies, answers, sandbox, interrupt.clone()).into_diagnostic()?,
        )
    }
}

impl Drive<'_> {
    fn live(self, answers: Vec<String>) -> Result<ExitCode> {
        let (machine, interrupt, runtime) = (&self.start.machine, self.interrupt, runtime()?);
        let services = services(&self.running.reading, self.file, self.running.python.clone())?;
        let person = Person::new(answers, trace::prompt);
        let status = match runtime.block_on(interrupt.unless(services.lacks(machine))) {
            None => Err(miette!("interrupted before the first step")),
            Some(lacks) if !lacks.is_empty() => Err(ending::lacking(&lacks)),
            Some(_) => self.within(&mut Live::new(machine, &services, &person, &runtime, interrupt)),
        };
        runtime.block_on(services.close());
        status
    }

    fn within(self, world: &mut dyn World) -> Result<ExitCode> {
        let Self { start, run, mut journal, interrupt, options, is_scripted, file, running } = self;
        let machine = &start.machine;
        if let (Some(path), None) = (&running.checkpoint, journal.checkpoint()) {
            journal.save_as(path, start).map_err(|why| ending::unwritable(path, &why))?;
        }
        let secrets = Secrets::of_run(machine, &run);
        let mut trace = Trace::new(machine, &secrets, running.quiet);
        let mut recording = running.record.as_ref().map(|_| Recording::new(machine, options, &secrets));
        let mut watcher: Vec<&mut dyn Watcher> = vec![&mut trace];
        watcher.extend(recording.as_mut().map(|recording| recording as &mut dyn Watcher));
        let keeps_history = running.format == Format::Json;
        let driver =
            Driver { machine, world, journal: &mut journal, watcher: &mut watcher, interrupt, keeps_history };
        let mut stopped = driver.drive(run);
        let tally = trace.finish();

        let is_unfinished = stopped.report.status != Status::Done || stopped.to_repeat > 0;
        let is_worth_keeping =
            stopped.report.status == Status::Paused || (is_unfinished && !is_scripted && tally.has_paid());
        // The result is printed whatever becomes of the files.
        let saved = match journal.checkpoint() {
            None if is_worth_keeping => save_unnamed(&mut journal, start, file),
            _ => Ok(()),
        };
        let synced = journal.checkpoint().map_or(Ok(()), |checkpoint| {
            checkpoint.sync().map_err(|why| ending::unwritable(checkpoint.path(), &why))
        });
        let recorded =
            running.record.as_ref().zip(recording).map(|(path, made)| files::replace(path, made.to_json()));
        stopped.report.checkpoint = journal.checkpoint().map(|checkpoint| checkpoint.path().into());
        stopped.report.hide(&secrets);
        let status = ending::show(&stopped, &tally, running.format, running.quiet)?;
        saved.and(synced).and(recorded.transpose()).map(|_| status)
    }
}

/// Writes `NAME.checkpoint`, or the first such name that is free, here or else in the temporary folder.
fn save_unnamed(journal: &mut Journal, start: &Start, file: &Path) -> Result<()> {
    let stem = file.file_stem().filter(|_| !files::is_standard_input(file));
    let stem = stem.map_or("run".into(), |stem| stem.to_string_lossy());
    let mut save_in = |folder: &Path| {
        let numbered = (2_u32..).map(|number| format!("{stem}-{number}"));
        let paths =
            std::iter::once(stem.to_string()).chain(numbered).map(|name| folder.join(name + ".checkpoint"));
        let mut tries =
            paths.filter(|path| path.symlink_metadata().is_err()).map(|path| journal.save_as(&path, start));
        tries
            .find(|saved| !matches!(saved, Err(why) if why.kind() == ErrorKind::AlreadyExists))
            .unwrap_or(Ok(()))
    };
    let saved = save_in(Path::new("")).or_else(|_| save_in(&std::env::temp_dir()));
    saved.into_diagnostic().wrap_err("cannot write a checkpoint")
}

/// Fails before anything is paid for.
fn refuse_to_record_over(path: &Path, in_use: [Option<&Path>; 2]) -> Result<()> {
    if in_use.into_iter().flatten().any(|used| files::canonical(used) == files::canonical(path)) {
        bail!("`--record` would overwrite `{}`", path.display());
    }
    if !files::folder_of(path).is_dir() || path.is_dir() {
        bail!("cannot write `{}`: it is not a file in a folder that exists", path.display());
    }
    Ok(())
}

pub fn runtime() -> Result<Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().into_diagnostic()
}

/// The models and servers of the settings that hold for `file`.
pub fn services(reading: &Reading, file: &Path, python: Option<PathBuf>) -> Result<Services> {
    Ok(Services::new(reading.settings(file)?.table.run.clone(), sandbox(python), output::tell_warning))
}

fn sandbox(python: Option<PathBuf>) -> Sandbox {
    Sandbox::new(sandbox::Options { python, executable: None })
}
