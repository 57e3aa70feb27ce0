//! Goes through every state of a small loop. Where that ends, its costs are exact, whatever its shape.
//!
//! A state is a point and those of the merges still in use whose value is known.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::budget::Budget;
use crate::analysis::cost::{Step, Unrolled};
use crate::analysis::flow::{MoveId, PointId};
use crate::analysis::possible::Possible;
use crate::analysis::program::{Term, TermId};
use crate::analysis::solved::Solved;
use crate::analysis::values::{Callers, Knowledge, Reader, Solver, Values};
use crate::ir::{Kinds, Value};

/// Into how many states one move is split for the values that it may bring.
const MOST_SPLITS: usize = 8;
/// What a state costs beside its terms.
const STATE_WORK: usize = 8;

/// Sorted merges, each with the number of its value.
type Known = Vec<(TermId, usize)>;

struct Search<'a> {
    solver: Solver<'a>,
    values: &'a Values,
    unrolled: Unrolled,
    numbers: FxHashMap<(PointId, Known), usize>,
    is_finished: Vec<bool>,
    /// Values have no hash, but constant terms do.
    constants: indexmap::IndexSet<Term, rustc_hash::FxBuildHasher>,
}

/// Starts from these moves or, with none, from the first point. Gives `None` if a state comes back
/// or there is no room for them all.
pub fn unroll(
    solved: &Solved,
    callers: Callers,
    points: Range<PointId>,
    entries: &[MoveId],
    room: &Budget,
) -> Option<Unrolled> {
    let reader = Reader::new(solved.workflow, &solved.program.terms, callers, room);
    let (solver, values) =
        (Solver { reader, budget: room, ..solved.solver(callers) }, solved.values(callers));
    let unrolled =
        Unrolled { points: points.clone(), states: Vec::new(), starts: Vec::new(), steps: Vec::new() };
    let (numbers, is_finished, constants) = Default::default();
    let mut search = Search { solver, values, unrolled, numbers, is_finished, constants };
    let mut starts = if entries.is_empty() { vec![(points.start, Known::new())] } else { Vec::new() };
    for (&id, knowledge) in entries.iter().filter_map(|id| Some((id, values.after(*id)?))) {
        starts.extend(
            search
                .arrivals(id, &Known::new(), knowledge)
                .into_iter()
                .map(|known| (solved.flow.moves[id].to, known)),
        );
    }
    for (point, known) in starts {
        let state = search.visit(point, known)?;
        search.unrolled.starts.push(state);
    }
    search.unrolled.steps.reverse();
    Some(search.unrolled)
}

impl Search<'_> {
    fn visit(&mut self, point: PointId, known: Known) -> Option<usize> {
        let state = self.unrolled.states.len();
        if let Some(&seen) = self.numbers.get(&(point, known.clone())) {
            return self.is_finished[seen].then_some(seen);
        }
        self.solver.budget.spend(STATE_WORK + known.len()).then_some(())?;
        self.numbers.insert((point, known.clone()), state);
        self.unrolled.states.push(point);
        self.is_finished.push(false);
        let (flow, mut steps) = (self.solver.flow, Vec::new());
        let afters = self.solver.leave(point, &self.knowledge(point, &known)?).0;
        for by in flow.onward(point).filter(|&id| self.values.is_taken(id)) {
            let Some(knowledge) = &afters[by - flow.points[point].outgoing.start] else { continue };
            if flow.moves[by].is_absorbed || !self.unrolled.points.contains(&flow.moves[by].to) {
                steps.push(Step { from: state, by, to: None });
                continue;
            }
            for known in self.arrivals(by, &known, knowledge) {
                steps.push(Step { from: state, by, to: Some(self.visit(flow.moves[by].to, known)?) });
            }
        }
        self.unrolled.steps.extend(steps);
        self.is_finished[state] = true;
        Some(state)
    }

    fn knowledge(&self, point: PointId, known: &Known) -> Option<Knowledge> {
        let mut knowledge = self.values.at(point)?.clone();
        for &(term, number) in known {
            if let Term::Const(value) = &self.constants[number] {
                knowledge.insert(term.0, value.clone().into());
            }
        }
        Some(knowledge)
    }

    /// What may be known once a move is made.
    fn arrivals(&mut self, id: MoveId, known: &Known, knowledge: &Knowledge) -> Vec<Known> {
        let (flow, terms) = (self.solver.flow, &self.solver.program.terms);
        let point = flow.moves[id].to;
        let is_kept = |&(term, _): &(TermId, usize)| {
            let birth = terms.birth(term);
            let repeats = flow
                .cycles_around(point)
                .map(|cycle| flow.cycles[cycle].head())
                .take_while(|&head| head > birth);
            birth < point && self.solver.uses.last(term) >= Some(repeats.last().unwrap_or(point))
        };
        let mut all = vec![known.iter().copied().filter(is_kept).collect::<Known>()];
        for (term, value) in self.solver.brought(point, id, knowledge) {
            let Some(values) = worth_knowing(&value, all.len()) else { continue };
            let numbers: Vec<_> =
                values.iter().map(|value| self.constants.insert_full(Term::Const(value.clone())).0).collect();
            all = all
                .iter()
                .flat_map(|known| numbers.iter().map(move |&number| [known, &[(term, number)][..]].concat()))
                .collect();
        }
        all.iter_mut().for_each(|known| known.sort_unstable());
        all
    }
}

/// One value, or a few numbers or texts.
fn worth_knowing(value: &Possible, splits: usize) -> Option<Cow<'_, [Value]>> {
    let are_few =
        |values: &[Value]| values.len() * splits <= MOST_SPLITS && value.is(Kinds::INT | Kinds::STR);
    value.few().filter(|values| values.len() == 1 || !values.is_empty() && are_few(values))
}
