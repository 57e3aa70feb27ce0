//! Python, parsed and summarised.

pub use super::code::{KeyRead, Main, Name, Parameter, Program, ResultKey, Shape};
use crate::ir::{CodeForm, Expr, Language};
use crate::source::Snippet;

/// How the message of a fault starts where it is Python that refuses the program.
pub const REFUSED: &str = "Python refuses this code: ";

/// Reads a program that is given these arguments.
pub fn read(snippet: &Snippet, form: CodeForm, arguments: &[(&str, Expr)]) -> Program {
    let trailing_expression = Some(snippet.whole());
    Program { trailing_expression, ..Program::unread(Language::Python, form, arguments) }
}
