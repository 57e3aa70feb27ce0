//! Python, parsed and summarised.

mod definitions;
mod expressions;
mod library;
mod patterns;
mod statements;
mod translator;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, lexer};
use ruff_text_size::Ranged;

use super::code::{self, Main, Name, Parameter, Program};
use crate::diagnostic::Finding;
use crate::ir::{CodeForm, Expr, Language};
use crate::source::{Snippet, Span};
use translator::Translator;

/// How the message of a fault starts where it is Python that refuses the program.
pub const REFUSED: &str = "Python refuses this code: ";

/// Reads a program that is given these arguments.
pub fn read(snippet: &Snippet, form: CodeForm, arguments: &[(&str, Expr)]) -> Program {
    Program::read(Language::Python, form, arguments, |program| study(program, snippet, arguments))
}

fn study(program: &mut Program, snippet: &Snippet, arguments: &[(&str, Expr)]) -> Result<(), Box<Finding>> {
    code::past_a_limit(snippet, deepest).map_or(Ok(()), Err)?;
    let refuse = |at, why: &str| code::refusal(snippet, at, REFUSED, why);
    let text = snippet.text();
    let options = ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY313);
    let parsed = ruff_python_parser::parse_unchecked(text, options);
    let errors = parsed.errors().iter().map(|error| (span(&error.location), error.error.to_string()));
    let too_new =
        parsed.unsupported_syntax_errors().iter().map(|error| (span(&error.range), error.to_string()));
    errors.chain(too_new).next().map_or(Ok(()), |(at, why)| Err(refuse(at, &why)))?;
    let Mod::Module(module) = parsed.syntax() else { return Ok(()) };

    let last = module.body.last();
    let is_result =
        |last: &&Stmt| last.is_expr_stmt() && !text[last.end().into()..].trim_start().starts_with(';');
    let trailing = last.filter(is_result);
    let arena = bumpalo::Bump::new();
    let mut translator = Translator::new(&arena, snippet, program.form);
    let body = translator.module(&module.body, trailing.is_some());
    translator.refusal.map_or(Ok(()), |(at, why)| Err(refuse(at, why)))?;

    let place = |at: Span| snippet.span(at.range());
    program.last_statement = last.map_or(snippet.whole(), |last| place(span(last)));
    program.trailing_expression = trailing.map(|last| place(span(last)));
    program.top_level_returns = translator.top_level_returns.into_iter().map(place).collect();
    if !program.top_level_returns.is_empty() {
        program.form = CodeForm::Body;
    }
    program.imports = translator.imports;
    let tree = translator.builder.finish(&body);
    program.main = main(&module.body, snippet).or_else(|| Main::assigned_in(&tree, snippet));
    code::study(program, &tree, &library::Python, snippet, arguments);
    Ok(())
}

fn span(node: &impl Ranged) -> Span {
    Span { start: node.start().into(), end: node.end().into() }
}

/// The parser limits brackets and blocks itself. What it does not is a chain of operators, which
/// ends with its statement or at a comma.
fn deepest(text: &str) -> usize {
    let mut tokens = lexer::lex(text, Mode::Module);
    let (mut deepest, mut depth, mut elifs, mut opened) = (0, 0, 0, Vec::new());
    loop {
        match tokens.next_token() {
            TokenKind::EndOfFile => return deepest,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => opened.push(depth),
            // What is in the brackets lies under the chain that goes on after them.
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => depth = opened.pop().unwrap_or(0) + 1,
            TokenKind::Comma | TokenKind::Newline => depth = opened.last().copied().unwrap_or(0),
            TokenKind::Elif | TokenKind::Except | TokenKind::Case => elifs += 1,
            TokenKind::Name
            | TokenKind::Int
            | TokenKind::String
            | TokenKind::Comment
            | TokenKind::NonLogicalNewline => {}
            _ => depth += 1,
        }
        deepest = deepest.max(depth + elifs);
    }
}

fn main(body: &[Stmt], snippet: &Snippet) -> Option<Main> {
    let main =
        body.iter().rev().filter_map(Stmt::as_function_def_stmt).find(|each| each.name.as_str() == "main")?;
    let parameters = main.parameters.iter_non_variadic_params().map(|each| Parameter {
        name: Name::within(snippet, each.name(), span(each.name())),
        has_default: each.default.is_some(),
    });
    Some(Main {
        span: snippet.span(span(&main.name).range()),
        parameters: parameters.collect(),
        takes_any: main.parameters.kwarg.is_some() || !main.decorator_list.is_empty(),
    })
}
