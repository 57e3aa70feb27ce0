//! Conditions, comparisons and arithmetic.

use super::{Resolver, Typed, mismatch, types};
use crate::frontend::wf::ast::{self, Operator};
use crate::ir::{Expr, ExprKind, Kinds, Op, Type};

impl<'a> Resolver<'a> {
    /// A `bool`. Where it turns out to be another value, that is false if it is null, zero or empty.
    pub(super) fn condition(&mut self, written: &'a ast::Expr<'a>) -> Expr {
        let found = self.infer(written);
        let test = match &found.ty {
            Type::Bool => return found.expr,
            ty if ty.kinds().meets(Kinds::BOOL) => return Expr::op(Op::Bool, [found.expr]).at(written.span),
            Type::Optional(_) | Type::Null => "x != null",
            Type::Int | Type::Float => "x != 0",
            Type::Str | Type::Choice(_) => "x == \"yes\"",
            _ => "len(x) > 0",
        };
        let message =
            format!("a condition must be `bool`, but {} is `{}`", self.quote(written.span), found.ty);
        self.refuse(mismatch(written.span, message, format!("say what is tested, as in `{test}`"))).expr
    }

    pub(super) fn logic(&mut self, operator: Operator, written: &'a [ast::Expr<'a>]) -> Typed {
        let operands = written.iter().map(|operand| self.condition(operand));
        Typed::new(
            if operator == Operator::And { Expr::and(operands) } else { Expr::or(operands) },
            Type::Bool,
        )
    }

    pub(super) fn negation(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let number = self.of_kinds(written, Kinds::NUMBER, &"`-`");
        let constant =
            number.expr.as_constant().and_then(|value| Op::Neg.apply(std::slice::from_ref(value)).ok());
        let ty = types::present(&number.ty).clone();
        Typed::new(constant.map_or_else(|| Expr::op(Op::Neg, [number.expr]), Expr::constant), ty)
    }

    pub(super) fn binary(&mut self, operator: Operator, left: Typed, right: Typed) -> Typed {
        let span = left.expr.span.to(right.expr.span);
        let Some(ty) = result_type(operator, &left.ty, &right.ty) else {
            let (sign, types) = (operator.text(), format!("`{}` and `{}`", left.ty, right.ty));
            let message = match operator {
                Operator::Eq | Operator::Ne => format!("{types} are never equal"),
                Operator::In | Operator::NotIn => format!("`{}` is never in `{}`", left.ty, right.ty),
                _ => format!("`{sign}` cannot take {types}"),
            };
            let either_is = |kinds| [&left, &right].iter().any(|side| side.ty.kinds().meets(kinds));
            let help = match operator {
                Operator::Add if either_is(Kinds::LIST) => {
                    "`+` joins two lists; put a single item in `[` and `]`"
                }
                Operator::Add if either_is(Kinds::STR) => "insert the value in a string: `\"… {{ value }}\"`",
                _ if either_is(Kinds::STR) && either_is(Kinds::NUMBER) => {
                    "convert the text with `int(…)` or `float(…)`"
                }
                _ => "give both sides types that go together",
            };
            return self.refuse(mismatch(span, message, help));
        };
        let is_sure = |side: &Typed| {
            types::is_always(&side.ty, Kinds::NUMBER | Kinds::STR)
                || operator == Operator::Add && matches!(side.ty, Type::List(_))
        };
        self.body.has_loose_operand |=
            !(matches!(operator, Operator::Eq | Operator::Ne) || is_sure(&left) && is_sure(&right));
        let escaping =
            if operator == Operator::Add { self.escaping_of_sum(&left, &right) } else { Default::default() };
        let expr = Expr::op(op(operator), [left.expr, right.expr]).at(span);
        let expr = if operator == Operator::NotIn { Expr::op(Op::Not, [expr]).at(span) } else { expr };
        Typed { expr, ty, escaping }
    }
}

pub fn is_unknown(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Unknown(_))
}

/// None if no values of these types go together.
fn result_type(operator: Operator, left: &Type, right: &Type) -> Option<Type> {
    let has_null = *left == Type::Null || *right == Type::Null;
    let (left, right) = (types::present(left), types::present(right));
    let both_can_be = |kinds| left.kinds().meets(kinds) && right.kinds().meets(kinds);
    let is_either = |kinds| types::is_always(left, kinds) || types::is_always(right, kinds);
    let can_compare = match operator {
        Operator::Eq | Operator::Ne => has_null || can_be_equal(left, right),
        Operator::Lt | Operator::Le | Operator::Gt | Operator::Ge => {
            [Kinds::NUMBER, Kinds::STR, Kinds::LIST].into_iter().any(both_can_be)
        }
        Operator::In | Operator::NotIn => match right {
            Type::Any => true,
            Type::List(_) => result_type(Operator::Eq, left, &types::item(right)).is_some(),
            _ => left.kinds().meets(Kinds::STR) && right.kinds().meets(Kinds::STR | Kinds::RECORD),
        },
        Operator::Add if is_either(Kinds::STR) => return both_can_be(Kinds::STR).then_some(Type::Str),
        Operator::Add if is_either(Kinds::LIST) => {
            let joined = Some(types::either(left, right)).filter(|ty| !ty.is_any());
            return both_can_be(Kinds::LIST).then(|| joined.unwrap_or(Type::list(Type::Any)));
        }
        Operator::Div => return both_can_be(Kinds::NUMBER).then_some(Type::Float),
        _ => return both_can_be(Kinds::NUMBER).then(|| types::either(left, right)),
    };
    can_compare.then_some(Type::Bool)
}

pub fn can_be_equal(left: &Type, right: &Type) -> bool {
    left.kinds().meets(right.kinds())
}

fn op(operator: Operator) -> Op {
    match operator {
        Operator::Eq => Op::Eq,
        Operator::Ne => Op::Ne,
        Operator::Lt => Op::Lt,
        Operator::Le => Op::Le,
        Operator::Gt => Op::Gt,
        Operator::Ge => Op::Ge,
        Operator::In | Operator::NotIn => Op::In,
        Operator::Add => Op::Add,
        Operator::Sub => Op::Sub,
        Operator::Mul => Op::Mul,
        Operator::Div => Op::Div,
        Operator::FloorDiv => Op::FloorDiv,
        Operator::Mod => Op::Mod,
        Operator::And | Operator::Or => unreachable!("a run of `and` or `or` is not a binary expression"),
    }
}
