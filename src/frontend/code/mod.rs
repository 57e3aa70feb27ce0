//! What Python and JavaScript share: one small syntax tree, and what is learnt from it.
//!
//! Each language translates its own syntax to the [`tree`], and says in a [`run::Dialect`] what its
//! operators and library do. A run on symbols then gives the summary, which must be sound: whatever
//! a real run returns, the summary gives for some choice of its unknown parts.

mod effects;
mod emit;
pub(super) mod graph;
mod program;
mod reads;
pub(super) mod run;
pub(super) mod scopes;
mod shape;
pub(super) mod traits;
pub(super) mod tree;

use std::ops::Range;

use crate::diagnostic::{Finding, Rule};
use crate::ir::{CodeForm, Expr};
use crate::source::{Snippet, Span};
pub use program::{KeyRead, Main, Name, Parameter, Program, ResultKey, Shape};

/// With these, no parser or pass overflows `check::STACK_BYTES`.
pub const MAX_CODE_BYTES: usize = 1 << 20;
pub const MAX_NESTING: usize = 20_000;

/// Past this a run on symbols gives up, and the result is unknown. It is about 20 ms.
const MAX_WORK: usize = 1_000_000;

/// Refuses a program that is too large, or that may nest too deeply, for a parser to be given it.
pub(super) fn past_a_limit(snippet: &Snippet, deepest: impl FnOnce(&str) -> usize) -> Option<Finding> {
    let text = snippet.text();
    let what = if text.len() > MAX_CODE_BYTES {
        format!("is larger than {} MB", MAX_CODE_BYTES >> 20)
    } else if text.len() > MAX_NESTING && deepest(text) > MAX_NESTING {
        format!("has more than {MAX_NESTING} operators that may nest")
    } else {
        return None;
    };
    let first_line = 0..text.floor_char_boundary(text.find('\n').unwrap_or(usize::MAX).min(80));
    Some(fault(snippet, first_line, format!("this code {what}, which wfc does not read")).help("split it up"))
}

/// The fault of a program that its language refuses.
pub(super) fn refusal(snippet: &Snippet, at: Span, opening: &str, why: &str) -> Box<Finding> {
    let (first, rest) = why.split_at(why.ceil_char_boundary(1));
    fault(snippet, at.range(), format!("{opening}{}{}", first.to_lowercase(), rest.trim_end_matches('.')))
        .into()
}

fn fault(snippet: &Snippet, at: Range<usize>, message: String) -> Finding {
    // A fault at the very end is shown on the last character.
    let text = snippet.text().trim_end();
    let start = text.floor_char_boundary(at.start.min(text.len().saturating_sub(1)));
    let end = text.ceil_char_boundary(at.end.max(start + 1));
    Finding::new(Rule::Syntax, snippet.span(start..end), message)
}

/// Fills in what both languages learn in the same way.
pub(super) fn study(
    program: &mut Program,
    tree: &tree::Tree,
    dialect: &dyn run::Dialect,
    snippet: &Snippet,
    arguments: &[(&str, Expr)],
) {
    program.is_read = !tree.is_reflective;
    program.reads = reads::find(tree, dialect, snippet);
    let main = (program.form == CodeForm::Main).then(|| tree.function_named("main"));
    if tree.is_reflective || matches!(main, Some(None)) {
        return;
    }
    if let Some((graph, result)) = run::run(tree, dialect, snippet, main.flatten(), arguments) {
        program.result = shape::of(&graph, result);
        program.summary = emit::emit(&graph, snippet, result);
    }
}
