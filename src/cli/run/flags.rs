//! The flags that `run` and `resume` share.

use std::path::{Path, PathBuf};

use miette::{Result, bail, miette};

use crate::cli::load::Reading;
use crate::ir::{Record, Value};
use crate::project::{files, side_files};
use crate::runtime::replies::Replies;

#[derive(Debug, clap::Args)]
pub struct Running {
    /// The workflow's inputs: a JSON object, or `@` and a JSON or YAML file
    #[arg(long, value_name = "JSON|@FILE")]
    input: Option<String>,
    /// Answer every call from this JSON or YAML file, and make no real one
    #[arg(long, value_name = "FILE")]
    pub replies: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Journal each finished call in this new file, for `wfc resume`
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Write the replies that repeat this run offline
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Run it on this Temporal server, whose workers make the calls
    #[arg(long, value_name = "ADDRESS", conflicts_with = "python")]
    pub temporal: Option<String>,
    /// Run Python with this interpreter, which is not confined, in place of the sandbox
    #[arg(long, value_name = "PATH")]
    pub python: Option<PathBuf>,
    /// Run a workflow even if it has errors
    #[arg(long)]
    pub unchecked: bool,
    /// Do not show the steps
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The workflow's output
    #[default]
    Text,
    /// The status, output, path, calls, state and failures
    Json,
}

impl Running {
    pub fn inputs(&self) -> Result<Option<Record>> {
        self.input.as_deref().map(read_inputs).transpose()
    }

    /// The replies of `--replies`, else the `stored` ones: as written, and as read.
    pub fn script(&self, stored: &Value) -> Result<Option<(Value, Replies)>> {
        let (written, name) = match &self.replies {
            Some(path) => (side_files::read(path)?, format!("`{}`", path.display())),
            None if stored.is_set() => (stored.clone(), "the checkpoint".into()),
            None => return Ok(None),
        };
        let replies = Replies::from_value(&written).map_err(|why| miette!("bad replies in {name}: {why}"))?;
        Ok(Some((written, replies)))
    }

    /// Fails before anything is paid for, if the recording could not be written after the run of `file`.
    pub fn verify_record(&self, file: &Path) -> Result<()> {
        let Some(path) = &self.record else { return Ok(()) };
        let inputs = self.input.as_deref().and_then(|given| given.strip_prefix('@')).map(Path::new);
        let named = [Some(file), inputs, self.checkpoint.as_deref(), self.replies.as_deref()];
        let mut in_use = named.into_iter().flatten();
        if in_use.any(|used| files::canonical(used) == files::canonical(path)) {
            bail!("`--record` would overwrite `{}`, which this run uses", path.display());
        }
        if !files::folder_of(path).is_dir() || path.is_dir() {
            bail!("cannot write `{}`: it is not a file in a folder that exists", path.display());
        }
        if path.metadata().is_ok_and(|old| old.permissions().readonly()) {
            bail!("cannot write `{}`: it is read-only", path.display());
        }
        Ok(())
    }
}

fn read_inputs(given: &str) -> Result<Record> {
    let help = r#"give each input by its name, as in `--input '{"topic": "owls"}'` or `--input @FILE`"#;
    let inputs = match given.strip_prefix('@') {
        Some(path) => side_files::read(Path::new(path))?,
        None if Path::new(given).is_file() => {
            bail!(help = format!("write `--input @{given}`"), "`--input` is not JSON")
        }
        None => Value::from_json(given)
            .map_err(|why| miette!(help = help, "`--input` is not valid JSON: {why}"))?,
    };
    inputs
        .as_record()
        .cloned()
        .ok_or_else(|| miette!(help = help, "`--input` is {}, not a record", inputs.kind()))
}
