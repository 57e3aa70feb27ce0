//! What a front end learns from the text of a program.

use crate::diagnostic::Finding;
use crate::ir::{Code, CodeForm, Expr, Kinds, Language};
use crate::source::{Snippet, Span};

#[derive(Clone, Debug)]
pub struct Program {
    pub language: Language,
    /// The form asked for, but `Body` for a `Script` that has a top-level `return`.
    pub form: CodeForm,
    /// Why the real reader refuses it, as a `syntax` finding. Nothing else is then known.
    pub fault: Option<Finding>,
    /// See [`Code::summary`].
    pub summary: Expr,
    pub result: Shape,
    /// Each `return` statement outside a function.
    pub top_level_returns: Vec<Span>,
    /// The last statement, if it is an expression that no `;` follows.
    pub trailing_expression: Option<Span>,
    pub last_statement: Span,
    /// Each read by literal keys of a name that the program does not define, in order.
    pub reads: Vec<KeyRead>,
    pub main: Option<Main>,
    /// The modules, as written.
    pub imports: Vec<Name>,
    /// Whether all the above is known: not if it has a fault, or is past a limit.
    pub is_read: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    /// Without quotes.
    pub span: Span,
}

/// Such as `elitea_state.get('a')`, `$flow.state.a`, or a bare `$input` with no keys.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyRead {
    pub root: Name,
    pub keys: Vec<Name>,
    /// Whether the last key has a fallback or is only tested for: `.get('a', 0)`, `'a' in state`.
    pub is_guarded: bool,
    /// Whether the last key is assigned to, not read.
    pub is_write: bool,
}

/// What the result may be.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// `Kinds::NONE` if the program always raises.
    pub kinds: Kinds,
    /// The keys that it may have where it is a record.
    pub keys: Vec<ResultKey>,
    /// Whether it may be a record with other keys too.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResultKey {
    pub name: Name,
    /// Whether every result is a record with this key.
    pub is_certain: bool,
    pub kinds: Kinds,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Main {
    /// Its name in the definition.
    pub span: Span,
    pub parameters: Vec<Parameter>,
    /// Whether it takes any other argument too: `**rest`, or in JavaScript the whole object.
    pub takes_any: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub has_default: bool,
}

impl Program {
    /// A program of which nothing is known but that it is given these arguments.
    pub fn unread(language: Language, form: CodeForm, arguments: &[(&str, Expr)]) -> Self {
        Self {
            language,
            form,
            fault: None,
            summary: Expr::unknown(Kinds::SET, arguments.iter().map(|(_, value)| value.clone())),
            result: Shape { kinds: Kinds::SET, keys: Vec::new(), is_open: true },
            top_level_returns: Vec::new(),
            trailing_expression: None,
            last_statement: Span::default(),
            reads: Vec::new(),
            main: None,
            imports: Vec::new(),
            is_read: false,
        }
    }

    /// What `study` finds, or else its fault alone.
    pub(in crate::frontend) fn read(
        language: Language,
        form: CodeForm,
        arguments: &[(&str, Expr)],
        study: impl FnOnce(&mut Self) -> Result<(), Box<Finding>>,
    ) -> Self {
        let mut program = Self::unread(language, form, arguments);
        program.fault = study(&mut program).err().map(|fault| *fault);
        program
    }

    /// The callee that runs this program, whose text is `source`.
    pub fn code(&self, source: &str) -> Code {
        Code {
            language: self.language,
            form: self.form,
            source: Expr::constant(source),
            printed: None,
            summary: Some(self.summary.clone()),
        }
    }

    /// Each literal key read just below `path`, such as `["$flow", "state"]`.
    pub fn keys_under<'a>(&'a self, path: &'a [&str]) -> impl Iterator<Item = (&'a Name, &'a KeyRead)> {
        let on_path = self.reads.iter().filter(|read| read.follows(path));
        let keys = on_path.filter_map(|read| Some((read.keys.get(path.len().checked_sub(1)?)?, read)));
        // Each use of an alias repeats the keys of its definition.
        let mut seen = rustc_hash::FxHashSet::default();
        keys.filter(move |(key, _)| seen.insert(key.span))
    }

    /// Whether what is at `path` is used in any other way, so that any key of it may be read.
    pub fn escapes(&self, path: &[&str]) -> bool {
        !self.is_read || self.reads.iter().any(|read| read.keys.len() < path.len() && read.follows(path))
    }
}

impl KeyRead {
    fn follows(&self, path: &[&str]) -> bool {
        std::iter::once(&self.root).chain(&self.keys).zip(path).all(|(name, step)| name.text == *step)
    }
}

impl Name {
    /// A name that is written in `span` of the snippet's text, perhaps between quotes.
    pub(in crate::frontend) fn within(snippet: &Snippet, text: &str, span: Span) -> Self {
        Self { text: text.into(), span: snippet.span(Self::unquoted(text, span).range()) }
    }

    pub(super) fn unquoted(text: &str, span: Span) -> Span {
        let is_quoted = span.range().len() == text.len() + 2;
        let quote = u32::from(is_quoted);
        Span { start: span.start + quote, end: span.end - quote }
    }
}

impl Main {
    /// A `main` that is bound in some other way than by a plain definition.
    pub(in crate::frontend) fn assigned_in(tree: &super::tree::Tree, snippet: &Snippet) -> Option<Self> {
        let is_bound =
            tree.variables.iter().any(|each| each.name == "main" && each.owner.is_none() && each.writes > 0);
        let start = is_bound.then(|| snippet.text().find("main"))??;
        Some(Self {
            span: snippet.span(start..start + "main".len()),
            parameters: Vec::new(),
            takes_any: true,
        })
    }
}
