//! Shows a run's questions.

use std::io::{self, IsTerminal};

use crate::cli::output;
use crate::report::terminal;
use crate::runtime::{Prompt, Question};

pub fn show(Question { question, choices, .. }: &Question) {
    let choices = if choices.is_empty() { String::new() } else { format!(" [{}]", choices.join(", ")) };
    let text = format!("{}{choices}", question.trim_end());
    output::tell(format!("? {}\n", terminal::indented(&text, "  ")));
}

/// A pipe is not read: nobody may be at its other end, and the run would hang instead of pausing.
pub fn at_terminal() -> Option<Prompt> {
    io::stdin().is_terminal().then_some(prompt)
}

fn prompt(question: &Question, refusal: Option<&str>) {
    refusal.map_or_else(|| show(question), output::tell_warning);
    output::tell("> ");
}
