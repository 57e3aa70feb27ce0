//! Fields, items and slices.

use super::{Resolver, Typed, Wanted, mismatch, suggest, syntax, types};
use crate::diagnostic::{Fix, words};
use crate::frontend::wf::ast::{self, Name};
use crate::ir::{Expr, Kinds, Op, Type, Value};
use crate::source::Span;

impl<'a> Resolver<'a> {
    pub(super) fn member(&mut self, written: &'a ast::Expr<'a>, name: Name) -> Typed {
        let whole = self.infer(written);
        let ty = match types::present(&whole.ty) {
            Type::Any => Type::Any,
            Type::Record(fields) if fields.is_empty() => Type::Any,
            Type::Record(fields) => {
                let names = || fields.iter().map(|(name, _)| name.as_str());
                self.symbols.offer(name.span, || names().map(String::from).collect());
                let Some(ty) = types::field(fields, name.text) else {
                    let message = format!("{} has no field `{}`", self.quote(written.span), name.text);
                    let finding =
                        mismatch(name.span, message, format!("it has {}", words::names(names(), "and")));
                    return self.refuse(suggest(finding, name.text, names()));
                };
                ty.clone()
            }
            Type::List(_) | Type::Str if name.text == "length" => {
                let fix = Fix::keeping("use `len`", Span::at(written.span.start as usize), "len(")
                    .and(Span { start: written.span.end, ..name.span }, ")");
                return self
                    .refuse(syntax(name.span, "`.wf` has no `.length`").help("write `len(…)`").fix(fix));
            }
            other => {
                let message =
                    format!("{} is `{other}`, which has no field `{}`", self.quote(written.span), name.text);
                let help = match other {
                    Type::Str => {
                        "declare a record type for the name that takes it, or read JSON with `from_json(…)`"
                    }
                    Type::List(_) => "read the field of each item: `[item.field for item in list]`",
                    _ => "only a record has fields",
                };
                return self.refuse(mismatch(name.span, message, help));
            }
        };
        Typed::new(Expr::op(Op::Index, [whole.expr, Expr::constant(name.text)]), ty)
    }

    pub(super) fn index(&mut self, whole: &'a ast::Expr<'a>, index: &'a ast::Expr<'a>) -> Typed {
        let whole = self.of_kinds(whole, Kinds::LIST | Kinds::STR | Kinds::RECORD, &"`[…]`");
        let key = match types::present(&whole.ty) {
            Type::Any => self.of_kinds(index, Kinds::INT | Kinds::STR, &"`[…]`"),
            Type::Record(_) => self.check(index, Wanted { ty: &Type::Str, place: &"the name of a field" }),
            _ => self.integer(index, "an index"),
        };
        let ty = match (types::present(&whole.ty), key.expr.as_constant().and_then(Value::as_str)) {
            (Type::Record(fields), Some(name)) => types::field(fields, name).cloned().unwrap_or_default(),
            (Type::Str | Type::Choice(_), _) => Type::Str,
            (list, _) => types::item(list),
        };
        Typed { expr: Expr::op(Op::Index, [whole.expr, key.expr]), ty, ..whole }
    }

    pub(super) fn slice(&mut self, whole: &'a ast::Expr<'a>, ends: &'a [Option<ast::Expr<'a>>; 2]) -> Typed {
        let whole = self.of_kinds(whole, Kinds::LIST | Kinds::STR, &"a slice");
        let [start, stop] = ends.each_ref().map(|end| {
            end.as_ref()
                .map_or(Expr::constant(Value::Null), |end| self.integer(end, "the end of a slice").expr)
        });
        let ty = match types::present(&whole.ty) {
            Type::Choice(_) => Type::Str,
            same => same.clone(),
        };
        Typed { expr: Expr::op(Op::Slice, [whole.expr, start, stop]), ty, ..whole }
    }

    fn integer(&mut self, written: &'a ast::Expr<'a>, place: &str) -> Typed {
        self.check(written, Wanted { ty: &Type::Int, place: &place })
    }
}
