//! `wfc lsp`

use std::process::ExitCode;

use miette::{IntoDiagnostic, WrapErr};

const EXAMPLES: &str = "\
Examples:
  wfc lsp      the command to give an editor, for .wf, YAML, JSON and Markdown files";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Changes nothing; some editors pass it to every server
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

pub fn main() -> miette::Result<ExitCode> {
    let was_shut_down = crate::lsp::serve().into_diagnostic().wrap_err("lost the editor")?;
    // The protocol asks for status 1 when the editor leaves without a `shutdown`.
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
