//! Counters that are kept in a record. The values know nothing of a record's fields, so those that
//! start as integers are taken to stay so, and each lap is then held to that.

use super::walk::{Courses, walk};
use crate::analysis::flow::MoveId;
use crate::analysis::loops::measure::Gauge;
use crate::analysis::program::{Term, TermId};
use crate::analysis::values::Knowledge;
use crate::ir::{Kinds, Op, Value, VarId};

/// How many fields are looked at.
const MOST_FIELDS: usize = 16;

pub struct Field {
    /// The field of a merge at the head.
    term: TermId,
    /// An integer, and perhaps unset.
    kinds: Kinds,
    /// For each entry that brings an input: that input, and its default's field with the value.
    defaults: Vec<(VarId, TermId, Value)>,
}

/// The courses of a cycle, and the fields that stay integers on all of them.
pub fn walk_with_fields(gauge: &mut Gauge) -> Option<(Courses, Vec<Field>)> {
    let mut fields = candidates(gauge);
    loop {
        let mut knowledge = gauge.values().at(gauge.cycle.head())?.clone();
        fields.iter().for_each(|field| knowledge.insert(field.term.0, field.kinds.into()));
        let (courses, assumed) = (walk(gauge, knowledge)?, fields.len());
        fields.retain(|field| field.is_kept_by(gauge, &courses));
        if fields.len() == assumed {
            return Some((courses, fields));
        }
    }
}

/// The inputs whose defaults these fields are taken from.
pub fn inputs(fields: &[Field]) -> impl Iterator<Item = VarId> {
    fields.iter().flat_map(|field| &field.defaults).map(|default| default.0)
}

pub fn with_defaults(fields: &[Field], mut knowledge: Knowledge) -> Knowledge {
    for (_, term, value) in fields.iter().flat_map(|field| &field.defaults) {
        knowledge.insert(term.0, value.clone().into());
    }
    knowledge
}

fn candidates(gauge: &mut Gauge) -> Vec<Field> {
    let (head, keys) = (gauge.cycle.head(), tested_keys(gauge));
    let is_record = |merge: &TermId| {
        let value = gauge.values().at(head).map(|knowledge| gauge.reader().value(*merge, knowledge));
        value.is_some_and(|value| value.is(Kinds::RECORD))
    };
    let merges = gauge.solved.program.points[head].merged.iter().map(|&(_, merge)| merge);
    let fields = merges.filter(is_record).flat_map(|merge| keys.iter().map(move |&key| (merge, key)));
    let fields: Vec<_> = fields.take(MOST_FIELDS).collect();
    fields.into_iter().filter_map(|(merge, key)| Field::new(gauge, merge, key)).collect()
}

/// The names of the fields that the cycle's tests rest on.
fn tested_keys(gauge: &Gauge) -> Vec<TermId> {
    let (program, mut keys) = (&gauge.solved.program, Vec::new());
    let tests = program.points[gauge.cycle.points.clone()].iter().flat_map(|own| own.tests.iter().copied());
    program.trace(gauge.solved.flow, tests, |term| {
        if let Term::Op(Op::Lookup | Op::Index, operands) = &program.terms[term]
            && program.terms.as_constant(operands[1]).and_then(Value::as_str).is_some()
        {
            keys.push(operands[1]);
        }
        program.terms.birth(term) >= gauge.cycle.head() && gauge.solved.budget.spend(1)
    });
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl Field {
    /// Gives `None` unless the field starts as an integer, or unset.
    fn new(gauge: &mut Gauge, merge: TermId, key: TermId) -> Option<Self> {
        let term = gauge.solved.program.terms.op(Op::Lookup, &[merge, key]);
        let mut field = Self { term, kinds: Kinds::INT, defaults: Vec::new() };
        for &entry in &gauge.cycle.entries {
            field.add_entry(gauge, entry)?;
        }
        field.kinds.is_within(Kinds::INT | Kinds::UNSET).then_some(field)
    }

    fn add_entry(&mut self, gauge: &mut Gauge, entry: MoveId) -> Option<()> {
        let Some(knowledge) = gauge.values().after(entry).cloned() else { return Some(()) };
        let store = gauge.solved.program.after[entry].clone();
        let start = gauge.solved.program.fill(self.term, gauge.cycle.head(), &store)?;
        let (terms, mut kinds) =
            (&gauge.solved.program.terms, gauge.reader().value(start, &knowledge).kinds());
        if let Term::Op(Op::Lookup, operands) = &terms[start]
            && let Term::Input(input) = terms[operands[0]]
            && let Some(record) = gauge.solved.workflow.variable(input).initial.as_record()
        {
            let value = record.get(terms.as_constant(operands[1])?.as_str()?).cloned().unwrap_or_default();
            kinds = value.kind();
            self.defaults.push((input, start, value));
        }
        self.kinds = self.kinds | kinds;
        Some(())
    }

    fn is_kept_by(&self, gauge: &mut Gauge, courses: &Courses) -> bool {
        courses.laps.iter().all(|lap| {
            let next = gauge.solved.program.fill(self.term, gauge.cycle.head(), &lap.next);
            next.is_some_and(|next| gauge.reader().value(next, &lap.course.knowledge).is(self.kinds))
        })
    }
}
