//! `wfc cost`

use std::path::PathBuf;
use std::process::ExitCode;

use super::load::Reading;
use super::output;
use crate::report::cost;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  wfc cost pipeline.yaml\n  wfc cost translate.wf --format json")]
pub struct Arguments {
    /// The workflow, or `-` for standard input
    file: PathBuf,
    /// How to print the figures
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn main(arguments: Arguments) -> miette::Result<ExitCode> {
    let loaded = arguments.reading.load(&arguments.file)?;
    let report = match arguments.format {
        Format::Text => cost::text(&loaded.source, loaded.main()),
        Format::Json => cost::json(&loaded.source, loaded.main()),
    };
    output::write(None, &report)?;
    Ok(ExitCode::SUCCESS)
}
