//! The workflow in single-assignment form: at each point, the term that each variable holds.

mod build;
mod effects;
mod lower;
mod races;
mod simplify;
mod terms;

use smallvec::SmallVec;

use super::flow::{Flow, MoveId, PointId};
use super::trie::Trie;
use crate::ir::{Expr, NodeId, VarId};
use crate::source::Span;
pub use effects::{Effects, typed_needs};
pub use lower::Lowering;
pub use terms::{Opaque, Origin, Term, TermId, Terms};

/// The variables that have been written.
pub type Store = Trie<Binding>;

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub term: TermId,
    /// Where it was written; `None` where paths have met since.
    pub writer: Option<(NodeId, Span)>,
}

#[derive(Debug, Default)]
pub struct Program {
    pub terms: Terms,
    pub points: Vec<PointTerms>,
    /// The variables once each move is made.
    pub after: Vec<Store>,
    /// The term of each variable until it is written.
    initial: Vec<TermId>,
    races: races::Races,
}

#[derive(Clone, Debug, Default)]
pub struct PointTerms {
    /// The variables as it starts.
    pub store: Store,
    /// The `Term::Merged` that are made here.
    pub merged: Vec<(VarId, TermId)>,
    /// The tests of a branch's cases, or the list of a for-each.
    pub tests: SmallVec<[TermId; 2]>,
    /// True if it does not fail, where a move handles that and the terms can tell.
    pub succeeds: Option<TermId>,
    /// The value of each of its node's typed needs.
    pub needs: Vec<TermId>,
}

impl Program {
    pub fn read(&self, store: &Store, variable: VarId) -> TermId {
        read(&self.initial, store, variable)
    }

    /// The term of an expression as a point starts.
    pub fn lower(&mut self, flow: &Flow, point: PointId, expr: &Expr) -> TermId {
        let mut store = self.points[point].store.clone();
        expr.for_each_read(|variable, _| {
            if self.races.is_raced(flow, point, variable) {
                store.insert(variable.0, Binding { term: self.terms.unknown(point), writer: None });
            }
        });
        Lowering::new(&mut self.terms, point).lower(expr, &|variable| read(&self.initial, &store, variable))
    }

    /// The term with each hole, and each merge from `since` on, filled from the store.
    pub fn fill(&mut self, term: TermId, since: PointId, store: &Store) -> Option<TermId> {
        let initial = &self.initial;
        self.terms.substitute(term, since, &mut |_, variable| read(initial, store, variable))
    }

    /// What each move to a merge brings.
    pub fn sources(
        &self,
        flow: &Flow,
        point: PointId,
        variable: VarId,
    ) -> impl Iterator<Item = (MoveId, TermId)> {
        flow.points[point].incoming.iter().map(move |&id| (id, self.read(&self.after[id], variable)))
    }

    /// The variables whose term a move changes.
    pub fn changed_by(&self, flow: &Flow, id: MoveId) -> SmallVec<[VarId; 2]> {
        let (before, after, mut changed) =
            (&self.points[flow.moves[id].from].store, &self.after[id], SmallVec::new());
        before.for_each_difference(after, &mut |key| changed.push(VarId(key)));
        changed.retain(|variable| self.read(before, *variable) != self.read(after, *variable));
        changed
    }

    /// Visits all that these terms are computed from, across merges too, but no part of a term that
    /// `visit` refuses.
    pub fn trace(
        &self,
        flow: &Flow,
        roots: impl IntoIterator<Item = TermId>,
        mut visit: impl FnMut(TermId) -> bool,
    ) {
        let mut pending: Vec<_> = roots.into_iter().collect();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(term) = pending.pop() {
            if !seen.insert(term) || !visit(term) {
                continue;
            }
            match self.terms[term] {
                Term::Merged(point, variable) => {
                    pending.extend(self.sources(flow, point, variable).map(|(_, term)| term))
                }
                ref other => other.for_each_part(|part| pending.push(part)),
            }
        }
    }
}

fn read(initial: &[TermId], store: &Store, variable: VarId) -> TermId {
    store.get(variable.0).map_or(initial[variable.index()], |binding| binding.term)
}
