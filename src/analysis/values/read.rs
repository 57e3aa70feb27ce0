//! The possible values of a term.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Knowledge;
use crate::analysis::budget::Budget;
use crate::analysis::possible::{self, Ints, Possible};
use crate::analysis::program::{Opaque, Origin, Term, TermId, Terms};
use crate::ir::op::parse_int;
use crate::ir::{Kinds, Op, Value, Variable, Workflow};

/// How many terms one question may visit before the rest count as anything.
const FUEL: usize = 20_000;
/// The deepest test and arm for which an arm is read under what its test implies.
const SHALLOW: u32 = 6;
/// The most fields with which a record is tried as a constant.
const MOST_FIELDS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callers {
    /// They may replace any default with a value of its declared type.
    Any,
    /// They leave each number at its default, and an agent gives back only its outputs.
    Usual,
}

pub struct Reader<'a> {
    pub workflow: &'a Workflow,
    pub terms: &'a Terms,
    pub callers: Callers,
    budget: &'a Budget,
    fuel: Cell<usize>,
    /// Reading an arm under its test starts afresh, so doing it at every level would take exponential time.
    is_in_arm: Cell<bool>,
}

/// Reads terms under one knowledge, each once.
pub(super) struct Reading<'a> {
    pub reader: &'a Reader<'a>,
    knowledge: &'a Knowledge,
    seen: FxHashMap<TermId, Possible>,
}

/// The default of an input, if it is a number or the text of one.
pub fn numeric_default(variable: &Variable) -> Option<&Value> {
    let initial = &variable.initial;
    (initial.kind().meets(Kinds::NUMBER) || initial.as_str().and_then(parse_int).is_some()).then_some(initial)
}

impl<'a> Reader<'a> {
    pub fn new(workflow: &'a Workflow, terms: &'a Terms, callers: Callers, budget: &'a Budget) -> Self {
        Self { workflow, terms, callers, budget, fuel: Cell::new(FUEL), is_in_arm: Cell::new(false) }
    }

    pub fn value(&self, term: TermId, knowledge: &Knowledge) -> Possible {
        self.refuel();
        self.reading(knowledge).value(term)
    }

    pub(super) fn reading<'r>(&'r self, knowledge: &'r Knowledge) -> Reading<'r> {
        Reading { reader: self, knowledge, seen: FxHashMap::default() }
    }

    pub(super) fn refuel(&self) {
        self.fuel.set(FUEL);
    }

    pub(super) fn has_fuel(&self) -> bool {
        self.fuel.set(self.fuel.get().saturating_sub(1));
        self.budget.spend(1) && self.fuel.get() > 0
    }

    fn input(&self, variable: &Variable) -> Possible {
        match (&variable.input, numeric_default(variable)) {
            (Some(input), default) if default.is_none() || self.callers == Callers::Any => {
                let given = Possible::from(input.declared.as_ref().unwrap_or(&input.ty));
                if input.required { given } else { given.join(&variable.initial.clone().into()) }
            }
            _ => variable.initial.clone().into(),
        }
    }
}

impl Reading<'_> {
    pub fn value(&mut self, term: TermId) -> Possible {
        let known = self.knowledge.get(term.0);
        match (&self.reader.terms[term], known) {
            (Term::Const(value), _) => return value.clone().into(),
            (Term::Input(_) | Term::Merged(..), Some(known)) => return known.clone(),
            (_, Some(known)) if known.single().is_some() => return known.clone(),
            _ => {}
        }
        if let Some(seen) = self.seen.get(&term) {
            return seen.clone();
        }
        let computed = if self.reader.has_fuel() { self.compute(term) } else { Kinds::ALL.into() };
        let value = known.map(|known| computed.meet(known)).unwrap_or(computed);
        self.seen.insert(term, value.clone());
        value
    }

    fn compute(&mut self, term: TermId) -> Possible {
        let reader = self.reader;
        match &reader.terms[term] {
            Term::Const(value) => value.clone().into(),
            Term::Input(variable) => reader.input(reader.workflow.variable(*variable)),
            Term::Merged(..) | Term::Hole(_) => Kinds::ALL.into(),
            Term::Opaque(_, opaque) => self.opaque(opaque),
            Term::Op(..) if reader.callers == Callers::Usual && reader.terms.is_overwrite(term) => {
                Value::Unset.into()
            }
            // Nothing is known of a record's fields but through its term, which has been looked into.
            Term::Record(fields) if fields.len() > MOST_FIELDS => Kinds::RECORD.into(),
            Term::Op(op, operands) => match self.same(term) {
                Some(same) => self.value(same).only(op.returns()),
                None => self.op(op, operands),
            },
            Term::List(items) => {
                let values = self.singles(items.iter().copied()).map(Value::from).filter(possible::is_small);
                values.map_or_else(|| Possible::list(Ints::just(items.len() as i64)), Possible::from)
            }
            Term::Record(fields) => {
                let values = self.singles(fields.iter().map(|(_, field)| *field));
                let record =
                    values.map(|values| Value::record(fields.iter().map(|(key, _)| key).zip(values)));
                record.filter(possible::is_small).map_or_else(|| Kinds::RECORD.into(), Possible::from)
            }
            &Term::If(test, then, otherwise) => {
                let tested = self.value(test);
                self.arm(test, &tested, true, then).join(&self.arm(test, &tested, false, otherwise))
            }
            Term::Works(op) => match &reader.terms[*op] {
                Term::Op(op, operands) => {
                    let operands = self.all(operands);
                    Possible::booleans(
                        !possible::apply(op, &operands).is_empty(),
                        possible::may_fail(op, &operands),
                    )
                }
                _ => Kinds::BOOL.into(),
            },
            Term::Never => Possible::default(),
        }
    }

    pub fn all(&mut self, terms: &[TermId]) -> SmallVec<[Possible; 2]> {
        terms.iter().map(|&term| self.value(term)).collect()
    }

    fn singles(&mut self, terms: impl Iterator<Item = TermId>) -> Option<Vec<Value>> {
        terms.map(|term| self.value(term).single().cloned()).collect()
    }

    fn opaque(&mut self, opaque: &Opaque) -> Possible {
        match opaque.origin {
            Origin::Item => self.value(opaque.reads[0]).items(),
            Origin::Mapped { keeps_all } => {
                let length = self.value(opaque.reads[0]).length().unwrap_or(Ints::NATURAL);
                opaque.possible.meet(&Possible::list(if keeps_all {
                    length
                } else {
                    Ints::between(0, length.hi)
                }))
            }
            Origin::Outside(_) | Origin::Unknown | Origin::Clock | Origin::Failure => opaque.possible.clone(),
        }
    }

    fn op(&mut self, op: &Op, operands: &[TermId]) -> Possible {
        let values = self.all(operands);
        let result = possible::apply(op, &values);
        match (op, operands) {
            (Op::Lt | Op::Le, &[left, right]) => {
                // `a < b` and `b <= a` never both hold, and one does unless there is a NaN.
                let converse = Term::Op(if *op == Op::Lt { Op::Le } else { Op::Lt }, [right, left].into());
                let known =
                    self.reader.terms.find(&converse).and_then(|converse| self.knowledge.get(converse.0));
                let has_nan = values.iter().any(|value| value.kinds().meets(Kinds::FLOAT | Kinds::LIST));
                let implied =
                    known.map(|known| Possible::booleans(known.can_be(false), known.can_be(true) || has_nan));
                implied.map(|implied| result.meet(&implied)).unwrap_or(result)
            }
            _ => result,
        }
    }

    fn arm(&mut self, test: TermId, tested: &Possible, truth: bool, arm: TermId) -> Possible {
        let terms = self.reader.terms;
        let is_simple =
            matches!(terms[test], Term::Op(..)) && terms.depth(test).max(terms.depth(arm)) <= SHALLOW;
        let is_worth_it = is_simple && terms.as_constant(arm).is_none() && !self.reader.is_in_arm.get();
        if !tested.can_be(truth) {
            Possible::default()
        } else if arm == test {
            tested.meet(Possible::that_are(truth))
        } else if is_worth_it && tested.can_be(!truth) {
            self.reader.is_in_arm.set(true);
            let knowledge = self.reader.with_truth(test, truth, self.knowledge.clone(), 0);
            let value = knowledge.map(|knowledge| self.reader.reading(&knowledge).value(arm));
            self.reader.is_in_arm.set(false);
            value.unwrap_or_default()
        } else {
            self.value(arm)
        }
    }
}
