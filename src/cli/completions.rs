//! `wfc completions`

use std::process::ExitCode;

use super::output;

const EXAMPLES: &str = "\
Examples:
  wfc completions bash > ~/.local/share/bash-completion/completions/wfc
  wfc completions fish > ~/.config/fish/completions/wfc.fish";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: clap_complete::Shell,
}

pub fn main(arguments: Arguments, mut command: clap::Command) -> miette::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "wfc", &mut script);
    output::print(script)?;
    Ok(ExitCode::SUCCESS)
}
