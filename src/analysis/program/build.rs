//! Builds the program in one walk over the points.

use std::ops::Range;

use super::effects::Outcome;
use super::races::{Races, written};
use super::{Binding, Effects, Lowering, Origin, PointTerms, Program, Store, Term, Terms, read};
use crate::analysis::budget::Budget;
use crate::analysis::flow::{CycleId, Flow, MoveId, PointId};
use crate::ir::{Action, Exit, Expr, ExprKind, Kinds, Statement, VarId, Workflow};

/// A deeper term is cut off by a merge, so that a long chain of assignments is evaluated once.
const DEEPEST_TERM: u32 = 100;
/// A term stays in memory, so it counts for more than a step of work.
const WORK_PER_TERM: usize = 20;

struct Builder<'a> {
    workflow: &'a Workflow,
    flow: &'a Flow,
    budget: &'a Budget,
    effects: Effects<'a>,
    initial: &'a [super::TermId],
    program: Program,
    /// For each cycle, the variables that are known to change in it.
    changing: Vec<Vec<VarId>>,
}

impl Program {
    /// Gives `None` if the budget does not last.
    pub fn new(workflow: &Workflow, flow: &Flow, budget: &Budget) -> Option<Self> {
        let mut terms = Terms::default();
        let variables = (0..).map(VarId).zip(&workflow.variables);
        let initial = variables.map(|(id, own)| {
            if own.input.is_some() { Term::Input(id) } else { Term::Const(own.initial.clone()) }
        });
        let initial: Vec<_> = initial.map(|term| terms.add(term)).collect();
        let effects = Effects::new(workflow, &initial);
        let (points, after) =
            (vec![PointTerms::default(); flow.points.len()], vec![Store::default(); flow.moves.len()]);
        let mut builder = Builder {
            changing: flow
                .cycles
                .iter()
                .map(|cycle| likely_changes(workflow, flow, cycle.points.clone()))
                .collect(),
            program: Self {
                terms,
                points,
                after,
                initial: Vec::new(),
                races: Races::new(workflow, flow, &effects),
            },
            initial: &initial,
            effects,
            workflow,
            flow,
            budget,
        };
        builder.build();
        let program = builder.program;
        (!budget.is_spent()).then_some(Self { initial, ..program })
    }
}

/// Leaves out the variables that are copied to, since a retry that restores one does not change it.
fn likely_changes(workflow: &Workflow, flow: &Flow, points: Range<PointId>) -> Vec<VarId> {
    let mut restored = rustc_hash::FxHashSet::default();
    for point in &flow.points[points.clone()] {
        let Action::Assign(statements) = &workflow.graph[point.node].action else { continue };
        for statement in statements {
            if let Statement::Set(target, Expr { kind: ExprKind::Var(_), span }) = statement {
                restored.extend(span.is_empty().then_some(*target));
            }
        }
    }
    let mut variables = written(workflow, flow, points, None);
    variables.retain(|variable| !restored.contains(variable));
    variables
}

impl Builder<'_> {
    fn build(&mut self) {
        let mut next = 0;
        while next < self.flow.points.len() && !self.budget.is_spent() {
            let outermost = self.flow.headed_by(next);
            let points = outermost.map_or(next..next + 1, |cycle| self.flow.cycles[cycle].points.clone());
            self.build_range(points.clone());
            // What a `Spread` writes shows only once it has run.
            if !outermost.is_some_and(|cycle| self.finds_more_changes(cycle)) {
                next = points.end;
            }
        }
    }

    fn build_range(&mut self, points: Range<PointId>) {
        for point in points {
            let known = self.program.terms.len();
            self.build_point(point);
            let added = self.program.terms.len() - known;
            if !self.budget.spend(1 + self.program.points[point].merged.len() + added * WORK_PER_TERM) {
                return;
            }
        }
    }

    fn finds_more_changes(&mut self, outermost: CycleId) -> bool {
        let (flow, end) = (self.flow, self.flow.cycles[outermost].points.end);
        let mut found = false;
        for id in (outermost..flow.cycles.len()).take_while(|&id| flow.cycles[id].head() < end) {
            let at_head = &self.program.points[flow.cycles[id].head()].store;
            let stores = flow.cycles[id].returns.iter().map(|&back| &self.program.after[back]);
            for variable in self.differing(std::iter::once(at_head).chain(stores)) {
                for cycle in flow.cycles_around(flow.cycles[id].head()) {
                    if let Err(index) = self.changing[cycle].binary_search(&variable) {
                        self.changing[cycle].insert(index, variable);
                        found = true;
                    }
                }
            }
        }
        found
    }

    /// The variables that are not the same term in all the stores, sorted.
    fn differing<'s>(&self, stores: impl Iterator<Item = &'s Store> + Clone) -> Vec<VarId> {
        let mut variables = Vec::new();
        for (a, b) in stores.clone().zip(stores.skip(1)) {
            a.for_each_difference(b, &mut |key| {
                let variable = VarId(key);
                if self.budget.spend(1) && read(self.initial, a, variable) != read(self.initial, b, variable)
                {
                    variables.push(variable);
                }
            });
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    fn build_point(&mut self, point: PointId) {
        let place = &self.flow.points[point];
        let mut own = self.merge(point);
        if place.is_seam {
            place.outgoing.clone().for_each(|id| self.program.after[id] = own.store.clone());
            self.program.points[point] = own;
            return;
        }
        let at_start = own.store.clone();
        self.forget(&mut own.store, &self.program.races.at(self.workflow, self.flow, point), point);
        let is_handled = place.outgoing.clone().any(|id| self.flow.moves[id].exit == Exit::Error);
        let mut lowering = Lowering::new(&mut self.program.terms, point);
        let mut outcome = self.effects.run(&mut lowering, point, place.node, &mut own, is_handled);
        self.forget_what_the_body_writes(point, &mut outcome);
        for id in place.outgoing.clone() {
            self.program.after[id] = match self.flow.moves[id].exit {
                Exit::Body => outcome.body.clone(),
                Exit::Error => self.with_message(id, outcome.failed.clone()),
                Exit::Next | Exit::Case(_) => outcome.next.clone(),
            };
        }
        self.program.points[point] = PointTerms { store: at_start, ..own };
    }

    fn merge(&mut self, point: PointId) -> PointTerms {
        let cycle = self.flow.headed_by(point);
        let moves =
            cycle.map_or(&self.flow.points[point].incoming[..], |cycle| &self.flow.cycles[cycle].entries);
        let stores = moves.iter().map(|&id| &self.program.after[id]);
        let mut store = stores.clone().next().cloned().unwrap_or_default();
        let mut variables = self.differing(stores);
        variables.extend(cycle.into_iter().flat_map(|cycle| &self.changing[cycle]));
        if let [only] = *moves {
            let before = &self.program.points[self.flow.moves[only].from].store;
            store.for_each_difference(before, &mut |key| {
                let term = read(self.initial, &store, VarId(key));
                let terms = &self.program.terms;
                variables.extend(
                    (terms.depth(term) > DEEPEST_TERM && !terms.has_shape(term)).then_some(VarId(key)),
                );
            });
        }
        variables.sort_unstable();
        variables.dedup();
        let merged: Vec<_> = variables
            .into_iter()
            .map(|variable| (variable, self.program.terms.add(Term::Merged(point, variable))))
            .collect();
        merged.iter().for_each(|&(variable, term)| store.insert(variable.0, Binding { term, writer: None }));
        PointTerms { store, merged, ..PointTerms::default() }
    }

    fn forget(&mut self, store: &mut Store, variables: &[VarId], point: PointId) {
        for variable in variables {
            store.insert(variable.0, Binding { term: self.program.terms.unknown(point), writer: None });
        }
    }

    /// No move comes back from a scope, so what it writes to shared variables is not followed.
    fn forget_what_the_body_writes(&mut self, point: PointId, outcome: &mut Outcome) {
        let place = &self.flow.points[point];
        let Some(body) = place.body else { return };
        let mut variables =
            written(self.workflow, self.flow, self.flow.scopes[body].points.clone(), Some(&self.effects));
        if let Action::ForEach(each) = &self.workflow.graph[place.node].action {
            if !each.shares_state {
                return;
            }
            variables.extend([each.item, each.index]);
            self.forget(&mut outcome.body, &variables[..variables.len() - 2], point);
        }
        self.forget(&mut outcome.next, &variables, point);
        outcome.failed = outcome.next.clone();
    }

    fn with_message(&mut self, id: MoveId, mut store: Store) -> Store {
        let (each, graph) = (self.flow.moves[id], &self.workflow.graph);
        let failing = self.flow.points[each.from].node;
        let handling = each.edge.and_then(|edge| graph.edge_endpoints(edge)).map(|(source, _)| source);
        let passed = std::iter::successors(Some(failing), |&node| {
            graph[node].parent.filter(|_| Some(node) != handling)
        });
        for variable in passed.filter_map(|node| graph[node].error) {
            let term =
                self.program.terms.opaque(each.from, Origin::Outside(failing), Kinds::STR.into(), Vec::new());
            store.insert(variable.0, Binding { term, writer: Some((failing, graph[failing].span)) });
        }
        store
    }
}
