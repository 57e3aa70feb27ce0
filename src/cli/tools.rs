//! `wfc tools`

use std::path::PathBuf;
use std::process::ExitCode;

use miette::{IntoDiagnostic, Result, bail, miette};

use super::{output, run};
use crate::runtime::Executor;

const EXAMPLES: &str = "Examples:
  wfc tools -o tools.json    then `wfc check --tools tools.json`
  wfc tools github           the tools of one server";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The servers to ask [default: all]
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// Where to write the catalog [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The settings to use [default: the nearest wfc.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn main(Arguments { servers, output, config }: Arguments) -> Result<ExitCode> {
    let services = run::services(run::settings_here(config)?, None);
    let names: Vec<_> = if servers.is_empty() {
        services.server_names().collect()
    } else {
        servers.iter().map(String::as_str).collect()
    };
    if names.is_empty() {
        bail!(
            help = "add `[run.servers.NAME]` to `wfc.toml`, with a `command` or a `url`",
            "no MCP server is set"
        );
    }
    let executor = Executor::default();
    let runtime = executor.runtime().map_err(|halt| run::halted(&halt))?;
    let catalog = runtime.block_on(services.catalog(&names));
    runtime.block_on(services.close());
    let catalog =
        serde_json::to_string_pretty(&catalog.map_err(|why| miette!("{why}"))?).into_diagnostic()?;
    output::write(output.as_deref(), &(catalog + "\n"))?;
    Ok(ExitCode::SUCCESS)
}
