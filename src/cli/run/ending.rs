//! What `wfc` says when a run stops, and the exit status.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::ExitCode;

use miette::{IntoDiagnostic, Result, miette};

use super::flags::{Format, Running};
use super::origin::Origin;
use super::tally::Tally;
use super::{advice, questions};
use crate::cli::{FAILURE, FINDINGS, output};
use crate::diagnostic::words;
use crate::ir::Value;
use crate::report::terminal;
use crate::runtime::{Halt, Journal, Report, Status, Stopped};

const PAUSED: u8 = 3;

pub fn show(
    stopped: &Stopped,
    tally: &Tally,
    origin: &Origin,
    journal: &Journal,
    flags: &Running,
) -> Result<ExitCode> {
    let Stopped { report, halt, .. } = stopped;
    if !flags.quiet {
        output::tell(format!("{} after {}\n", verdict(stopped), tally.describe(report.steps)));
    }
    match report.status {
        Status::Done => {}
        Status::Paused => report.questions.iter().take(1).for_each(questions::show),
        Status::Error | Status::StepLimit => output::tell_failure(&failure(stopped, origin)),
    }
    if let Some(advice) = advice::after(stopped, origin, journal, flags) {
        output::tell(format!("{}\n", terminal::one_line(&advice)));
    }
    match flags.format {
        Format::Json => print_line(serde_json::to_string(report).into_diagnostic()?)?,
        Format::Text => print_result(report)?,
    }
    Ok(ExitCode::from(match (report.status, halt) {
        (_, Some(Halt::Unable { .. })) => FAILURE,
        (Status::Done, _) => 0,
        (Status::Paused, _) => PAUSED,
        (Status::Error | Status::StepLimit, _) => FINDINGS,
    }))
}

pub fn halted(halt: &Halt) -> miette::Report {
    let reason = halt.reason().unwrap_or_default();
    match halt {
        Halt::Unable { help: Some(help), .. } => miette!(help = help.clone(), "{reason}"),
        Halt::NoReply(_) => miette!(help = "add the reply to the file of `--replies`", "{reason}"),
        Halt::Interrupted => miette!("interrupted before the first step"),
        _ => miette!("{reason}"),
    }
}

pub fn unwritable(path: &Path, why: &io::Error) -> miette::Report {
    let path = path.display();
    match why.kind() {
        ErrorKind::AlreadyExists => miette!(
            help = "go on from it with `wfc resume`, remove it, or name another file",
            "`{path}` exists, and a checkpoint never overwrites a file"
        ),
        ErrorKind::NotFound => miette!("cannot write the checkpoint `{path}`: there is no such folder"),
        // The failure's own words would name a draft that the user never sees.
        kind => miette!("cannot write the checkpoint `{path}`: {kind}"),
    }
}

fn verdict(Stopped { report, halt, .. }: &Stopped) -> &'static str {
    match (report.status, halt) {
        (_, Some(Halt::Interrupted)) => "interrupted",
        (Status::Done, _) => "done",
        (Status::Paused, _) => "paused",
        (Status::StepLimit, _) => "stopped",
        (Status::Error, _) => "failed",
    }
}

fn failure(Stopped { report, halt, .. }: &Stopped, origin: &Origin) -> miette::Report {
    let place = report
        .error_node
        .map(|node| format!("in `{node}`{}: ", origin.at(report.error_site)))
        .unwrap_or_default();
    halt.as_ref().map_or_else(|| miette!("{place}{}", report.error.as_deref().unwrap_or_default()), halted)
}

/// The output of a run that is done, or what the finished items of a failed one gave.
fn print_result(report: &Report) -> Result<()> {
    match &report.output {
        _ if !report.finished.is_empty() => {
            output::tell(format!(
                "{} finished before the failure:\n",
                words::count(report.finished.len(), "item")
            ));
            let lines =
                report.finished.iter().map(|item| format!("{}: {}\n", item.index, item.value.to_json()));
            output::print_verbatim(&lines.collect::<String>())
        }
        _ if report.status != Status::Done => Ok(()),
        Value::Null => Ok(()),
        Value::Str(text) => print_line(text.to_string()),
        other => print_line(serde_json::to_string_pretty(other).into_diagnostic()?),
    }
}

fn print_line(mut text: String) -> Result<()> {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    output::print_verbatim(&text)
}
