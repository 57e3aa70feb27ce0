//! Loads the one workflow that `compile`, `run`, `cost` and `graph` work on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use miette::{Diagnostic, Report, Result, bail, ensure, miette};
use thiserror::Error;

use super::output;
use crate::check::{Analysed, Checked, Options};
use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::Context;
use crate::ir::Value;
use crate::machine::Machine;
use crate::project::{Flags, Project, Settings, catalogs, files};
use crate::runtime::checkpoint;
use crate::source::Source;

// The flags of every command that reads a workflow.
#[derive(Debug, Default, clap::Args)]
pub struct Reading {
    /// A catalog of tools, as `wfc tools` writes it; may be repeated
    #[arg(long, value_name = "FILE")]
    pub tools: Vec<PathBuf>,
    /// The most steps that a run may take [default: the file's own limit, else the platform's]
    #[arg(long, value_name = "N")]
    pub step_limit: Option<u64>,
    /// The settings to use [default: the nearest wfc.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

/// A workflow that parses, though it may have errors.
pub struct Loaded {
    pub source: Source,
    /// With the ignores and levels of the settings applied. It has at least one workflow.
    pub checked: Checked,
    /// Those that it was checked with.
    pub options: Options,
    pub settings: Arc<Settings>,
    path: PathBuf,
}

/// A command stopped at findings that it has printed. That is exit status 1, not 2.
#[derive(Debug, Diagnostic, Error)]
#[error("`{name}` has {}", words::count(*errors, "error"))]
pub struct Refusal {
    name: String,
    errors: usize,
    #[help]
    help: Option<&'static str>,
}

impl Reading {
    pub fn flags(&self) -> Result<Flags> {
        let context = Context { catalog: catalogs::read(&self.tools)?, ..Context::default() };
        let options = Options { context, step_limit: self.step_limit, max_model_calls: None };
        Ok(Flags { config: self.config.clone(), options, ..Flags::default() })
    }

    /// Reads and checks the workflow at `path`, or on standard input for `-`.
    pub fn load(&self, path: &Path) -> Result<Loaded> {
        self.load_source(path, files::read_source(path)?, Value::Unset)
    }

    /// Checks what was read from `path`. `options` are the `$options` of a replies file, else unset.
    pub fn load_source(&self, path: &Path, source: Source, options: Value) -> Result<Loaded> {
        let mut flags = self.flags()?;
        flags.options.context.options = options;
        let policy = Project::new(flags).policy(path)?;
        let checked = policy.check(&source)?.ok_or_else(|| no_workflow(&source))?;
        let loaded = Loaded {
            source,
            checked,
            options: policy.options(),
            settings: policy.settings,
            path: path.into(),
        };
        if loaded.checked.workflows.is_empty() {
            loaded.refuse(|finding| finding.severity == Severity::Error, None)?;
            bail!("`{}` holds no workflow that can be read", loaded.source.name());
        }
        Ok(loaded)
    }

    /// The settings for `path`, which need not be a workflow, nor exist.
    pub fn settings(&self, path: &Path) -> Result<Arc<Settings>> {
        Ok(Project::new(Flags { config: self.config.clone(), ..Flags::default() }).policy(path)?.settings)
    }
}

impl Loaded {
    /// The workflow that runs.
    pub fn main(&self) -> &Analysed {
        &self.checked.workflows[0]
    }

    /// Writes what was made of it to the file of `-o`, which must not be its own, or to standard output.
    pub fn write_result(&self, out: Option<&Path>, text: &str) -> Result<()> {
        let is_own = |out: &Path| out.exists() && files::canonical(out) == files::canonical(&self.path);
        ensure!(
            !out.is_some_and(is_own),
            help = "give -o another name",
            "the result would replace `{}`, the workflow itself",
            self.source.name()
        );
        output::write(out, text)
    }

    /// Prints the errors and fails, if there are any. A `platform-mismatch` runs as documented.
    pub fn refuse_errors(&self, unchecked: bool) -> Result<()> {
        self.refuse(
            |finding| {
                !unchecked && finding.severity == Severity::Error && finding.rule != Rule::PlatformMismatch
            },
            Some("fix what is shown above, or pass --unchecked to go on anyway"),
        )
    }

    fn refuse(&self, stops: impl Fn(&Finding) -> bool, help: Option<&'static str>) -> Result<()> {
        let errors: Vec<_> = self.checked.findings.iter().filter(|finding| stops(finding)).collect();
        if errors.is_empty() {
            return Ok(());
        }
        let refusal = Refusal { name: self.source.name().into(), errors: errors.len(), help };
        output::tell_findings(&self.source, errors);
        Err(refusal.into())
    }
}

pub fn no_workflow(source: &Source) -> Report {
    let name = source.name();
    if checkpoint::is_marked(source.text().as_bytes()) {
        return miette!(help = "`wfc resume` goes on from it", "`{name}` is a checkpoint, not a workflow");
    }
    if Machine::is_marked(source.text()) {
        let help = "only `wfc run` takes it; give the file that it was compiled from";
        return miette!(help = help, "`{name}` is a compiled machine, not a workflow");
    }
    miette!(
        help = "expected a `.wf` file, an ELITEA pipeline (`entry_point` and `nodes`), a Dify export \
                (`workflow.graph`) or a Flowise export (`nodes` and `edges`)",
        "`{name}` is not a workflow"
    )
}
