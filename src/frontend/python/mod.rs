//! Python, parsed and summarised.

#[path = "../code/mod.rs"]
pub mod code;

use crate::ir::{CodeForm, Expr, Language};
use crate::source::Snippet;
pub use code::{KeyRead, Main, Name, Parameter, Program, ResultKey, Shape};

/// Reads a program that is given these arguments.
pub fn read(_snippet: &Snippet, form: CodeForm, arguments: &[(&str, Expr)]) -> Program {
    Program::unread(Language::Python, form, arguments)
}
