//! Code with a `return` outside a function, which the manual shows and the runtime refuses.

use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;

use crate::backend::elitea::refusal;
use crate::diagnostic::Finding;
use crate::frontend::python;
use crate::frontend::tree::Node;
use crate::ir::CodeForm;
use crate::source::Snippet;

/// The program of a `code` entry, rewritten; none if it needs no change.
pub(super) fn without_top_level_return(code: Node, findings: &mut Vec<Finding>) -> Option<String> {
    let text = code.at("value").str()?;
    let program = python::read(&Snippet::verbatim(text, 0), CodeForm::Script, &[]);
    let first = program.top_level_returns.first()?.start as usize;
    if let Some(value) =
        text[first..].strip_prefix("return ").filter(|_| first == program.last_statement.start as usize)
    {
        return Some(format!("{}{}", &text[..first], value.trim_start()));
    }
    let mut text = text.to_owned();
    if let Some(result) = program.trailing_expression {
        text.insert_str(program.last_statement.start.min(result.start) as usize, "return ");
    }
    let parsed = ruff_python_parser::parse_module(&text).ok()?;
    let has = |kind| parsed.tokens().iter().any(|token| token.kind() == kind);
    if has(TokenKind::Global) {
        let finding = refusal(
            code.at("value").span(),
            "this code cannot be moved into a function, since it uses `global`",
        );
        findings
            .push(finding.help("take out each `return` that is outside a function, and end with the result"));
    }
    // A line that starts inside a string keeps its place.
    let is_text = |kind| matches!(kind, TokenKind::String | TokenKind::FStringMiddle);
    let strings: Vec<_> =
        parsed.tokens().iter().filter(|token| is_text(token.kind())).map(Ranged::range).collect();
    let (mut body, mut offset) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let around = strings.get(strings.partition_point(|string| usize::from(string.end()) < offset));
        let is_inside = around.is_some_and(|string| usize::from(string.start()) < offset);
        body += if is_inside || line.trim().is_empty() { "" } else { "    " };
        body += line;
        offset += line.len();
    }
    let (prefix, wait) =
        if has(TokenKind::Await) || has(TokenKind::Async) { ("async ", "await ") } else { ("", "") };
    Some(format!("{prefix}def node_result():\n{}\n\n{wait}node_result()\n", body.trim_end()))
}
