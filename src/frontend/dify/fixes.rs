//! Fixes and help that many findings share.

use crate::diagnostic::{Edit, Finding, Fix, Rule, words};
use crate::frontend::tree::{Kind, Node};

/// A fix that chooses a meaning, if the edit can be made.
pub fn choosing(title: impl Into<String>, edit: Option<Edit>) -> Option<Fix> {
    Fix::of_edits(title, [edit])
}

/// Helps with a name that is none of `known`: by the closest, which `replace` writes, else by a list.
pub fn suggest<'a>(
    finding: Finding,
    written: &str,
    known: impl IntoIterator<Item = &'a str> + Clone,
    replace: impl FnOnce(&str) -> Option<Edit>,
) -> Finding {
    match words::closest(written, known.clone()) {
        Some(meant) => finding.did_you_mean(meant, replace(meant)),
        None if finding.help.is_some() => finding,
        None => finding.help(format!("use {}", words::names(known, "or"))),
    }
}

/// The finding for a scalar that Dify needs as text, and that YAML reads as something else.
pub fn unquoted(scalar: Node) -> Option<Finding> {
    matches!(scalar.kind(), Kind::Bool | Kind::Int | Kind::Float | Kind::Date).then(|| {
        let (text, kind) = (scalar.text(), scalar.kind());
        let fix = choosing("put it in quotes", scalar.replace(text)).map(|fix| Fix { safe: true, ..fix });
        let message = format!("`{text}` is {kind} where Dify needs text, so it refuses the workflow");
        Finding::new(Rule::InvalidNode, scalar.span(), message).help("put it in quotes").fix(fix)
    })
}
