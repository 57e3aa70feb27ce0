//! Boolean formulas as ordered decision diagrams, so that equal formulas are identical.
//!
//! The newest atom is at the top: a condition grows by one node for each branch passed.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A node's place, doubled; the lowest bit negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula(u32);

pub type Atom = u32;

/// `atom` chooses between `then` and `otherwise`, which is never negated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fork {
    pub atom: Atom,
    pub then: Formula,
    pub otherwise: Formula,
}

pub struct Formulas {
    forks: Vec<Fork>,
    places: FxHashMap<Fork, Formula>,
    conjunctions: FxHashMap<(Formula, Formula), Formula>,
    budget: usize,
}

impl Formula {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Formulas {
    /// `budget` is how many conjunctions it works out.
    pub fn new(budget: usize) -> Self {
        Self { forks: Vec::new(), places: FxHashMap::default(), conjunctions: FxHashMap::default(), budget }
    }

    /// False once the budget is spent, after which no result means anything.
    pub fn is_exact(&self) -> bool {
        self.conjunctions.len() < self.budget
    }

    pub fn atom(&mut self, atom: Atom) -> Formula {
        self.intern(Fork { atom, then: Formula::TRUE, otherwise: Formula::FALSE })
    }

    pub fn or(&mut self, left: Formula, right: Formula) -> Formula {
        !self.and(!left, !right)
    }

    pub fn and(&mut self, left: Formula, right: Formula) -> Formula {
        let (left, right) = (left.min(right), left.max(right));
        if left == Formula::TRUE || left == right {
            return right;
        }
        let (Some(first), Some(second)) = (self.fork(left), self.fork(right)) else { return Formula::FALSE };
        if left == !right || !self.is_exact() {
            return Formula::FALSE;
        }
        if let Some(&known) = self.conjunctions.get(&(left, right)) {
            return known;
        }
        let atom = first.atom.max(second.atom);
        let halves =
            |whole, fork: Fork| if fork.atom == atom { (fork.then, fork.otherwise) } else { (whole, whole) };
        let (first, second) = (halves(left, first), halves(right, second));
        let (then, otherwise) = (self.and(first.0, second.0), self.and(first.1, second.1));
        let both = self.intern(Fork { atom, then, otherwise });
        self.conjunctions.insert((left, right), both);
        both
    }

    /// `None` for true and false.
    pub fn fork(&self, formula: Formula) -> Option<Fork> {
        let fork = self.forks[(formula.0 as usize / 2).checked_sub(1)?];
        Some(if formula.is_negated() {
            Fork { then: !fork.then, otherwise: !fork.otherwise, ..fork }
        } else {
            fork
        })
    }

    fn intern(&mut self, fork: Fork) -> Formula {
        if fork.then == fork.otherwise {
            return fork.then;
        }
        if fork.otherwise.is_negated() {
            return !self.intern(Fork { then: !fork.then, otherwise: !fork.otherwise, ..fork });
        }
        *self.places.entry(fork).or_insert_with(|| {
            self.forks.push(fork);
            Formula(self.forks.len() as u32 * 2)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_identical_exactly_when_their_truth_tables_are() {
        let (mut random, mut formulas) = (fastrand::Rng::with_seed(5), Formulas::new(usize::MAX));
        let tables = [0xaaaa_u16, 0xcccc, 0xf0f0, 0xff00];
        let mut made: Vec<_> = (0..).zip(tables).map(|(atom, table)| (formulas.atom(atom), table)).collect();
        for _ in 0..500 {
            let [left, right] = [(); 2].map(|()| made[random.usize(..made.len())]);
            let new = match random.bool() {
                true => (formulas.and(left.0, !right.0), left.1 & !right.1),
                false => (formulas.or(left.0, right.0), left.1 | right.1),
            };
            assert!(made.iter().all(|old| (old.0 == new.0) == (old.1 == new.1)));
            made.push(new);
        }
    }
}
