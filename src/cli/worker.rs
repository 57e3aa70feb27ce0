//! `wfc worker`

use std::process::ExitCode;

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn main(_arguments: Arguments) -> miette::Result<ExitCode> {
    miette::bail!("`wfc worker` is not built yet")
}
