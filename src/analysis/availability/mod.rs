//! Which reads can come before their value is written.
//!
//! Each node gets the condition under which it runs, as a formula over the tests of the branches
//! before it. A read is safe if its condition implies that of the writes that precede it. Two branches
//! that make the same test share its atom, so a reader that hangs on its writer's condition is safe.

mod conditions;
mod formula;
mod order;
mod witness;
mod writes;

use super::Facts;
use crate::ir::{Action, ExprKind, Kinds, Need, NodeId, Op, VarId, Workflow};
use conditions::Conditions;
use formula::Formula;
use order::{Moment, Order};
use writes::{Write, Writes};

/// A variable with more writes than this is taken to be there.
const MOST_WRITES: usize = 16;

#[derive(Debug)]
pub struct Gap<'w> {
    pub reader: NodeId,
    pub need: &'w Need,
    pub writer: NodeId,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// No edge leads to the writer.
    Unreachable,
    /// The writer is the reader, or comes after it.
    Later,
    /// No run passes both.
    OtherRoute,
    /// Both run, and neither waits for the other.
    Race,
    /// A run passes the writer by, as decided at this node.
    Skipped { at: NodeId, decision: Decision },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Route,
    Failure,
    Success,
}

struct Question<'w> {
    reader: NodeId,
    at: Moment,
    need: &'w Need,
    variable: VarId,
}

/// Each need of `Kinds::SET` that some run does not meet. Past its budget it finds none.
pub fn gaps<'w>(workflow: &'w Workflow, facts: &Facts) -> Vec<Gap<'w>> {
    if workflow.is_incomplete || workflow.graph.node_weights().all(|node| node.needs.is_empty()) {
        return Vec::new();
    }
    let (order, writes) = (Order::of(workflow), Writes::of(workflow));
    let Some(mut conditions) = Conditions::of(workflow, facts, &order, &writes) else { return Vec::new() };
    let questions = questions(workflow, &order, &writes);
    let pairs =
        questions.iter().flat_map(|asked| writes.to(asked.variable).iter().map(|write| (write.at, asked.at)));
    let before = order.that_precede(pairs);
    let after = order.that_precede(questions.iter().flat_map(|asked| {
        let unordered =
            writes.to(asked.variable).iter().filter(|write| !before.contains(&(write.at, asked.at)));
        unordered.map(|write| (asked.at, write.at))
    }));
    let mut gaps = Vec::new();
    for asked in &questions {
        let all = writes.to(asked.variable);
        let (earlier, others): (Vec<&Write>, _) =
            all.iter().partition(|write| before.contains(&(write.at, asked.at)));
        let is_later = |write: &Write| write.at == asked.at || after.contains(&(asked.at, write.at));
        let is_carried =
            !writes.is_cleared(asked.variable) && all.iter().any(|write| order.is_in_cycle(write.at));
        let found =
            (!is_carried).then(|| judge(&mut conditions, &order, asked, (&earlier, &others), is_later));
        if let Some((writer, cause)) = found.flatten().filter(|_| conditions.formulas.is_exact()) {
            gaps.push(Gap { reader: asked.reader, need: asked.need, writer, cause });
        }
    }
    gaps
}

fn questions<'w>(workflow: &'w Workflow, order: &Order, writes: &Writes) -> Vec<Question<'w>> {
    let mut questions = Vec::new();
    for reader in order.nodes() {
        let node = &workflow.graph[reader];
        for need in node.needs.iter().filter(|need| need.kinds == Kinds::SET) {
            let mut root = &need.value;
            while let ExprKind::Op(Op::Lookup | Op::Index, operands) = &root.kind {
                root = &operands[0];
            }
            let ExprKind::Var(variable) = root.kind else { continue };
            let mut is_yielded = false;
            if let Action::ForEach(each) = &node.action {
                each.yields.for_each_read(|read, span| is_yielded |= (read, span) == (variable, root.span));
            }
            if !writes.is_given(variable) && (1..=MOST_WRITES).contains(&writes.to(variable).len()) {
                let at = if is_yielded { Moment::end(reader) } else { Moment::start(reader) };
                questions.push(Question { reader, at, need, variable });
            }
        }
    }
    questions
}

fn judge(
    conditions: &mut Conditions,
    order: &Order,
    asked: &Question,
    (earlier, others): (&[&Write], &[&Write]),
    is_later: impl Fn(&Write) -> bool,
) -> Option<(NodeId, Cause)> {
    let runs = conditions.runs(asked.reader);
    let written = earlier.iter().fold(Formula::FALSE, |any, write| {
        let this = conditions.written(write);
        conditions.formulas.or(any, this)
    });
    let missing = conditions.formulas.and(runs, !written);
    if missing == Formula::FALSE {
        return None;
    }
    let races = |write: &&&Write| !is_later(write) && conditions.may_coincide(write, missing);
    if let Some(write) = others.iter().find(races) {
        return Some((write.node(), Cause::Race));
    }
    if missing != runs {
        return witness::skipping(conditions, missing, written).map(|cause| (earlier[0].node(), cause));
    }
    let write = earlier.first().or(others.first())?;
    let cause = match conditions.runs(write.node()) {
        // A dead route, or a join that waits for the writer, has a finding of its own.
        Formula::FALSE if order.leads_to_live_part(write.node()) => return None,
        Formula::FALSE => Cause::Unreachable,
        _ if earlier.is_empty() && is_later(write) => Cause::Later,
        _ => Cause::OtherRoute,
    };
    Some((write.node(), cause))
}
