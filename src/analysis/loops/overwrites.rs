//! Lists that start empty, are replaced in each round, and are read only after the loop.

use super::laps::Laps;
use crate::analysis::cost::Rank;
use crate::analysis::flow::{CycleId, MoveId, PointId};
use crate::analysis::program::{Term, TermId};
use crate::analysis::solved::Solved;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Action, Callee, Expr, NodeId, Op, Value, VarId};
use crate::source::Span;

/// How many points after a loop are searched for a read.
const FARTHEST_READ: usize = 500;

#[derive(Debug)]
pub struct Overwrite {
    pub variable: VarId,
    pub node: NodeId,
    pub span: Span,
    /// The node that reads it after the loop.
    pub reader: NodeId,
}

pub fn find(solved: &Solved, cycle: CycleId, rank: &Rank) -> Vec<Overwrite> {
    let (Solved { flow, program, .. }, own) = (solved, &solved.flow.cycles[cycle]);
    let walks_a_list = rank.laps().quantities().iter().any(|quantity| quantity.name.starts_with("len("));
    let overwrite = |&(variable, carried): &(VarId, TermId)| {
        let starts_empty = solved.is_named(variable)
            && own.entries.iter().all(|&id| is_empty_list(solved, solved.written(id, variable)));
        let &[id] = starts_empty.then(|| solved.writes_in(variable, &own.points))? else { return None };
        let (term, from) = (solved.written(id, variable), flow.moves[id].from);
        let is_fresh = flow.points[from].cycle == Some(cycle)
            && (walks_a_list || is_literal(solved, term))
            && !rests_on(solved, term, carried);
        (is_fresh && solved.budget.spend(own.points.len()) && is_in_each_round(solved, cycle, id))
            .then_some(())?;
        let site = |point: PointId| solved.workflow.graph[flow.points[point].node].site;
        if own.points.clone().any(|point| reads(solved, point, variable, site(point) == site(from))) {
            return None;
        }
        let later = (own.points.end..flow.points.len()).take(FARTHEST_READ);
        let still_holds =
            |point: PointId| rests_on(solved, program.read(&program.points[point].store, variable), term);
        let reader = later
            .filter(|&point| solved.any.at(point).is_some())
            .find(|&point| reads(solved, point, variable, false) && still_holds(point))?;
        let (node, span) = program.after[id].get(variable.0)?.writer?;
        Some(Overwrite { variable, node, span, reader: flow.points[reader].node })
    };
    let repeats = rank.laps().constant() != Some(0);
    program.points[own.head()].merged.iter().filter(|_| repeats).filter_map(overwrite).collect()
}

fn is_empty_list(solved: &Solved, term: TermId) -> bool {
    let value = match &solved.program.terms[term] {
        Term::Input(variable) => Some(&solved.workflow.variable(*variable).initial),
        _ => solved.program.terms.as_constant(term),
    };
    value.and_then(Value::as_list).is_some_and(<[Value]>::is_empty)
}

/// Whether it is written as a list of something new.
fn is_literal(solved: &Solved, term: TermId) -> bool {
    let terms = &solved.program.terms;
    match &terms[term] {
        Term::List(_) => true,
        Term::Op(Op::Admit(_) | Op::Text | Op::Pipeline(PipelineOp::ReadAs), parts) => {
            parts.first().is_some_and(|&first| {
                is_literal(solved, first)
                    || terms
                        .as_constant(first)
                        .and_then(Value::as_str)
                        .is_some_and(|text| text.trim_start().starts_with('['))
            })
        }
        _ => false,
    }
}

/// Whether a term is computed from another. Past the budget, it is taken to be.
pub fn rests_on(solved: &Solved, term: TermId, other: TermId) -> bool {
    // `ReadAs` takes only the kind of what it replaces.
    let term = if let Term::Op(Op::Pipeline(PipelineOp::ReadAs), parts) = &solved.program.terms[term] {
        parts[0]
    } else {
        term
    };
    let mut found = false;
    solved.program.trace(solved.flow, [term], |part| {
        found |= part == other;
        !found && solved.budget.spend(1)
    });
    found || solved.budget.is_spent()
}

/// Whether each lap passes the site that makes this move, which a failure may leave early.
fn is_in_each_round(solved: &Solved, cycle: CycleId, id: MoveId) -> bool {
    let site = |id: MoveId| solved.workflow.graph[solved.flow.points[solved.flow.moves[id].from].node].site;
    let laps = Laps::new(solved.flow, &solved.any, cycle).closed();
    laps.legs.iter().any(|leg| leg.id == id) && laps.without(|other| site(other) == site(id)).legs.is_empty()
}

/// In the site that writes the variable, only what is passed to a call is not in the written term.
fn reads(solved: &Solved, point: PointId, variable: VarId, is_writer: bool) -> bool {
    let (action, mut found) = (&solved.workflow.graph[solved.flow.points[point].node].action, false);
    let mut visit = |expr: &Expr| expr.for_each_read(|read, _| found |= read == variable);
    match (action, action.as_call().map(|call| &call.callee)) {
        (Action::Assign(_), _) | (_, Some(Callee::Code(_))) if is_writer => {}
        (_, Some(Callee::Code(code))) => code.summary.iter().for_each(visit),
        _ => action.for_each_expr(&mut visit),
    }
    found
}
