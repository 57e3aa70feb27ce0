//! The command line.

mod compile;
mod cost;
mod fmt;
mod graph;
mod resume;
mod run;
mod tools;
mod worker;

use std::process::ExitCode;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(name = "wfc", version)]
enum Command {
    Compile(compile::Arguments),
    Cost(cost::Arguments),
    Fmt(fmt::Arguments),
    Graph(graph::Arguments),
    Resume(resume::Arguments),
    Run(run::Arguments),
    Tools(tools::Arguments),
    Worker(worker::Arguments),
}

pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compile(arguments) => compile::main(arguments),
        Command::Cost(arguments) => cost::main(arguments),
        Command::Fmt(arguments) => fmt::main(arguments),
        Command::Graph(arguments) => graph::main(arguments),
        Command::Resume(arguments) => resume::main(arguments),
        Command::Run(arguments) => run::main(arguments),
        Command::Tools(arguments) => tools::main(arguments),
        Command::Worker(arguments) => worker::main(arguments),
    };
    outcome.unwrap_or_else(|failure| {
        eprintln!("{failure:?}");
        ExitCode::from(2)
    })
}
