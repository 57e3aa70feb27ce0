//! Habits from Python, JavaScript and Jinja, and the `.wf` way for each.

use super::{Builder, Pair, Rule, first_token, span_of, syntax};
use crate::diagnostic::{Finding, Fix};
use crate::frontend::wf::ast::ExprKind;
use crate::source::Span;

const INSERT: &str = "a name stands bare in code, and as `{{ name }}` in a string";
const CHOOSE: &str = "there is no conditional expression: declare a `var` and set it in an `if` statement";
const COMMENT: &str = "a comment starts with `#`; `//` divides";

/// The help for an error on a line, between the text `before` and the text `after`.
pub(super) fn advice(before: &str, after: &str) -> Option<&'static str> {
    if before.contains(" // ") { Some(COMMENT) } else { by_token(before.trim_end(), after) }
}

/// The finding for a line with an error, if it starts with another language's keyword.
pub(super) fn foreign_keyword(line: &str, line_start: usize) -> Option<Finding> {
    let statement = line.trim_start_matches(['}', ' ', '\t']);
    let (word, start) = (first_token(statement), line_start + line.len() - statement.len());
    let is_variable = statement[word.len()..].trim_start().starts_with(['=', '+', '-']);
    let help = by_first_word(word).filter(|_| !is_variable)?;
    Some(syntax(Span::new(start, start + word.len()), format!("`.wf` has no `{word}`")).help(help))
}

fn by_first_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "try" | "catch" | "except" | "finally" => "handle a failure with `retry max 1 { … } else { … }`",
        "throw" | "raise" => "raise a failure with `fail \"why\"`",
        "switch" | "case" => "route by value with `match value { \"a\" => { … } }`, one arm a line",
        "do" | "loop" => "a loop that tests after its body is `repeat max 5 { … } until condition`",
        "foreach" => "go through a list with `for item in list { … }`",
        "import" | "from" | "require" => {
            "nothing is imported: declare a tool with `tool name(x: str) -> str`"
        }
        "class" | "interface" | "struct" | "enum" => "name a type with `type Name = {field: str}`",
        "async" | "await" => "every call is awaited; run calls at once with `for … parallel 4`",
        _ => return None,
    })
}

fn by_token(before: &str, after: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| after.starts_with(prefix));
    let is_line_over = after.is_empty() || after.starts_with('#');
    Some(match first_token(after) {
        _ if starts(&["${", "{{", "$"]) => INSERT,
        _ if starts(&["{%"]) => {
            "there are no template tags: write `if condition { … }` or `for item in list { … }`"
        }
        _ if starts(&["\\\""]) => "inside `{{ }}`, quotes need no backslash",
        _ if starts(&["“", "”", "‘", "’"]) => "a string stands in straight double quotes",
        _ if starts(&["，", "：", "（", "）", "｛", "｝", "＝", "；"]) => {
            "this is a full-width sign; type the ASCII one"
        }
        _ if starts(&["//", "/*"]) => COMMENT,
        _ if starts(&["..."]) => "join two lists with `+`",
        ":" if after[1..].trim().is_empty() => "a block stands between `{` and `}`, not after `:`",
        "|" => "there are no filters: call a function, as in `upper(name)`; the logical operator is `or`",
        "&" => "the logical operator is `and`",
        "(" if before.ends_with("for") => {
            "write `for item in list { … }` with no parentheses, and count with `range(0, n)`"
        }
        "~" => "join strings with `+`",
        "?" | "??" if !before.is_empty() => CHOOSE,
        "if" if !before.is_empty() && !before.ends_with(['{', '}']) => CHOOSE,
        "=>" | "lambda" => "there are no function values: write `[value for item in list if condition]`",
        "<" if before.ends_with(char::is_alphabetic) => "a list's type is written `list[str]`",
        "for" | "while" | "repeat" | "retry" if !before.is_empty() => {
            "a loop is a statement, and a `for` may also be the whole right side of one"
        }
        "else" | "until" if before.is_empty() => {
            "`else` and `until` follow the `}` of the block they belong to"
        }
        "{" if before.ends_with(['=', '(', ',']) => "a record is written `{name: value}`",
        "\"" if before.ends_with(" f") || before.ends_with("(f") => INSERT,
        _ if is_line_over && (before.ends_with(['+', '-', '*', '/', '\\']) || ends_with_logic(before)) => {
            "a line break ends a statement; an expression in `(` and `)` may span lines"
        }
        _ => return None,
    })
}

fn ends_with_logic(text: &str) -> bool {
    text.ends_with(" and") || text.ends_with(" or")
}

/// How `.wf` spells an operator of another language.
pub(super) fn our_operator(text: &str) -> &str {
    match text {
        "&&" => "and",
        "||" => "or",
        "===" | "is" | "=" => "==",
        "!==" | "<>" => "!=",
        _ if text.starts_with("is") => "!=",
        _ => text,
    }
}

impl<'a> Builder<'a> {
    /// Reports what stands between statements or declarations, if it is a `;` or another language's comment.
    pub(super) fn is_foreign_filler(&mut self, pair: &Pair<'a>) -> bool {
        let (span, text) = (span_of(pair), pair.as_str());
        let rest = self.source.text()[span.end as usize..].trim_start_matches([' ', '\t']);
        let ends_line = rest.is_empty() || rest.starts_with(['\r', '\n', '#']);
        let finding = match pair.as_rule() {
            Rule::semicolon => {
                let fix = (ends_line || rest.starts_with('}')).then(|| Fix::keeping("remove `;`", span, ""));
                syntax(span, "a line break ends a statement, not `;`")
                    .help("remove it, and give each statement a line of its own")
                    .fix(fix)
            }
            Rule::foreign_comment => {
                let opener = Span { end: span.start + 2, ..span };
                let fix = match text.strip_prefix("/*").map(|inner| inner.strip_suffix("*/")) {
                    None => Some(Fix::keeping("write `#`", opener, "#")),
                    Some(Some(inner)) if ends_line && !inner.contains(['\r', '\n']) => {
                        Some(Fix::keeping("write `#`", span, format!("#{}", inner.trim_end())))
                    }
                    Some(_) => None,
                };
                syntax(opener, format!("a comment starts with `#`, not `{}`", &text[..2]))
                    .help("write `#`")
                    .fix(fix)
            }
            _ => return false,
        };
        self.habit(finding);
        true
    }

    /// Reports `${name}` or `{{ name }}` outside a string.
    pub(super) fn placeholder(&mut self, pair: &Pair<'a>) -> ExprKind<'a> {
        let (span, name) = (span_of(pair), pair.as_str().trim_matches(['$', '{', '}', ' ', '\t']));
        let fix = Fix::keeping(format!("write `{name}`"), span, name);
        self.habit(
            syntax(span, format!("`.wf` writes `{name}` here, not `{}`", pair.as_str()))
                .help(INSERT)
                .fix(fix),
        );
        ExprKind::Invalid
    }

    /// Reports `'…'`, `f"…"` or a string in backticks, and gives the text between its quotes.
    pub(super) fn foreign_string(&mut self, pair: &Pair<'a>) -> String {
        let (span, written) = (span_of(pair), pair.as_str());
        let quoted = written.trim_start_matches('f');
        let inner = quoted[1..].strip_suffix(&quoted[..1]);
        let placeholder = match written.as_bytes()[0] {
            b'f' => Some("{"),
            b'`' => Some("${"),
            _ => None,
        };
        let finding = match placeholder {
            Some(_) => {
                syntax(span, "a string inserts a value as `{{ name }}`, and needs no `f` or backticks")
            }
            None => syntax(span, "a string stands in double quotes"),
        };
        let finding =
            match inner.and_then(|inner| requoted(inner, placeholder)) {
                Some(ours) if ours.contains("{{") => finding
                    .help(format!("write `{ours}`"))
                    .fix(Fix::choosing("write it the `.wf` way", span, ours)),
                Some(ours) => {
                    finding.help(format!("write `{ours}`")).fix(Fix::keeping("use double quotes", span, ours))
                }
                None => finding.help("write it as `\"text {{ name }}\"`"),
            };
        if inner.is_some() {
            self.habit(finding)
        } else {
            self.error(finding)
        }
        inner.unwrap_or("").into()
    }
}

/// A foreign string's text as a `.wf` string, if it has no more than plain escapes and names in its placeholders.
fn requoted(mut rest: &str, placeholder: Option<&str>) -> Option<String> {
    let mut ours = String::from('"');
    while let Some(first) = rest.chars().next() {
        if let Some(inside) = placeholder.and_then(|opener| rest.strip_prefix(opener)) {
            let (name, after) = inside.split_once('}')?;
            name.trim().split('.').all(super::is_word).then_some(())?;
            ours += &format!("{{{{ {} }}}}", name.trim());
            rest = after;
            continue;
        }
        rest = &rest[first.len_utf8()..];
        match (first, rest.chars().next()) {
            ('{', Some('{')) => return None,
            ('"', _) => ours += "\\\"",
            ('\\', Some(escaped @ ('\'' | '"' | '\\' | 'n' | 't' | 'r'))) => {
                ours += if escaped == '\'' { "" } else { "\\" };
                ours.push(escaped);
                rest = &rest[1..];
            }
            ('\\', _) => return None,
            _ => ours.push(first),
        }
    }
    Some(ours + "\"")
}
