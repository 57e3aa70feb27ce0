//! Parses a template, accepting what Jinja2 accepts.

use std::ops::Range;

use minijinja::machinery::{self, Token, ast};

use crate::diagnostic::{Finding, Rule, Severity};
use crate::source::Snippet;

/// The parser recurses on each operator of a chain and on each `elif`.
const MAX_CHAIN: usize = 10_000;

pub(super) fn with_statements<T>(
    snippet: &Snippet,
    then: impl FnOnce(&[ast::Stmt]) -> T,
) -> Result<T, Box<Finding>> {
    let text = snippet.text();
    if let Some(at) = (text.len() > MAX_CHAIN).then(|| past_the_limit(text)).flatten() {
        let message = format!("this template chains more than {MAX_CHAIN} operators or `elif`s");
        return Err(Finding::new(Rule::Syntax, snippet.span(at), message).help("split it up").into());
    }
    let parse = |text| machinery::parse(text, "", Default::default());
    let mended;
    let parsed = match parse(text) {
        Err(_) => {
            mended = mend(&with_plain_spaces(text));
            parse(&mended)
        }
        parsed => parsed,
    };
    match parsed.map_err(|error| fault(snippet, &error))? {
        ast::Stmt::Template(template) => Ok(then(&template.children)),
        other => Ok(then(&[other])),
    }
}

fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let all = machinery::tokenize(text, false, Default::default()).map_while(Result::ok);
    all.map(|(token, span)| (token, super::tree::range(span)))
}

fn past_the_limit(text: &str) -> Option<Range<usize>> {
    // The `elif`s so far of each open `if`, with those of the `if`s around it.
    let mut elifs = vec![0];
    let mut operators = 0;
    tokens(text).find_map(|(token, at)| {
        let chained = elifs.last_mut()?;
        match token {
            Token::VariableStart | Token::BlockStart => operators = 0,
            Token::Ident("if") if operators == 0 => elifs.extend_from_within(elifs.len() - 1..),
            Token::Ident("elif") => *chained += 1,
            Token::Ident("endif") => elifs.truncate(elifs.len().max(2) - 1),
            Token::Comma
            | Token::Colon
            | Token::Str(_)
            | Token::String(_)
            | Token::Int(_)
            | Token::Float(_) => {}
            _ => operators += 1,
        }
        (operators + elifs.last()? > MAX_CHAIN).then_some(at)
    })
}

/// Jinja2 takes a space of any script inside a tag. Each becomes as many plain ones as it has bytes.
fn with_plain_spaces(text: &str) -> String {
    let plain = |next: char| match next.is_whitespace() && !next.is_ascii() {
        true => " ".repeat(next.len_utf8()),
        false => next.into(),
    };
    let everywhere: String = text.chars().map(plain).collect();
    let (mut spaced, mut is_in_tag, mut end) = (text.to_owned(), false, 0);
    for (token, at) in tokens(&everywhere) {
        let is_between = |at: usize| is_in_tag && text.is_char_boundary(at);
        if end < at.start && is_between(end) && is_between(at.start) {
            spaced.replace_range(end..at.start, &everywhere[end..at.start]);
        }
        is_in_tag = !matches!(token, Token::VariableEnd | Token::BlockEnd | Token::TemplateData(_));
        end = at.end;
    }
    spaced
}

/// Blanks what only Jinja2 allows and what means nothing: the colon of `{% if x: %}`, and a unary `+`.
fn mend(text: &str) -> String {
    let mut mended = text.to_owned();
    let (mut previous, mut previous_at) = (Token::BlockEnd, 0..0);
    let mut opens_body = false;
    for (token, at) in tokens(text) {
        let ends_operand = match previous {
            Token::Ident(word) => !["and", "or", "not", "in", "if", "elif", "else"].contains(&word),
            Token::Str(_) | Token::String(_) | Token::Int(_) | Token::Int128(_) | Token::Float(_) => true,
            _ => matches!(previous, Token::ParenClose | Token::BracketClose | Token::BraceClose),
        };
        match (&previous, &token) {
            (Token::BlockStart, Token::Ident(tag)) => {
                opens_body = ["if", "elif", "else", "for", "macro", "call", "filter", "block"].contains(tag);
            }
            (Token::Colon, Token::BlockEnd) if opens_body => mended.replace_range(previous_at, " "),
            (_, Token::Plus) if !ends_operand => mended.replace_range(at.clone(), " "),
            _ => {}
        }
        (previous, previous_at) = (token, at);
    }
    mended
}

fn fault(snippet: &Snippet, error: &minijinja::Error) -> Finding {
    let text = snippet.text();
    let detail = error.detail().map_or_else(|| error.kind().to_string(), String::from);
    let finding =
        |at, why: &str| Finding::new(Rule::Syntax, snippet.span(at), format!("the template fails: {why}"));
    if detail.contains("end of input")
        && let Some((at, closer)) = unclosed(text)
    {
        let opener = text[at.clone()].to_owned();
        return finding(at, &format!("`{opener}` is never closed")).help(format!("add `{closer}`"));
    }
    let at = error.range().unwrap_or(0..text.len());
    let at = text.floor_char_boundary(at.start)..text.ceil_char_boundary(at.end.max(at.start + 1));
    if detail.starts_with("unexpected `,`, expected end of") || detail == "unknown statement print" {
        let message = "wfc cannot read `print`, or a tuple without brackets, so it neither checks nor runs this template";
        let finding = Finding::new(Rule::Syntax, snippet.span(at), message).severity(Severity::Note);
        return finding.help("write `{{ … }}`, and put brackets around a tuple");
    }
    let rest = &text[at.start..];
    let doubled = text.get(at.start.saturating_sub(1)..).unwrap_or("");
    let habits =
        [("&&", "and"), ("||", "or"), ("!", "not"), ("elseif", "elif"), ("elsif", "elif"), ("=", "==")];
    let habit = habits
        .iter()
        .find(|(typed, _)| rest.starts_with(typed) || doubled.starts_with("||") && *typed == "||");
    let finding = finding(at, &detail.replace("variable block", "`{{ }}`"));
    match habit {
        Some((typed, meant)) if !doubled.starts_with("==") => {
            finding.help(format!("Jinja writes `{typed}` as `{meant}`"))
        }
        _ => finding,
    }
}

/// The innermost tag or block that is open at the end, and what would close it.
fn unclosed(text: &str) -> Option<(Range<usize>, String)> {
    let mut open = Vec::new();
    let mut open_tag = None;
    let mut starts_tag = false;
    for (token, at) in tokens(text) {
        match token {
            Token::VariableStart => open_tag = Some((at, "}}".into())),
            Token::BlockStart => open_tag = Some((at, "%}".into())),
            Token::VariableEnd | Token::BlockEnd => open_tag = None,
            Token::Ident(tag @ ("if" | "for" | "with" | "macro" | "call" | "filter")) if starts_tag => {
                open.push((at, format!("{{% end{tag} %}}")));
            }
            Token::Ident(tag) if starts_tag && tag.starts_with("end") && tag != "endset" => drop(open.pop()),
            _ => {}
        }
        starts_tag = matches!(token, Token::BlockStart);
    }
    open_tag.or(open.pop())
}
