//! Jinja, lowered to expressions.
//!
//! minijinja parses it, but Jinja2 decides what it means.

mod expression;
mod names;
mod outcomes;
mod parse;
mod rewrite;
mod statement;
mod tree;

use crate::diagnostic::Finding;
use crate::ir::{Expr, Kinds};
use crate::source::{Snippet, Span};
pub use names::Read;
pub use outcomes::{Outcome, outcomes};

#[derive(Clone, Debug)]
pub struct Template {
    /// The rendered text. It fails where Jinja2 raises.
    pub text: Expr,
    /// Each read of a name that the template does not set itself, in order.
    pub reads: Vec<Read>,
    /// What Jinja2 refuses, unknown filters too, as `syntax` findings. The part of `text` that a
    /// fault breaks is unknown.
    pub faults: Vec<Finding>,
}

/// Lowers a template. `filters` are those that its place adds to Jinja2's own; a name for which
/// `resolve` gives nothing is undefined.
pub fn lower(snippet: &Snippet, filters: &[&str], mut resolve: impl FnMut(&str) -> Option<Expr>) -> Template {
    let unknown = || Expr::unknown(Kinds::STR, []).at(snippet.whole());
    let lowered = parse::with_statements(snippet, |statements| {
        let found = names::find(snippet, filters, statements);
        let text = if found.fails_to_compile {
            unknown()
        } else {
            expression::Lowering::new(snippet, filters, &mut resolve)
                .block(statements)
                .unwrap_or_else(|_| rewrite::for_minijinja(statements, filters, &found.reads, &mut resolve))
        };
        let span = if text.span == Span::default() { snippet.whole() } else { text.span };
        Template { text: text.at(span), reads: found.reads, faults: found.faults }
    });
    lowered.unwrap_or_else(|fault| Template { text: unknown(), reads: Vec::new(), faults: vec![*fault] })
}
