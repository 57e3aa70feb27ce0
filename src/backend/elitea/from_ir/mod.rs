//! A workflow with one thread of control as a new pipeline.

mod assignments;
mod calls;
mod formula;
mod interface;
mod items;
mod jinja;
mod lower;
mod plan;
mod python;
mod variables;
mod written;

use indexmap::IndexSet;

use super::{Draft, nodes, yaml};
use crate::check::Analysed;
use crate::diagnostic::{Finding, Severity};
use crate::ir::{Callee, Record, Value, Workflow};
use plan::{Plan, Step, StepId};

/// Gives none where one of the findings is an error.
pub(super) fn draft(analysed: &Analysed, findings: &mut Vec<Finding>) -> Option<Draft> {
    let (mut plan, found) = lower::lower(analysed);
    findings.extend(found);
    if findings.iter().any(|finding| finding.severity == Severity::Error) {
        return None;
    }
    let (order, arrivals) = survey(&mut plan);
    assignments::into_nodes(&mut plan, &order, &arrivals);
    let (order, arrivals) = survey(&mut plan);
    merge_routers(&mut plan, &order, &arrivals);
    if matches!(plan.steps[plan.entry], Step::End) {
        plan.entry = plan.add_node("start", nodes::modifier("", &[], &[]), plan.entry);
    }
    let mut order = survey(&mut plan).0;
    order.sort_by_key(|&id| matches!(&plan.steps[id], Step::Node { hint, .. } if hint == lower::STOP));
    let mut document = document(plan, &order);
    let toolkits = toolkits(&analysed.workflow);
    if !toolkits.is_empty() {
        document.shift_insert(0, "toolkits".into(), toolkits.into());
    }
    Some(Draft { yaml: yaml::document(&document), own_limit: None })
}

/// The toolkits to attach, each taken to be named for its type, so that a tool is not held against
/// its namesake in another of ELITEA's toolkits.
fn toolkits(workflow: &Workflow) -> Vec<Value> {
    let calls = workflow.graph.node_weights().filter_map(|node| node.action.as_call());
    let names =
        calls.filter_map(
            |call| if let Callee::Tool(tool) = &call.callee { tool.toolkit.as_deref() } else { None },
        );
    let entry = |name: &str| Value::record([("toolkit", name.into()), ("type", name.to_lowercase().into())]);
    IndexSet::<_>::from_iter(names).into_iter().map(entry).collect()
}

/// Takes the jumps out. Gives the steps that can be reached in reading order, and the number of ways into each.
fn survey(plan: &mut Plan) -> (Vec<StepId>, Vec<usize>) {
    plan.entry = destination(plan, plan.entry);
    let (mut order, mut arrivals) = (Vec::new(), vec![0; plan.steps.len()]);
    let mut stack = vec![plan.entry];
    while let Some(id) = stack.pop() {
        arrivals[id] += 1;
        if arrivals[id] == 1 {
            order.push(id);
            let targets: Vec<_> = plan.steps[id].targets().into_iter().map(|target| *target).collect();
            let targets: Vec<_> = targets.into_iter().map(|target| destination(plan, target)).collect();
            plan.steps[id].targets().into_iter().zip(&targets).for_each(|(own, &target)| *own = target);
            stack.extend(targets.iter().rev());
        }
    }
    (order, arrivals)
}

fn destination(plan: &mut Plan, mut id: StepId) -> StepId {
    let mut passed = IndexSet::new();
    while let Step::Jump(next) = plan.steps[id] {
        if passed.insert(id) {
            id = next;
        } else {
            // A loop with nothing in it still goes round.
            plan.steps[id] =
                Step::Node { hint: "again".into(), fields: nodes::modifier("", &[], &[]), next: id };
        }
    }
    passed.into_iter().filter(|&jump| jump != id).for_each(|jump| plan.steps[jump] = Step::Jump(id));
    id
}

/// Makes one router of an `if` and its `else if`s, since each costs a step.
fn merge_routers(plan: &mut Plan, order: &[StepId], arrivals: &[usize]) {
    for &id in order {
        while let Step::Route { default, .. } = plan.steps[id]
            && default != id
            && arrivals[default] == 1
            && matches!(plan.steps[default], Step::Route { .. })
            && let Step::Route { cases: more, default: last, .. } =
                std::mem::replace(&mut plan.steps[default], Step::End)
            && let Step::Route { cases, default, .. } = &mut plan.steps[id]
        {
            cases.extend(more);
            *default = last;
        }
    }
}

fn document(mut plan: Plan, order: &[StepId]) -> Record {
    let mut ids = vec![String::from("END"); plan.steps.len()];
    for &id in order {
        if let Step::Route { hint, .. } | Step::Node { hint, .. } = &plan.steps[id] {
            ids[id] = plan.names.fresh(hint);
        }
    }
    let node = |&id: &StepId| match &plan.steps[id] {
        Step::Node { fields, next, .. } => Some(nodes::node(&ids[id], fields.clone(), Some(&ids[*next]))),
        Step::Route { cases, default, .. } => {
            let arms: Vec<_> =
                cases.iter().map(|(test, target)| (test.as_jinja(), ids[*target].as_str())).collect();
            let inputs = plan.names_of(cases.iter().flat_map(|(test, _)| &test.reads));
            Some(nodes::node(&ids[id], nodes::router(&arms, &ids[*default], &inputs), None))
        }
        _ => None,
    };
    let state = plan.slots.iter().filter_map(|slot| Some((&slot.name, variables::declared(slot)?)));
    let fields = [
        ("entry_point", ids[plan.entry].as_str().into()),
        ("state", Value::record(state)),
        ("nodes", Value::list(order.iter().filter_map(node).map(Value::from))),
    ];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}
