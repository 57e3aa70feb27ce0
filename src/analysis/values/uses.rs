//! Which terms a decision rests on. Only those are worked out.

use crate::analysis::flow::{Flow, PointId};
use crate::analysis::program::{Origin, Program, Term, TermId};

/// For each term that is used, the last point that uses it.
#[derive(Debug)]
pub struct Uses(Vec<Option<PointId>>);

impl Uses {
    pub fn of_decisions(program: &Program, flow: &Flow) -> Self {
        let mut last = vec![None; program.terms.len()];
        let mut roots = Vec::new();
        for (point, own) in program.points.iter().enumerate() {
            for &term in own.tests.iter().chain(&own.succeeds).chain(&own.needs) {
                roots.push(term);
                last[term.index()] = Some(point);
            }
        }
        let is_followed = |term: TermId| !matches!(&program.terms[term], Term::Opaque(_, own) if own.origin == Origin::Unknown);
        program.trace(flow, roots, |term| {
            if let Term::Merged(point, variable) = program.terms[term] {
                for (id, source) in program.sources(flow, point, variable) {
                    last[source.index()] = last[source.index()].max(Some(flow.moves[id].from));
                }
            }
            is_followed(term)
        });
        for term in (0..last.len() as u32).rev().map(TermId).filter(|&term| is_followed(term)) {
            if let own @ Some(_) = last[term.index()] {
                program.terms[term].for_each_part(|part| last[part.index()] = last[part.index()].max(own));
            }
        }
        Self(last)
    }

    pub fn of_everything(program: &Program) -> Self {
        Self(vec![Some(PointId::MAX); program.terms.len()])
    }

    pub fn last(&self, term: TermId) -> Option<PointId> {
        self.0.get(term.index()).copied().flatten()
    }
}
