//! What the language's reference says a generated program does, worked out on its tree.

use super::program::{Block, Expr, Program, Right, Statement, Test};

pub const PROBES: i64 = 12;

/// Why control leaves a statement other than at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Failure,
    UnknownName,
    Break,
    Continue,
    Yield(i64),
    Return(i64),
}

pub fn probe(n: i64) -> Result<i64, Stop> {
    if n == 7 { Err(Stop::Failure) } else { Ok(n * 7 + 1) }
}

/// The result, and the argument of each call of the tool.
pub fn run(program: &Program) -> (Result<i64, Stop>, Vec<i64>) {
    let mut run = Run { program, names: Vec::new(), probes: Vec::new() };
    (run.workflow(0, 3), run.probes)
}

struct Run<'p> {
    program: &'p Program,
    names: Vec<(&'p str, i64)>,
    probes: Vec<i64>,
}

impl<'p> Run<'p> {
    fn workflow(&mut self, place: usize, input: i64) -> Result<i64, Stop> {
        let caller = std::mem::replace(&mut self.names, vec![("input", input)]);
        let stop = self.block(&self.program.workflows[place]).expect_err("each workflow ends in `return`");
        self.names = caller;
        if let Stop::Return(value) = stop { Ok(value) } else { Err(stop) }
    }

    fn slot(&mut self, name: &str) -> Result<&mut i64, Stop> {
        self.names.iter_mut().rfind(|(own, _)| *own == name).map(|(_, value)| value).ok_or(Stop::UnknownName)
    }

    fn expr(&mut self, expr: &Expr) -> Result<i64, Stop> {
        Ok(match expr {
            Expr::Number(number) => *number,
            Expr::Name(name) => *self.slot(name)?,
            Expr::Sum(both) => (self.expr(&both[0])? + self.expr(&both[1])?) % 1000,
            Expr::Quotient(both) => {
                self.expr(&both[0])?.checked_div(self.expr(&both[1])?).ok_or(Stop::Failure)?
            }
            Expr::Digits(inner) => self.expr(inner)?.to_string().len() as i64,
        })
    }

    fn test(&mut self, test: &Test) -> Result<bool, Stop> {
        Ok(match test {
            Test::Less(left, right) => self.expr(left)? < self.expr(right)?,
            Test::IsEven(value) => self.expr(value)? % 2 == 0,
            Test::Not(inner) => !self.test(inner)?,
            Test::Both(both) => self.test(&both[0])? && self.test(&both[1])?,
        })
    }

    fn right(&mut self, right: &Right) -> Result<i64, Stop> {
        let (Right::Value(value) | Right::Probe(value) | Right::Workflow(_, value)) = right;
        let value = self.expr(value)?;
        match right {
            Right::Value(_) => Ok(value),
            Right::Probe(_) => {
                self.probes.push(value % PROBES);
                probe(value % PROBES)
            }
            Right::Workflow(place, _) => self.workflow(*place, value),
        }
    }

    /// Runs a block, and then `last` while its names are still seen.
    fn block_and<T>(
        &mut self,
        block: &'p Block,
        last: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let outer = self.names.len();
        let result =
            block.iter().try_for_each(|statement| self.statement(statement)).and_then(|()| last(self));
        self.names.truncate(outer);
        result
    }

    fn block(&mut self, block: &'p Block) -> Result<(), Stop> {
        self.block_and(block, |_| Ok(()))
    }

    fn statement(&mut self, statement: &'p Statement) -> Result<(), Stop> {
        match statement {
            Statement::Declare { name, value, .. } => {
                self.right(value).map(|value| self.names.push((name, value)))
            }
            Statement::Assign(name, value) => {
                *self.slot(name)? = self.right(value)?;
                Ok(())
            }
            Statement::If(test, then, otherwise) => {
                self.test(test).and_then(|holds| self.block(if holds { then } else { otherwise }))
            }
            Statement::Match(value, zero, other) => {
                self.expr(value).and_then(|value| self.block(if value % 3 == 0 { zero } else { other }))
            }
            Statement::Repeat { max, body, until, otherwise } => {
                for _ in 0..*max {
                    match self.block_and(body, |this| this.test(until)) {
                        Ok(true) | Err(Stop::Break) => return Ok(()),
                        Ok(false) | Err(Stop::Continue) => {}
                        Err(stop) => return Err(stop),
                    }
                }
                self.block(otherwise)
            }
            Statement::While { test, max, body, otherwise } => self.while_loop(test, *max, body, otherwise),
            Statement::Retry { max, body, otherwise } => {
                let before = self.names.clone();
                for _ in 0..*max {
                    match self.block(body) {
                        Err(Stop::Failure) => self.names.clone_from(&before),
                        other => return other,
                    }
                }
                otherwise.as_ref().map_or(Err(Stop::Failure), |otherwise| self.block(otherwise))
            }
            Statement::For { name, item, list, skips, body } => {
                self.for_loop(item, list, *skips, body).map(|digits| self.names.push((name, digits)))
            }
            Statement::Yield(value) => Err(Stop::Yield(self.right(value)?)),
            Statement::Return(value) => Err(Stop::Return(self.right(value)?)),
            Statement::Fail => Err(Stop::Failure),
            Statement::Break => Err(Stop::Break),
            Statement::Continue => Err(Stop::Continue),
        }
    }

    fn while_loop(
        &mut self,
        test: &Test,
        max: u32,
        body: &'p Block,
        otherwise: &'p Block,
    ) -> Result<(), Stop> {
        let mut rounds = 0;
        while self.test(test)? {
            if rounds == max {
                return self.block(otherwise);
            }
            rounds += 1;
            match self.block(body) {
                Ok(()) | Err(Stop::Continue) => {}
                Err(Stop::Break) => break,
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    fn for_loop(&mut self, item: &'p str, list: &[Expr], skips: bool, body: &'p Block) -> Result<i64, Stop> {
        let mut digits = 1;
        for value in list.iter().map(|each| self.expr(each)).collect::<Result<Vec<_>, _>>()? {
            self.names.push((item, value));
            let stop = self.block(body).expect_err("each body ends in `yield`");
            self.names.pop();
            match stop {
                Stop::Yield(value) => digits = digits * 10 + value % 10,
                Stop::Continue => {}
                Stop::Failure if skips => {}
                stop => return Err(stop),
            }
        }
        Ok(digits)
    }
}
