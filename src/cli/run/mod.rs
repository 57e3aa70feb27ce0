//! `wfc run`

mod ending;
mod flags;
mod places;
mod questions;
mod session;
mod setup;
mod tally;
mod trace;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use miette::{Result, bail, miette};

use crate::backend;
use crate::ir::Value;
use crate::machine::Machine;
use crate::project::files;
use crate::runtime::Journal;
use crate::runtime::checkpoint::{self, Start};
pub use ending::unwritable;
pub use flags::Running;
use places::Places;
pub use session::Session;
#[cfg(not(feature = "temporal"))]
pub use setup::without_temporal;
pub use setup::{runtime, services, settings_here};

const EXAMPLES: &str = r#"Examples:
  wfc run refine.wf --input '{"topic": "owls"}' --replies replies.json    offline, on scripted replies
  wfc run refine.wf --input @topic.json --checkpoint refine.checkpoint    with the models of wfc.toml"#;

/// Run a workflow or a compiled machine, with scripted replies or real models and tools
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A workflow, a machine from `wfc compile`, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    running: Running,
}

pub fn main(Arguments { file, running }: Arguments) -> Result<ExitCode> {
    let inputs = running.inputs()?.unwrap_or_default();
    let script = running.script(&Value::Unset)?;
    let (written, script) = script.unzip();
    let options = script.as_ref().map(|replies| replies.options.clone()).unwrap_or_default();
    let (mut machine, places) = load_machine(&file, &running, options)?;
    if let Some(limit) = running.reading.step_limit.or_else(|| script.as_ref()?.step_limit()) {
        machine.set_step_limit(limit);
    }
    let start = Start { machine, inputs: inputs.into(), replies: written.unwrap_or_default() };
    Session::new(&start, Journal::default(), &file, &running)?.with_places(places).go(script, Vec::new())
}

fn load_machine(path: &Path, running: &Running, options: Value) -> Result<(Machine, Places)> {
    let source = files::read_source(path)?;
    if checkpoint::is_marked(source.text().as_bytes()) {
        bail!(help = "`wfc resume` goes on from it", "`{}` is a checkpoint", source.name());
    }
    if Machine::is_marked(source.text()) {
        return Machine::from_json(source.text())
            .map(|machine| (machine, Places::default()))
            .map_err(|why| miette!("cannot run `{}`: {why}", source.name()));
    }
    let loaded = running.reading.load_source(path, source, options)?;
    loaded.refuse_errors(running.unchecked)?;
    Ok((backend::machine::compile(loaded.main()), Places::of(&loaded)))
}
