//! Python, parsed and summarised.

pub use super::code::{KeyRead, Main, Name, Parameter, Program, ResultKey, Shape};
use crate::ir::{CodeForm, Expr, Language};
use crate::source::Snippet;

/// Reads a program that is given these arguments.
pub fn read(_snippet: &Snippet, form: CodeForm, arguments: &[(&str, Expr)]) -> Program {
    Program::unread(Language::Python, form, arguments)
}
