//! `wfc compile`

use std::path::PathBuf;
use std::process::ExitCode;

use super::load::Reading;
use super::output;
use crate::backend;

/// Compile a workflow to a machine that `wfc run` runs, or to an ELITEA pipeline
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  wfc compile pipeline.yaml -o pipeline.machine.json\n  wfc compile triage.wf --target elitea -o triage.yaml"
)]
pub struct Arguments {
    /// The workflow, or `-` for standard input
    file: PathBuf,
    /// Where to write the result [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Compile a workflow although it has errors
    #[arg(long)]
    unchecked: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn main(arguments: Arguments) -> miette::Result<ExitCode> {
    let loaded = arguments.reading.load(&arguments.file)?;
    loaded.refuse_errors(arguments.unchecked)?;
    let text = backend::machine::compile(loaded.main()).to_json();
    output::write(arguments.output.as_deref(), &text)?;
    Ok(ExitCode::SUCCESS)
}
