//! The condition under which each node runs, and each write is made.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::formula::{Atom, Formula, Formulas};
use super::order::Order;
use super::writes::{Write, Writes};
use crate::analysis::Facts;
use crate::ir::{Action, Case, Exit, Expr, ExprKind, Join, NodeId, Op, Statement, VarId, Workflow};

const BUDGET: usize = 100_000;
const BUDGET_FOR_EACH_NODE: usize = 50;

/// What an atom stands for.
pub struct Test<'w> {
    /// The first node that makes it.
    pub node: NodeId,
    /// `None` for "this node fails".
    pub expr: Option<&'w Expr>,
    pub reads: SmallVec<[VarId; 2]>,
    /// Whether what it reads does not settle it.
    pub is_opaque: bool,
}

pub struct Conditions<'a, 'w> {
    pub workflow: &'w Workflow,
    pub writes: &'a Writes<'w>,
    pub formulas: Formulas,
    /// By atom.
    pub tests: Vec<Test<'w>>,
    /// The atoms that several branches may share, by their text.
    shared: FxHashMap<String, Atom>,
    runs: Vec<Formula>,
    fails: Vec<Formula>,
    taken: Vec<Formula>,
    /// For a write that hands on the first of several variables that is set: when one is.
    has_source: FxHashMap<(NodeId, VarId), Formula>,
}

impl<'a, 'w> Conditions<'a, 'w> {
    /// `None` where a cycle is such that its first pass does not say which nodes run.
    pub fn of(workflow: &'w Workflow, facts: &Facts, order: &Order, writes: &'a Writes<'w>) -> Option<Self> {
        let graph = &workflow.graph;
        let mut conditions = Self {
            workflow,
            writes,
            formulas: Formulas::new(BUDGET + BUDGET_FOR_EACH_NODE * graph.node_count()),
            tests: Vec::new(),
            shared: FxHashMap::default(),
            runs: vec![Formula::FALSE; graph.node_count()],
            fails: vec![Formula::FALSE; graph.node_count()],
            taken: vec![Formula::FALSE; graph.edge_count()],
            has_source: FxHashMap::default(),
        };
        for node in order.nodes() {
            conditions.runs[node.index()] =
                if node == workflow.entry { Formula::TRUE } else { conditions.arrival(node) };
            conditions.leave(node, facts);
            conditions.follow_sources(node);
            for link in workflow.outgoing(node).filter(|link| order.goes_back(node, link.node)) {
                let enters =
                    conditions.formulas.and(conditions.taken[link.id.index()], !conditions.runs(link.node));
                if enters != Formula::FALSE || graph[link.node].join == Join::All {
                    return None;
                }
            }
        }
        Some(conditions)
    }

    pub fn runs(&self, node: NodeId) -> Formula {
        self.runs[node.index()]
    }

    pub fn written(&mut self, write: &Write) -> Formula {
        let node = write.node();
        let fails = self.fails[node.index()];
        let made = self.formulas.and(self.runs(node), if write.is_error { fails } else { !fails });
        self.formulas
            .and(made, self.has_source.get(&(node, write.variable)).copied().unwrap_or(Formula::TRUE))
    }

    pub fn may_coincide(&mut self, write: &Write, with: Formula) -> bool {
        let written = self.written(write);
        self.formulas.and(written, with) != Formula::FALSE
    }

    fn arrival(&mut self, node: NodeId) -> Formula {
        let mut links: SmallVec<[_; 4]> =
            self.workflow.incoming(node).map(|link| (link.edge.group, self.taken[link.id.index()])).collect();
        // Oldest first, so that each step adds to the top of the formula.
        links.sort_unstable();
        let (mut alone, mut grouped) = (Formula::FALSE, None);
        for group in links.chunk_by(|left, right| left.0 == right.0) {
            let any = group.iter().fold(Formula::FALSE, |any, &(_, taken)| self.formulas.or(any, taken));
            match group[0].0 {
                Some(_) => grouped = Some(self.formulas.and(grouped.unwrap_or(Formula::TRUE), any)),
                None => alone = any,
            }
        }
        self.formulas.or(alone, grouped.unwrap_or(Formula::FALSE))
    }

    fn leave(&mut self, node: NodeId, facts: &Facts) {
        let (workflow, runs) = (self.workflow, self.runs(node));
        if workflow
            .graph
            .edges(node)
            .any(|edge| edge.weight().exit == Exit::Error && !edge.weight().is_assumed_away)
        {
            self.fails[node.index()] =
                self.atom(Test { node, expr: None, reads: SmallVec::new(), is_opaque: true });
        }
        let fails = self.fails[node.index()];
        let mut rest = self.formulas.and(runs, !fails);
        let mut by_case = Vec::new();
        if let Action::Branch(cases) = &workflow.graph[node].action {
            for holds in self.cases(node, cases, facts) {
                by_case.push(self.formulas.and(rest, holds));
                rest = self.formulas.and(rest, !holds);
            }
        }
        for link in workflow.outgoing(node) {
            self.taken[link.id.index()] = match link.edge.exit {
                _ if link.edge.is_assumed_away => Formula::FALSE,
                Exit::Next => rest,
                Exit::Case(case) => by_case.get(case as usize).copied().unwrap_or(Formula::FALSE),
                Exit::Error => self.formulas.and(runs, fails),
                Exit::Body => runs,
            };
        }
    }

    /// When each case holds, with what the values show: a dead one never does.
    fn cases(&mut self, node: NodeId, cases: &'w [Case], facts: &Facts) -> Vec<Formula> {
        let holds = (0..).zip(cases).map(|(place, case)| match facts.is_dead(node, Exit::Case(place)) {
            true => Formula::FALSE,
            false => self.formula(node, &case.when),
        });
        let mut holds: Vec<_> = holds.collect();
        if facts.is_dead(node, Exit::Next)
            && let Some(last) = holds.iter_mut().rfind(|holds| **holds != Formula::FALSE)
        {
            *last = Formula::TRUE;
        }
        holds
    }

    fn formula(&mut self, node: NodeId, expr: &'w Expr) -> Formula {
        match &expr.kind {
            ExprKind::Const(value) if value.is_truthy() => Formula::TRUE,
            ExprKind::Const(_) => Formula::FALSE,
            // A run in which the test fails goes nowhere.
            ExprKind::Or(all)
                if all.last().is_some_and(|last| matches!(last.kind, ExprKind::Op(Op::Fail, _))) =>
            {
                Formula::TRUE
            }
            ExprKind::And(all) | ExprKind::Or(all) => {
                let is_or = matches!(expr.kind, ExprKind::Or(_));
                let negate_for_or = |formula: Formula| if is_or { !formula } else { formula };
                negate_for_or(all.iter().fold(Formula::TRUE, |so_far, operand| {
                    let operand = self.formula(node, operand);
                    self.formulas.and(so_far, negate_for_or(operand))
                }))
            }
            ExprKind::Op(Op::Not, operands) => !self.formula(node, &operands[0]),
            ExprKind::Op(Op::Bool, operands) => self.formula(node, &operands[0]),
            _ => {
                let mut test = Test { node, expr: Some(expr), reads: SmallVec::new(), is_opaque: false };
                expr.walk(&mut |part| match part.kind {
                    ExprKind::Var(variable) if !test.reads.contains(&variable) => test.reads.push(variable),
                    ExprKind::Now | ExprKind::Unknown(_) => test.is_opaque = true,
                    _ => {}
                });
                test.is_opaque |= !test.reads.iter().all(|&read| self.writes.is_stable(read));
                self.atom(test)
            }
        }
    }

    fn atom(&mut self, test: Test<'w>) -> Formula {
        let new = self.tests.len() as Atom;
        let text = test.expr.filter(|_| !test.is_opaque).and_then(|expr| serde_json::to_string(expr).ok());
        let atom = text.map_or(new, |text| *self.shared.entry(text).or_insert(new));
        if atom == new {
            self.tests.push(test);
        }
        self.formulas.atom(atom)
    }

    fn follow_sources(&mut self, node: NodeId) {
        let (workflow, writes) = (self.workflow, self.writes);
        let Action::Assign(statements) = &workflow.graph[node].action else { return };
        for statement in statements {
            let Statement::Set(target, Expr { kind: ExprKind::Op(Op::FirstSet, sources), .. }) = statement
            else {
                continue;
            };
            let mut any = Formula::FALSE;
            for source in sources {
                let ExprKind::Var(source) = source.kind else {
                    any = Formula::TRUE;
                    break;
                };
                if writes.is_given(source) || writes.to(source).len() > super::MOST_WRITES {
                    any = Formula::TRUE;
                    break;
                }
                for write in writes.to(source) {
                    let written = self.written(write);
                    any = self.formulas.or(any, written);
                }
            }
            self.has_source.insert((node, *target), any);
        }
    }
}
