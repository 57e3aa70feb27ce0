//! What comes before what, on the first pass through each cycle.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, EdgeRef, Reversed, Walker};
use rustc_hash::FxHashSet;

use crate::ir::{Exit, NodeId, Workflow};

/// The start or the end of a node. A body runs between those of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment(NodeIndex);

pub struct Order {
    moments: DiGraph<(), ()>,
    /// The moments that edges lead to, each after all before it.
    sorted: Vec<NodeIndex>,
    places: Vec<Option<usize>>,
    in_cycle: Vec<bool>,
    leads_to_live_part: Vec<bool>,
}

impl Moment {
    pub fn start(node: NodeId) -> Self {
        Self(NodeIndex::new(node.index() * 2))
    }

    pub fn end(node: NodeId) -> Self {
        Self(NodeIndex::new(node.index() * 2 + 1))
    }

    pub fn node(self) -> NodeId {
        NodeId::new(self.0.index() / 2)
    }
}

impl Order {
    pub fn of(workflow: &Workflow) -> Self {
        let moments = moments(workflow);
        let mut sorted: Vec<_> =
            DfsPostOrder::new(&moments, Moment::start(workflow.entry).0).iter(&moments).collect();
        sorted.reverse();
        let mut places = vec![None; moments.node_count()];
        sorted.iter().enumerate().for_each(|(place, moment)| places[moment.index()] = Some(place));
        let mut in_cycle = vec![false; places.len()];
        if moments
            .raw_edges()
            .iter()
            .any(|edge| places[edge.target().index()] < places[edge.source().index()])
        {
            let cycles = kosaraju_scc(&moments).into_iter().filter(|component| component.len() > 1);
            cycles.flatten().for_each(|moment| in_cycle[moment.index()] = true);
        }
        let mut leads_to_live_part = vec![sorted.len() == places.len(); places.len()];
        if sorted.len() < places.len() {
            let mut search = Dfs::empty(&moments);
            search.stack.clone_from(&sorted);
            search.iter(Reversed(&moments)).for_each(|moment| leads_to_live_part[moment.index()] = true);
        }
        Self { moments, sorted, places, in_cycle, leads_to_live_part }
    }

    /// The nodes that edges lead to, each after all before it.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.sorted.iter().filter(|moment| moment.index() % 2 == 0).map(|&moment| Moment(moment).node())
    }

    pub fn is_in_cycle(&self, moment: Moment) -> bool {
        self.in_cycle[moment.0.index()]
    }

    pub fn leads_to_live_part(&self, node: NodeId) -> bool {
        self.leads_to_live_part[Moment::start(node).0.index()]
    }

    /// Whether an edge between these nodes closes a cycle.
    pub fn goes_back(&self, from: NodeId, to: NodeId) -> bool {
        self.place(Moment::start(to)) <= self.place(Moment::start(from))
    }

    /// The pairs in which a path leads from the first to the second.
    ///
    /// One pass answers for 128 first moments, and goes only as far as their second moments.
    pub fn that_precede(&self, pairs: impl Iterator<Item = (Moment, Moment)>) -> FxHashSet<(Moment, Moment)> {
        let placed = pairs.filter_map(|(first, second)| Some((self.place(first)?, self.place(second)?)));
        let mut pairs: Vec<_> = placed.filter(|(first, second)| first < second).collect();
        pairs.sort_unstable();
        let by_first: Vec<_> = pairs.chunk_by(|left, right| left.0 == right.0).collect();
        let mut found = FxHashSet::default();
        for batch in by_first.chunks(u128::BITS as usize) {
            let from = batch[0][0].0;
            let to = batch.iter().map(|pairs| pairs[pairs.len() - 1].1).max().unwrap_or(from);
            let mut reached_by = vec![0_u128; to - from + 1];
            batch.iter().enumerate().for_each(|(bit, pairs)| reached_by[pairs[0].0 - from] = 1 << bit);
            for place in from..to {
                let next =
                    self.moments.neighbors(self.sorted[place]).filter_map(|next| self.place(Moment(next)));
                for next in next.filter(|next| (place + 1..=to).contains(next)) {
                    reached_by[next - from] |= reached_by[place - from];
                }
            }
            for (bit, pairs) in batch.iter().enumerate() {
                let joined = pairs.iter().filter(|(_, second)| reached_by[second - from] >> bit & 1 == 1);
                found.extend(
                    joined.map(|&(first, second)| (Moment(self.sorted[first]), Moment(self.sorted[second]))),
                );
            }
        }
        found
    }

    fn place(&self, moment: Moment) -> Option<usize> {
        self.places[moment.0.index()]
    }
}

fn moments(workflow: &Workflow) -> DiGraph<(), ()> {
    let graph = &workflow.graph;
    let within = graph.node_indices().map(|node| (Moment::start(node), Moment::end(node)));
    let outwards =
        graph.node_indices().filter_map(|node| Some((Moment::end(node), Moment::end(graph[node].parent?))));
    let between = graph.edge_references().map(|edge| {
        let from = if edge.weight().exit == Exit::Body { Moment::start } else { Moment::end };
        (from(edge.source()), Moment::start(edge.target()))
    });
    let mut moments =
        DiGraph::with_capacity(graph.node_count() * 2, graph.node_count() * 2 + graph.edge_count());
    moments.extend_with_edges(within.chain(outwards).chain(between).map(|(from, to)| (from.0, to.0)));
    moments
}
