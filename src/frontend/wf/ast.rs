//! A file as it is written. Whatever is missing or broken is `Invalid`, an empty name or an empty block.

use crate::ir::{OnError, Value};
use crate::source::Span;

#[derive(Debug, Default)]
pub struct File<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// Those outside strings.
    pub comments: Vec<Span>,
    /// Whether text between declarations could not be read, so that one may be missing.
    pub has_junk: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// What stands between a pair of brackets. The span includes them.
#[derive(Debug)]
pub struct Bracketed<T> {
    pub items: Vec<T>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Declaration<'a> {
    pub name: Name<'a>,
    pub kind: DeclarationKind<'a>,
    pub span: Span,
    /// Whether a part of it could not be read, so that nothing more can be said of it.
    pub is_damaged: bool,
}

#[derive(Debug)]
pub enum DeclarationKind<'a> {
    Type(TypeExpr<'a>),
    Tool(Signature<'a>),
    Workflow(Signature<'a>, Block<'a>),
}

#[derive(Debug)]
pub struct Signature<'a> {
    pub parameters: Bracketed<Parameter<'a>>,
    pub returns: Option<TypeExpr<'a>>,
}

#[derive(Debug)]
pub struct Parameter<'a> {
    pub name: Key,
    pub ty: TypeExpr<'a>,
    pub default: Option<Expr<'a>>,
    pub span: Span,
}

/// The name of a field, parameter or argument, which may be written in quotes.
#[derive(Debug)]
pub struct Key {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct TypeExpr<'a> {
    pub kind: TypeKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind<'a> {
    Named(Name<'a>, Option<Vec<TypeExpr<'a>>>),
    Text(String),
    Record(Vec<(Key, TypeExpr<'a>)>),
    Either(Vec<TypeExpr<'a>>),
    Optional(Box<TypeExpr<'a>>),
    Invalid,
}

pub type Block<'a> = Bracketed<Statement<'a>>;

#[derive(Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    /// Its first word.
    pub keyword: Name<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind<'a> {
    Bind {
        is_variable: bool,
        name: Name<'a>,
        ty: Option<TypeExpr<'a>>,
        value: Right<'a>,
    },
    /// With an operator, `+=` or `-=`.
    Assign {
        name: Name<'a>,
        operator: Option<Operator>,
        value: Right<'a>,
    },
    If {
        arms: Vec<(Expr<'a>, Block<'a>)>,
        otherwise: Option<Block<'a>>,
    },
    Match {
        subject: Expr<'a>,
        arms: Bracketed<Arm<'a>>,
    },
    Repeat(Box<Loop<'a>>),
    While(Box<Loop<'a>>),
    Retry(Box<Loop<'a>>),
    Return(Option<Right<'a>>),
    Yield(Right<'a>),
    Fail(Expr<'a>),
    Break,
    Continue,
    Do(Right<'a>),
}

/// What may stand on the right of `=`.
#[derive(Debug)]
pub enum Right<'a> {
    Expr(Expr<'a>),
    For(Box<For<'a>>),
}

#[derive(Debug)]
pub struct Arm<'a> {
    /// None for `else`.
    pub values: Vec<Expr<'a>>,
    pub body: Block<'a>,
    /// All before its `=>`.
    pub head: Span,
}

#[derive(Debug)]
pub struct For<'a> {
    pub keyword: Span,
    pub item: Name<'a>,
    pub index: Option<Name<'a>>,
    pub list: Expr<'a>,
    pub clauses: Clauses,
    pub body: Block<'a>,
}

#[derive(Debug)]
pub struct Loop<'a> {
    /// That of `while` or `until`.
    pub condition: Option<Expr<'a>>,
    pub clauses: Clauses,
    pub body: Block<'a>,
    pub otherwise: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Clauses {
    pub max: Option<Clause<u32>>,
    pub parallel: Option<Clause<u32>>,
    pub on_error: Option<Clause<OnError>>,
    /// In milliseconds, as is `wait`.
    pub within: Option<Clause<u64>>,
    pub wait: Option<Clause<u64>>,
    /// Where the loop's header ends.
    pub end: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Clause<T> {
    pub value: T,
    /// The value as written.
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// No less than how deep its IR nests.
    pub height: usize,
}

#[derive(Debug)]
pub enum ExprKind<'a> {
    Constant(Value),
    Text(Box<Text<'a>>),
    Name(&'a str),
    List(Vec<Expr<'a>>),
    Record(Vec<(Key, Expr<'a>)>),
    Comprehension(Box<Comprehension<'a>>),
    Group(Box<Expr<'a>>),
    Member(Box<Expr<'a>>, Name<'a>),
    Index(Box<Expr<'a>>, Box<Expr<'a>>),
    Slice(Box<Expr<'a>>, Box<[Option<Expr<'a>>; 2]>),
    Call(Box<Call<'a>>),
    Negate(Box<Expr<'a>>),
    Not(Box<Expr<'a>>),
    Binary(Operator, Box<[Expr<'a>; 2]>),
    /// A run of `and`, or of `or`.
    Logic(Operator, Vec<Expr<'a>>),
    Invalid,
}

#[derive(Debug)]
pub struct Comprehension<'a> {
    pub value: Expr<'a>,
    pub item: Name<'a>,
    pub list: Expr<'a>,
    pub filter: Option<Expr<'a>>,
}

#[derive(Debug)]
pub struct Call<'a> {
    pub callee: Expr<'a>,
    pub arguments: Bracketed<Argument<'a>>,
}

#[derive(Debug)]
pub struct Argument<'a> {
    pub name: Option<Key>,
    pub value: Expr<'a>,
}

#[derive(Debug, Default)]
pub struct Text<'a> {
    pub parts: Vec<Part<'a>>,
    /// Whether it stands in `"""`.
    pub is_long: bool,
    /// Whether a line break that is not part of it follows the opening quotes, and precedes the closing ones.
    pub opens_alone: bool,
    pub closes_alone: bool,
}

#[derive(Debug)]
pub enum Part<'a> {
    /// The text with its escapes decoded, and where it is written, less the common indent.
    Plain(String, Span),
    LineBreak,
    /// The span includes the braces.
    Insertion(Expr<'a>, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
}

/// How tightly an operator binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Loosest,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
}

impl Operator {
    /// In the order of the variants.
    const ALL: [(Self, &'static str, Level); 16] = [
        (Self::Or, "or", Level::Or),
        (Self::And, "and", Level::And),
        (Self::Eq, "==", Level::Comparison),
        (Self::Ne, "!=", Level::Comparison),
        (Self::Lt, "<", Level::Comparison),
        (Self::Le, "<=", Level::Comparison),
        (Self::Gt, ">", Level::Comparison),
        (Self::Ge, ">=", Level::Comparison),
        (Self::In, "in", Level::Comparison),
        (Self::NotIn, "not in", Level::Comparison),
        (Self::Add, "+", Level::Sum),
        (Self::Sub, "-", Level::Sum),
        (Self::Mul, "*", Level::Product),
        (Self::Div, "/", Level::Product),
        (Self::FloorDiv, "//", Level::Product),
        (Self::Mod, "%", Level::Product),
    ];

    pub fn written(text: &str) -> Option<Self> {
        let text = if text.starts_with("not") { "not in" } else { text };
        Self::ALL.iter().find(|(_, own, _)| *own == text).map(|(operator, ..)| *operator)
    }

    pub fn text(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn level(self) -> Level {
        Self::ALL[self as usize].2
    }
}

impl<T> Bracketed<T> {
    pub fn missing(at: usize) -> Self {
        Self { items: Vec::new(), span: Span::at(at) }
    }
}

impl<'a> Expr<'a> {
    pub fn new(kind: ExprKind<'a>, span: Span) -> Self {
        let tallest = |all: &mut dyn Iterator<Item = &Expr>| all.map(|each| each.height).max().unwrap_or(0);
        // What stands in a string or a call may be verified and converted, which takes two more levels.
        let height = match &kind {
            ExprKind::Constant(_) | ExprKind::Name(_) | ExprKind::Invalid => 0,
            ExprKind::Text(text) => 2 + tallest(&mut text.insertions()),
            ExprKind::Call(call) => {
                2 + tallest(&mut call.arguments.items.iter().map(|each| &each.value).chain([&call.callee]))
            }
            ExprKind::List(all) | ExprKind::Logic(_, all) => 1 + tallest(&mut all.iter()),
            ExprKind::Record(fields) => 1 + tallest(&mut fields.iter().map(|(_, value)| value)),
            ExprKind::Comprehension(map) => {
                1 + tallest(&mut [&map.value, &map.list].into_iter().chain(&map.filter))
            }
            ExprKind::Group(inner) | ExprKind::Member(inner, _) => inner.height,
            ExprKind::Negate(inner) | ExprKind::Not(inner) => inner.height,
            ExprKind::Index(whole, index) => whole.height.max(index.height),
            ExprKind::Slice(whole, ends) => whole.height.max(tallest(&mut ends.iter().flatten())),
            ExprKind::Binary(_, both) => tallest(&mut both.iter()),
        };
        Self { kind, span, height: height + 1 }
    }

    pub fn invalid(span: Span) -> Self {
        Self::new(ExprKind::Invalid, span)
    }

    pub fn without_parentheses(&self) -> &Self {
        if let ExprKind::Group(inner) = &self.kind { inner.without_parentheses() } else { self }
    }

    /// Its text, if it is a name or names joined by dots.
    pub fn dotted_name(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Name(name) => Some((*name).into()),
            ExprKind::Member(whole, name) => Some(whole.dotted_name()? + "." + name.text),
            _ => None,
        }
    }
}

impl<'a> Text<'a> {
    pub fn insertions(&self) -> impl Iterator<Item = &Expr<'a>> {
        self.parts
            .iter()
            .filter_map(|part| if let Part::Insertion(value, _) = part { Some(value) } else { None })
    }
}

impl For<'_> {
    /// From its keyword to its list.
    pub fn header(&self) -> Span {
        self.keyword.to(self.list.span)
    }
}

impl Part<'_> {
    /// None for an insertion.
    pub fn plain(&self) -> Option<&str> {
        match self {
            Self::Plain(text, _) => Some(text),
            Self::LineBreak => Some("\n"),
            Self::Insertion(..) => None,
        }
    }
}

impl Argument<'_> {
    pub fn span(&self) -> Span {
        self.name.as_ref().map_or(self.value.span, |name| name.span.to(self.value.span))
    }
}

impl File<'_> {
    pub fn is_whole(&self) -> bool {
        !self.has_junk && self.declarations.iter().all(|declaration| !declaration.is_damaged)
    }
}
