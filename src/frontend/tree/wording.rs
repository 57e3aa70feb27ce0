//! Syntax errors, in words for someone who does not know the grammar.

use granit_parser::{ErrorKind, ScanError};
use jiter::{JiterError, JiterErrorType, JsonErrorType};

use super::arena::MAX_DEPTH;
use super::inside::line_length;
use super::typing::Kind;
use crate::diagnostic::{Finding, Rule};
use crate::source::{Snippet, Span, line_start};

const HALF_A_PAIR: &str = "a `\\u` escape here is half of a character";
const QUOTE_IT: &str = "put the whole value in quotes";
const ALIGN_IT: &str =
    "line it up with its neighbours; if it belongs to a `|` text, indent it like that text's first line";

/// A syntax error at a place in the parsed text.
#[derive(Debug)]
pub struct Fault {
    pub span: Span,
    message: String,
    help: Option<&'static str>,
    pub repair: Option<Repair>,
}

/// A fault that only the parser sees, and the platforms do not.
#[derive(Clone, Copy, Debug)]
pub enum Repair {
    /// A comment with no space before it, as in `'text'#note`.
    Comment,
    /// A lone dash in brackets, as in `[-, +]`.
    Dash,
    /// Half of a UTF-16 pair, as in `"\ud83d"`, which is what cutting a text short leaves of an emoji.
    JsonSurrogates,
    /// The same in the YAML text whose opening quote is at fault. Outside double quotes, `\ud83d` is six characters.
    YamlSurrogates,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, repair: None }
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    fn repair(self, repair: Repair) -> Self {
        Self { repair: Some(repair), ..self }
    }

    pub fn finding(self, text: &Snippet) -> Finding {
        let finding = Finding::new(Rule::Syntax, text.span(self.span.range()), self.message);
        Finding { help: self.help.map(String::from), ..finding }
    }

    pub fn too_deep(at: usize) -> Self {
        let message = format!("values nest more than {MAX_DEPTH} deep, the most that wfc reads");
        Self::new(Span::at(at), message)
    }

    pub fn tab(at: usize) -> Self {
        Self::new(Span::new(at, at + 1), "YAML allows a tab only in quotes, `|` texts and comments")
            .help("use spaces")
    }

    pub fn unknown_tag(tag: &str, span: Span) -> Self {
        Self::new(span, format!("YAML reads `{tag}` as a type, and has no such type for this value"))
            .help("if it is part of the text, put the whole value in quotes")
    }

    pub fn unbuildable(kind: Kind, text: &str, span: Span) -> Self {
        let message = match kind {
            Kind::Str => format!("YAML reserves a lone `{text}`, and refuses it as a value"),
            _ => format!("YAML reads `{text}` as {kind}, and it is not a valid one"),
        };
        Self::new(span, message).help(QUOTE_IT)
    }

    pub fn collection_as_key(span: Span, text: &str) -> Self {
        let start = span.start as usize;
        match start.checked_sub(1).filter(|&before| text.as_bytes()[before..].starts_with(b"{{")) {
            Some(before) => Self::new(
                Span::new(before, start + 1),
                "YAML reads an unquoted `{{` as a mapping in a mapping",
            )
            .help(QUOTE_IT),
            None => {
                Self::new(span, "a list or mapping cannot be a key").help("if it is text, put it in quotes")
            }
        }
    }

    pub fn of_yaml(error: &ScanError, text: &str) -> Self {
        use ErrorKind::*;
        let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(text.len()));
        let (one, line) = (character(text, at), rest_of_line(text, at));
        let before = &text[line_start(text, at)..at];
        let starts_line = before.trim().is_empty();
        match error.kind() {
            RecursionLimitExceeded => Self::too_deep(at),
            TabNotAllowed | TabInBlockIndentation | TabAtBlockScalarStart | TabInIndentation | TabInPlainScalar => {
                let line_start = at - before.len();
                Self::tab(text[line_start..].find('\t').map_or(at, |ahead| line_start + ahead))
            }
            MappingValueNotAllowed | InvalidColonPlacement => {
                Self::new(one, "YAML reads this `:` as the end of a key, and no key can stand here")
                    .help("if it is part of a text, put the whole text in quotes; if it ends a key, check the line's indentation")
            }
            SimpleKeyExpected | InvalidSimpleKey => {
                Self::new(line, "this line stands among keys, but is no `key: value`")
                    .help("add the `: `, or indent the line further if it continues the text above")
            }
            ExpectedBlockMappingKey | ExpectedBlockSequenceEntry | ExpectedDocumentStart | InvalidIndentation
            | InvalidBlockScalarIndent
                if starts_line =>
            {
                Self::new(line, "this line's indentation does not fit the lines above it").help(ALIGN_IT)
            }
            ExpectedBlockMappingKey | ExpectedBlockSequenceEntry | InvalidTrailingSingleQuotedScalar
            | InvalidTrailingDoubleQuotedScalar => Self::new(line, "text follows a value that has already ended")
                .help("put the whole value in one pair of quotes, or check for a quote left open above"),
            UnclosedQuotedScalar | DocumentIndicatorInQuotedScalar | InvalidQuotedScalarIndent => {
                Self::new(one, "a quote is never closed").help("add the closing quote")
            }
            UnclosedFlowCollection { open } => Self::new(one, format!("this `{open}` is never closed")),
            ExpectedFlowMappingSeparator => Self::new(one, "a `,` or `}` is missing before this"),
            ExpectedFlowSequenceSeparator => Self::new(one, "a `,` or `]` is missing before this"),
            UnknownAnchor | MissingAnchorOrAliasName => {
                Self::new(line, "YAML reads `*` and `&` at the start of a value as an alias or anchor, and finds none")
                    .help(QUOTE_IT)
            }
            UnknownQuotedScalarEscape | InvalidQuotedScalarHexEscape => {
                Self::new(one, "a backslash in this double-quoted text starts no valid escape")
                    .help("write `\\\\` for a backslash, or use single quotes")
            }
            UnexpectedCharacter { character } if character.is_ascii_graphic() => {
                Self::new(one, format!("an unquoted value cannot start with `{character}`")).help(QUOTE_IT)
            }
            InvalidBlockScalarHeader => Self::new(line, "text cannot follow `|` or `>` on the same line")
                .help("start the text on the next line, or put the whole value in quotes"),
            BlockSequenceEntryNotAllowed => Self::new(one, "a list item cannot start here")
                .help("start it on a line of its own, or put the whole value in quotes"),
            CommentNotSeparated => Self::new(one, "a comment needs a space before its `#`").repair(Repair::Comment),
            PlainScalarStartsWithDashFlowIndicator => Self::new(one, "a lone `-` in brackets needs quotes").repair(Repair::Dash),
            InvalidLowSurrogate | MissingLowSurrogate | UnpairedLowSurrogate => Self::new(one, HALF_A_PAIR).repair(Repair::YamlSurrogates),
            other => Self::new(one, format!("this is not valid YAML: {other}")),
        }
    }

    pub fn of_json(error: &JiterError, text: &str) -> Self {
        use JsonErrorType::*;
        let at = text.floor_char_boundary(error.index);
        let one = character(text, at);
        let JiterErrorType::JsonError(kind) = &error.error_type else {
            return Self::new(one, "a JSON value is missing here");
        };
        match kind {
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue => {
                let last = text.floor_char_boundary(text.trim_end().len().saturating_sub(1));
                Self::new(character(text, last), "the JSON ends before its last value is closed")
                    .help("check that the text was not cut short")
            }
            _ if text[at..].starts_with("//") || text[at..].starts_with("/*") => {
                Self::new(rest_of_line(text, at), "JSON has no comments").help("delete the comment")
            }
            TrailingComma => {
                let comma = text[..at].rfind(',').unwrap_or(at);
                Self::new(character(text, comma), "JSON allows no comma after the last item")
                    .help("delete it")
            }
            ExpectedColon => Self::new(one, "a `:` is missing before this"),
            ExpectedListCommaOrEnd => Self::new(one, "a `,` or `]` is missing before this"),
            ExpectedObjectCommaOrEnd => Self::new(one, "a `,` or `}` is missing before this")
                .help("if this is still part of a text, write the quote before it as `\\\"`"),
            KeyMustBeAString => Self::new(one, "a key in JSON must be in double quotes"),
            ExpectedSomeIdent | ExpectedSomeValue => {
                Self::new(one, "this is no JSON value").help("put text in double quotes")
            }
            ControlCharacterWhileParsingString => {
                Self::new(one, "a JSON text cannot hold a raw line break or tab")
                    .help("write `\\n` or `\\t`, or add the closing quote")
            }
            InvalidEscape => Self::new(one, "the backslash here starts no valid escape")
                .help("write `\\\\` for a backslash"),
            LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape | InvalidUnicodeCodePoint => {
                Self::new(one, HALF_A_PAIR).repair(Repair::JsonSurrogates)
            }
            TrailingCharacters => Self::new(one, "text follows the end of the JSON"),
            other => Self::new(one, format!("this is not valid JSON: {other}")),
        }
    }
}

pub fn character(text: &str, at: usize) -> Span {
    Span::new(at, text.ceil_char_boundary(at + 1))
}

fn rest_of_line(text: &str, at: usize) -> Span {
    Span::new(at, at + line_length(&text[at..]).0)
}
