//! Holds a value to the type that its place needs.

use super::types::{self, Fit};
use super::{Resolver, Typed, Wanted, mismatch};
use crate::diagnostic::{Edit, Finding, words};
use crate::frontend::wf::ast;
use crate::frontend::wf::parse::quoted;
use crate::ir::{Expr, ExprKind, Kinds, Op, Type, Value};

impl<'a> Resolver<'a> {
    /// Refuses a value that cannot be what is wanted, and has the run verify one that may not be.
    pub(super) fn hold_to(&mut self, found: Typed, wanted: Wanted) -> Typed {
        let fit = match (types::fit(&found.ty, wanted.ty), &found.expr.kind) {
            (_, ExprKind::Unknown(_)) => Fit::Always,
            (Fit::Perhaps, ExprKind::Const(value)) => match wanted.ty.conform(value) {
                Ok(conformed) if conformed == *value => Fit::Always,
                Ok(_) => Fit::Perhaps,
                Err(_) => Fit::Never,
            },
            (fit, _) => fit,
        };
        let held = match fit {
            Fit::Always => found,
            Fit::Perhaps => Typed { expr: admit(found.expr, wanted.ty), ..found },
            Fit::Never => {
                let finding = self.wrong_type(&found, wanted);
                self.refuse(finding)
            }
        };
        Typed { ty: wanted.ty.clone(), ..held }
    }

    fn wrong_type(&self, found: &Typed, Wanted { ty, place }: Wanted) -> Finding {
        let (span, value) = (found.expr.span, self.quote(found.expr.span));
        let message = format!("{place} must be `{ty}`, but {value} is `{}`", found.ty);
        let help = match (types::present(ty), types::present(&found.ty)) {
            (Type::Choice(choices), Type::Str) => {
                let written = found.expr.as_constant().and_then(Value::as_str).unwrap_or("");
                let finding = mismatch(
                    span,
                    format!("{place} must be `{ty}`, and cannot be {value}"),
                    "write one of those",
                );
                let Some(near) = words::closest(written, choices.iter().map(String::as_str)) else {
                    return finding;
                };
                let near = quoted(near);
                return finding.did_you_mean(&near, Some(Edit { span, text: near.clone() }));
            }
            (Type::Record(fields), Type::Record(given)) => {
                match fields.iter().find(|(name, ty)| {
                    types::field(given, name).is_none() && !matches!(ty, Type::Optional(_))
                }) {
                    Some((name, _)) => format!("give it a field `{name}`"),
                    None => "give each field a value of its type".into(),
                }
            }
            (_, Type::Null) => format!("give it a value, or let the type be `{ty}?`"),
            _ if self.source.slice(span).starts_with("llm(") => {
                format!(
                    "a model is asked for a type by the name that takes its reply: `let reply: {ty} = llm(…)`"
                )
            }
            (Type::Str, _) => "make text of it with `str(…)`".into(),
            (Type::Int, Type::Float | Type::Str) => "convert it with `int(…)`".into(),
            (Type::Float, Type::Str) => "convert it with `float(…)`".into(),
            (Type::List(item), other) if types::fit(other, item) == Fit::Always => {
                "put it in a list: `[…]`".into()
            }
            (Type::List(_) | Type::Record(_), Type::Str) => {
                "read text that holds JSON with `from_json(…)`".into()
            }
            _ => "change the value or the declared type".into(),
        };
        mismatch(span, message, help)
    }

    /// An operand that an operator itself refuses at run time unless it is of these kinds.
    pub(super) fn of_kinds(
        &mut self,
        written: &'a ast::Expr<'a>,
        kinds: Kinds,
        taker: &dyn std::fmt::Display,
    ) -> Typed {
        let found = self.infer(written);
        if found.ty.kinds().meets(kinds) {
            return found;
        }
        let message = format!("{taker} takes {kinds}, but {} is `{}`", self.quote(written.span), found.ty);
        self.refuse(mismatch(written.span, message, format!("give it {kinds}")))
    }

    /// What a `for` goes through: a list, or text that holds a JSON array.
    pub(super) fn items(&mut self, written: &'a ast::Expr<'a>) -> Typed {
        let (found, any_list) = (self.infer(written), Type::list(Type::Any));
        let is_other_text =
            found.expr.as_constant().is_some_and(|text| any_list.admit(text.clone()).is_err());
        match types::present(&found.ty) {
            Type::List(_) => found,
            Type::Any | Type::Str if !is_other_text => Typed::new(admit(found.expr, &any_list), any_list),
            other => {
                let help = match other {
                    Type::Int => "count with `range(0, n)`",
                    Type::Record(_) => "go through a field of it that is a list",
                    Type::Str => "make a list of text with `split(text, separator)`",
                    _ => "give it a list",
                };
                let message =
                    format!("`for` goes through a list, but {} is `{}`", self.quote(written.span), found.ty);
                self.refuse(mismatch(written.span, message, help))
            }
        }
    }
}

fn admit(value: Expr, ty: &Type) -> Expr {
    let span = value.span;
    Expr::op(Op::Admit(Box::new(ty.clone())), [value]).at(span)
}
