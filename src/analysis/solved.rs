//! The program with its values: what the questions about routes and loops are put to.

use std::cell::{OnceCell, RefCell, RefMut};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::flow::{CycleId, Flow, MoveId, PointId};
use super::possible::Possible;
use super::program::{Program, Term, TermId, Terms};
use super::values::{Callers, Reader, Solver, Uses, Values, numeric_default};
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Action, Case, Op, VarId, Workflow};

/// Work that any workflow may take, and what each point adds.
const BASE_BUDGET: usize = 2_000_000;
const BUDGET_PER_POINT: usize = 2_000;
/// How many points back a deciding branch is looked for.
const FARTHEST_BRANCH: usize = 32;

pub struct Solved<'a> {
    pub workflow: &'a Workflow,
    pub flow: &'a Flow,
    pub program: Program,
    pub uses: Uses,
    pub budget: Budget,
    /// Whatever a caller gives. Routes are dead, and loops endless, only by these.
    pub any: Values,
    /// For the usual caller, where that differs. Bounds go by these.
    usual: Option<Values>,
    writes: OnceCell<FxHashMap<VarId, Vec<MoveId>>>,
    holes: OnceCell<(Vec<TermId>, RefCell<Terms>)>,
}

pub fn budget_for(flow: &Flow) -> Budget {
    Budget::new(BASE_BUDGET + BUDGET_PER_POINT * flow.points.len())
}

impl<'a> Solved<'a> {
    /// Gives `None` if the budget does not last.
    pub fn new(workflow: &'a Workflow, flow: &'a Flow) -> Option<Self> {
        let budget = budget_for(flow);
        let program = Program::new(workflow, flow, &budget)?;
        let uses = Uses::of_decisions(&program, flow);
        let (any, usual, writes, holes) = Default::default();
        let mut this = Self { workflow, flow, program, uses, budget, any, usual, writes, holes };
        this.any = this.solver(Callers::Any).solve()?;
        let is_usual = |term| this.default_of(term).is_some() || this.program.terms.is_overwrite(term);
        if this.behind_loops(|_| None).into_iter().any(is_usual) {
            this.usual = Some(this.solver(Callers::Usual).solve()?);
        }
        Some(this)
    }

    /// A hole for each variable, and the terms built on those. They are made once for all loops, and lent to one user at a time.
    pub fn holes(&self) -> (&[TermId], RefMut<'_, Terms>) {
        let (holes, terms) = self.holes.get_or_init(|| {
            let mut terms = Terms::default();
            let variables = (0..self.workflow.variables.len() as u32).map(VarId);
            (variables.map(|variable| terms.add(Term::Hole(variable))).collect(), terms.into())
        });
        (holes, terms.borrow_mut())
    }

    /// The inputs whose default the usual caller keeps, and that a decision in a loop rests on.
    pub fn kept_defaults(&self) -> Vec<VarId> {
        // What `ReadAs` replaces gives it only a kind.
        let written = |term: &Term| {
            if let Term::Op(Op::Pipeline(PipelineOp::ReadAs), parts) = term { Some(parts[0]) } else { None }
        };
        let terms = if self.usual.is_some() { self.behind_loops(written) } else { FxHashSet::default() };
        let mut inputs: Vec<_> = terms.into_iter().filter_map(|term| self.default_of(term)).collect();
        inputs.sort_unstable();
        inputs
    }

    fn default_of(&self, term: TermId) -> Option<VarId> {
        let Term::Input(variable) = self.program.terms[term] else { return None };
        numeric_default(self.workflow.variable(variable)).map(|_| variable)
    }

    /// The terms that the decisions in loops rest on. `only_part` may name the one part of a term that counts.
    fn behind_loops(&self, only_part: impl Fn(&Term) -> Option<TermId>) -> FxHashSet<TermId> {
        let (program, mut found) = (&self.program, FxHashSet::default());
        let repeats = self
            .flow
            .points
            .iter()
            .zip(&program.points)
            .filter(|(point, _)| point.cycle.or(point.body).is_some());
        let mut roots: Vec<_> = repeats.flat_map(|(_, own)| own.tests.iter().copied()).collect();
        while !roots.is_empty() {
            program.trace(self.flow, std::mem::take(&mut roots), |term| {
                let (is_new, part) =
                    (self.uses.last(term).is_some() && found.insert(term), only_part(&program.terms[term]));
                roots.extend(part.filter(|_| is_new));
                is_new && part.is_none()
            });
        }
        found
    }

    pub fn reader(&self, callers: Callers) -> Reader<'_> {
        Reader::new(self.workflow, &self.program.terms, callers, &self.budget)
    }

    pub fn solver(&self, callers: Callers) -> Solver<'_> {
        let Self { flow, program, uses, budget, .. } = self;
        Solver {
            flow,
            program,
            reader: self.reader(callers),
            uses,
            budget,
            wider: (callers == Callers::Usual).then_some(&self.any),
        }
    }

    pub fn values(&self, callers: Callers) -> &Values {
        self.usual.as_ref().filter(|_| callers == Callers::Usual).unwrap_or(&self.any)
    }

    /// The usual caller, unless only another gets to this point.
    pub fn callers_at(&self, point: PointId) -> Callers {
        if self.usual.as_ref().is_some_and(|usual| usual.at(point).is_some()) {
            Callers::Usual
        } else {
            Callers::Any
        }
    }

    /// The same for a cycle, which may be entered at its side.
    pub fn callers_in(&self, cycle: CycleId) -> Callers {
        let is_entered =
            |usual: &Values| self.flow.cycles[cycle].entries.iter().any(|&id| usual.is_taken(id));
        if self.usual.as_ref().is_some_and(is_entered) { Callers::Usual } else { Callers::Any }
    }

    /// The cases of a point that is a branch.
    pub fn cases(&self, point: PointId) -> &'a [Case] {
        let point = &self.flow.points[point];
        match &self.workflow.graph[point.node].action {
            Action::Branch(cases) if !point.is_seam => cases,
            _ => &[],
        }
    }

    /// The branch that decides whether a move is made, if no paths meet in between.
    pub fn branch_above(&self, id: MoveId) -> Option<PointId> {
        let up = |&point: &PointId| {
            if let [only] = self.flow.points[point].incoming[..] {
                Some(self.flow.moves[only].from)
            } else {
                None
            }
        };
        std::iter::successors(Some(self.flow.moves[id].from), up)
            .take(FARTHEST_BRANCH)
            .find(|&point| !self.cases(point).is_empty())
    }

    /// For each variable, the moves that change it, in order.
    pub fn writes(&self) -> &FxHashMap<VarId, Vec<MoveId>> {
        self.writes.get_or_init(|| {
            let mut writes: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for id in 0..self.flow.moves.len() {
                self.program
                    .changed_by(self.flow, id)
                    .into_iter()
                    .for_each(|variable| writes.entry(variable).or_default().push(id));
            }
            writes
        })
    }

    pub fn writes_in(&self, variable: VarId, points: &Range<PointId>) -> &[MoveId] {
        let (all, moves) =
            (self.writes().get(&variable).map_or(&[][..], Vec::as_slice), self.flow.moves_from(points));
        &all[all.partition_point(|&id| id < moves.start)..all.partition_point(|&id| id < moves.end)]
    }

    pub fn written(&self, id: MoveId, variable: VarId) -> TermId {
        self.program.read(&self.program.after[id], variable)
    }

    /// What a variable can hold as a point starts, whatever a caller gives.
    pub fn value_of(&self, point: PointId, variable: VarId) -> Possible {
        let term = self.program.read(&self.program.points[point].store, variable);
        self.any
            .at(point)
            .map(|knowledge| self.reader(Callers::Any).value(term, knowledge))
            .unwrap_or_default()
    }

    /// Whether a point is in a cycle that writes none of these variables.
    pub fn is_unchanged(&self, point: PointId, variables: &[VarId]) -> bool {
        let cycle = self.flow.points[point].cycle.map(|cycle| &self.flow.cycles[cycle]);
        cycle.is_some_and(|cycle| {
            variables.iter().all(|&variable| self.writes_in(variable, &cycle.points).is_empty())
        })
    }

    pub fn is_named(&self, variable: VarId) -> bool {
        self.workflow.variable(variable).is_named()
    }
}
