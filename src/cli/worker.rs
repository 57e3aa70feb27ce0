//! `wfc worker`

use std::path::PathBuf;
use std::process::ExitCode;

use miette::Result;

const EXAMPLES: &str = "Examples:
  wfc worker                                  serve a development server on this machine
  wfc worker --temporal temporal.corp:7233    then `wfc run FILE --temporal temporal.corp:7233`";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The Temporal server
    #[arg(long, value_name = "ADDRESS", default_value = "localhost:7233")]
    temporal: String,
    /// Run Python with this interpreter, which is not confined, in place of the sandbox
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// The settings to use [default: the nearest wfc.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[cfg(not(feature = "temporal"))]
pub fn main(_: Arguments) -> Result<ExitCode> {
    Err(super::run::without_temporal())
}

#[cfg(feature = "temporal")]
pub fn main(Arguments { temporal: address, python, config }: Arguments) -> Result<ExitCode> {
    use std::sync::Arc;

    use super::{output, run};
    use crate::runtime::{Executor, Interrupt, temporal};

    let settings = run::settings_here(config)?;
    let services = Arc::new(run::services(settings.clone(), python));
    let (executor, queue) = (Executor::default(), &settings.temporal.task_queue);
    let worked = executor.runtime().map_err(|halt| run::halted(&halt))?.block_on(async {
        let client = temporal::connect(&address, &settings.temporal).await?;
        let interrupt = Interrupt::on_signal().map_err(|why| why.to_string())?;
        output::tell(format!("serving the task queue `{}` at {address}\n", queue.escape_debug()));
        let worked = temporal::work(client, queue, services.clone(), &interrupt).await;
        services.close().await;
        worked
    });
    worked.map(|()| ExitCode::SUCCESS).map_err(|why| miette::miette!("{why}"))
}
