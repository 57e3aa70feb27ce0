//! A branch's tests as the author wrote them: over the variables, whatever those hold.

use std::cell::RefMut;

use super::flow::PointId;
use super::possible::Possible;
use super::program::{Effects, Lowering, PointTerms, Term, TermId, Terms};
use super::solved::Solved;
use super::values::{Callers, Knowledge, Reader};
use crate::ir::op::jinja::JinjaOp;
use crate::ir::{Action, Op, Statement, VarId};
use crate::source::Span;

/// How many points of its own site before a branch may prepare its tests.
const LONGEST_PREPARATION: usize = 4;

pub struct Guards<'a> {
    solved: &'a Solved<'a>,
    pub terms: RefMut<'a, Terms>,
    /// For each variable.
    holes: &'a [TermId],
}

pub struct Guard {
    /// For each case.
    pub tests: Vec<TermId>,
    spans: Vec<(TermId, Span)>,
}

impl Guard {
    /// Where a term is written, within `near` if it is there.
    pub fn span_of(&self, term: TermId, near: Span) -> Option<Span> {
        let spans = self.spans.iter().filter(|(own, _)| *own == term).map(|(_, span)| *span);
        spans.min_by_key(|span| !near.covers(*span))
    }
}

impl<'a> Guards<'a> {
    pub fn new(solved: &'a Solved<'a>) -> Self {
        let (holes, terms) = solved.holes();
        Self { solved, terms, holes }
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader::new(self.solved.workflow, &self.terms, Callers::Any, &self.solved.budget)
    }

    pub fn hole(&self, variable: VarId) -> TermId {
        self.holes[variable.index()]
    }

    pub fn at(&mut self, branch: PointId) -> Guard {
        let Solved { workflow, flow, .. } = self.solved;
        let node = |point: PointId| &workflow.graph[flow.points[point].node];
        let prepares = |&point: &PointId| {
            let mut writes_named = false;
            node(point).action.for_each_target(|target| writes_named |= self.solved.is_named(target));
            let names_its_targets = match &node(point).action {
                Action::Assign(statements) => {
                    statements.iter().all(|each| matches!(each, Statement::Set(..)))
                }
                other => matches!(other, Action::Call(_)),
            };
            node(point).site == node(branch).site && names_its_targets && !writes_named
        };
        let before = |&point: &PointId| flow.only_source(point).filter(prepares);
        let points: Vec<_> =
            std::iter::successors(Some(branch), before).take(1 + LONGEST_PREPARATION).collect();
        let (effects, mut own) = (Effects::new(workflow, self.holes), PointTerms::default());
        let mut lowering = Lowering::new(&mut self.terms, branch);
        lowering.spans = Some(Vec::new());
        for point in points.into_iter().rev() {
            own.store = effects.run(&mut lowering, point, flow.points[point].node, &mut own, false).next;
        }
        Guard { tests: own.tests.to_vec(), spans: lowering.spans.unwrap_or_default() }
    }

    /// All the parts of these terms, each once.
    pub fn parts(&self, roots: &[TermId]) -> Vec<TermId> {
        let mut parts: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> = roots.iter().copied().collect();
        let mut next = 0;
        while let Some(&term) = parts.get_index(next) {
            self.terms[term].for_each_part(|part| parts.extend([part]));
            next += 1;
        }
        parts.into_iter().collect()
    }

    /// Whether a term is made of nothing but the author's variables and constants.
    pub fn is_plain(&self, term: TermId) -> bool {
        self.parts(&[term]).into_iter().all(|part| match self.terms[part] {
            Term::Hole(variable) => self.solved.is_named(variable),
            ref other => !matches!(other, Term::Opaque(..)),
        })
    }

    /// The first field of a variable that these terms read, and its values; else the variable's own.
    pub fn tested_field(&self, roots: &[TermId], variable: VarId, value: Possible) -> (String, Possible) {
        let hole = self.hole(variable);
        let mut knowledge = Knowledge::default();
        knowledge.insert(hole.0, value.clone());
        let field = self.parts(roots).into_iter().find_map(|part| Some((self.path(part, hole)?, part)));
        field.map_or((String::new(), value), |(path, part)| (path, self.reader().value(part, &knowledge)))
    }

    /// The fields that lead from `root` to a term, if that is all it is.
    fn path(&self, term: TermId, root: TermId) -> Option<String> {
        match &self.terms[term] {
            Term::Op(Op::Index | Op::Lookup, parts) => Some(format!(
                "{}.{}",
                self.path(parts[0], root)?,
                self.terms.as_constant(parts[1])?.as_str()?
            )),
            Term::Op(Op::Jinja(JinjaOp::Only(_)), parts) => self.path(parts[0], root),
            _ => (term == root).then(String::new),
        }
    }

    /// The author's variables that these terms read.
    pub fn variables(&self, roots: &[TermId]) -> Vec<VarId> {
        let variable = |term| if let Term::Hole(variable) = self.terms[term] { Some(variable) } else { None };
        self.parts(roots)
            .into_iter()
            .filter_map(variable)
            .filter(|&variable| self.solved.is_named(variable))
            .collect()
    }
}
