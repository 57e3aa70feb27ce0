//! Gives each expression its type, and builds lists and records.

use super::scope::Role;
use super::templates::Escaping;
use super::{Resolver, Typed, Wanted, types};
use crate::frontend::wf::ast::{self, Comprehension, ExprKind, Key, Name, Operator};
use crate::ir::{Expr, LocalId, Op, Type, Value};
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
        let local = LocalId(self.body.scope.depth() as u32);
        self.body.scope.open(span);
        self.bind(map.item, Role::Item, Typed { expr: local.into(), ty: types::item(&list.ty), ..list });
        let filter = map.filter.as_ref().map(|filter| self.condition(filter));
        let value = self.expression(&map.value, wanted);
        self.body.scope.close();
        Typed { expr: Expr::map(local, list.expr, filter, value.expr), ty: Type::list(value.ty), ..value }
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
}
