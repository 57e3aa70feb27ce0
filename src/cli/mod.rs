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

/// Check, cost, compile and run agent workflows: ELITEA, Dify, Flowise and .wf
#[derive(Debug, Parser)]
#[command(name = "wfc", version, after_help = EXAMPLES, max_term_width = 110, defer = true)]
enum Command {
    Check(Box<check::Arguments>),
    Cost(cost::Arguments),
    Graph(graph::Arguments),
    Compile(compile::Arguments),
    Run(run::Arguments),
    Resume(resume::Arguments),
    Worker(worker::Arguments),
    Fmt(fmt::Arguments),
    Explain(explain::Arguments),
    Tools(tools::Arguments),
    Lsp(lsp::Arguments),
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
