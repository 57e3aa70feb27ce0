//! JavaScript, parsed and summarised.

mod definitions;
mod expressions;
mod library;
mod statements;
mod translator;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use super::code::{self, Main, Program};
use crate::diagnostic::Finding;
use crate::ir::{CodeForm, Expr, Language};
use crate::source::{Snippet, Span};
use translator::Translator;

/// Reads a program that is given these arguments.
pub fn read(snippet: &Snippet, form: CodeForm, arguments: &[(&str, Expr)]) -> Program {
    Program::read(Language::JavaScript, form, arguments, |program| study(program, snippet, arguments))
}

fn study(program: &mut Program, snippet: &Snippet, arguments: &[(&str, Expr)]) -> Result<(), Box<Finding>> {
    code::past_a_limit(snippet, deepest).map_or(Ok(()), Err)?;
    let refuse = |at, why: &str| code::refusal(snippet, at, "JavaScript refuses this code: ", why);
    let allocator = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    // As a module, because `await` may stand at the top.
    let parsed = Parser::new(&allocator, snippet.text(), SourceType::mjs()).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.first() {
        let at = error.labels.first().map(|label| (label.offset() as usize, label.len() as usize));
        let at = at.map_or(Span::default(), |(start, length)| Span::new(start, start + length));
        return Err(refuse(at, &error.message));
    }

    let arena = bumpalo::Bump::new();
    let mut translator = Translator::new(&arena, snippet);
    let body = translator.program(&parsed.program, program.form);
    translator.refusal.map_or(Ok(()), |(at, why)| Err(refuse(at, &why)))?;
    program.last_statement =
        parsed.program.body.last().map_or(snippet.whole(), |last| snippet.span(span(last).range()));
    program.top_level_returns = translator.top_level_returns;
    program.imports = translator.imports;
    let tree = translator.builder.finish(&body);
    program.main = translator.main.or_else(|| Main::assigned_in(&tree, snippet));
    code::study(program, &tree, &library::JavaScript, snippet, arguments);
    Ok(())
}

fn span(node: &impl GetSpan) -> Span {
    Span { start: node.span().start, end: node.span().end }
}

/// Only a parser can tell a bracket from one in a text or pattern, so this counts all that could
/// open a level anywhere: each sign but those that close or separate, and each word that nests.
fn deepest(text: &str) -> usize {
    let signs = text.bytes().filter(|byte| b"([{`.?:=+-*/%<>&|^!~@".contains(byte)).count();
    let words =
        ["await", "class", "delete", "do", "else", "in", "instanceof", "new", "typeof", "void", "yield"];
    signs
        + text
            .split(|character: char| !character.is_ascii_alphabetic())
            .filter(|word| words.contains(word))
            .count()
}
