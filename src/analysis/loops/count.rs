//! From a sum at the start of a loop to a formula for its rounds.

use rustc_hash::FxHashMap;

use super::linear::{Atom, Expansion, Linear};
use crate::analysis::bound::{Bound, Count, Quantity};
use crate::analysis::flow::PointId;
use crate::analysis::possible::Ints;
use crate::analysis::program::{Term, TermId};
use crate::analysis::solved::Solved;
use crate::analysis::values::{Callers, Knowledge};
use crate::ir::op::library::LibraryOp;
use crate::ir::{Action, Op, Value, VarId};

/// Names what formulas rest on.
pub struct Counter {
    /// The first variable that the author has put each term in.
    holders: FxHashMap<TermId, (usize, VarId)>,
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
        let mut holders = FxHashMap::default();
        for (&variable, moves) in solved.writes().iter().filter(|(variable, _)| solved.is_named(**variable)) {
            for &id in moves {
                let first = holders.entry(solved.written(id, variable)).or_insert((id, variable));
                *first = (id, variable).min(*first);
            }
        }
        Self { holders }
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
            match range.most().or_else(|| number_by_default(place, atom)?.checked_mul(factor)) {
                Some(most) => rest = rest.plus(Ints::just(most)),
                None => parts.push((self.quantity(place, atom), factor)),
            }
        }
        rest.most().map_or(Bound::UNBOUNDED, |offset| Count { parts, offset, divisor }.into())
    }

    fn quantity(&self, place: &Place, atom: Atom) -> Quantity {
        let Solved { workflow, flow, program, .. } = place.solved;
        let name = self.name(place.solved, atom.term).unwrap_or_else(|| {
            let site = workflow.site_of(flow.points[place.point].node).map_or("loop", |site| site.name());
            format!("{site}.{}", if atom.is_length { "items" } else { "limit" })
        });
        let default = match program.terms[atom.term] {
            Term::Input(input) if atom.is_length => {
                workflow.variable(input).initial.as_list().map(|items| items.len() as i64)
            }
            _ => None,
        };
        Quantity {
            name: if atom.is_length { format!("len({name})") } else { name },
            default: default.filter(|length| *length > 0),
        }
    }

    fn name(&self, solved: &Solved, term: TermId) -> Option<String> {
        let (terms, of) =
            (&solved.program.terms, |variable| Some(solved.workflow.variable(variable).name.clone()));
        match (&terms[term], self.holders.get(&term)) {
            (Term::Input(variable), _) | (_, Some((_, variable))) => of(*variable),
            (Term::Merged(_, variable), _) if solved.is_named(*variable) => of(*variable),
            (Term::Op(Op::Lookup | Op::Index, parts), _) => {
                let whole = self.name(solved, parts[0])?;
                Some(
                    terms
                        .as_constant(parts[1])
                        .and_then(Value::as_str)
                        .map_or(format!("{whole}[…]"), |key| format!("{whole}.{key}")),
                )
            }
            (
                Term::Op(
                    Op::Admit(_)
                    | Op::Int
                    | Op::Float
                    | Op::FirstSet
                    | Op::FromJson
                    | Op::Jinja(_)
                    | Op::Pipeline(_)
                    | Op::Flow(_),
                    parts,
                ),
                _,
            ) => self.name(solved, *parts.first()?).filter(|_| {
                !matches!(terms[term], Term::Op(Op::Jinja(crate::ir::op::jinja::JinjaOp::Call(_)), _))
            }),
            (&Term::If(_, then, otherwise), _) => {
                self.name(solved, if terms.has_shape(then) { otherwise } else { then })
            }
            _ => None,
        }
    }
}

/// The list that is checked against a type.
fn admitted(solved: &Solved, list: TermId) -> Option<TermId> {
    let terms = &solved.program.terms;
    let Term::Op(Op::Admit(_), checked) = &terms[list] else { return None };
    matches!(&terms[checked[0]], Term::Op(op, _) if op.returns() == crate::ir::Kinds::LIST)
        .then_some(checked[0])
}

/// What a conversion to a number makes of an input's default, such as empty text.
fn number_by_default(place: &Place, atom: Atom) -> Option<i64> {
    let terms = &place.solved.program.terms;
    let Term::Op(_, operands) = &terms[atom.term] else { return None };
    let Term::Input(input) = terms[*operands.first()?] else { return None };
    let variable = place.solved.workflow.variable(input);
    let mut knowledge = place.knowledge.clone();
    knowledge.insert(operands[0].0, variable.initial.clone().into());
    let is_counted = !atom.is_length
        && variable.initial.as_str() == Some("")
        && !matches!(terms[atom.term], Term::Op(Op::Len, _));
    place.solved.reader(place.callers).value(atom.term, &knowledge).single()?.as_int().filter(|_| is_counted)
}
