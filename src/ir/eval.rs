//! Evaluates expressions.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::value::Extent;
use super::{Expr, ExprKind, LocalId, Op, Record, Value};

/// A value, or why there is none.
pub type Evaluated = Result<Value, String>;

/// How many items the comprehensions of one expression may go through, so that a runaway one stops.
const MAX_ITEMS_VISITED: u32 = 20_000_000;

pub struct Evaluator<'a> {
    variables: &'a [Value],
    now: u64,
    locals: Vec<(LocalId, Value)>,
    items_visited: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(variables: &'a [Value], now: u64) -> Self {
        Self { variables, now, locals: Vec::new(), items_visited: 0 }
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
            ExprKind::List(items) => {
                fitting(items.iter().map(|item| self.eval(item)).collect::<Result<Vec<_>, _>>()?.into())
            }
            ExprKind::Record(fields) => {
                let mut record = Record::with_capacity_and_hasher(fields.len(), Default::default());
                for (key, value) in fields {
                    record.insert(key.clone(), self.eval(value)?);
                }
                fitting(record.into())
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
            ExprKind::Map(map) => {
                let list = self.eval(&map.list)?;
                let items = list.as_list().ok_or_else(|| format!("cannot go through {}", list.kind()))?;
                self.items_visited = self.items_visited.saturating_add(items.len() as u32);
                if self.items_visited > MAX_ITEMS_VISITED {
                    return Err(format!("an expression goes through more than {MAX_ITEMS_VISITED} items"));
                }
                let (mut values, mut extent) = (Vec::new(), Extent::default());
                for item in items {
                    self.scoped(|this| {
                        this.locals.push((map.item, item.clone()));
                        if map.filter.as_ref().map_or(Ok(true), |filter| this.test(filter))? {
                            let value = this.eval(&map.value)?;
                            extent = extent.with([&value]);
                            extent.fits()?;
                            values.push(value);
                        }
                        Ok(())
                    })?;
                }
                Ok(values.into())
            }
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
            [only] => op.apply(std::slice::from_ref(&*self.borrow(only)?)),
            [left, right] => op.apply(&[self.eval(left)?, self.eval(right)?]),
            _ => {
                let values = operands.iter().map(|operand| self.eval(operand));
                op.apply(&values.collect::<Result<SmallVec<[_; 4]>, _>>()?)
            }
        }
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

fn fitting(value: Value) -> Evaluated {
    Extent::of(&value).fits().map(|()| value)
}
