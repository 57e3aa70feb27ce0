//! `wfc resume`

use std::process::ExitCode;

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn main(_arguments: Arguments) -> miette::Result<ExitCode> {
    miette::bail!("`wfc resume` is not built yet")
}
