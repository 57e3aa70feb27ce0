//! `wfc graph`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::load::Reading;
use crate::backend::picture::{self, Diagram};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  wfc graph pipeline.yaml -o pipeline.svg\n  wfc graph triage.wf --format mermaid"
)]
pub struct Arguments {
    /// The workflow, or `-` for standard input
    file: PathBuf,
    /// [default: by the extension of --output, else svg]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Where to write the picture [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Svg,
    Mermaid,
    Dot,
}

pub fn main(arguments: Arguments) -> miette::Result<ExitCode> {
    let loaded = arguments.reading.load(&arguments.file)?;
    let diagram = Diagram::new(&loaded.source, loaded.main(), &loaded.checked.findings);
    let text = match arguments.format.or_else(|| by_extension(arguments.output.as_deref()?)) {
        None | Some(Format::Svg) => picture::svg(&diagram),
        Some(Format::Mermaid) => picture::mermaid(&diagram),
        Some(Format::Dot) => picture::dot(&diagram),
    };
    loaded.write_result(arguments.output.as_deref(), &text)?;
    Ok(ExitCode::SUCCESS)
}

fn by_extension(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "mmd" | "mermaid" => Some(Format::Mermaid),
        "dot" | "gv" => Some(Format::Dot),
        _ => None,
    }
}
