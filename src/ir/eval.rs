//! Evaluates expressions.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::op::Work;
use super::value::Extent;
use super::{Comprehension, Expr, ExprKind, List, LocalId, Op, Record, Value};

/// A value, or why there is none.
pub type Evaluated = Result<Value, String>;

/// What an item of a comprehension counts for, besides what is built for it.
const WORK_AN_ITEM: u64 = 16;

pub struct Evaluator<'a> {
    variables: &'a [Value],
    now: u64,
    locals: Vec<(LocalId, Value)>,
    work: Work,
}

impl<'a> Evaluator<'a> {
    pub fn new(variables: &'a [Value], now: u64) -> Self {
        Self { variables, now, locals: Vec::new(), work: Work::default() }
    }

    pub fn with_local(mut self, local: LocalId, value: Value) -> Self {
        self.locals.push((local, value));
        self
    }

    pub fn test(&mut self, expr: &Expr) -> Result<bool, String> {
        Ok(self.borrow(expr)?.is_truthy())
    }

    pub fn eval(&mut self, expr: &Expr) -> Evaluated {
        match &expr.kind {
            ExprKind::Const(value) => Ok(value.clone()),
            ExprKind::Var(variable) => Ok(self.variables.get(variable.index()).cloned().unwrap_or_default()),
            ExprKind::Local(local) => {
                let bound = self.locals.iter().rev().find(|(name, _)| name == local);
                Ok(bound.map(|(_, value)| value.clone()).unwrap_or_default())
            }
            ExprKind::Now => Ok(Value::Int(self.now as i64)),
            ExprKind::List(items) => List::gather(items.iter().map(|item| self.eval(item))).map(Value::List),
            ExprKind::Record(fields) => {
                let mut record = Record::with_capacity_and_hasher(fields.len(), Default::default());
                for (key, value) in fields {
                    record.insert(key.clone(), self.eval(value)?);
                }
                let record = record.into();
                Extent::of(&record).fits().map(|()| record)
            }
            ExprKind::Op(op, operands) => self.apply(op, operands),
            ExprKind::And(operands) => self.first_that_is(false, operands),
            ExprKind::Or(operands) => self.first_that_is(true, operands),
            ExprKind::If(arms, otherwise) => {
                for (test, value) in arms {
                    if self.test(test)? {
                        return self.eval(value);
                    }
                }
                self.eval(otherwise)
            }
            ExprKind::Let(bound, body) => self.scoped(|this| {
                for (local, value) in bound {
                    let value = this.eval(value)?;
                    this.locals.push((*local, value));
                }
                this.eval(body)
            }),
            ExprKind::Map(map) => self.map(map),
            ExprKind::Try(both) => self.eval(&both.0).or_else(|_| self.eval(&both.1)),
            ExprKind::Unknown(_) => Err("this expression has an error; `wfc check` shows it".into()),
        }
    }

    /// Spares the copy of a constant or variable that is only looked at.
    fn borrow<'e>(&mut self, expr: &'e Expr) -> Result<Cow<'e, Value>, String>
    where
        'a: 'e,
    {
        match &expr.kind {
            ExprKind::Const(value) => Ok(Cow::Borrowed(value)),
            ExprKind::Var(variable) => {
                Ok(self.variables.get(variable.index()).map_or(Cow::Owned(Value::Unset), Cow::Borrowed))
            }
            _ => self.eval(expr).map(Cow::Owned),
        }
    }

    fn apply(&mut self, op: &Op, operands: &[Expr]) -> Evaluated {
        match operands {
            [only] => {
                let only = self.borrow(only)?;
                self.work.apply(op, std::slice::from_ref(&only))
            }
            [left, right] => {
                let both = [self.eval(left)?, self.eval(right)?];
                self.work.apply(op, &both)
            }
            _ => {
                let values = operands.iter().map(|operand| self.eval(operand));
                let values = values.collect::<Result<SmallVec<[_; 4]>, _>>()?;
                self.work.apply(op, &values)
            }
        }
    }

    fn map(&mut self, map: &Comprehension) -> Evaluated {
        let list = self.eval(&map.list)?;
        let items = list.as_list().ok_or_else(|| format!("cannot go through {}", list.kind()))?;
        self.work.add(items.len() as u64 * WORK_AN_ITEM)?;
        let convert = |item: &Value| {
            self.scoped(|this| {
                this.locals.push((map.item, item.clone()));
                let is_kept = map.filter.as_ref().map_or(Ok(true), |filter| this.test(filter))?;
                is_kept.then(|| this.eval(&map.value)).transpose()
            })
        };
        List::gather(items.iter().map(convert).filter_map(Result::transpose)).map(Value::List)
    }

    fn first_that_is(&mut self, wanted: bool, operands: &[Expr]) -> Evaluated {
        let mut value = Value::Bool(!wanted);
        for operand in operands {
            value = self.eval(operand)?;
            if value.is_truthy() == wanted {
                break;
            }
        }
        Ok(value)
    }

    fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        let outer = self.locals.len();
        let result = run(self);
        self.locals.truncate(outer);
        result
    }
}
