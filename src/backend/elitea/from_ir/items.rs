//! A for-each as a router loop over an index.

use super::lower::{Items, Lowering};
use super::plan::{Formula, SlotId, Step, StepId};
use super::python::local;
use crate::backend::elitea::nodes::quoted;
use crate::backend::elitea::remark;
use crate::ir::{Action, Exit, ExprKind, ForEach, Kinds, OnError, VarId};

impl Lowering<'_> {
    pub fn for_each(&mut self, each: &ForEach, next: StepId) -> StepId {
        if each.parallel > 1 {
            let message =
                format!("ELITEA runs one item at a time, so `parallel {}` has no effect", each.parallel);
            self.findings.push(remark(self.span(), message).help("only the speed changes"));
        }
        let item_name = &self.analysed.workflow.variable(each.item).name;
        let given = self.formula(&each.list);
        let list = match &each.list.kind {
            // The body cannot write to a variable from outside it.
            ExprKind::Var(variable) if given.kinds == Kinds::LIST => self.variables().slot(*variable),
            _ => self.plan.add_slot(&format!("{item_name}_list"), Kinds::LIST),
        };
        let index = self.plan.add_slot(&format!("{item_name}_index"), Kinds::INT);
        self.slots.insert(each.index, index);
        let results = self.plan.add_slot(&format!("{item_name}_results"), Kinds::LIST);
        let [list_name, index_name] = [list, index].map(|slot| self.plan.name(slot).to_owned());

        let test = self.plan.add(Step::End);
        let advance =
            self.assign(index, Formula::plain(format!("{index_name} + 1"), Kinds::INT, [index]), test);
        let on_failure = match each.on_error {
            OnError::Stop => self.handler(),
            OnError::Skip => Some((advance, None)),
            OnError::Null | OnError::Message => {
                Some((self.append(results, Formula::plain("None", Kinds::NULL, []), advance), None))
            }
        };
        self.items.insert(self.node, Items { results, advance, on_failure });

        let (workflow, facts) = (&self.analysed.workflow, &self.analysed.facts);
        let body = workflow.targets(self.node, Exit::Body).next();
        let kinds = body.map_or(Kinds::SET, |body| facts.value_at(workflow, body, &each.item.into()).kinds());
        let item = Formula {
            python: format!("{}[{index_name}]", local(&list_name)),
            reads: [list, index].into(),
            kinds,
            ..Formula::default()
        };
        let round = self.store(each.item, item, body.map_or(advance, |body| body.index()));
        let done = self.store(each.result, Formula { jinja: None, ..self.reading(results) }, next);
        let has_more =
            Formula::plain(format!("{index_name} < {list_name}|length"), Kinds::BOOL, [index, list]);
        // Over a list that is always empty, the route into the body would be a finding.
        let has_items = facts.value_at(workflow, self.node, &each.list).can_be(true);
        let hint = format!("each_{item_name}");
        self.plan.steps[test] =
            Step::Jump(if has_items { self.plan.add_test(hint, has_more, round, done) } else { done });

        let mut start = self.assign(index, Formula::plain("0", Kinds::INT, []), test);
        if self.is_read.contains(&each.result)
            || self.analysed.workflow.variable(each.result).is_declared
            || !matches!(each.yields.kind, ExprKind::Const(_))
        {
            start = self.assign(
                results,
                Formula { template: Some("[]".into()), ..Formula::plain("[]", Kinds::LIST, []) },
                start,
            );
        }
        if let Some(max) = each.max {
            let message = quoted(&format!("the list has more than the {max} items that the loop allows"));
            let too_long = self.recovery(Formula::plain(message, Kinds::STR, []));
            let fits = Formula::plain(format!("{list_name}|length <= {max}"), Kinds::BOOL, [list]);
            start = self.plan.add_test(format!("{list_name}_fits"), fits, start, too_long);
        }
        if given.reads.contains(&list) {
            start
        } else {
            self.assign(list, Formula { kinds: Kinds::LIST, ..given }, start)
        }
    }

    /// The results of the for-each that the current node is in, if this variable holds what its item yields.
    pub fn results_taking(&self, variable: VarId) -> Option<SlotId> {
        let graph = &self.analysed.workflow.graph;
        let parent = graph[self.node].parent?;
        let Action::ForEach(each) = &graph[parent].action else { return None };
        (each.yields.kind == ExprKind::Var(variable)).then(|| self.items[&parent].results)
    }

    pub fn append(&mut self, results: SlotId, mut value: Formula, next: StepId) -> StepId {
        let python = format!("{} + [{}]", self.plan.name(results), value.python);
        value.reads.insert(results);
        self.assign(
            results,
            Formula { python, jinja: None, template: None, kinds: Kinds::LIST, ..value },
            next,
        )
    }
}
