//! The command line.

mod check;
mod compile;
mod completions;
mod cost;
mod explain;
mod fmt;
mod graph;
pub mod load;
mod lsp;
pub mod output;
mod resume;
mod run;
mod tools;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use miette::{IntoDiagnostic, Result};

use crate::check::STACK_BYTES;
use crate::runtime::sandbox;

/// The exit status for findings, and for a run that failed.
pub const FINDINGS: u8 = 1;
/// The exit status when `wfc` could not do its job.
pub const FAILURE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  wfc check                     find the faults in every workflow under this folder
  wfc cost support.yml          the most model calls, tool calls and steps that a run can take
  wfc explain unguarded-loop    what a rule finds, and what to do about it";

// `defer` builds only the chosen command's flags, so each command's summary must stand on its variant.
// A doc comment on a struct of flags would replace it.
/// Check, cost, compile and run agent workflows: ELITEA, Dify, Flowise and .wf
#[derive(Debug, Parser)]
#[command(name = "wfc", version, after_help = EXAMPLES, max_term_width = 110, defer = true)]
enum Command {
    /// Find the faults in workflows, without running them
    Check(Box<check::Arguments>),
    /// Tell the most model calls, tool calls and steps that a run can take
    Cost(cost::Arguments),
    /// Draw a workflow, with its loops' bounds, dead routes and findings
    Graph(graph::Arguments),
    /// Compile a workflow to a machine that `wfc run` runs, or to an ELITEA pipeline
    Compile(compile::Arguments),
    /// Run a workflow or a compiled machine, with scripted replies or real models and tools
    Run(run::Arguments),
    /// Go on from a checkpoint, repeating only the calls that were under way or failed
    Resume(resume::Arguments),
    /// Serve runs from Temporal, with the models and servers of wfc.toml
    Worker(worker::Arguments),
    /// Format .wf files
    ///
    /// There is one style. Comments are kept, and a file with a syntax error is left as it is.
    Fmt(fmt::Arguments),
    /// Print what a rule finds, with a bad and a good example
    Explain(explain::Arguments),
    /// Write a catalog of the tools on the MCP servers in wfc.toml, for `check` to use offline
    Tools(tools::Arguments),
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Lsp(lsp::Arguments),
    /// Print a script that completes wfc's commands and flags in a shell
    Completions(completions::Arguments),
    /// The child process in which `wfc run` runs a workflow's code
    #[command(name = sandbox::SUBCOMMAND, hide = true)]
    Sandbox,
}

pub fn main() -> ExitCode {
    let command = Command::parse();
    // A larger stack for this thread costs less than a new thread. A panic has printed its own message.
    let outcome = catch_unwind(AssertUnwindSafe(|| stacker::grow(STACK_BYTES, || command.run())))
        .unwrap_or_else(|_| Err(miette::miette!("wfc crashed; this is a fault in wfc")));
    outcome.unwrap_or_else(|failure| {
        output::tell_failure(&failure);
        ExitCode::from(if failure.is::<load::Refusal>() { FINDINGS } else { FAILURE })
    })
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Check(arguments) => check::main(*arguments),
            Self::Cost(arguments) => cost::main(arguments),
            Self::Graph(arguments) => graph::main(arguments),
            Self::Compile(arguments) => compile::main(arguments),
            Self::Run(arguments) => run::main(arguments),
            Self::Resume(arguments) => resume::main(arguments),
            Self::Worker(arguments) => worker::main(arguments),
            Self::Fmt(arguments) => fmt::main(arguments),
            Self::Explain(arguments) => explain::main(arguments),
            Self::Tools(arguments) => tools::main(arguments),
            Self::Lsp(_) => lsp::main(),
            Self::Completions(arguments) => completions::main(arguments, Self::command()),
            Self::Sandbox => sandbox::serve().into_diagnostic().map(|()| ExitCode::SUCCESS),
        }
    }
}
