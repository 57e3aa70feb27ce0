//! Integers and lengths as sums, so that one can be compared with another.

use smallvec::SmallVec;

use crate::analysis::flow::PointId;
use crate::analysis::possible::{Ints, Possible};
use crate::analysis::program::{Origin, Term, TermId};
use crate::analysis::values::{Knowledge, Reader};
use crate::ir::op::library::LibraryOp;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Kinds, Op};

/// How many choices inside a sum are told apart, and how deep a term is followed.
const MOST_CASES: usize = 8;
const DEEPEST: usize = 120;

/// An integer, or the length of a text, list or record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub term: TermId,
    pub is_length: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    /// Sorted, each with a factor that is not zero.
    pub parts: SmallVec<[(Atom, i64); 2]>,
    /// What is added to them.
    pub rest: Ints,
}

/// A sum, and what is known where it is the one that applies.
pub type Cases = Vec<(Linear, Knowledge)>;

pub struct Expansion<'a> {
    pub reader: &'a Reader<'a>,
    /// A term that is born earlier is left as it is, and so is each of `stops`.
    pub since: PointId,
    pub stops: &'a [(Atom, i64)],
    /// Whether taking items off a list may take its length below zero.
    pub pops_freely: bool,
}

impl Atom {
    pub fn value(term: TermId) -> Self {
        Self { term, is_length: false }
    }

    pub fn length(term: TermId) -> Self {
        Self { term, is_length: true }
    }

    /// Its range, given the values of its term.
    pub fn range(self, value: &Possible) -> Ints {
        match self.is_length {
            true => value.length().unwrap_or(Ints::NATURAL),
            false => value.ints().filter(|_| !value.kinds().meets(Kinds::FLOAT)).unwrap_or(Ints::ALL),
        }
    }

    /// Whether its term is sure to have one.
    pub fn exists(self, value: &Possible) -> bool {
        value.is(if self.is_length {
            Kinds::STR | Kinds::LIST | Kinds::RECORD | Kinds::UNSET
        } else {
            Kinds::INT | Kinds::BOOL
        })
    }
}

impl From<Ints> for Linear {
    fn from(rest: Ints) -> Self {
        Self { parts: SmallVec::new(), rest }
    }
}

impl From<i64> for Linear {
    fn from(number: i64) -> Self {
        Ints::just(number).into()
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Self {
        Self { parts: SmallVec::from_iter([(atom, 1)]), ..0.into() }
    }
}

impl Linear {
    /// `self + factor * other`.
    pub fn plus(&self, factor: i64, other: &Self) -> Self {
        let rest = match other.rest.single() {
            Some(0) => self.rest,
            _ if factor == 1 => self.rest.plus(other.rest),
            _ => self.rest.plus(other.rest.times(Ints::just(factor))),
        };
        let mut sum = Self { parts: self.parts.clone(), rest };
        for &(atom, own) in &other.parts {
            let index = sum.parts.binary_search_by_key(&atom, |part| part.0).unwrap_or_else(|index| {
                sum.parts.insert(index, (atom, 0));
                index
            });
            match own.checked_mul(factor).and_then(|added| sum.parts[index].1.checked_add(added)) {
                Some(total) => sum.parts[index].1 = total,
                None => sum.rest = Ints::ALL,
            }
        }
        sum.parts.retain(|part| part.1 != 0);
        sum
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::from(0).plus(factor, self)
    }

    pub fn range(&self, reader: &Reader, knowledge: &Knowledge) -> Ints {
        let part = |&(atom, factor): &(Atom, i64)| {
            atom.range(&reader.value(atom.term, knowledge)).times(Ints::just(factor))
        };
        self.parts.iter().map(part).fold(self.rest, Ints::plus)
    }
}

impl Expansion<'_> {
    /// Writes a sum out in simpler atoms.
    pub fn cases(&self, sum: &Linear, knowledge: &Knowledge) -> Cases {
        self.sum(sum, knowledge, DEEPEST)
    }

    pub fn range(&self, sum: &Linear, knowledge: &Knowledge) -> Ints {
        let ranges =
            self.cases(sum, knowledge).into_iter().map(|(sum, knowledge)| sum.range(self.reader, &knowledge));
        ranges.reduce(Ints::join).unwrap_or(Ints::ALL)
    }

    /// If an atom is the length of a slice: how far the whole goes past its start, which is positive
    /// unless the slice is empty.
    pub fn past_the_start(&self, atom: Atom, knowledge: &Knowledge) -> Option<Linear> {
        let (slice, is_length) = match &self.reader.terms[atom.term] {
            Term::Op(Op::Len, whole) => (whole[0], true),
            _ => (atom.term, atom.is_length),
        };
        let Term::Op(Op::Slice, parts) = &self.reader.terms[slice] else { return None };
        let start = Atom::value(parts[1]);
        (is_length
            && start.exists(&self.reader.value(start.term, knowledge))
            && self.least(start, knowledge) >= 0)
            .then(|| Linear::from(Atom::length(parts[0])).plus(-1, &start.into()))
    }

    fn sum(&self, sum: &Linear, knowledge: &Knowledge, depth: usize) -> Cases {
        let mut cases = vec![(Linear::from(sum.rest), knowledge.clone())];
        for &(atom, factor) in &sum.parts {
            let is_full = cases.len() >= MOST_CASES;
            let extend = |(so_far, knowledge): (Linear, Knowledge)| {
                let own = if is_full { None } else { self.atom(atom, &knowledge, depth) };
                let own = own.unwrap_or_else(|| vec![(atom.into(), knowledge)]);
                own.into_iter().map(move |(own, knowledge)| (so_far.plus(factor, &own), knowledge))
            };
            cases = cases.into_iter().flat_map(extend).collect();
        }
        cases
    }

    fn atom(&self, atom: Atom, knowledge: &Knowledge, depth: usize) -> Option<Cases> {
        let (reader, depth) = (self.reader, depth.checked_sub(1)?);
        let is_constant = reader.terms.as_constant(atom.term).is_some();
        if !is_constant && self.stops.iter().any(|stop| stop.0 == atom) {
            return None;
        }
        let value = reader.value(atom.term, knowledge);
        let simpler = match (reader.same(atom.term, knowledge), &reader.terms[atom.term]) {
            _ if !atom.exists(&value) => None,
            _ if reader.terms.birth(atom.term) < self.since => None,
            (Some(term), _) => Some(Atom { term, ..atom }.into()),
            (None, &Term::If(test, then, otherwise)) => {
                // Each choice halves the depth, which keeps the cases few.
                let arm = |(term, truth)| {
                    Some(self.sum(
                        &Atom { term, ..atom }.into(),
                        &reader.assume(test, truth, knowledge)?,
                        depth / 2,
                    ))
                };
                let arms = [(then, true), (otherwise, false)]
                    .into_iter()
                    .filter(|(arm, _)| reader.terms[*arm] != Term::Never);
                return Some(arms.filter_map(arm).flatten().collect());
            }
            (None, term) if atom.is_length => self.length(term, knowledge),
            (None, Term::Op(op, operands)) => self.arithmetic(op, operands, knowledge),
            _ => None,
        };
        let single = || {
            Some(vec![(
                atom.range(&value).single().filter(|_| atom.exists(&value))?.into(),
                knowledge.clone(),
            )])
        };
        // What is added to a list that has run empty does not make up for items that it never had.
        let adds = matches!(reader.terms[atom.term], Term::Op(Op::Add | Op::Text | Op::Range, _));
        let inner = Self { pops_freely: self.pops_freely && !adds, ..*self };
        simpler.map(|simpler| inner.sum(&simpler, knowledge, depth)).or_else(single)
    }

    fn arithmetic(&self, op: &Op, operands: &[TermId], knowledge: &Knowledge) -> Option<Linear> {
        let ints = |term| Atom::value(term).range(&self.reader.value(term, knowledge));
        let of = |term| Linear::from(Atom::value(term));
        Some(match (op, operands) {
            (Op::Len, &[whole]) => Atom::length(whole).into(),
            (Op::Add, &[a, b]) => of(a).plus(1, &of(b)),
            (Op::Sub, &[a, b]) => of(a).plus(-1, &of(b)),
            (Op::Neg, &[a]) => of(a).times(-1),
            (Op::Mul, &[a, b]) => ints(b)
                .single()
                .map(|factor| of(a).times(factor))
                .or_else(|| Some(of(b).times(ints(a).single()?)))?,
            (Op::FloorDiv, &[a, b]) if ints(a).lo >= 0 && ints(b).lo >= 2 => {
                of(a).plus(1, &at_most(-ints(a).lo.min(1)))
            }
            (Op::Min, &[a, b]) => of(if ints(a).most().is_some() { b } else { a }).plus(1, &at_most(0)),
            _ => return None,
        })
    }

    fn length(&self, term: &Term, knowledge: &Knowledge) -> Option<Linear> {
        let value = |term| self.reader.value(term, knowledge);
        let of = |term| Linear::from(Atom::length(term));
        let (op, operands) = match term {
            Term::Op(op, operands) => (op, &operands[..]),
            Term::Opaque(_, opaque) => {
                let Origin::Mapped { keeps_all } = opaque.origin else { return None };
                return Some(of(opaque.reads[0]).plus(1, &if keeps_all { 0.into() } else { at_most(0) }));
            }
            _ => return None,
        };
        Some(match (op, operands) {
            (Op::Add, &[a, b]) => of(a).plus(1, &of(b)),
            (Op::Text, _) => {
                let part = |&part| if value(part).is(Kinds::STR) { of(part) } else { Ints::NATURAL.into() };
                operands.iter().map(part).fold(0.into(), |sum: Linear, part| sum.plus(1, &part))
            }
            (Op::Admit(_) | Op::Pipeline(PipelineOp::Messages), &[list]) if value(list).is(Kinds::LIST) => {
                of(list)
            }
            (Op::Range, &[start, stop]) => {
                let span = Linear::from(Atom::value(stop)).plus(-1, &Atom::value(start).into());
                (self.pops_freely || span.range(self.reader, knowledge).lo >= 0).then_some(span)?
            }
            (Op::Library(LibraryOp::Chunks), &[list, size])
                if self.least(Atom::value(size), knowledge) >= 2 =>
            {
                of(list).plus(1, &at_most(-i64::from(self.least(Atom::length(list), knowledge) >= 2)))
            }
            (Op::Slice, &[whole, start, stop]) => self.slice(whole, start, stop, knowledge),
            _ => return None,
        })
    }

    fn slice(&self, whole: TermId, start: TermId, stop: TermId, knowledge: &Knowledge) -> Linear {
        let end = |end| match self.reader.value(end, knowledge) {
            value if value.is(Kinds::NULL) => Some(Ints::just(0)),
            value => value.ints().filter(|_| value.is(Kinds::INT)),
        };
        let front = end(start).filter(|start| start.lo >= 0).unwrap_or(Ints::NATURAL);
        let back = match end(stop) {
            _ if self.reader.value(stop, knowledge).is(Kinds::NULL) => Ints::just(0),
            Some(stop) if stop.hi < 0 => Ints::just(0).minus(stop),
            _ => Ints::NATURAL,
        };
        let dropped = front.plus(back);
        let least = if self.pops_freely {
            dropped.lo
        } else {
            dropped.lo.min(self.least(Atom::length(whole), knowledge))
        };
        Linear::from(Atom::length(whole)).plus(-1, &Ints::between(least, dropped.hi).into())
    }

    fn least(&self, atom: Atom, knowledge: &Knowledge) -> i64 {
        atom.range(&self.reader.value(atom.term, knowledge)).lo
    }
}

fn at_most(most: i64) -> Linear {
    Ints::between(i64::MIN, most).into()
}
