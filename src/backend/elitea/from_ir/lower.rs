//! From the graph to a plan. Each part is built from its end, so that it knows where it leads.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::Translator;
use super::plan::{Assignment, Formula, Origin, Plan, SlotId, Step, StepId};
use super::variables::Variables;
use crate::backend::elitea::{nodes, refusal};
use crate::check::Analysed;
use crate::diagnostic::Finding;
use crate::ir::{Action, Case, Exit, Expr, ExprKind, Kinds, NodeId, Op, Statement, VarId};
use crate::source::Span;

/// What the nodes that fail the run are called. They are listed last.
pub(super) const STOP: &str = "stop";

/// Where a failure goes, if anywhere, and the variable that takes its message.
pub(super) type Handler = Option<(StepId, Option<VarId>)>;

/// Where control goes when an item of a for-each is over, and when it fails.
pub(super) struct Items {
    pub results: SlotId,
    pub advance: StepId,
    pub on_failure: Handler,
}

pub(super) struct Lowering<'a> {
    pub analysed: &'a Analysed,
    pub plan: Plan,
    pub findings: Vec<Finding>,
    /// The node being lowered. A node's first step has the node's own number.
    pub node: NodeId,
    pub slots: FxHashMap<VarId, SlotId>,
    pub items: FxHashMap<NodeId, Items>,
    pub is_read: FxHashSet<VarId>,
    pub end: StepId,
    pub finish: StepId,
    runtime_slots: FxHashMap<&'static str, SlotId>,
    recoveries: FxHashMap<(Handler, String), StepId>,
}

pub(super) fn lower(analysed: &Analysed) -> (Plan, Vec<Finding>) {
    let Analysed { workflow, facts } = analysed;
    let mut plan = Plan::new();
    plan.steps.resize(workflow.graph.node_count(), Step::End);
    let mut lowering = Lowering {
        analysed,
        end: plan.add(Step::End),
        finish: plan.add(Step::End),
        plan,
        findings: Vec::new(),
        node: workflow.entry,
        slots: FxHashMap::default(),
        items: FxHashMap::default(),
        is_read: FxHashSet::default(),
        runtime_slots: FxHashMap::default(),
        recoveries: FxHashMap::default(),
    };
    let mut note_reads =
        |expr: &Expr| expr.for_each_read(|variable, _| _ = lowering.is_read.insert(variable));
    workflow.graph.node_weights().for_each(|node| node.action.for_each_expr(&mut note_reads));
    note_reads(&workflow.output);
    lowering.plan.entry = lowering.parameters(workflow.entry.index());
    let answer = lowering.plan.add_slot("answer", Kinds::STR);
    // A for-each comes before its body, which needs its `Items`.
    for node in workflow.graph.node_indices().filter(|&node| facts.is_live(node)) {
        lowering.node = node;
        lowering.plan.steps[node.index()] = Step::Jump(lowering.action(&workflow.graph[node].action));
    }
    lowering.plan.steps[lowering.finish] = Step::Jump(lowering.answer(answer));
    (lowering.plan, lowering.findings)
}

impl Lowering<'_> {
    fn action(&mut self, action: &Action) -> StepId {
        let next = self.exit(Exit::Next);
        match action {
            Action::Assign(statements) => {
                statements.iter().rev().fold(next, |next, statement| self.statement(statement, next))
            }
            Action::Branch(cases) => self.branch(cases, next),
            Action::Call(call) => self.call(call, next),
            Action::ForEach(each) => self.for_each(each, next),
            Action::Wait { milliseconds } => self.wait(*milliseconds, next),
            Action::Fail(message) => {
                let (failure, message) =
                    (self.plan.failure(), self.formula(&Expr::op(Op::Text, [message.clone()])));
                let recovery = self.recovery_from_code();
                self.assign(failure, message, recovery)
            }
            // The platform's step limit ends a loop that has no bound, with the same status.
            Action::LastGuard { .. } | Action::End => next,
            Action::Block | Action::Say(_) => {
                self.refuse(self.span(), "ELITEA has no node for this", "remove it")
            }
        }
    }

    fn statement(&mut self, statement: &Statement, next: StepId) -> StepId {
        let Statement::Set(variable, value) = statement else {
            return self.refuse(self.span(), "ELITEA has no node for this", "remove it");
        };
        let value = self.formula(value);
        self.store(*variable, value, next)
    }

    /// What an item yields goes straight to the results. What nothing reads is computed only if it can fail.
    pub fn store(&mut self, variable: VarId, value: Formula, next: StepId) -> StepId {
        match self.results_taking(variable) {
            Some(results) => self.append(results, value, next),
            None if !value.can_fail && !self.is_shown_or_read(variable) => next,
            None => {
                let target = self.variables().slot(variable);
                self.assign(target, value, next)
            }
        }
    }

    fn is_shown_or_read(&self, variable: VarId) -> bool {
        self.is_read.contains(&variable) || self.analysed.workflow.variable(variable).is_declared
    }

    pub fn assign(&mut self, target: SlotId, value: Formula, next: StepId) -> StepId {
        self.plan.slots[target].kinds = self.plan.slots[target].kinds | value.kinds;
        let on_failure = value.can_fail.then(|| self.recovery_from_code());
        self.plan.add(Step::Assign(Assignment { target, value, on_failure, next }))
    }

    /// A route that cannot be taken is left out, since it would be a finding in the pipeline.
    fn branch(&mut self, cases: &[Case], default: StepId) -> StepId {
        let is_dead = |this: &Self, exit| this.analysed.facts.is_dead(this.node, exit);
        let mut otherwise = (!is_dead(self, Exit::Next)).then_some(default);
        for (index, case) in cases.iter().enumerate().rev() {
            let exit = Exit::Case(index as u32);
            let (target, can_fail) = (self.exit(exit), self.formula(&case.when).can_fail);
            otherwise = match otherwise {
                _ if is_dead(self, exit) && !can_fail => otherwise,
                None if !can_fail => Some(target),
                _ => Some(self.test(&case.when, target, otherwise.unwrap_or(target))),
            };
        }
        otherwise.unwrap_or(default)
    }

    /// As much of a condition as Jinja can test stays in routers, where the loop's guard can be seen.
    fn test(&mut self, condition: &Expr, yes: StepId, no: StepId) -> StepId {
        let formula = self.formula(condition);
        let hint = self.site_hint();
        match &condition.kind {
            _ if formula.jinja.is_some() => self.plan.add_test(hint, formula, yes, no),
            ExprKind::Op(Op::Not, inner) => self.test(&inner[0], no, yes),
            ExprKind::Op(Op::Bool, inner) => self.test(&inner[0], yes, no),
            ExprKind::And(parts) => parts.iter().rev().fold(yes, |yes, part| self.test(part, yes, no)),
            ExprKind::Or(parts) => parts.iter().rev().fold(no, |no, part| self.test(part, yes, no)),
            _ => {
                let flag = self.plan.add_slot("holds", Kinds::NONE);
                let route = self.plan.add_test(hint, self.reading(flag), yes, no);
                self.assign(flag, formula, route)
            }
        }
    }

    pub fn exit(&self, exit: Exit) -> StepId {
        let workflow = &self.analysed.workflow;
        let end_of_scope =
            || workflow.graph[self.node].parent.map_or(self.finish, |parent| self.items[&parent].advance);
        workflow.targets(self.node, exit).next().map_or_else(end_of_scope, NodeId::index)
    }

    pub fn handler(&self) -> Handler {
        let workflow = &self.analysed.workflow;
        let node = &workflow.graph[self.node];
        match workflow.targets(self.node, Exit::Error).next() {
            Some(target) => Some((target.index(), node.error.filter(|error| self.is_read.contains(error)))),
            None => self.items[&node.parent?].on_failure,
        }
    }

    /// Where to go when this node fails with `message`, which has Jinja.
    pub fn recovery(&mut self, message: Formula) -> StepId {
        let key = (self.handler(), message.as_jinja().to_owned());
        if let Some(&known) = self.recoveries.get(&key) {
            return known;
        }
        let step = match key.0 {
            Some((target, None)) => target,
            Some((target, Some(error))) => self.store(error, message, target),
            None => {
                self.plan.add_node(STOP, nodes::stop(&key.1, &self.plan.names_of(&message.reads)), self.end)
            }
        };
        *self.recoveries.entry(key).or_insert(step)
    }

    fn recovery_from_code(&mut self) -> StepId {
        let failure = self.plan.failure();
        self.recovery(self.reading(failure))
    }

    pub fn formula(&mut self, expr: &Expr) -> Formula {
        let (analysed, node) = (self.analysed, self.node);
        let translator = Translator { analysed, node, variables: self.variables(), reads: BTreeSet::new() };
        translator.formula(expr).unwrap_or_else(|part| {
            let span = if part.span.is_empty() { self.span() } else { part.span };
            let help =
                "a `path` query may have only names, indices and `*`; filter its result with a comprehension";
            self.refuse(span, "ELITEA cannot compute this", help);
            Formula::default()
        })
    }

    pub fn reading(&self, slot: SlotId) -> Formula {
        let name = self.plan.name(slot);
        Formula {
            python: super::python::local(name),
            ..Formula::plain(name, self.plan.slots[slot].kinds, [slot])
        }
    }

    pub fn variables(&mut self) -> Variables<'_> {
        Variables { workflow: &self.analysed.workflow, plan: &mut self.plan, slots: &mut self.slots }
    }

    pub fn runtime_slot(&mut self, name: &'static str, kinds: Kinds) -> SlotId {
        let origin =
            || if name == "messages" { Origin::Caller(nodes::declaration("list")) } else { Origin::Runtime };
        *self.runtime_slots.entry(name).or_insert_with(|| self.plan.add_named_slot(name, kinds, origin()))
    }

    pub fn site_hint(&self) -> String {
        self.analysed.workflow.site_of(self.node).map_or("step", |site| &site.id).into()
    }

    pub fn span(&self) -> Span {
        self.analysed.workflow.graph[self.node].span
    }

    pub fn refuse(&mut self, span: Span, message: &str, help: &str) -> StepId {
        self.findings.push(refusal(span, message).help(help));
        self.end
    }
}
