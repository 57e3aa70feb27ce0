//! What one node does to the variables.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{Binding, Lowering, Origin, PointTerms, Store, TermId, read};
use crate::analysis::flow::PointId;
use crate::analysis::possible::{Ints, Possible};
use crate::ir::{Action, Call, Callee, ForEach, Kinds, Need, Node, NodeId, Op, Statement, VarId, Workflow};
use crate::source::Span;

/// Runs nodes on terms.
pub struct Effects<'a> {
    workflow: &'a Workflow,
    initial: &'a [TermId],
    declared: OnceCell<FxHashMap<&'a str, VarId>>,
}

/// The variables on each way out of a node.
pub struct Outcome {
    pub next: Store,
    pub failed: Store,
    pub body: Store,
}

/// The needs that ask more of a value than that it has been written.
pub fn typed_needs(node: &Node) -> impl Iterator<Item = &Need> {
    node.needs.iter().filter(|need| need.kinds != Kinds::SET)
}

impl<'a> Effects<'a> {
    pub fn new(workflow: &'a Workflow, initial: &'a [TermId]) -> Self {
        Self { workflow, initial, declared: OnceCell::new() }
    }

    /// Runs a node on `own.store`, and fills in its terms. `is_handled` says that its failure matters.
    pub fn run(
        &self,
        lowering: &mut Lowering,
        point: PointId,
        node: NodeId,
        own: &mut PointTerms,
        is_handled: bool,
    ) -> Outcome {
        let (store, action) = (own.store.clone(), &self.workflow.graph[node].action);
        let read = |variable| read(self.initial, &store, variable);
        own.needs =
            typed_needs(&self.workflow.graph[node]).map(|need| lowering.lower(&need.value, &read)).collect();
        let mut step = Step {
            effects: self,
            point,
            node,
            is_handled,
            outcome: Outcome { next: store.clone(), failed: store.clone(), body: store.clone() },
        };
        let mut act = |lowering: &mut Lowering| match action {
            Action::Assign(statements) => step.assign(lowering, statements),
            Action::Branch(cases) => {
                own.tests = cases.iter().map(|case| lowering.lower(&case.when, &read)).collect()
            }
            Action::Call(call) => step.call(lowering, call),
            Action::ForEach(each) => own.tests = [step.for_each(lowering, each)].into_iter().collect(),
            Action::LastGuard { rounds, .. } => {
                let count = lowering.terms.unknown(point);
                step.write(*rounds, count, Span::default());
            }
            Action::Block | Action::Wait { .. } | Action::Say(_) | Action::Fail(_) | Action::End => {}
        };
        if is_handled && matches!(action, Action::Assign(_) | Action::Branch(_)) {
            own.succeeds = Some(lowering.attempt(act).1);
        } else {
            act(lowering);
        }
        step.outcome
    }

    pub fn declared(&self) -> &FxHashMap<&'a str, VarId> {
        self.declared.get_or_init(|| {
            let variables = (0..).map(VarId).zip(&self.workflow.variables);
            variables.filter(|(_, own)| own.is_declared).map(|(id, own)| (own.name.as_str(), id)).collect()
        })
    }
}

struct Step<'s, 'a> {
    effects: &'s Effects<'a>,
    point: PointId,
    node: NodeId,
    is_handled: bool,
    outcome: Outcome,
}

impl Step<'_, '_> {
    fn read(&self, variable: VarId) -> TermId {
        read(self.effects.initial, &self.outcome.next, variable)
    }

    fn binding(&self, term: TermId, span: Span) -> Binding {
        let span = if span.is_empty() { self.effects.workflow.graph[self.node].span } else { span };
        Binding { term, writer: Some((self.node, span)) }
    }

    fn write(&mut self, variable: VarId, term: TermId, span: Span) {
        self.outcome.next.insert(variable.0, self.binding(term, span));
    }

    fn outside(&self, lowering: &mut Lowering, possible: Possible) -> TermId {
        lowering.terms.opaque(self.point, Origin::Outside(self.node), possible, Vec::new())
    }

    fn assign(&mut self, lowering: &mut Lowering, statements: &[Statement]) {
        for (index, statement) in statements.iter().enumerate() {
            let value = lowering.lower(statement.value(), &|variable| self.read(variable));
            let written = match statement {
                Statement::Set(variable, _) => vec![(*variable, value)],
                Statement::Spread(_) => self.spread(lowering, value),
            };
            for (variable, term) in written {
                self.write(variable, term, statement.value().span);
                if self.is_handled && index + 1 < statements.len() {
                    // A later statement may fail, or an earlier one may have.
                    let (has_run, before) = (
                        lowering.terms.opaque(self.point, Origin::Failure, Kinds::BOOL.into(), Vec::new()),
                        &self.outcome.failed,
                    );
                    let either =
                        lowering.terms.choice(has_run, term, read(self.effects.initial, before, variable));
                    self.outcome.failed.insert(variable.0, self.binding(either, statement.value().span));
                }
            }
        }
    }

    fn spread(&self, lowering: &mut Lowering, record: TermId) -> Vec<(VarId, TermId)> {
        let declared = self.effects.declared();
        let targets: Vec<_> = match lowering.terms.keys(record) {
            Some(keys) => keys.iter().filter_map(|key| declared.get_key_value(key.as_str())).collect(),
            None => declared.iter().collect(),
        };
        let field = |(name, &variable): (&&str, &VarId)| {
            (variable, lowering.terms.field(record, name, self.read(variable), &mut FxHashMap::default()))
        };
        targets.into_iter().map(field).collect()
    }

    fn call(&mut self, lowering: &mut Lowering, call: &Call) {
        let result = match &call.callee {
            Callee::Code(code) => match &code.summary {
                Some(summary) => lowering.lower(summary, &|variable| self.read(variable)),
                None => lowering.terms.unknown(self.point),
            },
            _ => self.outside(lowering, (&call.reply).into()),
        };
        let is_admitted = matches!(call.callee, Callee::Code(_)) && !call.reply.is_any();
        let result = if is_admitted {
            lowering.terms.op(Op::Admit(call.reply.clone().into()), &[result])
        } else {
            result
        };
        self.effects.workflow.graph[self.node].action.for_each_target(|target| {
            if target != call.result {
                let byproduct = lowering.terms.unknown(self.point);
                let binding = self.binding(byproduct, Span::default());
                self.outcome.next.insert(target.0, binding);
                self.outcome.failed.insert(target.0, binding);
            }
        });
        self.write(call.result, result, Span::default());
    }

    /// Gives the list.
    fn for_each(&mut self, lowering: &mut Lowering, each: &ForEach) -> TermId {
        let list = lowering.lower(&each.list, &|variable| self.read(variable));
        let most = each.max.map_or(i64::MAX, i64::from);
        let item = lowering.terms.opaque(self.point, Origin::Item, Possible::default(), vec![list]);
        let index = self.outside(lowering, Ints::between(0, most).into());
        let reply = self.outside(lowering, Kinds::ALL.into());
        let lists = Possible::list(Ints::between(0, most));
        let result =
            lowering.terms.opaque(self.point, Origin::Mapped { keeps_all: false }, lists, vec![list, reply]);
        for (variable, term) in [(each.item, item), (each.index, index)] {
            self.outcome.body.insert(variable.0, self.binding(term, Span::default()));
        }
        self.write(each.result, result, Span::default());
        self.outcome.failed = self.outcome.next.clone();
        list
    }
}
