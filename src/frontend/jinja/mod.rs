//! Jinja, lowered to expressions.

mod outcomes;

use crate::diagnostic::Finding;
use crate::ir::{Expr, Kinds};
use crate::source::{Snippet, Span};
pub use outcomes::{Outcome, outcomes};

#[derive(Clone, Debug)]
pub struct Template {
    /// The rendered text. It fails where Jinja2 raises.
    pub text: Expr,
    /// Each read of a name that the template does not set itself, in order.
    pub reads: Vec<Read>,
    /// What Jinja2 refuses, unknown filters too, as `syntax` findings. `text` is then unknown.
    pub faults: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    pub name: String,
    pub span: Span,
    /// Whether the template expects that it may be missing, by `default` or `is defined`.
    pub is_guarded: bool,
}

/// Lowers a template. `filters` are those that its place adds to Jinja2's own; a name for which
/// `resolve` gives nothing is undefined.
pub fn lower(_snippet: &Snippet, _filters: &[&str], _resolve: impl FnMut(&str) -> Option<Expr>) -> Template {
    Template { text: Expr::unknown(Kinds::STR, []), reads: Vec::new(), faults: Vec::new() }
}
