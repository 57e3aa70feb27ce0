//! Questions about minijinja's syntax tree that more than one pass asks.

use std::ops::Range;

use minijinja::machinery::ast::{BinOpKind, CallArg, CompareOpKind, Expr, UnaryOpKind};
use minijinja::machinery::{self, ast};

use crate::ir::Op;
use crate::ir::op::jinja::{FILTERS, JinjaOp, keywords_of};

pub(super) fn range(span: machinery::Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}

/// The parser starts many spans at an operator, or at the token before.
pub(super) fn extent(expr: &Expr) -> Range<usize> {
    let mut first = expr;
    loop {
        first = match first {
            Expr::BinOp(binary) => &binary.left,
            Expr::Compare(chain) => &chain.expr,
            Expr::IfExpr(choice) => &choice.true_expr,
            Expr::Filter(filter) if let Some(subject) = &filter.expr => subject,
            Expr::Test(test) => &test.expr,
            Expr::GetAttr(get) => &get.expr,
            Expr::GetItem(get) => &get.expr,
            Expr::Slice(slice) => &slice.expr,
            Expr::Call(call) => &call.expr,
            // `not in` and `is not`.
            Expr::UnaryOp(not) if not.span().start_offset >= not.expr.span().start_offset => &not.expr,
            _ => return range(first.span()).start..range(expr.span()).end,
        };
    }
}

pub(super) fn value_of<'e, 's>(argument: &'e CallArg<'s>) -> &'e Expr<'s> {
    let (CallArg::Pos(value)
    | CallArg::Kwarg(_, value)
    | CallArg::PosSplat(value)
    | CallArg::KwargSplat(value)) = argument;
    value
}

/// The arms of an `if` with its `elif`s, and the `else`.
pub(super) fn arms<'e, 's>(first: &'e ast::IfCond<'s>) -> (Vec<&'e ast::IfCond<'s>>, &'e [ast::Stmt<'s>]) {
    let (mut arms, mut last) = (vec![first], first);
    while let [ast::Stmt::IfCond(next)] = &last.false_body[..] {
        last = next;
        arms.push(last);
    }
    (arms, &last.false_body)
}

/// The operands of `a and b and c`.
pub(super) fn operands_of_run<'e, 's>(last: &'e ast::BinOp<'s>) -> Vec<&'e Expr<'s>> {
    let (mut operands, mut binary) = (vec![&last.right], last);
    while let Expr::BinOp(inner) = &binary.left
        && std::mem::discriminant(&inner.op) == std::mem::discriminant(&last.op)
    {
        binary = inner;
        operands.push(&binary.right);
    }
    operands.push(&binary.left);
    operands.reverse();
    operands
}

pub(super) fn is_filter(name: &str, extra: &[&str]) -> bool {
    FILTERS.binary_search(&name).is_ok() || extra.contains(&name)
}

/// The first keyword that a filter is given and does not take.
pub(super) fn unknown_keyword<'s>(filter: &ast::Filter<'s>) -> Option<&'s str> {
    filter.args.iter().find_map(|argument| match argument {
        CallArg::Kwarg(name, _) if !keywords_of(filter.name)?.contains(name) => Some(*name),
        _ => None,
    })
}

pub(super) fn no_such_keyword(filter: &str, keyword: &str) -> String {
    format!("the filter `{filter}` has no argument `{keyword}`")
}

/// Whether it gives a Python generator, which is always true and has no length.
pub(super) fn is_generator(expr: &Expr) -> bool {
    matches!(expr, Expr::Filter(filter) if matches!(
        filter.name,
        "map" | "select" | "reject" | "selectattr" | "rejectattr" | "unique" | "items" | "batch" | "slice"
    ))
}

pub(super) fn needs_a_list(filter: &str) -> bool {
    matches!(filter, "length" | "count" | "last" | "tojson" | "random")
}

pub(super) fn not_a_list(filter: &str) -> String {
    format!("`{filter}` cannot take a generator; put `| list` before it")
}

/// `None` for `and` and `or`, which are no operators of the IR.
pub(super) fn binary(kind: BinOpKind) -> Option<Op> {
    Some(match kind {
        BinOpKind::Eq => Op::Eq,
        BinOpKind::Ne => Op::Ne,
        BinOpKind::Lt => Op::Lt,
        BinOpKind::Lte => Op::Le,
        BinOpKind::Gt => Op::Gt,
        BinOpKind::Gte => Op::Ge,
        BinOpKind::In => Op::In,
        BinOpKind::Add => Op::Add,
        BinOpKind::Sub => Op::Sub,
        BinOpKind::Mul => Op::Mul,
        BinOpKind::Div => Op::Div,
        BinOpKind::FloorDiv => Op::FloorDiv,
        BinOpKind::Rem => JinjaOp::Percent.into(),
        BinOpKind::Pow => JinjaOp::Power.into(),
        BinOpKind::Concat => Op::Text,
        BinOpKind::ScAnd | BinOpKind::ScOr => return None,
    })
}

/// The right operands of an operator: `%` takes each item of a tuple.
pub(super) fn right_operands<'e, 's>(binary: &'e ast::BinOp<'s>) -> &'e [Expr<'s>] {
    match (binary.op, &binary.right) {
        (BinOpKind::Rem, Expr::Tuple(tuple)) => &tuple.items,
        (_, right) => std::slice::from_ref(right),
    }
}

/// The operator, and whether its result is negated.
pub(super) fn comparison(kind: CompareOpKind) -> (Op, bool) {
    let op = match kind {
        CompareOpKind::Eq => Op::Eq,
        CompareOpKind::Ne => Op::Ne,
        CompareOpKind::Lt => Op::Lt,
        CompareOpKind::Lte => Op::Le,
        CompareOpKind::Gt => Op::Gt,
        CompareOpKind::Gte => Op::Ge,
        CompareOpKind::In | CompareOpKind::NotIn => Op::In,
    };
    (op, matches!(kind, CompareOpKind::NotIn))
}

pub(super) fn is_not(unary: &ast::UnaryOp) -> bool {
    matches!(unary.op, UnaryOpKind::Not)
}

pub(super) fn constant(value: &minijinja::Value) -> crate::ir::Value {
    use crate::ir::Value;
    match (value.as_str(), value.as_i64().filter(|_| value.is_integer())) {
        (Some(text), _) => text.into(),
        (_, Some(whole)) => whole.into(),
        _ if value.is_none() => Value::Null,
        _ if value.is_number() => value.to_string().parse().map_or(Value::Null, Value::Float),
        _ => value.is_true().into(),
    }
}

/// Jinja2 writes every line break of the template as `\n`.
pub(super) fn raw_text(raw: &ast::EmitRaw) -> String {
    if raw.raw.contains('\r') { raw.raw.replace("\r\n", "\n").replace('\r', "\n") } else { raw.raw.into() }
}

pub(super) const NO_LOADER: &str = "a template cannot load another one here";
