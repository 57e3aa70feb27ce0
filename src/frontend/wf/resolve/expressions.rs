//! The types of literals, fields and items, and holding a value to the type that its place needs.

use super::scope::Role;
use super::templates::Escaping;
use super::types::{self, Fit};
use super::{Resolver, Typed, Wanted, mismatch, names, syntax};
use crate::diagnostic::{Finding, Fix, words};
use crate::frontend::wf::ast::{self, Comprehension, ExprKind, Key, Name, Operator};
use crate::frontend::wf::parse::quoted;
use crate::ir::{self, Expr, Kinds, LocalId, Op, Type, Value};
use crate::source::Span;

type Written<'a> = &'a ast::Expr<'a>;

impl<'a> Resolver<'a> {
    pub(super) fn infer(&mut self, written: Written<'a>) -> Typed {
        self.expression(written, None)
    }

    pub(super) fn check(&mut self, written: Written<'a>, wanted: Wanted) -> Typed {
        self.expression(written, Some(wanted))
    }

    /// What is wanted of a list or record is passed on to its parts, so that a finding names the wrong one.
    pub(super) fn expression(&mut self, written: Written<'a>, wanted: Option<Wanted>) -> Typed {
        let wanted = wanted.filter(|wanted| !wanted.ty.is_any());
        let span = written.span;
        let mut found = match &written.kind {
            ExprKind::Group(inner) => return self.expression(inner, wanted),
            ExprKind::Constant(value) => Typed::new(Expr::constant(value.clone()), types::of_constant(value)),
            ExprKind::Text(text) => self.text(text, false),
            ExprKind::Name(text) => self.read(Name { text, span }),
            ExprKind::List(items) => self.with_item_of(wanted, |this, item| this.list(items, item)),
            ExprKind::Comprehension(map) => {
                self.with_item_of(wanted, |this, item| this.comprehension(map, span, item))
            }
            ExprKind::Record(fields) => self.record(fields, wanted),
            ExprKind::Member(whole, name) => self.member(whole, *name),
            ExprKind::Index(whole, index) => self.index(whole, index),
            ExprKind::Slice(whole, ends) => self.slice(whole, ends),
            ExprKind::Call(call) => self.function(call, span),
            ExprKind::Negate(inner) => self.negation(inner),
            ExprKind::Not(inner) => Typed::new(Expr::op(Op::Not, [self.condition(inner)]), Type::Bool),
            ExprKind::Logic(operator, operands) => self.logic(*operator, operands),
            ExprKind::Binary(operator, both) => {
                let of_each =
                    wanted.filter(|wanted| *operator == Operator::Add && matches!(wanted.ty, Type::List(_)));
                let [left, right] = both.each_ref().map(|side| self.expression(side, of_each));
                self.binary(*operator, left, right)
            }
            ExprKind::Invalid => Typed::unknown(span),
        };
        found.expr.span = span;
        match wanted {
            Some(wanted) => self.hold_to(found, wanted),
            None => found,
        }
    }

    /// Refuses a value that cannot be what is wanted, and has the run verify one that may not be.
    pub(super) fn hold_to(&mut self, found: Typed, wanted: Wanted) -> Typed {
        let span = found.expr.span;
        let fit = match (types::fit(&found.ty, wanted.ty), &found.expr.kind) {
            (_, ir::ExprKind::Unknown(_)) => Fit::Always,
            (Fit::Perhaps, ir::ExprKind::Const(value)) => match wanted.ty.conform(value) {
                Ok(conformed) if conformed == *value => Fit::Always,
                Ok(_) => Fit::Perhaps,
                Err(_) => Fit::Never,
            },
            (fit, _) => fit,
        };
        match fit {
            Fit::Always if types::fit(&found.ty, wanted.ty) == Fit::Always => found,
            Fit::Always => Typed { ty: wanted.ty.clone(), ..found },
            Fit::Perhaps => {
                let expr = Expr::op(Op::Admit(Box::new(wanted.ty.clone())), [found.expr]).at(span);
                Typed { expr, ty: wanted.ty.clone(), ..found }
            }
            Fit::Never => {
                let finding = self.wrong_type(&found, wanted);
                Typed { ty: wanted.ty.clone(), ..self.refuse(finding) }
            }
        }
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
                return finding.help(format!("did you mean `{near}`?")).fix(Fix::choosing(
                    format!("write `{near}`"),
                    span,
                    near,
                ));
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

    fn with_item_of(
        &mut self,
        list: Option<Wanted>,
        build: impl FnOnce(&mut Self, Option<Wanted>) -> Typed,
    ) -> Typed {
        match list.map(|list| (types::present(list.ty), list.place)) {
            Some((Type::List(item), place)) => {
                build(self, Some(Wanted { ty: item, place: &format_args!("an item of {place}") }))
            }
            _ => build(self, None),
        }
    }

    fn list(&mut self, written: &'a [ast::Expr<'a>], wanted: Option<Wanted>) -> Typed {
        let (mut item_type, mut escaping, mut items) = (types::NOTHING, Escaping::Plain, Vec::new());
        for item in written {
            let item = self.expression(item, wanted);
            item_type = types::either(&item_type, &item.ty);
            escaping = escaping.with(item.escaping);
            items.push(item.expr);
        }
        let item_type = wanted.map_or(item_type, |wanted| wanted.ty.clone());
        let constants: Option<Vec<_>> = items.iter().map(|item| item.as_constant().cloned()).collect();
        Typed {
            expr: constants.map_or_else(|| Expr::list(items), Expr::constant),
            ty: Type::list(item_type),
            escaping,
        }
    }

    fn comprehension(&mut self, map: &'a Comprehension<'a>, span: Span, wanted: Option<Wanted>) -> Typed {
        let list = self.items(&map.list);
        let local = LocalId(span.start);
        self.body.scope.open(span);
        self.bind(map.item, Role::Item, Typed { expr: local.into(), ty: types::item(&list.ty), ..list });
        let filter = map.filter.as_ref().map(|filter| self.condition(filter));
        let value = self.expression(&map.value, wanted);
        self.body.scope.close();
        Typed { expr: Expr::map(local, list.expr, filter, value.expr), ty: Type::list(value.ty), ..value }
    }

    /// What a `for` goes through: a list, or text that holds a JSON array.
    pub(super) fn items(&mut self, written: Written<'a>) -> Typed {
        let (found, any_list) = (self.infer(written), Type::list(Type::Any));
        let is_other_text =
            found.expr.as_constant().is_some_and(|text| any_list.admit(text.clone()).is_err());
        match types::present(&found.ty) {
            Type::List(_) => found,
            Type::Any | Type::Str if !is_other_text => {
                let expr = Expr::op(Op::Admit(Box::new(any_list.clone())), [found.expr]).at(written.span);
                Typed::new(expr, any_list)
            }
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

    fn record(&mut self, written: &'a [(Key, ast::Expr<'a>)], wanted: Option<Wanted>) -> Typed {
        self.refuse_repeats("field", written.iter().map(|(key, _)| key));
        let (mut fields, mut field_types) = (Vec::new(), indexmap::IndexMap::new());
        for (Key { text, .. }, value) in written {
            let ty = match wanted.map(|wanted| types::present(wanted.ty)) {
                Some(Type::Record(declared)) => types::field(declared, text),
                _ => None,
            };
            let place = format_args!("field `{text}`");
            let value = self.expression(value, ty.map(|ty| Wanted { ty, place: &place }));
            field_types.insert(text.clone(), value.ty);
            fields.push((text, value.expr));
        }
        let constants: Option<Vec<_>> =
            fields.iter().map(|(key, value)| Some((*key, value.as_constant()?.clone()))).collect();
        let expr =
            constants.map_or_else(|| Expr::record(fields), |fields| Expr::constant(Value::record(fields)));
        Typed::new(expr, types::bounded(Type::Record(field_types.into_iter().collect())))
    }

    fn member(&mut self, written: Written<'a>, name: Name) -> Typed {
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
                    return self.refuse(names::suggest(finding, name.text, names()));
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

    fn index(&mut self, whole: Written<'a>, index: Written<'a>) -> Typed {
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

    fn slice(&mut self, whole: Written<'a>, ends: &'a [Option<ast::Expr<'a>>; 2]) -> Typed {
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

    fn integer(&mut self, written: Written<'a>, place: &str) -> Typed {
        self.check(written, Wanted { ty: &Type::Int, place: &place })
    }

    /// An operand that an operator itself refuses at run time unless it is of these kinds.
    pub(super) fn of_kinds(
        &mut self,
        written: Written<'a>,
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
}
