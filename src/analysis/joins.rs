//! Joins that wait for edges which never all arrive.
//!
//! One forward pass finds, for each node, the choices that a run must have made to start it. A join
//! whose edges need different choices at one branch never starts, nor does one that no pass reaches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Action, EdgeId, Exit, Join, Link, NodeId, Workflow};

/// A node remembers only its nearest choices, which keeps the pass linear. Forgetting one proves less.
const MOST_CHOICES: usize = 16;

/// A node that an edge reaches and that never starts. Joins that only wait for such a one are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stuck {
    pub node: NodeId,
    /// An edge that the node waits for in vain.
    pub awaited: EdgeId,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It and `rival` lie on different routes of `branch`.
    Exclusive { branch: NodeId, rival: EdgeId },
    /// Its source runs only after the node itself.
    Cycle,
    /// No edge leads to its source.
    Unreached,
}

/// For some branches, the exits (as bits) of which the run took one when it last passed there.
type Choices = Vec<(NodeId, u64)>;

/// Edges of which a join needs any one.
struct Slot {
    edge: EdgeId,
    arrived: Option<Choices>,
}

pub fn stuck(workflow: &Workflow) -> Vec<Stuck> {
    let graph = &workflow.graph;
    let mut slots = FxHashMap::<NodeId, Vec<Slot>>::default();
    let mut positions = FxHashMap::default();
    for node in graph.node_indices().filter(|&node| workflow.incoming(node).nth(1).is_some()) {
        for link in workflow.incoming(node) {
            let Some(key) = slot_key(workflow, node, &link) else { continue };
            let own = slots.entry(node).or_default();
            positions.entry((node, key)).or_insert_with(|| {
                own.push(Slot { edge: link.id, arrived: None });
                own.len() - 1
            });
        }
    }
    if slots.values().all(|slots| slots.len() < 2) {
        return Vec::new();
    }
    let mut pass = Pass { workflow, slots, positions, started: vec![None; graph.node_count()] };
    let reachable = pass.run();
    pass.causes(&reachable)
}

fn slot_key(workflow: &Workflow, target: NodeId, link: &Link) -> Option<u32> {
    match workflow.graph[target].join {
        Join::Any => link.edge.group,
        Join::All => Some(link.id.index() as u32),
    }
}

struct Pass<'a> {
    workflow: &'a Workflow,
    slots: FxHashMap<NodeId, Vec<Slot>>,
    positions: FxHashMap<(NodeId, u32), usize>,
    started: Vec<Option<Choices>>,
}

impl Pass<'_> {
    /// Gives the nodes that edges lead to, whether or not they start.
    fn run(&mut self) -> FxHashSet<NodeId> {
        let Self { workflow, .. } = *self;
        let graph = &workflow.graph;
        let mut order: Vec<_> = DfsPostOrder::new(graph, workflow.entry).iter(graph).collect();
        order.reverse();
        let mut rank = vec![0; graph.node_count()];
        order.iter().enumerate().for_each(|(at, node)| rank[node.index()] = at);
        let repeated = repeated(workflow, &order);
        self.started[workflow.entry.index()] = Some(Choices::new());
        let mut queue = BinaryHeap::from([Reverse(0)]);
        let mut is_queued = vec![false; graph.node_count()];
        while let Some(Reverse(at)) = queue.pop() {
            let node = order[at];
            is_queued[node.index()] = false;
            if let Some(Ok(choices)) = self.slots.get(&node).and_then(|slots| self.together(node, slots)) {
                widen(&mut self.started[node.index()], choices);
            }
            let Some(own) = self.started[node.index()].clone() else { continue };
            let chooses = matches!(graph[node].action, Action::Branch(_)) && !repeated.contains(&node);
            for link in workflow.outgoing(node) {
                let mut choices: Choices = own.iter().filter(|choice| choice.0 != node).copied().collect();
                choices.extend(bit(link.edge.exit).filter(|_| chooses).map(|bit| (node, bit)));
                if widen(self.destination(&link), choices)
                    && !std::mem::replace(&mut is_queued[link.node.index()], true)
                {
                    queue.push(Reverse(rank[link.node.index()]));
                }
            }
        }
        order.into_iter().collect()
    }

    fn destination(&mut self, link: &Link) -> &mut Option<Choices> {
        let key = slot_key(self.workflow, link.node, link);
        match (key.and_then(|key| self.positions.get(&(link.node, key))), self.slots.get_mut(&link.node)) {
            (Some(&position), Some(slots)) => &mut slots[position].arrived,
            _ => &mut self.started[link.node.index()],
        }
    }

    /// What a run has chosen once every slot has had an edge, or why none can. `None` while one has had none.
    fn together(&self, node: NodeId, slots: &[Slot]) -> Option<Result<Choices, Stuck>> {
        let arrived: Vec<_> = slots.iter().map(|slot| slot.arrived.as_ref()).collect::<Option<_>>()?;
        // A skipped edge counts as arrived there, so routes that exclude each other do no harm.
        if self.workflow.graph[node].join == Join::All {
            return Some(Ok(Choices::new()));
        }
        let mut all = indexmap::IndexMap::<_, _, rustc_hash::FxBuildHasher>::default();
        for (slot, choices) in slots.iter().zip(arrived) {
            for &(branch, exits) in choices {
                let (common, awaited) = all.entry(branch).or_insert((exits, slot.edge));
                *common &= exits;
                if *common == 0 {
                    let cause = Cause::Exclusive { branch, rival: slot.edge };
                    return Some(Err(Stuck { node, awaited: *awaited, cause }));
                }
            }
        }
        Some(Ok(all.into_iter().map(|(branch, (exits, _))| (branch, exits)).collect()))
    }

    fn causes(&self, reachable: &FxHashSet<NodeId>) -> Vec<Stuck> {
        let graph = &self.workflow.graph;
        let waits = |(node, slots): &(&NodeId, &Vec<Slot>)| {
            self.started[node.index()].is_none() && slots.iter().any(|slot| slot.arrived.is_some())
        };
        let mut waiting: Vec<_> = self.slots.iter().filter(waits).collect();
        if waiting.is_empty() {
            return Vec::new();
        }
        waiting.sort_by_key(|&(node, _)| node);
        let mut component = vec![0; graph.node_count()];
        for (number, members) in kosaraju_scc(graph).iter().enumerate() {
            members.iter().for_each(|node| component[node.index()] = number);
        }
        let explain = |node: NodeId, slot: &Slot| {
            let (source, _) = graph.edge_endpoints(slot.edge).filter(|_| slot.arrived.is_none())?;
            let cause = match reachable.contains(&source) {
                false => Cause::Unreached,
                true => (component[source.index()] == component[node.index()]).then_some(Cause::Cycle)?,
            };
            Some(Stuck { node, awaited: slot.edge, cause })
        };
        let cause = |(&node, slots): (&NodeId, &Vec<Slot>)| match self.together(node, slots) {
            Some(together) => together.err(),
            None => slots.iter().find_map(|slot| explain(node, slot)),
        };
        waiting.into_iter().filter_map(cause).collect()
    }
}

fn bit(exit: Exit) -> Option<u64> {
    match exit {
        Exit::Next => Some(1),
        Exit::Case(case) => 2u64.checked_shl(case).filter(|&bit| bit != 0),
        Exit::Error | Exit::Body => None,
    }
}

/// Keeps what holds on the known ways and on one more. Tells whether that is news.
fn widen(known: &mut Option<Choices>, mut more: Choices) -> bool {
    let Some(known) = known else {
        more.drain(..more.len().saturating_sub(MOST_CHOICES));
        *known = Some(more);
        return true;
    };
    let mut changed = false;
    known.retain_mut(|(branch, exits)| {
        let other = more.iter().find(|choice| choice.0 == *branch).map(|choice| choice.1);
        changed |= other.is_none_or(|other| other & !*exits != 0);
        *exits |= other.unwrap_or(0);
        other.is_some()
    });
    changed
}

/// The nodes that forked control may pass more than once, and so leave by several exits.
fn repeated(workflow: &Workflow, nodes: &[NodeId]) -> FxHashSet<NodeId> {
    let onward = |node| workflow.outgoing(node).filter(|link| link.edge.exit != Exit::Body);
    let spread = |mut stack: Vec<NodeId>| {
        let mut reached: FxHashSet<_> = stack.iter().copied().collect();
        while let Some(node) = stack.pop() {
            stack.extend(onward(node).map(|link| link.node).filter(|&next| reached.insert(next)));
        }
        reached
    };
    let mut prongs = Vec::new();
    for &node in nodes {
        let mut firsts = FxHashMap::default();
        for link in workflow.outgoing(node) {
            prongs.extend(
                firsts.insert(link.edge.exit, link.node).into_iter().flat_map(|other| [other, link.node]),
            );
        }
    }
    let merges = |&node: &NodeId| {
        let keys: Vec<_> = workflow.incoming(node).map(|link| slot_key(workflow, node, &link)).collect();
        keys.len() > 1 && (keys.contains(&None) || keys.iter().collect::<FxHashSet<_>>().len() < keys.len())
    };
    spread(spread(prongs).into_iter().filter(merges).collect())
}
