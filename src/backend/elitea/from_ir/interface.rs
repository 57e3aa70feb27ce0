//! The two ends of a pipeline: its parameters, verified first, and its answer.

use super::lower::Lowering;
use super::plan::{Formula, Origin, SlotId, StepId};
use super::python::conformed;
use super::variables::parameter;
use crate::backend::elitea::names::Names;
use crate::backend::elitea::remark;
use crate::ir::{Callee, ExprKind, Input, Kinds, Type, Value, VarId, Variable};

fn holds_record(ty: &Type) -> bool {
    match ty {
        Type::Record(_) => true,
        Type::List(inner) | Type::Optional(inner) => holds_record(inner),
        _ => false,
    }
}

impl Lowering<'_> {
    pub fn parameters(&mut self, next: StepId) -> StepId {
        let variables = (0..).map(VarId).zip(&self.analysed.workflow.variables);
        let inputs: Vec<_> =
            variables.filter_map(|(id, variable)| Some((id, variable, variable.input.as_ref()?))).collect();
        self.refuse_clock_beside_questions();
        inputs.iter().for_each(|&(id, variable, input)| self.declare(id, variable, input));
        inputs.iter().rev().fold(next, |next, &(id, variable, input)| self.verify(id, variable, input, next))
    }

    fn asks(&self) -> bool {
        let mut calls = self.analysed.workflow.graph.node_weights().filter_map(|node| node.action.as_call());
        calls.any(|call| call.callee == Callee::Person)
    }

    fn refuse_clock_beside_questions(&mut self) {
        let reads_clock = |node: &&crate::ir::Node| {
            let mut reads = false;
            node.action.for_each_expr(|expr| expr.walk(&mut |part| reads |= part.kind == ExprKind::Now));
            reads
        };
        if let Some(node) =
            self.analysed.workflow.graph.node_weights().find(reads_clock).filter(|_| self.asks())
        {
            let message =
                "ELITEA's clock runs on while a person answers, and this loop's time limit must not";
            self.refuse(node.span, message, "give the loop a `max` and no `within`");
        }
    }

    fn declare(&mut self, id: VarId, Variable { name, span, initial, .. }: &Variable, input: &Input) {
        let (declaration, fallback) = parameter(input, initial);
        let slot = if name == "input" && input.ty == Type::Str && !self.asks() {
            self.runtime_slot("input", Kinds::STR)
        } else {
            if !Names::is_usable(name) {
                self.refuse(
                    *span,
                    &format!("an ELITEA variable cannot be called `{name}`"),
                    "rename the parameter",
                );
            }
            self.plan.add_named_slot(name, input.ty.kinds(), Origin::Caller(declaration))
        };
        self.slots.insert(id, slot);
        let empties = [Value::Null, "".into(), Value::list([]), Value::record::<&str>([])];
        if let Some(empty) =
            empties.iter().find(|empty| **empty != fallback && input.ty.conform(empty).is_ok())
        {
            let message =
                format!("on ELITEA, a `{name}` of {} arrives as {}", empty.to_json(), fallback.to_json());
            self.findings
                .push(remark(*span, message).help("the platform takes an empty input for a missing one"));
        }
    }

    /// Only a record may need completing. Any other input stays the variable that a bound is written in.
    fn verify(&mut self, id: VarId, variable: &Variable, input: &Input, next: StepId) -> StepId {
        let slot = self.slots[&id];
        let given = self.reading(slot);
        if input.ty.is_any() || matches!(self.plan.slots[slot].origin, Origin::Runtime) {
            return next;
        }
        if input.ty == Type::Str {
            return self.require_text(slot, &format!("input `{}`", variable.name), next);
        }
        let python = conformed(&given.python, &input.ty, 0);
        let (target, python, kinds) = match holds_record(&input.ty) {
            true => (slot, python, given.kinds),
            false => (
                self.plan.add_slot(&format!("{}_is_given", variable.name), Kinds::NONE),
                format!("{python} is not None"),
                Kinds::BOOL,
            ),
        };
        self.assign(target, Formula { python, jinja: None, kinds, can_fail: true, ..given }, next)
    }

    /// The platform shows a list of texts run together, so any result but text is shown as JSON.
    pub fn answer(&mut self, answer: SlotId) -> StepId {
        let ExprKind::Var(result) = self.analysed.workflow.output.kind else { return self.end };
        let Some(&result) = self.slots.get(&result) else { return self.end };
        let mut text = self.reading(result);
        if text.kinds != Kinds::STR {
            text = Formula {
                python: format!("as_text({})", text.python),
                jinja: None,
                kinds: Kinds::STR,
                ..text
            };
        }
        self.assign(answer, text, self.end)
    }
}
