//! From expressions to terms.

use super::terms::{Operands, Origin, Term, TermId, Terms};
use crate::analysis::flow::PointId;
use crate::analysis::possible::Possible;
use crate::ir::{Comprehension, Expr, ExprKind, Kinds, LocalId, Value, VarId};
use crate::source::Span;

/// Lowers the expressions of one point.
pub struct Lowering<'a> {
    pub terms: &'a mut Terms,
    point: PointId,
    locals: rustc_hash::FxHashMap<LocalId, TermId>,
    /// While something waits for a failure: whether all has worked so far.
    works: Option<TermId>,
    /// If wanted: where each term was written.
    pub spans: Option<Vec<(TermId, Span)>>,
}

pub type Read<'r> = &'r dyn Fn(VarId) -> TermId;

impl<'a> Lowering<'a> {
    pub fn new(terms: &'a mut Terms, point: PointId) -> Self {
        Self { terms, point, locals: Default::default(), works: None, spans: None }
    }

    /// Also gives a term that is true if nothing in `lower` fails.
    pub fn attempt<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, TermId) {
        let outer = self.works.replace(self.terms.constant(true));
        let result = lower(self);
        (result, std::mem::replace(&mut self.works, outer).expect("set above"))
    }

    pub fn lower(&mut self, expr: &Expr, read: Read) -> TermId {
        let term = self.lower_kind(&expr.kind, read);
        if let Some(spans) = self.spans.as_mut().filter(|_| !expr.span.is_empty()) {
            spans.push((term, expr.span));
        }
        term
    }

    fn lower_kind(&mut self, kind: &ExprKind, read: Read) -> TermId {
        match kind {
            ExprKind::Const(value) => self.terms.constant(value.clone()),
            ExprKind::Var(variable) => read(*variable),
            ExprKind::Local(local) => {
                self.locals.get(local).copied().unwrap_or_else(|| self.terms.constant(Value::Unset))
            }
            ExprKind::Now => self.terms.opaque(self.point, Origin::Clock, Kinds::INT.into(), Vec::new()),
            ExprKind::List(items) => {
                let items = self.lower_all(items, read);
                self.terms.add(if items.is_empty() {
                    Term::Const(Value::list([]))
                } else {
                    Term::List(items)
                })
            }
            ExprKind::Record(fields) => {
                let fields =
                    fields.iter().map(|(key, field)| (key.clone(), self.lower(field, read))).collect();
                self.terms.add(Term::Record(fields))
            }
            ExprKind::Op(op, operands) => {
                let operands: Operands = operands.iter().map(|operand| self.lower(operand, read)).collect();
                self.require(|terms| terms.works(op, &operands));
                self.terms.op(op.clone(), &operands)
            }
            ExprKind::And(operands) => self.chain(operands, true, read),
            ExprKind::Or(operands) => self.chain(operands, false, read),
            ExprKind::If(arms, otherwise) => self.arms(arms, otherwise, read),
            ExprKind::Let(bound, body) => {
                let shadowed: Vec<_> =
                    bound.iter().map(|(local, value)| (*local, self.bind(*local, value, read))).collect();
                let body = self.lower(body, read);
                shadowed.into_iter().rev().for_each(|(local, outer)| self.unbind(local, outer));
                body
            }
            ExprKind::Map(map) => self.comprehension(map, read),
            ExprKind::Try(both) => {
                let (value, succeeds) = self.attempt(|this| this.lower(&both.0, read));
                let fallback = self.only_if(succeeds, false, |this| this.lower(&both.1, read));
                if self.terms[value] == Term::Never {
                    fallback
                } else {
                    self.terms.choice(succeeds, value, fallback)
                }
            }
            ExprKind::Unknown(unknown) => {
                let reads = self.lower_all(&unknown.reads, read);
                self.may_fail();
                self.terms.opaque(self.point, Origin::Unknown, unknown.kinds.into(), reads)
            }
        }
    }

    fn lower_all(&mut self, all: &[Expr], read: Read) -> Vec<TermId> {
        all.iter().map(|expr| self.lower(expr, read)).collect()
    }

    /// `and`, or else `or`.
    fn chain(&mut self, operands: &[Expr], is_and: bool, read: Read) -> TermId {
        match operands {
            [] => self.terms.constant(is_and),
            [last] => self.lower(last, read),
            [first, rest @ ..] => {
                let first = self.lower(first, read);
                let rest = self.only_if(first, is_and, |this| this.chain(rest, is_and, read));
                if is_and {
                    self.terms.choice(first, rest, first)
                } else {
                    self.terms.choice(first, first, rest)
                }
            }
        }
    }

    fn arms(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, read: Read) -> TermId {
        let [(test, then), rest @ ..] = arms else { return self.lower(otherwise, read) };
        let test = self.lower(test, read);
        let then = self.only_if(test, true, |this| this.lower(then, read));
        let rest = self.only_if(test, false, |this| this.arms(rest, otherwise, read));
        self.terms.choice(test, then, rest)
    }

    /// Lowers what is evaluated, and so can fail, only where the test has this truth.
    fn only_if(&mut self, test: TermId, truth: bool, lower: impl FnOnce(&mut Self) -> TermId) -> TermId {
        if self.works.is_none() {
            return lower(self);
        }
        let (term, works) = self.attempt(lower);
        self.require(|terms| {
            let fine = terms.constant(true);
            if truth { terms.choice(test, works, fine) } else { terms.choice(test, fine, works) }
        });
        term
    }

    fn require(&mut self, condition: impl FnOnce(&mut Terms) -> TermId) {
        if let Some(so_far) = self.works {
            let (condition, no) = (condition(self.terms), self.terms.constant(false));
            self.works = Some(if condition == self.terms.constant(true) {
                so_far
            } else {
                self.terms.choice(so_far, condition, no)
            });
        }
    }

    fn may_fail(&mut self) {
        let point = self.point;
        self.require(|terms| terms.unknown(point));
    }

    fn bind(&mut self, local: LocalId, value: &Expr, read: Read) -> Option<TermId> {
        let value = self.lower(value, read);
        self.locals.insert(local, value)
    }

    fn unbind(&mut self, local: LocalId, outer: Option<TermId>) {
        match outer {
            Some(outer) => self.locals.insert(local, outer),
            None => self.locals.remove(&local),
        };
    }

    fn comprehension(&mut self, map: &Comprehension, read: Read) -> TermId {
        let list = self.lower(&map.list, read);
        let item = self.terms.opaque(0, Origin::Item, Possible::default(), vec![list]);
        let outer = self.locals.insert(map.item, item);
        let mut reads = vec![list];
        let works = self.works.take();
        reads.extend(map.filter.iter().chain([&map.value]).map(|expr| self.lower(expr, read)));
        self.works = works;
        self.may_fail();
        self.unbind(map.item, outer);
        self.terms.opaque(0, Origin::Mapped { keeps_all: map.filter.is_none() }, Kinds::LIST.into(), reads)
    }
}
