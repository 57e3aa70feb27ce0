//! `repeat` and `while`, as cycles whose limits are tests of a hidden counter and of the clock.

use std::mem::{replace, take};

use super::{Lowerer, Open};
use crate::diagnostic::Fix;
use crate::frontend::wf::program::Cycle;
use crate::ir::{Action, Case, Edge, Exit, Expr, ExprKind, NodeId, Op, Purpose, VarId, WrittenLoop};
use crate::source::Span;

/// How many rounds a loop with no `max` may take, unless it is proved to end.
const LAST_GUARD: u32 = 1000;

/// The hidden state of one entry into a loop.
struct Meter {
    rounds: VarId,
    started: Option<VarId>,
}

pub fn incremented(counter: VarId) -> (VarId, Expr) {
    (counter, Expr::op(Op::Add, [counter.into(), Expr::constant(1)]))
}

pub fn has_reached(counter: VarId, max: u32) -> Case {
    let when = Expr::op(Op::Ge, [counter.into(), Expr::constant(i64::from(max))]);
    Case { name: format!("max {max}"), ..Case::internal(when) }
}

impl Lowerer<'_> {
    pub(super) fn repeat_loop(&mut self, cycle: &Cycle) {
        let meter = self.start(cycle);
        let (round, mut exits, mut continues) = self.rounds(cycle, &meter);
        if let Some(exit) = cycle.exit.as_ref().filter(|_| !self.open.is_empty()) {
            exits.extend(self.branch(vec![self.case(exit, Purpose::LoopExit)]));
        }
        self.open.append(&mut continues);
        let limited = if self.open.is_empty() { Open::new() } else { self.branch(limits(cycle, &meter)) };
        self.go_back_to(round);
        self.finish(cycle, limited, exits);
    }

    pub(super) fn while_loop(&mut self, cycle: &Cycle) {
        let meter = self.start(cycle);
        let limits = limits(cycle, &meter);
        let exit =
            |this: &Self, purpose| cycle.exit.iter().map(|exit| this.case(exit, purpose)).collect::<Vec<_>>();
        // With a limit, the test has two faults to show: always failing before the first round, and never failing.
        let (mut exits, purpose) = match exit(self, Purpose::LoopSkip) {
            first if limits.is_empty() || first.iter().all(|case| case.purpose == Purpose::Internal) => {
                (Open::new(), Purpose::LoopSkip)
            }
            first => (self.branch(first), Purpose::LoopExit),
        };
        let mut limited = self.branch(exit(self, purpose).into_iter().chain(limits).collect());
        let (head, condition_fails) = limited.remove(0);
        exits.push((head, condition_fails));
        let (_, mut breaks, mut continues) = self.rounds(cycle, &meter);
        exits.append(&mut breaks);
        self.open.append(&mut continues);
        self.go_back_to(head);
        self.finish(cycle, limited, exits);
    }

    fn start(&mut self, cycle: &Cycle) -> Meter {
        let rounds = self.workflow.add_temporary("rounds");
        let started = cycle.within.map(|_| self.workflow.add_temporary("started"));
        self.assign(
            [(rounds, Expr::constant(0))]
                .into_iter()
                .chain(started.map(|started| (started, ExprKind::Now.into()))),
        );
        Meter { rounds, started }
    }

    /// Lays out the body. Gives its first node, and the edges of its `break`s and `continue`s.
    fn rounds(&mut self, cycle: &Cycle, meter: &Meter) -> (NodeId, Open, Open) {
        let round = self.round(cycle.max.map(|_| incremented(meter.rounds)));
        let add_cap = cycle.max.is_none().then(|| {
            self.add(Action::LastGuard { rounds: meter.rounds, max: LAST_GUARD });
            Fix::choosing("add `max 10`", Span::at(cycle.header_end), " max 10")
        });
        self.workflow.loops.push(WrittenLoop { span: self.span(), round, add_cap });
        let (breaks, continues) = (take(&mut self.breaks), take(&mut self.continues));
        self.block(&cycle.body);
        (round, replace(&mut self.breaks, breaks), replace(&mut self.continues, continues))
    }

    pub(super) fn go_back_to(&mut self, start: NodeId) {
        let span = self.span();
        for (_, edge) in self.open.iter_mut().filter(|(_, edge)| edge.exit == Exit::Next) {
            *edge = Edge::new(Exit::Next, span);
        }
        self.close(start);
        self.failures.note_cycle_from(start, self.workflow.graph.node_count());
    }

    fn finish(&mut self, cycle: &Cycle, limited: Open, mut exits: Open) {
        self.open = limited;
        self.fallback(
            &cycle.otherwise,
            "no limit can end its loop",
            "give the loop a `max` that a round can reach, or remove the `else`",
        );
        self.open.append(&mut exits);
    }
}

fn limits(cycle: &Cycle, meter: &Meter) -> Vec<Case> {
    let timed_out = cycle.within.zip(meter.started).map(|(within, started)| {
        let elapsed = Expr::op(Op::Sub, [ExprKind::Now.into(), started.into()]);
        let when = Expr::op(Op::Gt, [elapsed, Expr::constant(within as i64)]);
        Case { name: format!("within {}s", within as f64 / 1e3), ..Case::internal(when) }
    });
    cycle.max.map(|max| has_reached(meter.rounds, max)).into_iter().chain(timed_out).collect()
}
