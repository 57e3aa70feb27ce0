//! `wfc run`

mod advice;
mod ending;
mod flags;
mod origin;
mod questions;
mod session;
mod setup;
mod tally;
mod trace;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use miette::{Result, miette};

use super::load;
use crate::backend;
use crate::ir::Value;
use crate::machine::Machine;
use crate::project::files;
use crate::runtime::Journal;
use crate::runtime::checkpoint::{self, Start, Withheld};
pub use ending::{halted, unwritable};
pub use flags::Running;
pub use origin::Origin;
pub use session::Session;
#[cfg(not(feature = "temporal"))]
pub use setup::without_temporal;
pub use setup::{services, settings_here};

const EXAMPLES: &str = r#"Examples:
  wfc run refine.wf --input '{"topic": "owls"}' --replies replies.json    offline, on scripted replies
  wfc run refine.wf --input @topic.json --checkpoint refine.checkpoint    with the models of wfc.toml"#;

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
    let (mut machine, origin) = load_machine(&file, &running, options)?;
    if let Some(limit) = running.reading.step_limit.or_else(|| script.as_ref()?.step_limit()) {
        machine.set_step_limit(limit);
    }
    let (inputs, replies) = (inputs.into(), written.unwrap_or_default());
    let start = Start { machine, inputs, replies, withheld: Default::default() };
    let journal = Journal::default().withholding(Withheld::of(&start));
    Session::new(&start, journal, origin, &running)?.go(script, Vec::new())
}

fn load_machine<'a>(path: &'a Path, running: &Running, options: Value) -> Result<(Machine, Origin<'a>)> {
    let source = files::read_source(path)?;
    if checkpoint::is_marked(source.text().as_bytes()) {
        return Err(load::no_workflow(&source));
    }
    if Machine::is_marked(source.text()) {
        return Machine::from_json(source.text())
            .map(|machine| (machine, Origin::stored(path)))
            .map_err(|why| miette!("cannot run `{}`: {why}", source.name()));
    }
    let loaded = running.reading.load_source(path, source, options)?;
    loaded.refuse_errors(running.unchecked)?;
    Ok((backend::machine::compile(loaded.main()), Origin::written(path, &loaded)))
}
