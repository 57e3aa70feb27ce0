//! Sequential Agents, which Flowise compiles to a LangGraph graph.

mod graph;
mod nodes;
mod prompt;
mod routes;
mod state;
mod state_code;
mod table;
mod updates;
mod wiring;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::builder::{Builder, Chain};
use super::inputs;
use crate::ir::{Edge, Exit, WrittenLoop};
use graph::{Graph, Link, Role};
use state::State;

/// LangGraph's limit of 25 counts the input as a step.
const STEP_LIMIT: u64 = 24;

pub fn lower(builder: &mut Builder) {
    let graph = Graph::of(builder.canvas);
    let mut state = State::declare(builder, &graph);
    wiring::check(builder, &graph, &state);
    let mut links = Vec::new();
    let mut chains = vec![None; graph.roles.len()];
    for (card, role) in graph.roles.iter().enumerate().filter_map(|(card, role)| Some((card, (*role)?))) {
        builder.begin(card);
        inputs::check(builder);
        graph.index(builder);
        links.extend(match role {
            Role::Start => nodes::start(builder, &graph, &state),
            Role::Worker => nodes::work(builder, &graph, &mut state),
            Role::Condition => routes::lower(builder, &graph, &mut state),
            Role::End | Role::Loop => Vec::new(),
        });
        let chain = builder.end();
        let first = &mut builder.workflow.graph[chain.first];
        (first.is_step, first.is_visit) =
            (role == Role::Worker, matches!(role, Role::Worker | Role::Condition));
        chains[card] = Some(chain);
    }
    connect(builder, &graph, links, &chains);
    share_steps(builder, &graph, &chains);
    builder.workflow.output = state.reply.into();
    builder.workflow.habits.step_limit = Some(STEP_LIMIT);
    builder.workflow.habits.turns_are_unlimited = true;
}

fn connect(builder: &mut Builder, graph: &Graph, links: Vec<Link>, chains: &[Option<Chain>]) {
    let (workflow, cards) = (&mut builder.workflow, &builder.canvas.cards);
    for Link { from, edge, to } in links {
        if let Some(to) = chains[to] {
            workflow.connect(from, edge, to.first);
        }
    }
    if let Some(start) = graph.start.and_then(|start| chains[start]) {
        workflow.connect(workflow.entry, Exit::Next, start.first);
    }
    for (card, own) in chains.iter().enumerate() {
        let Some((own, target)) = own.zip(graph.jump(card).and_then(|target| chains[target])) else {
            continue;
        };
        workflow.connect(
            own.last,
            Edge::new(Exit::Next, cards[card].input("loopToName").inner_span()),
            target.first,
        );
        workflow.loops.push(WrittenLoop { span: cards[card].span(), round: target.first, add_cap: None });
    }
}

/// Parallel nodes run in one step, so of those equally far from a fork only the first counts.
fn share_steps(builder: &mut Builder, graph: &Graph, chains: &[Option<Chain>]) {
    let workers = |card: usize| graph.next[card].iter().copied().filter(|&next| graph.is_plain_worker(next));
    let mut seen = FxHashSet::default();
    for fork in (0..chains.len())
        .filter(|&card| graph.roles[card] != Some(Role::Condition) && workers(card).nth(1).is_some())
    {
        let mut queue = VecDeque::from([(fork, 0)]);
        let mut counted = 0;
        while let Some((card, depth)) = queue.pop_front() {
            for next in workers(card).filter(|&next| graph.before[next].len() == 1 && seen.insert(next)) {
                let is_first = std::mem::replace(&mut counted, depth + 1) <= depth;
                if let Some(chain) = chains[next] {
                    builder.workflow.graph[chain.first].is_step = is_first;
                }
                queue.push_back((next, depth + 1));
            }
        }
    }
}
