//! One way through a lap, and the terms as they are on it.

use rustc_hash::FxHashMap;

use crate::analysis::loops::comparison::{Comparison, Sign};
use crate::analysis::loops::linear::{Expansion, Linear};
use crate::analysis::loops::measure::Gauge;
use crate::analysis::possible::Possible;
use crate::analysis::program::{Term, TermId};
use crate::analysis::values::Knowledge;
use crate::ir::{Kinds, Op, Value};

/// A run from the head of a cycle, with each choice so far made one way.
#[derive(Clone, Default)]
pub struct Course {
    pub knowledge: Knowledge,
    /// The merges that it has passed, each with the term that it brought there.
    pub merges: Vec<(TermId, TermId)>,
    pub outcomes: Vec<(TermId, bool)>,
    /// Sums that its outcomes keep at zero or above.
    pub floors: Vec<Linear>,
    pub asks_a_person: bool,
}

/// A test that a course has yet to make.
pub struct Open(pub TermId);

/// Rewrites terms for one course.
pub struct Rewriter<'r, 's, 'a> {
    gauge: &'r mut Gauge<'s, 'a>,
    course: &'r Course,
    /// Whether each choice is replaced by the arm that the course takes.
    chooses: bool,
    seen: FxHashMap<TermId, TermId>,
}

impl Course {
    /// The course on which a test comes out so; `None` if it cannot.
    pub fn assuming(&self, gauge: &Gauge, test: TermId, truth: bool) -> Option<Self> {
        let mut course =
            Self { knowledge: gauge.reader().assume(test, truth, &self.knowledge)?, ..self.clone() };
        course.outcomes.push((test, truth));
        for floor in self.floors_of(gauge, test, truth) {
            if !floor.parts.is_empty() {
                course.floors.push(floor);
            } else if floor.rest.hi < 0 {
                return None;
            }
        }
        Some(course)
    }

    fn floors_of(&self, gauge: &Gauge, test: TermId, truth: bool) -> Vec<Linear> {
        let (reader, since) = (&gauge.reader(), gauge.cycle.head());
        let Some(Comparison { difference, if_true, if_false }) = gauge.comparison(test, &self.knowledge)
        else {
            return Vec::new();
        };
        let (opposite, range) = (difference.times(-1), difference.range(reader, &self.knowledge));
        let sums = match if truth { if_true } else { if_false } {
            Sign::Positive => vec![(difference, 1)],
            Sign::NotZero if range.lo >= 0 => vec![(difference, 1)],
            Sign::NotNegative => vec![(difference, 0)],
            Sign::Zero => vec![(difference, 0), (opposite, 0)],
            Sign::NotPositive => vec![(opposite, 0)],
            Sign::NotZero if range.hi > 0 => Vec::new(),
            Sign::Negative | Sign::NotZero => vec![(opposite, 1)],
        };
        let expansion = Expansion { reader, since, stops: &[], pops_freely: false };
        let expanded = |(sum, least): (Linear, i64)| {
            let mut cases = expansion.cases(&sum.plus(-1, &least.into()), &self.knowledge);
            cases.pop().filter(|_| cases.is_empty()).map(|(sum, _)| sum)
        };
        let room_of_a_slice = |(sum, least): &(Linear, i64)| match sum.parts[..] {
            [(atom, 1)] if sum.rest.hi < *least => expansion.past_the_start(atom, &self.knowledge),
            _ => None,
        };
        let starts: Vec<_> = sums.iter().filter_map(room_of_a_slice).map(|room| (room, 1)).collect();
        sums.into_iter().chain(starts).filter_map(expanded).collect()
    }

    /// Keeps only what holds on the other too.
    pub fn join(&mut self, other: &Self) {
        self.knowledge = self.knowledge.intersect(&other.knowledge, &mut Possible::join);
        self.merges.retain(|merge| other.merges.contains(merge));
        self.outcomes.retain(|outcome| other.outcomes.contains(outcome));
        self.floors.retain(|floor| other.floors.contains(floor));
        self.asks_a_person &= other.asks_a_person;
    }
}

impl<'r, 's, 'a> Rewriter<'r, 's, 'a> {
    pub fn new(gauge: &'r mut Gauge<'s, 'a>, course: &'r Course) -> Self {
        Self { gauge, course, chooses: false, seen: FxHashMap::default() }
    }

    /// The term with each merge that the course has passed replaced by what it brought.
    pub fn inlined(&mut self, term: TermId) -> TermId {
        self.pass(term, false).unwrap_or(term)
    }

    /// The same, with no choice left in it. Inlining comes first, so that only the choices in the
    /// wanted field of a record are asked for.
    pub fn settled(&mut self, term: TermId) -> Result<TermId, Open> {
        let inlined = self.inlined(term);
        self.pass(inlined, true)
    }

    pub fn holds(&mut self, test: TermId) -> Result<bool, Open> {
        let test = self.settled(test)?;
        self.outcome(test)
    }

    /// As `settled`, and a boolean becomes a constant, which the next lap can be told by.
    pub fn carried(&mut self, term: TermId) -> Result<TermId, Open> {
        let term = self.settled(term)?;
        if !self.is(term, Kinds::BOOL) {
            return Ok(term);
        }
        let truth = self.outcome(term)?;
        Ok(self.gauge.solved.program.terms.constant(truth))
    }

    fn pass(&mut self, term: TermId, chooses: bool) -> Result<TermId, Open> {
        self.chooses = chooses;
        self.seen.clear();
        self.rewrite(term)
    }

    fn is(&self, term: TermId, kinds: Kinds) -> bool {
        self.gauge.reader().value(term, &self.course.knowledge).is(kinds)
    }

    fn outcome(&self, test: TermId) -> Result<bool, Open> {
        match &self.gauge.solved.program.terms[test] {
            Term::Const(value) => Ok(value.is_truthy()),
            Term::Op(Op::Not, operand) => self.outcome(operand[0]).map(|truth| !truth),
            Term::Op(Op::Bool, operand) => self.outcome(operand[0]),
            _ => self.course.outcomes.iter().find(|own| own.0 == test).map(|own| own.1).ok_or(Open(test)),
        }
    }

    fn rewrite(&mut self, term: TermId) -> Result<TermId, Open> {
        let terms = &self.gauge.solved.program.terms;
        if terms.birth(term) < self.gauge.cycle.head() || !self.gauge.solved.budget.spend(1) {
            return Ok(term);
        } else if let Some(&seen) = self.seen.get(&term) {
            return Ok(seen);
        }
        let rewritten = match terms[term].clone() {
            Term::Merged(..) => self.course.merges.iter().find(|own| own.0 == term).map_or(term, |own| own.1),
            Term::Op(op, operands) => {
                let operands = self.all(&operands)?;
                self.op(op, &operands)?
            }
            Term::If(test, then, otherwise) if self.chooses => {
                let test = self.rewrite(test)?;
                self.rewrite(if self.outcome(test)? { then } else { otherwise })?
            }
            Term::If(test, then, otherwise) => {
                let parts = self.all(&[test, then, otherwise])?;
                self.gauge.solved.program.terms.choice(parts[0], parts[1], parts[2])
            }
            Term::Record(mut fields) => {
                for (_, field) in &mut fields {
                    *field = self.rewrite(*field)?;
                }
                self.gauge.solved.program.terms.add(Term::Record(fields))
            }
            Term::Works(tried) if let Term::Op(op, operands) = terms[tried].clone() => {
                let operands = self.all(&operands)?;
                self.gauge.solved.program.terms.works(&op, &operands)
            }
            _ => term,
        };
        self.seen.insert(term, rewritten);
        Ok(rewritten)
    }

    fn all(&mut self, terms: &[TermId]) -> Result<Vec<TermId>, Open> {
        terms.iter().map(|&term| self.rewrite(term)).collect()
    }

    /// Leaves out conversions that change nothing, so that a template and code read a field as one term.
    fn op(&mut self, op: Op, operands: &[TermId]) -> Result<TermId, Open> {
        if let (Op::Min | Op::Max, &[a, b], true) = (&op, operands, self.chooses)
            && self.is(a, Kinds::INT)
            && self.is(b, Kinds::INT)
        {
            let is_less = self.gauge.solved.program.terms.op(Op::Lt, &[a, b]);
            return Ok(if self.outcome(is_less)? == (op == Op::Min) { a } else { b });
        }
        let terms = &mut self.gauge.solved.program.terms;
        let is_field = op == Op::Index && terms.as_constant(operands[1]).and_then(Value::as_str).is_some();
        let mut term = terms.op(if is_field { Op::Lookup } else { op }, operands);
        let reader = self.gauge.reader();
        while let Term::Op(..) = reader.terms[term]
            && let Some(same) = reader.same(term, &self.course.knowledge)
        {
            term = same;
        }
        Ok(term)
    }
}
