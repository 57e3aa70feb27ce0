//! Turns assignments into `state_modifier` nodes where Jinja is exact, and runs of the others into `code` nodes.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::plan::{Assignment, Formula, Plan, SlotId, Step, StepId};
use super::python::{dict, local};
use crate::backend::elitea::{helpers, nodes};
use crate::ir::Kinds;

pub(super) struct Grouping<'a> {
    plan: &'a mut Plan,
    /// The variables that are set apart from code that can fail: those that routers test, so that their
    /// bounds can be proved, and the answer, which is shown only if its node goes straight to `END`.
    guards: FxHashSet<SlotId>,
    /// Holds a copy of the texts that a code node reads.
    kept: Option<SlotId>,
}

/// `arrivals` has the number of ways into each step.
pub(super) fn into_nodes(plan: &mut Plan, order: &[StepId], arrivals: &[usize]) {
    let conditions = plan
        .steps
        .iter()
        .flat_map(|step| if let Step::Route { cases, .. } = step { &cases[..] } else { &[] });
    let last = plan.steps.iter().filter_map(|step| match step {
        Step::Assign(assignment) if matches!(plan.steps[assignment.next], Step::End) => {
            Some(&assignment.target)
        }
        _ => None,
    });
    let guards = conditions.flat_map(|(condition, _)| &condition.reads).chain(last).copied().collect();
    let mut grouping = Grouping { plan, guards, kept: None };
    for &id in order {
        let Step::Assign(first) = grouping.plan.steps[id].clone() else { continue };
        let step = grouping.modifier(&first).unwrap_or_else(|| {
            let run = grouping.run_from(first, arrivals);
            grouping.code(&run)
        });
        grouping.plan.steps[id] = Step::Jump(step);
    }
}

impl Grouping<'_> {
    fn template(&self, Assignment { target, value, .. }: &Assignment) -> Option<String> {
        let jinja = value.jinja.as_ref()?;
        // The text is read back as the kind that the variable holds, so that kind must never change.
        match self.plan.slots[*target].kinds {
            Kinds::LIST if jinja == "[]" => Some(jinja.clone()),
            Kinds::STR | Kinds::INT | Kinds::BOOL => {
                Some(value.template.clone().unwrap_or_else(|| format!("{{{{ {jinja} }}}}")))
            }
            _ => None,
        }
    }

    fn modifier(&mut self, assignment: &Assignment) -> Option<StepId> {
        let (template, name) = (self.template(assignment)?, self.plan.name(assignment.target));
        let fields = nodes::modifier(&template, &self.plan.names_of(&assignment.value.reads), &[name]);
        let verb = if assignment.value.reads.contains(&assignment.target) { "update" } else { "set" };
        Some(self.plan.add_node(format!("{verb}_{name}"), fields, assignment.next))
    }

    /// Takes out of the plan the assignments that can share a code node with `first`.
    fn run_from(&mut self, first: Assignment, arrivals: &[usize]) -> Vec<Assignment> {
        let is_guard =
            |this: &Self, each: &Assignment| each.on_failure.is_none() && this.guards.contains(&each.target);
        let (mut handler, mut has_guard, mut id) = (first.on_failure, is_guard(self, &first), first.next);
        let mut run = vec![first];
        while let (Step::Assign(next), 1) = (&self.plan.steps[id], arrivals[id]) {
            let joins = match next.on_failure {
                Some(own) => !has_guard && handler.is_none_or(|handler| handler == own),
                None => !is_guard(self, next) || (handler.is_none() && self.template(next).is_none()),
            };
            if !joins {
                break;
            }
            (handler, has_guard) = (handler.or(next.on_failure), has_guard || is_guard(self, next));
            run.push(next.clone());
            self.plan.steps[id] = Step::End;
            id = run[run.len() - 1].next;
        }
        run
    }

    fn code(&mut self, run: &[Assignment]) -> StepId {
        let (mut reads, mut written) = (IndexSet::new(), IndexSet::new());
        for each in run {
            reads.extend(each.value.reads.iter().copied().filter(|slot| !written.contains(slot)));
            written.insert(each.target);
        }
        let hint = self.plan.name(run[0].target).to_owned();
        let mut next = run[run.len() - 1].next;
        let failure = run.iter().find_map(|each| each.on_failure).map(|handler| {
            let failure = self.plan.failure();
            let succeeded =
                Formula::plain(format!("not {}", self.plan.name(failure)), Kinds::BOOL, [failure]);
            next = self.plan.add_test(format!("{hint}_is_set"), succeeded, next, handler);
            failure
        });
        let texts: Vec<_> = reads
            .iter()
            .copied()
            .filter(|&slot| self.plan.slots[slot].kinds.meets(Kinds::STR | Kinds::RECORD))
            .collect();
        let kept = (!texts.is_empty())
            .then(|| *self.kept.get_or_insert_with(|| self.plan.add_slot("kept", Kinds::LIST)));
        let program = self.preamble(&reads, &texts, kept) + &self.body(run, failure);
        reads.retain(|slot| !(texts.contains(slot) && self.is_scalar(*slot)));
        let outputs = failure.map_or_else(|| Vec::from_iter(written), |failure| vec![failure]);
        let fields = nodes::code(
            &helpers::complete(&program),
            &self.plan.names_of(reads.iter().chain(&kept)),
            &self.plan.names_of(&outputs),
        );
        let code = self.plan.add_node(format!("set_{hint}"), fields, next);
        let Some(kept) = kept else { return code };
        let names = self.plan.names_of(&texts);
        let fields = nodes::keep(&names, self.plan.name(kept));
        self.plan.add_node(format!("keep_{}", names[0]), fields, code)
    }

    fn is_scalar(&self, slot: SlotId) -> bool {
        !self.plan.slots[slot].kinds.meets(Kinds::LIST | Kinds::RECORD)
    }

    fn preamble(&self, reads: &IndexSet<SlotId>, texts: &[SlotId], kept: Option<SlotId>) -> String {
        let from_state = |slot| format!("elitea_state[\"{}\"]", self.plan.name(slot));
        let line = |&slot: &SlotId| {
            let copy = kept
                .zip(texts.iter().position(|&text| text == slot))
                .map(|(kept, index)| format!("{}[{index}]", from_state(kept)));
            let value = match copy {
                None => from_state(slot),
                Some(copy) if self.is_scalar(slot) => copy,
                Some(copy) => format!("restored({}, {copy})", from_state(slot)),
            };
            format!("{} = {value}\n", local(self.plan.name(slot)))
        };
        reads.iter().map(line).collect()
    }

    /// The platform would store an exception's text in every output and go on, so the program catches it.
    fn body(&self, run: &[Assignment], failure: Option<SlotId>) -> String {
        let lines = |part: &[Assignment], indent| {
            String::from_iter(part.iter().map(|each| {
                format!("{indent}{} = {}\n", local(self.plan.name(each.target)), each.value.python)
            }))
        };
        // `problem` is Python for the message of a failure.
        let changes = |part: &[Assignment], problem: Option<&str>| {
            let targets = IndexSet::<_>::from_iter(part.iter().map(|each| each.target));
            // A `fail` that is evaluated has written its message itself.
            let unwritten = failure.filter(|failure| problem.is_some() || !targets.contains(failure));
            let outcome = unwritten.map(|slot| (self.plan.name(slot), problem.unwrap_or("\"\"").to_owned()));
            let names = targets.iter().map(|&target| self.plan.name(target));
            dict(names.map(|name| (name, local(name))).chain(outcome))
        };
        let Some(first_risk) = run.iter().position(|each| each.on_failure.is_some()) else {
            return format!("{}{}\n", lines(run, ""), changes(run, None));
        };
        let (safe, risky) = run.split_at(first_risk);
        format!(
            "{}try:\n{}    changes = {}\nexcept Exception as problem:\n    changes = {}\nchanges\n",
            lines(safe, ""),
            lines(risky, "    "),
            changes(run, None),
            changes(safe, Some("str(problem) or \"failed\""))
        )
    }
}
