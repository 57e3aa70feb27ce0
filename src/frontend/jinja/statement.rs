//! Lowers Jinja's statements to the text that they render.
//!
//! Each `set` binds a new local at the start of its scope, under the condition on which it runs.
//! The text can then stay an `If` over plain texts, whatever is set between them.

use minijinja::machinery::ast::{self, Stmt};
use rustc_hash::FxHashSet;

use super::expression::{Imperative, Lowered, Lowering, Meaning, fail, is_small, unset};
use super::tree;
use crate::ir::op::jinja::JinjaOp;
use crate::ir::{Expr, ExprKind, LocalId, Op};
use crate::source::Span;

/// An evaluator looks a local up by going through those in scope.
const MAX_BINDINGS: usize = 1000;

#[derive(Default)]
struct Scope {
    bindings: Vec<(LocalId, Expr)>,
    /// What holds where the statements being lowered run; `None` if they always do.
    guard: Option<Expr>,
}

impl<'a> Lowering<'a> {
    pub fn block(&mut self, statements: &[Stmt<'a>]) -> Lowered {
        self.scoped(|this, scope| this.text(statements, scope))
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self, &mut Scope) -> Lowered) -> Lowered {
        let (outer, mut scope) = (self.set.len(), Scope::default());
        let body = self.nested(|this| lower(this, &mut scope))?;
        self.forget(outer);
        Ok(match scope.bindings.len() {
            0 => body,
            1..MAX_BINDINGS => ExprKind::Let(scope.bindings, Box::new(body)).into(),
            _ => return Err(Imperative),
        })
    }

    fn define(&mut self, name: &'a str, meaning: Meaning) {
        self.set.push(name);
        self.meanings.entry(name).or_default().push(meaning);
    }

    /// Undoes all that was set since there were `outer` names, and gives it, the last first.
    fn forget(&mut self, outer: usize) -> Vec<(&'a str, Meaning)> {
        let inner = self.set.split_off(outer).into_iter().rev();
        inner.filter_map(|name| Some((name, self.meanings.get_mut(name)?.pop()?))).collect()
    }

    fn text(&mut self, statements: &[Stmt<'a>], scope: &mut Scope) -> Lowered {
        let mut parts = Vec::new();
        for statement in statements {
            parts.extend(self.statement(statement, scope)?);
        }
        let is_text = |statement: &Stmt| !matches!(statement, Stmt::EmitExpr(_));
        let span = parts.iter().map(|part| part.span).filter(|span| !span.is_empty()).reduce(Span::to);
        Ok(match parts.len() {
            0 => Expr::constant(""),
            1 if statements.iter().all(is_text) => parts.remove(0),
            _ => Expr::op(Op::Text, parts).at(span.unwrap_or_default()),
        })
    }

    fn statement(&mut self, statement: &Stmt<'a>, scope: &mut Scope) -> Lowered<Option<Expr>> {
        Ok(Some(match statement {
            Stmt::EmitRaw(raw) => self.raw(raw),
            Stmt::EmitExpr(emit) if self.is_generator(&emit.expr) => Expr::constant("<generator object>"),
            Stmt::EmitExpr(emit) => self.expr(&emit.expr)?,
            Stmt::IfCond(first) => self.nested(|this| this.branches(first, scope))?,
            Stmt::ForLoop(each) if !each.recursive => {
                self.scoped(|this, scope| this.for_loop(each, scope))?
            }
            Stmt::Set(set) => {
                let (value, is_generator) = (self.expr(&set.expr)?, self.is_generator(&set.expr));
                match (&set.target, self.bind(value, scope)) {
                    (ast::Expr::Var(name), value) if is_generator => {
                        self.define(name.id, Meaning::Generator(value))
                    }
                    (target, value) => self.assign(target, value, scope)?,
                }
                return Ok(None);
            }
            Stmt::SetBlock(set) => {
                let value = self.filtered(&set.body, set.filter.as_ref())?;
                let value = self.bind(value, scope);
                return self.assign(&set.target, value, scope).map(|()| None);
            }
            Stmt::FilterBlock(block) => {
                Expr::op(Op::Text, [self.filtered(&block.body, Some(&block.filter))?])
            }
            Stmt::WithBlock(with) => self.scoped(|this, scope| {
                let values = with.assignments.iter().map(|(_, value)| this.expr(value));
                for ((target, _), value) in with.assignments.iter().zip(values.collect::<Lowered<Vec<_>>>()?)
                {
                    let value = this.bind(value, scope);
                    this.assign(target, value, scope)?;
                }
                this.text(&with.body, scope)
            })?,
            Stmt::Include(_) | Stmt::Extends(_) | Stmt::Import(_) | Stmt::FromImport(_) => {
                fail(tree::NO_LOADER)
            }
            _ => return Err(Imperative),
        }))
    }

    /// Its span is the text without the space around it.
    fn raw(&self, raw: &ast::Spanned<ast::EmitRaw>) -> Expr {
        let (whole, words) = (tree::range(raw.span()), raw.raw.trim());
        let found = self.snippet.text().get(whole.clone()).and_then(|written| written.find(words));
        let start = whole.start + found.unwrap_or(0);
        Expr::constant(tree::raw_text(raw)).at(self.snippet.span(start..start + words.len()))
    }

    fn filtered(&mut self, body: &[Stmt<'a>], filter: Option<&ast::Expr>) -> Lowered {
        let text = self.block(body)?;
        match filter {
            Some(ast::Expr::Filter(filter)) => self.filter(filter, Some(text)),
            _ => Ok(text),
        }
    }

    /// Evaluates `value` once, and gives what stands for it from here on.
    fn bind(&mut self, value: Expr, scope: &mut Scope) -> Expr {
        if is_small(&value) && cannot_fail(&value) {
            return value;
        }
        let (local, span) = (self.local(), value.span);
        let guarded = match &scope.guard {
            Some(guard) => Expr::choose(guard.clone(), value, unset()),
            None => value,
        };
        scope.bindings.push((local, guarded));
        Expr::from(local).at(span)
    }

    fn assign(&mut self, target: &ast::Expr<'a>, value: Expr, scope: &mut Scope) -> Lowered<()> {
        let targets = match target {
            ast::Expr::Var(name) => {
                self.define(name.id, Meaning::Value(value));
                return Ok(());
            }
            ast::Expr::List(list) => &list.items,
            ast::Expr::Tuple(tuple) => &tuple.items,
            _ => return Err(Imperative),
        };
        let items = self.bind(Expr::op(JinjaOp::Unpack, [value, Expr::constant(targets.len())]), scope);
        for (index, target) in targets.iter().enumerate() {
            let item = self.bind(Expr::op(Op::Lookup, [items.clone(), Expr::constant(index)]), scope);
            self.assign(target, item, scope)?;
        }
        Ok(())
    }

    fn branches(&mut self, first: &ast::IfCond<'a>, scope: &mut Scope) -> Lowered {
        let (arms, otherwise) = tree::arms(first);
        if arms.iter().any(|arm| sets(&arm.true_body)) || sets(otherwise) {
            return self.branch_that_sets(first, scope);
        }
        let lower = |arm: &&ast::IfCond<'a>| Ok((self.test(&arm.expr)?, self.text(&arm.true_body, scope)?));
        let arms = arms.iter().map(lower).collect::<Lowered<_>>()?;
        Ok(ExprKind::If(arms, Box::new(self.text(otherwise, scope)?)).into())
    }

    fn branch_that_sets(&mut self, branch: &ast::IfCond<'a>, scope: &mut Scope) -> Lowered {
        let test = self.test(&branch.expr)?;
        let test = self.bind(test, scope);
        let (outer, outer_guard) = (self.set.len(), scope.guard.clone());
        let mut side = |this: &mut Self, holds: Expr, body| {
            scope.guard = Some(Expr::and(outer_guard.iter().cloned().chain([holds])));
            Ok((this.text(body, scope)?, this.forget(outer)))
        };
        let (then, set_then) = side(self, test.clone(), &branch.true_body)?;
        let (otherwise, set_otherwise) = side(self, Expr::op(Op::Not, [test.clone()]), &branch.false_body)?;
        scope.guard = outer_guard;
        if set_then.len() + set_otherwise.len() > MAX_BINDINGS {
            return Err(Imperative);
        }
        let mut merged = FxHashSet::default();
        for &(name, _) in set_then.iter().chain(&set_otherwise).filter(|(name, _)| merged.insert(*name)) {
            let mut value = |set: &[(&str, Meaning)]| match set.iter().find(|(own, _)| *own == name) {
                Some((_, Meaning::Value(value) | Meaning::Generator(value))) => Ok(value.clone()),
                _ => self.name(name),
            };
            let either = Expr::choose(test.clone(), value(&set_then)?, value(&set_otherwise)?);
            let either = self.bind(either, scope);
            self.define(name, Meaning::Value(either));
        }
        Ok(Expr::choose(test, then, otherwise))
    }

    fn for_loop(&mut self, each: &ast::ForLoop<'a>, scope: &mut Scope) -> Lowered {
        let (items, index) = (self.local(), self.local());
        let mut list = Expr::op(JinjaOp::Items, [self.expr(&each.iter)?]);
        if let Some(filter) = &each.filter_expr {
            let item = self.local();
            let keeps = self.scoped(|this, scope| {
                this.assign(&each.target, item.into(), scope)?;
                this.test(filter)
            })?;
            list = Expr::map(item, list, Some(keeps), item.into());
        }
        scope.bindings.push((items, list));
        let round = self.scoped(|this, scope| {
            let item = this.bind(Expr::op(Op::Lookup, [items.into(), index.into()]), scope);
            this.assign(&each.target, item, scope)?;
            this.define("loop", Meaning::Loop { items, index });
            this.text(&each.body, scope)
        })?;
        let indices = Expr::op(Op::Range, [Expr::constant(0), Expr::op(Op::Len, [items.into()])]);
        let rounds = Expr::op(Op::Join, [Expr::map(index, indices, None, round), Expr::constant("")]);
        if each.else_body.is_empty() {
            return Ok(rounds);
        }
        Ok(Expr::choose(items.into(), rounds, self.block(&each.else_body)?))
    }
}

/// Whether they set a name that outlives them.
fn sets(statements: &[Stmt]) -> bool {
    statements.iter().any(|statement| match statement {
        Stmt::Set(_) | Stmt::SetBlock(_) => true,
        Stmt::IfCond(branch) => sets(&branch.true_body) || sets(&branch.false_body),
        _ => false,
    })
}

fn cannot_fail(value: &Expr) -> bool {
    let mut is_safe = true;
    value.walk(&mut |part| {
        is_safe &= match &part.kind {
            ExprKind::Op(op, _) => matches!(op, Op::Eq | Op::Ne | Op::Not | Op::Is(_) | Op::FirstSet),
            ExprKind::Unknown(_) | ExprKind::Map(_) => false,
            _ => true,
        };
    });
    is_safe
}
