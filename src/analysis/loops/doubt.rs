//! Why a loop has no bound: what its end rests on, and what came nearest to being a guard.

use super::laps::Laps;
use super::measure::{Floor, Gauge, Measure};
use super::miss::{Flaw, Miss, write_span};
use super::proof::Progress;
use super::unmeasured;
use crate::analysis::flow::{MoveId, PointId};
use crate::analysis::program::{Origin, Term, TermId};
use crate::analysis::solved::Solved;
use crate::ir::{Exit, Kinds, NodeId, Purpose, VarId};
use crate::source::Span;

/// How many measures of a loop are looked at for a miss.
const MOST_MEASURES: usize = 16;

#[derive(Debug, Default)]
pub struct Doubt {
    pub miss: Option<Miss>,
    pub sources: Sources,
    /// The branch that can end it; `None` if there is none.
    pub test: Option<(NodeId, Span)>,
    /// The nodes of a lap that can repeat for ever.
    pub lap: Vec<NodeId>,
}

/// What some values come from, in a loop.
#[derive(Debug, Default)]
pub struct Sources {
    /// The calls and for-each loops.
    pub outside: Vec<NodeId>,
    /// A node whose code was not followed.
    pub unfollowed: Option<NodeId>,
    pub has_clock: bool,
    /// Whether a test always fails, which is a fault of its own.
    pub is_broken: bool,
    pub is_out_of_budget: bool,
}

impl Sources {
    /// Whether nothing was left open in finding them.
    pub fn are_followed(&self) -> bool {
        self.unfollowed.is_none() && !self.has_clock && !self.is_broken && !self.is_out_of_budget
    }
}

impl Gauge<'_, '_> {
    pub fn doubt(&mut self, left: &Laps) -> Doubt {
        let (flow, branches) = (self.solved.flow, self.deciding(left));
        let measures = self.measures(&branches);
        let misses = measures.chunks(2).take(MOST_MEASURES).filter_map(|both| self.miss(both, left));
        let nearest = misses.min_by_key(|(miss, ..)| miss.flaw);
        let (miss, lap, branch) = match nearest {
            Some((miss, lap, branch)) => (Some(miss), lap, Some(branch)),
            None => {
                let found = unmeasured::miss(self.solved, self.cycle, &branches);
                let is_authored = |branch: &&PointId| {
                    self.solved.cases(**branch).iter().any(|case| case.purpose != Purpose::Internal)
                };
                let first = branches.iter().find(is_authored).or(branches.first()).copied();
                let (miss, branch) = found.unzip();
                (miss, left.example(None), branch.or(first))
            }
        };
        let is_on_a_path = miss
            .as_ref()
            .is_some_and(|miss| matches!(miss.flaw, Flaw::Reset | Flaw::Skipped | Flaw::Untested));
        let passed = lap
            .iter()
            .map(|&id| flow.moves[id].from)
            .filter(|&point| is_on_a_path && !self.solved.cases(point).is_empty());
        let mut sources = self.sources_of_branches(branches.iter().copied().chain(passed));
        let failing = self
            .cycle
            .exits
            .iter()
            .filter(|&&id| flow.moves[id].exit == Exit::Error && self.values().is_taken(id));
        let failing = failing.map(|&id| flow.points[flow.moves[id].from].node);
        sources
            .outside
            .extend(failing.filter(|&node| self.solved.workflow.graph[node].action.as_call().is_some()));
        let test = branch.map(|branch| (flow.points[branch].node, self.test_span(branch)));
        Doubt {
            miss,
            sources,
            test,
            lap: lap.into_iter().map(|id| flow.points[flow.moves[id].from].node).collect(),
        }
    }

    fn test_span(&self, branch: PointId) -> Span {
        let spans = self.solved.cases(branch).iter().map(|case| case.when.span);
        let node = &self.solved.workflow.graph[self.solved.flow.points[branch].node];
        spans.filter(|span| !span.is_empty()).reduce(Span::to).unwrap_or(node.span)
    }

    fn sources_of_branches(&self, branches: impl Iterator<Item = PointId> + Clone) -> Sources {
        let mut sources = self.sources(
            branches.clone().flat_map(|branch| self.solved.program.points[branch].tests.clone()).collect(),
        );
        sources.is_broken = self.cycle.points.clone().any(|point| self.values().always_fails(point));
        sources
    }

    fn sources(&self, mut roots: Vec<TermId>) -> Sources {
        let (Solved { flow, program, budget, .. }, head) = (&*self.solved, self.cycle.head());
        let (mut sources, mut seen) = (Sources::default(), rustc_hash::FxHashSet::default());
        while !roots.is_empty() {
            program.trace(flow, std::mem::take(&mut roots), |term| {
                let birth = program.terms.birth(term);
                if birth < head || program.terms.is_overwrite(term) || !seen.insert(term) || !budget.spend(1)
                {
                    return false;
                }
                match &program.terms[term] {
                    Term::Opaque(_, opaque) => match opaque.origin {
                        Origin::Outside(node) => sources.outside.push(node),
                        Origin::Unknown => {
                            sources.unfollowed = sources.unfollowed.or(Some(flow.points[birth].node))
                        }
                        Origin::Clock => sources.has_clock = true,
                        Origin::Failure | Origin::Item | Origin::Mapped { .. } => {}
                    },
                    // A constant that is set on one route says what the branch above it found.
                    &Term::Merged(point, variable) => {
                        let set = program
                            .sources(flow, point, variable)
                            .filter(|(_, source)| program.terms.as_constant(*source).is_some());
                        let branches = set
                            .filter_map(|(id, _)| self.solved.branch_above(id))
                            .filter(|&branch| branch >= head);
                        roots
                            .extend(branches.flat_map(|branch| program.points[branch].tests.iter().copied()));
                    }
                    _ => {}
                }
                true
            });
        }
        sources.outside.sort_unstable();
        sources.outside.dedup();
        sources.is_out_of_budget = budget.is_spent();
        sources
    }

    /// What is wrong with a measure, given in both directions; with a lap that shows it, and its branch.
    fn miss(&mut self, both: &[Measure], left: &Laps) -> Option<(Miss, Vec<MoveId>, PointId)> {
        let is_on_a_lap = |id: MoveId| left.legs.binary_search_by_key(&id, |leg| leg.id).is_ok();
        let fit = |progress: &Progress| {
            let is_floored =
                progress.floors.iter().any(|&(id, floor)| is_on_a_lap(id) && !matches!(floor, Floor::Not(_)));
            (is_floored, progress.changes.iter().any(|(_, change)| change.hi <= 0))
        };
        let (measure, progress) = both
            .iter()
            .map(|measure| (measure, self.progress(measure)))
            .max_by_key(|(_, progress)| fit(progress))?;
        let (is_floored, can_fall) = fit(&progress);
        let branch = measure.branches[0];
        let is_counter = |&variable: &VarId| {
            self.solved.is_named(variable) && !self.solved.value_of(branch, variable).is(Kinds::BOOL)
        };
        let written = |id: MoveId| {
            self.solved
                .program
                .changed_by(self.solved.flow, id)
                .into_iter()
                .find(|each| measure.variables.contains(each))
        };
        let falling = progress.changes.iter().find(|(_, change)| change.hi <= 0).map(|&(id, _)| id);
        let counter = falling.and_then(written).or(measure.variables.first().copied()).filter(is_counter)?;
        let found = |variable, flaw, span, lap| Some((Miss { variable, flaw, span }, lap, branch));
        if let Some(&(id, change)) =
            progress.changes.iter().find(|&&(id, change)| change.hi > 0 && is_on_a_lap(id))
        {
            let variable = written(id)?;
            let flaw = self.flaw_of_rise(id, variable, change.lo > 0 && is_floored, can_fall)?;
            return found(variable, flaw, write_span(self.solved, id, variable), left.example(Some(id)));
        }
        let Some(falling) = falling else {
            return found(counter, Flaw::NeverAdvanced, None, left.example(None));
        };
        let (idle, advanced) =
            (left.without(|id| progress.fall(id) > 0), write_span(self.solved, falling, counter));
        let untested = left.without(|id| progress.floors.iter().any(|floor| floor.0 == id));
        if !idle.legs.is_empty() {
            let is_in_code = progress.fall(falling) == 0;
            let is_followed =
                !is_in_code || self.sources(vec![self.solved.written(falling, counter)]).unfollowed.is_none();
            found(
                counter,
                if is_followed { Flaw::Skipped } else { Flaw::Unfollowed },
                advanced,
                idle.example(Some(falling)),
            )
        } else if untested.legs.is_empty() {
            found(
                counter,
                if is_floored { Flaw::Unfollowed } else { Flaw::StepsOver },
                advanced,
                left.example(None),
            )
        } else {
            let bypass = left.without(|id| measure.branches.contains(&self.solved.flow.moves[id].from));
            let (flaw, laps) =
                if bypass.legs.is_empty() { (Flaw::JoinedByOr, untested) } else { (Flaw::Untested, bypass) };
            found(counter, flaw, None, laps.example(None))
        }
    }

    /// `None` where the variable is no counter at all, but something like a model's score.
    fn flaw_of_rise(&self, id: MoveId, variable: VarId, always_rises: bool, can_fall: bool) -> Option<Flaw> {
        let (term, knowledge) = (self.solved.written(id, variable), self.values().after(id)?);
        let sources = self.sources(vec![term]);
        let is_constant = |term| {
            self.solved.program.terms.birth(term) < self.cycle.head()
                || self.reader().value(term, knowledge).single().is_some()
        };
        let has_constant_arm = matches!(self.solved.program.terms[term], Term::If(_, then, otherwise) if is_constant(then) || is_constant(otherwise));
        match sources.outside.first() {
            _ if sources.unfollowed.is_some() => Some(Flaw::Unfollowed),
            _ if is_constant(term) || has_constant_arm => can_fall.then_some(Flaw::Reset),
            Some(&call) => can_fall.then_some(Flaw::Rewritten(call)),
            None => Some(if always_rises && !can_fall { Flaw::WrongWay } else { Flaw::Unfollowed }),
        }
    }
}
