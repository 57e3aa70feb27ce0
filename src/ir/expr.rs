//! The one expression language. Expressions have no effects and always end, but may fail.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::value::exact;
use super::{Kinds, Op, Value, VarId};
use crate::source::Span;

/// How deep a front end may nest an expression. Everything that walks one may recurse.
pub const MAX_EXPR_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Expr {
    pub kind: ExprKind,
    /// Empty for plumbing that the author did not write.
    #[serde(skip)]
    pub span: Span,
}

/// A name bound inside one expression. The innermost binding of a number wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LocalId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExprKind {
    Const(
        #[serde(with = "exact")]
        #[schemars(with = "Value")]
        Value,
    ),
    Var(VarId),
    Local(LocalId),
    /// Milliseconds that the run had taken at its last event, pauses left out.
    Now,
    List(Vec<Expr>),
    Record(Vec<(String, Expr)>),
    /// Evaluates every operand, then applies the operator.
    Op(Op, Vec<Expr>),
    /// The first operand that is false, else the last; true if there is none.
    And(Vec<Expr>),
    /// The first operand that is true, else the last; false if there is none.
    Or(Vec<Expr>),
    /// The value of the first `(test, value)` whose test is true, else the last expression.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    /// Binds each name in turn, then evaluates the body.
    Let(Vec<(LocalId, Expr)>, Box<Expr>),
    Map(Box<Comprehension>),
    /// The first expression or, if that fails, the second.
    Try(Box<(Expr, Expr)>),
    /// A part of a code summary that was not followed, or a part with a syntax error. It never
    /// causes a finding and never proves; evaluating it fails.
    Unknown(Box<Unknown>),
}

/// `[value for item in list if filter]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comprehension {
    pub item: LocalId,
    pub list: Expr,
    pub filter: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unknown {
    /// What it may be computed from. It may depend on anything else too, such as the clock.
    pub reads: Vec<Expr>,
    pub kinds: Kinds,
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Self { kind, span: Span::default() }
    }
}

impl From<VarId> for Expr {
    fn from(variable: VarId) -> Self {
        ExprKind::Var(variable).into()
    }
}

impl From<LocalId> for Expr {
    fn from(local: LocalId) -> Self {
        ExprKind::Local(local).into()
    }
}

impl Expr {
    pub fn constant(value: impl Into<Value>) -> Self {
        ExprKind::Const(value.into()).into()
    }

    pub fn op(op: impl Into<Op>, operands: impl IntoIterator<Item = Expr>) -> Self {
        ExprKind::Op(op.into(), operands.into_iter().collect()).into()
    }

    pub fn list(items: impl IntoIterator<Item = Expr>) -> Self {
        ExprKind::List(items.into_iter().collect()).into()
    }

    pub fn record<K: Into<String>>(fields: impl IntoIterator<Item = (K, Expr)>) -> Self {
        ExprKind::Record(fields.into_iter().map(|(key, value)| (key.into(), value)).collect()).into()
    }

    pub fn and(operands: impl IntoIterator<Item = Expr>) -> Self {
        ExprKind::And(operands.into_iter().collect()).into()
    }

    pub fn or(operands: impl IntoIterator<Item = Expr>) -> Self {
        ExprKind::Or(operands.into_iter().collect()).into()
    }

    pub fn choose(test: Expr, then: Expr, otherwise: Expr) -> Self {
        ExprKind::If(vec![(test, then)], Box::new(otherwise)).into()
    }

    pub fn bind(local: LocalId, value: Expr, body: Expr) -> Self {
        ExprKind::Let(vec![(local, value)], Box::new(body)).into()
    }

    pub fn map(item: LocalId, list: Expr, filter: Option<Expr>, value: Expr) -> Self {
        ExprKind::Map(Box::new(Comprehension { item, list, filter, value })).into()
    }

    pub fn unknown(kinds: Kinds, reads: impl IntoIterator<Item = Expr>) -> Self {
        ExprKind::Unknown(Box::new(Unknown { reads: reads.into_iter().collect(), kinds })).into()
    }

    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// This expression or, if it fails, `fallback`.
    pub fn or_if_failing(self, fallback: Expr) -> Self {
        ExprKind::Try(Box::new((self, fallback))).into()
    }

    /// The field, or unset where there is none.
    pub fn lookup(self, field: &str) -> Self {
        Self::op(Op::Lookup, [self, Self::constant(field)])
    }

    pub fn as_constant(&self) -> Option<&Value> {
        if let ExprKind::Const(value) = &self.kind { Some(value) } else { None }
    }

    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Local(_) | ExprKind::Now => {}
            ExprKind::List(all) | ExprKind::Op(_, all) | ExprKind::And(all) | ExprKind::Or(all) => {
                all.iter().for_each(visit);
            }
            ExprKind::Record(fields) => fields.iter().for_each(|(_, value)| visit(value)),
            ExprKind::If(arms, otherwise) => {
                arms.iter().flat_map(|(test, value)| [test, value]).chain([&**otherwise]).for_each(visit);
            }
            ExprKind::Let(bound, body) => {
                bound.iter().map(|(_, value)| value).chain([&**body]).for_each(visit)
            }
            ExprKind::Map(map) => {
                [&map.list].into_iter().chain(&map.filter).chain([&map.value]).for_each(visit)
            }
            ExprKind::Try(both) => [&both.0, &both.1].into_iter().for_each(visit),
            ExprKind::Unknown(unknown) => unknown.reads.iter().for_each(visit),
        }
    }

    /// Visits this expression and all inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }

    pub fn for_each_read(&self, mut visit: impl FnMut(VarId, Span)) {
        self.walk(&mut |expr| {
            if let ExprKind::Var(variable) = expr.kind {
                visit(variable, expr.span);
            }
        });
    }
}
