//! `wfc explain`

use std::process::ExitCode;

use super::output;
use crate::diagnostic::Rule;
use crate::project::settings::rule_named;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  wfc explain\n  wfc explain unguarded-loop")]
pub struct Arguments {
    /// The rule's name; without one, list the rules
    #[arg(value_parser = rule_named)]
    rule: Option<Rule>,
}

pub fn main(arguments: Arguments) -> miette::Result<ExitCode> {
    output::print(arguments.rule.map_or_else(list, page))?;
    Ok(ExitCode::SUCCESS)
}

fn list() -> String {
    let width = Rule::ALL.iter().map(|rule| rule.name().len()).max().unwrap_or_default();
    let row =
        |rule: &Rule| format!("{:width$}  {:7}  {}\n", rule.name(), rule.severity().name(), rule.summary());
    Rule::ALL.iter().map(row).collect()
}

/// The rule's page, without the tags that its fences carry for the tests.
fn page(rule: Rule) -> String {
    let untagged = |line: &'static str| {
        line.split_once(' ').filter(|_| line.starts_with("```")).map_or(line, |(fence, _)| fence)
    };
    rule.page().lines().flat_map(|line| [untagged(line), "\n"]).collect()
}
