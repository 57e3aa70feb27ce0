//! `wfc compile`

use std::path::PathBuf;
use std::process::ExitCode;

use super::load::{Loaded, Reading};
use super::{FINDINGS, output};
use crate::backend;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  wfc compile pipeline.yaml -o pipeline.machine.json\n  wfc compile triage.wf --target elitea -o triage.yaml"
)]
pub struct Arguments {
    /// The workflow, or `-` for standard input
    file: PathBuf,
    #[arg(long, value_enum, default_value = "machine")]
    target: Target,
    /// Where to write the result [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Compile a workflow although it has errors
    #[arg(long)]
    unchecked: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Target {
    /// JSON for `wfc run`
    Machine,
    /// YAML for the ELITEA platform, from `.wf` or from a pipeline with deprecated nodes
    Elitea,
}

pub fn main(arguments: Arguments) -> miette::Result<ExitCode> {
    let loaded = arguments.reading.load(&arguments.file)?;
    loaded.refuse_errors(arguments.unchecked)?;
    let text = match arguments.target {
        Target::Machine => Some(backend::machine::compile(loaded.main()).to_json()),
        Target::Elitea => for_elitea(&loaded),
    };
    let Some(text) = text else { return Ok(ExitCode::from(FINDINGS)) };
    loaded.write_result(arguments.output.as_deref(), &text)?;
    Ok(ExitCode::SUCCESS)
}

/// Tells what is refused or works differently, and the step limit that the pipeline needs.
fn for_elitea(Loaded { source, checked, options, .. }: &Loaded) -> Option<String> {
    let compiled = backend::elitea::compile(source, checked, &options.context);
    output::tell_findings(source, &compiled.findings);
    let pipeline = compiled.pipeline?;
    output::tell(format!("The pipeline {}.\n", pipeline.step_limit));
    Some(pipeline.text)
}
