//! From the IR to the machine that runs.

use crate::check::Analysed;
use crate::ir::{Action, NodeId};
use crate::machine::{Definition, FORMAT, Machine, SiteName, State, StateId, Transition, VERSION};

/// A state has the number of its node, and a site and a variable keep theirs.
pub fn compile(analysed: &Analysed) -> Machine {
    let workflow = &analysed.workflow;
    let definition = Definition {
        format: FORMAT.into(),
        version: VERSION,
        name: workflow.name.clone(),
        habits: workflow.habits.clone(),
        variables: workflow.variables.clone(),
        sites: workflow
            .sites
            .iter()
            .map(|site| SiteName { id: site.id.clone(), title: site.title.clone() })
            .collect(),
        entry: state_id(workflow.entry),
        states: workflow.graph.node_indices().map(|node| state(analysed, node)).collect(),
        output: workflow.output.clone(),
    };
    definition.try_into().unwrap_or_else(|fault| panic!("a front end built a broken graph: {fault}"))
}

fn state_id(node: NodeId) -> StateId {
    StateId(node.index() as u32)
}

fn state(Analysed { workflow, facts }: &Analysed, id: NodeId) -> State {
    let node = &workflow.graph[id];
    let next = workflow.outgoing(id).map(|link| Transition {
        on: link.edge.exit,
        to: state_id(link.node),
        group: link.edge.group,
    });
    let action = match &node.action {
        Action::LastGuard { .. } if facts.is_proved_to_end(id) => Action::Assign(Vec::new()),
        action => action.clone(),
    };
    State {
        site: node.site,
        is_visit: node.is_visit,
        is_step: node.is_step,
        join: node.join,
        action,
        error: node.error,
        next: next.collect(),
    }
}
