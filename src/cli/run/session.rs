//! What `run` and `resume` share: sets up a world, drives the run in it, and keeps what it made.

use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use miette::{IntoDiagnostic, Result, WrapErr, miette};

use super::flags::{Format, Running};
use super::origin::Origin;
use super::trace::Trace;
use super::{ending, questions, setup};
use crate::cli::output;
use crate::ir::Value;
use crate::machine::Run;
use crate::project::files;
use crate::runtime::checkpoint::Start;
use crate::runtime::replies::{Recording, Replies};
use crate::runtime::{
    Driver, Executor, Interrupt, Journal, Live, Person, Prompt, Scripted, Secrets, Status, Watcher, World,
};

pub struct Session<'a> {
    start: &'a Start,
    run: Run,
    journal: Journal,
    origin: Origin<'a>,
    flags: &'a Running,
    secrets: Secrets,
    interrupt: Interrupt,
    /// For a scripted run, the `$options` of its replies.
    scripted_options: Option<Value>,
    answers: Vec<String>,
}

impl<'a> Session<'a> {
    pub fn new(start: &'a Start, journal: Journal, origin: Origin<'a>, flags: &'a Running) -> Result<Self> {
        let inputs = start.inputs.as_record().ok_or_else(|| miette!("the inputs are not a record"))?;
        let run = Run::start(&start.machine, inputs)
            .map_err(|why| miette!(help = "set inputs with `--input`", "{why}"))?;
        flags.verify_record(origin.file)?;
        let secrets = Secrets::of_run(&start.machine, &run);
        let interrupt = Interrupt::on_signal().into_diagnostic().wrap_err("cannot listen for Ctrl-C")?;
        let (scripted_options, answers) = Default::default();
        Ok(Self { start, run, journal, origin, flags, secrets, interrupt, scripted_options, answers })
    }

    /// With no `script`, it makes real calls.
    pub fn go(mut self, mut script: Option<Replies>, answers: Vec<String>) -> Result<ExitCode> {
        self.answers = answers;
        if let Some(replies) = &mut script {
            replies.skip(self.journal.spent_replies());
            self.scripted_options = Some(replies.options.clone());
        }
        let attached_at = self.journal.attached().map(|attached| attached.place.address.clone());
        match (self.flags.temporal.clone().or(attached_at), script) {
            (Some(address), script) => self.on_temporal(&address, script),
            (None, Some(replies)) => self.scripted(replies),
            (None, None) => self.live(),
        }
    }

    fn scripted(self, replies: Replies) -> Result<ExitCode> {
        let (answers, sandbox) = (self.answers.clone(), setup::sandbox(self.flags.python.clone()));
        let mut world = Scripted::new(&self.start.machine, replies, answers, sandbox, self.interrupt.clone());
        self.drive(&mut world)
    }

    fn live(self) -> Result<ExitCode> {
        let (machine, executor) = (&self.start.machine, Executor::new(self.interrupt.clone()));
        let settings = self.origin.settings(&self.flags.reading)?.table.run.clone();
        let services =
            setup::services(settings, self.flags.python.clone()).with_secrets(self.secrets.clone());
        let person = self.person(questions::at_terminal());
        let status = match services.prepare_on(&executor, machine) {
            Ok(()) => self.drive(&mut Live::new(machine, &services, &person, &executor)),
            Err(halt) => Err(ending::halted(&halt)),
        };
        if let Some(runtime) = executor.started() {
            runtime.block_on(services.close());
        }
        status
    }

    fn person(&self, prompt: Option<Prompt>) -> Person {
        Person::new(self.answers.clone(), prompt, self.secrets.clone())
    }

    #[cfg(not(feature = "temporal"))]
    fn on_temporal(self, _: &str, _: Option<Replies>) -> Result<ExitCode> {
        Err(setup::without_temporal())
    }

    #[cfg(feature = "temporal")]
    fn on_temporal(mut self, address: &str, replies: Option<Replies>) -> Result<ExitCode> {
        use crate::runtime::temporal::{self, Follower, Remote};

        let (machine, executor) = (&self.start.machine, Executor::new(self.interrupt.clone()));
        let mut settings = self.origin.settings(&self.flags.reading)?.table.run.temporal.clone();
        let attached = self.journal.attach(|| temporal::new_place(address, &settings));
        let attached = attached.into_diagnostic().wrap_err("cannot write the checkpoint")?;
        settings.namespace.clone_from(&attached.place.namespace);
        let client =
            executor.wait(temporal::connect(address, &settings)).map_err(|halt| ending::halted(&halt))?;
        let client = client.map_err(|why| miette!("{why}"))?;
        if !self.flags.quiet {
            output::tell(format!("on Temporal as the workflow {}\n", attached.place.workflow.escape_debug()));
        }
        let person = &self.person(questions::at_terminal().filter(|_| replies.is_none()));
        let remote = Remote { client, attached, machine, replies, person, notify: output::tell_warning };
        self.drive(&mut Follower::new(remote, &executor))
    }

    fn drive(self, world: &mut dyn World) -> Result<ExitCode> {
        let Self { start, run, mut journal, origin, flags, secrets, interrupt, scripted_options, answers } =
            self;
        let (machine, is_scripted) = (&start.machine, scripted_options.is_some());
        if let (Some(path), None) = (&flags.checkpoint, journal.checkpoint()) {
            journal.save_as(path, start).map_err(|why| ending::unwritable(path, &why))?;
        }
        let mut trace = Trace::new(machine, &secrets, &origin, flags.quiet);
        let options = scripted_options.unwrap_or_default();
        let mut recording = flags.record.as_ref().map(|_| Recording::new(machine, options, &secrets));
        let mut watcher: Vec<&mut dyn Watcher> = vec![&mut trace];
        watcher.extend(recording.as_mut().map(|recording| recording as &mut dyn Watcher));
        let (interrupt, keeps_history) = (&interrupt, flags.format == Format::Json);
        let driver =
            Driver { machine, world, journal: &mut journal, watcher: &mut watcher, interrupt, keeps_history };
        let mut stopped = driver.drive(run);
        let tally = trace.finish();
        for unused in answers.iter().skip(tally.answers) {
            output::tell_warning(&format!("no question took the answer `{unused}`"));
        }

        let is_unfinished = stopped.report.status != Status::Done || stopped.to_repeat > 0;
        let is_worth_keeping = stopped.report.status == Status::Paused
            || journal.attached().is_some()
            || (is_unfinished && !is_scripted && tally.has_paid);
        // The result is printed whatever becomes of the files.
        let kept = keep(&mut journal, is_worth_keeping.then_some((start, origin.file)));
        let recorded =
            flags.record.as_ref().zip(recording).map(|(path, made)| files::replace(path, made.to_json()));
        stopped.report.checkpoint = journal.checkpoint().map(|checkpoint| checkpoint.path().into());
        stopped.hide(&secrets);
        let status = ending::show(&stopped, &tally, &origin, &journal, flags)?;
        kept.and(recorded.transpose()).map(|_| status)
    }
}

/// Syncs the checkpoint. Where none was named, it first writes one for the run of `unnamed`.
fn keep(journal: &mut Journal, unnamed: Option<(&Start, &Path)>) -> Result<()> {
    if let (None, Some((start, file))) = (journal.checkpoint(), unnamed) {
        let stem = file.file_stem().filter(|_| !files::is_standard_input(file));
        let stem = stem.map_or("run".into(), |stem| stem.to_string_lossy());
        let saved = save_in(Path::new(""), &stem, journal, start);
        let saved = saved.or_else(|_| save_in(&std::env::temp_dir(), &stem, journal, start));
        saved.into_diagnostic().wrap_err("cannot write a checkpoint")?;
    }
    let Some(checkpoint) = journal.checkpoint() else { return Ok(()) };
    checkpoint.sync().map_err(|why| ending::unwritable(checkpoint.path(), &why))
}

/// Takes the first free name of `STEM.checkpoint`, `STEM-2.checkpoint` and so on.
fn save_in(folder: &Path, stem: &str, journal: &mut Journal, start: &Start) -> std::io::Result<()> {
    let names = std::iter::once(stem.to_owned()).chain((2_u32..).map(|number| format!("{stem}-{number}")));
    let free =
        names.map(|name| folder.join(name + ".checkpoint")).filter(|path| path.symlink_metadata().is_err());
    let mut tries = free.map(|path| journal.save_as(&path, start));
    tries.find(|saved| !matches!(saved, Err(why) if why.kind() == ErrorKind::AlreadyExists)).unwrap_or(Ok(()))
}
