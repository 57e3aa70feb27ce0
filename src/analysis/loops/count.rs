//! From a sum at the start of a loop to a formula for its rounds.

use super::linear::{Atom, Expansion, Linear};
use super::names::Names;
use crate::analysis::bound::{Bound, Count, Quantity};
use crate::analysis::flow::PointId;
use crate::analysis::possible::Ints;
use crate::analysis::program::{Term, TermId};
use crate::analysis::solved::Solved;
use crate::analysis::values::{Callers, Knowledge};
use crate::ir::op::library::LibraryOp;
use crate::ir::{Action, Kinds, Op, Value};

/// Makes the formulas of one workflow.
pub struct Counter {
    names: Names,
}

/// Where a formula is made.
pub struct Place<'a> {
    pub solved: &'a Solved<'a>,
    pub callers: Callers,
    pub point: PointId,
    pub knowledge: &'a Knowledge,
}

impl Counter {
    pub fn new(solved: &Solved) -> Self {
        Self { names: Names::new(solved) }
    }

    /// How many items the for-each at a point can have.
    pub fn items(&self, solved: &Solved, point: PointId) -> Option<Bound> {
        let Action::ForEach(each) = &solved.workflow.graph[solved.flow.points[point].node].action else {
            return None;
        };
        let callers = solved.callers_at(point);
        let place = Place { solved, callers, point, knowledge: solved.values(callers).at(point)? };
        let (reader, mut list) = (solved.reader(callers), solved.program.points[point].tests[0]);
        while let Some(same) = reader.same(list, place.knowledge).or_else(|| admitted(solved, list)) {
            list = same;
        }
        let number =
            |term| reader.value(term, place.knowledge).single()?.as_int().filter(|number| *number > 0);
        let stepped = match &solved.program.terms[list] {
            Term::Op(Op::Library(LibraryOp::Chunks), parts) => {
                number(parts[1]).map(|size| (Atom::length(parts[0]).into(), size))
            }
            Term::Op(Op::Range, parts) if parts.len() == 3 => number(parts[2]).map(|step| {
                (Linear::from(Atom::value(parts[1])).plus(-1, &Atom::value(parts[0]).into()), step)
            }),
            _ => None,
        };
        let (sum, step) = stepped.unwrap_or_else(|| (Atom::length(list).into(), 1));
        Some(self.steps(&place, &sum, step, true).capped(each.max.map(u64::from)))
    }

    /// How many steps of this size take a sum down to zero or below.
    pub fn steps(&self, place: &Place, sum: &Linear, step: i64, pops_freely: bool) -> Bound {
        let reader = place.solved.reader(place.callers);
        let cases =
            Expansion { reader: &reader, since: 0, stops: &[], pops_freely }.cases(sum, place.knowledge);
        let count = |sum: &Linear, knowledge| self.count(&Place { knowledge, ..*place }, sum, step);
        let expanded = cases
            .iter()
            .map(|(sum, knowledge)| count(sum, knowledge))
            .reduce(|a, b| a.or(&b))
            .unwrap_or_default();
        let plain = count(sum, place.knowledge);
        let cap = plain.constant();
        // One formula over a number and a length would add them up.
        let is_mixed = cases.len() > 1
            && expanded.constant().is_none()
            && expanded.at(|_| Some(0)) > plain.at(|_| Some(0));
        let terms = &place.solved.program.terms;
        let varies = cases
            .iter()
            .flat_map(|(sum, _)| &sum.parts)
            .any(|(atom, _)| matches!(terms[atom.term], Term::Merged(..)));
        if expanded.is_unbounded()
            || varies && cap.is_some() && expanded.constant().is_none()
            || is_mixed && !plain.is_unbounded()
        {
            plain
        } else {
            expanded.capped(cap)
        }
    }

    fn count(&self, place: &Place, sum: &Linear, divisor: i64) -> Bound {
        let (mut rest, mut parts) = (sum.rest, Vec::new());
        for &(atom, factor) in &sum.parts {
            let range =
                Linear::from(atom).times(factor).range(&place.solved.reader(place.callers), place.knowledge);
            match range.most() {
                Some(most) => rest = rest.plus(Ints::just(most)),
                None => parts.push((self.quantity(place, atom, factor > 0), factor)),
            }
        }
        rest.most().map_or(Bound::UNBOUNDED, |offset| Count { parts, offset, divisor }.into())
    }

    fn quantity(&self, place: &Place, atom: Atom, is_limit: bool) -> Quantity {
        let Solved { workflow, flow, .. } = place.solved;
        let name = self.names.of(place.solved, atom.term).unwrap_or_else(|| {
            let site = workflow.site_of(flow.points[place.point].node).map_or("loop", |site| site.name());
            format!("{site}.{}", if atom.is_length { "items" } else { "limit" })
        });
        Quantity {
            name: if atom.is_length { format!("len({name})") } else { name },
            // A limit of nothing only stands in for one that a caller gives.
            default: by_default(place, atom).filter(|default| *default > 0 || !is_limit),
        }
    }
}

/// The list that is checked against a type.
fn admitted(solved: &Solved, list: TermId) -> Option<TermId> {
    let terms = &solved.program.terms;
    let Term::Op(Op::Admit(_), checked) = &terms[list] else { return None };
    matches!(&terms[checked[0]], Term::Op(op, _) if op.returns() == Kinds::LIST).then_some(checked[0])
}

/// What the inputs' defaults make of an atom, such as the length of a list or the number in a field.
fn by_default(place: &Place, atom: Atom) -> Option<i64> {
    let Solved { workflow, flow, program, .. } = place.solved;
    let (mut knowledge, mut has_default) = (place.knowledge.clone(), false);
    program.trace(flow, [atom.term], |term| {
        if let Term::Input(input) = program.terms[term] {
            let initial = &workflow.variable(input).initial;
            // Text is only read for the number in it, and an empty list stands in for one to be given.
            let counts = match initial {
                Value::Str(_) => !atom.is_length,
                Value::List(items) => !items.is_empty(),
                other => other.is_set(),
            };
            if counts {
                knowledge.insert(term.0, initial.clone().into());
                has_default = true;
            }
        }
        !matches!(program.terms[term], Term::Merged(..) | Term::Opaque(..))
    });
    let value = has_default.then(|| place.solved.reader(place.callers).value(atom.term, &knowledge))?;
    atom.range(&value).single().filter(|_| atom.exists(&value))
}
