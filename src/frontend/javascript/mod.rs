//! JavaScript, parsed and summarised.

use super::code::Program;
use crate::ir::{CodeForm, Expr, Language};
use crate::source::Snippet;

/// Reads a program that is given these arguments.
pub fn read(_snippet: &Snippet, form: CodeForm, arguments: &[(&str, Expr)]) -> Program {
    Program::unread(Language::JavaScript, form, arguments)
}
