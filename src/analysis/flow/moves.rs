//! Where control can go from each node.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Move, STOP};
use crate::ir::{Action, Exit, Link, NodeId, Workflow};

/// The moves between places. Node `n` is place `n`, its seam follows all nodes, and the last place
/// is the start.
pub struct Unordered<'a> {
    workflow: &'a Workflow,
    /// For each node and then for the workflow, whether control forks directly inside it.
    forks: Vec<bool>,
    moves: Vec<Move>,
    outgoing: Vec<Range<usize>>,
}

impl<'a> Unordered<'a> {
    pub fn new(workflow: &'a Workflow, stuck: &FxHashSet<NodeId>) -> Self {
        let nodes = workflow.graph.node_count();
        let mut this =
            Self { workflow, forks: vec![false; nodes + 1], moves: Vec::new(), outgoing: Vec::new() };
        let links: Vec<_> = workflow.graph.node_indices().map(|node| links(workflow, node)).collect();
        for (node, links) in workflow.graph.node_indices().zip(&links) {
            // A block is over when its thread is held at a join, just as when all its threads have ended.
            if let Some(parent) = workflow.graph[node].parent {
                this.forks[parent.index()] |=
                    stuck.contains(&node) || links.iter().any(|link| link.edge.group.is_some());
            }
            for pair in links.windows(2).filter(|pair| pair[0].edge.exit == pair[1].edge.exit) {
                let inside =
                    if pair[0].edge.exit == Exit::Body { Some(node) } else { workflow.graph[node].parent };
                this.forks[inside.map_or(nodes, NodeId::index)] = true;
            }
        }
        for place in 0..this.len() {
            let first = this.moves.len();
            this.add_moves(place, &links);
            this.outgoing.push(first..this.moves.len());
        }
        this.moves
            .iter_mut()
            .filter(|each| each.to < nodes && stuck.contains(&NodeId::new(each.to)))
            .for_each(|each| each.to = STOP);
        this
    }

    pub fn len(&self) -> usize {
        2 * self.workflow.graph.node_count() + 1
    }

    pub fn start(&self) -> usize {
        self.len() - 1
    }

    pub fn moves(&self, place: usize) -> &[Move] {
        &self.moves[self.outgoing[place].clone()]
    }

    /// The node of a place, and whether the place is a seam.
    pub fn node(&self, place: usize) -> (NodeId, bool) {
        let nodes = self.workflow.graph.node_count();
        if place == self.start() {
            (self.workflow.entry, true)
        } else {
            (NodeId::new(place % nodes), place >= nodes)
        }
    }

    pub fn forks(&self, container: Option<NodeId>) -> bool {
        self.forks[container.map_or(self.forks.len() - 1, NodeId::index)]
    }

    /// The start of the scope that a place runs.
    pub fn body(&self, place: usize) -> Option<usize> {
        let (node, is_seam) = self.node(place);
        let has_body = matches!(self.workflow.graph[node].action, Action::ForEach(_) | Action::Block);
        (has_body && !is_seam && !self.is_open(node)).then(|| self.seam(node))
    }

    fn seam(&self, node: NodeId) -> usize {
        self.workflow.graph.node_count() + node.index()
    }

    /// Whether it is a block whose body can stand in its place.
    fn is_open(&self, node: NodeId) -> bool {
        matches!(self.workflow.graph[node].action, Action::Block) && !self.forks(Some(node))
    }

    fn open_parent(&self, node: NodeId) -> Option<NodeId> {
        self.workflow.graph[node].parent.filter(|&parent| self.is_open(parent))
    }

    fn add_moves(&mut self, place: usize, links: &[Links]) {
        let (node, is_seam) = self.node(place);
        let (own, action) = (&links[node.index()], &self.workflow.graph[node].action);
        let end = self.open_parent(node).map_or(STOP, |parent| self.seam(parent));
        match action {
            _ if place == self.start() => self.add(Exit::Next, node.index()),
            Action::Block if self.is_open(node) && is_seam => self.follow(own, Exit::Next, end),
            Action::Block if self.is_open(node) => self.follow(own, Exit::Body, self.seam(node)),
            Action::Block | Action::ForEach(_) if is_seam => self.follow(own, Exit::Body, STOP),
            _ if is_seam => {}
            Action::Fail(_) => self.follow(self.handler(node, links), Exit::Error, STOP),
            _ => {
                if let Some(body) = self.body(place) {
                    self.add(Exit::Body, body);
                }
                if let Action::Branch(cases) = action {
                    (0..cases.len() as u32).for_each(|case| self.follow(own, Exit::Case(case), end));
                }
                self.follow(own, Exit::Next, end);
                let handler = self.handler(node, links);
                let can_fail =
                    !matches!(action, Action::End | Action::Wait { .. } | Action::LastGuard { .. });
                if can_fail && !handler.is_empty() {
                    self.follow(handler, Exit::Error, STOP);
                }
            }
        }
    }

    /// The edges that a failure takes: the node's own, or those of a block around it.
    fn handler<'l, 'w>(&self, node: NodeId, links: &'l [Links<'w>]) -> &'l [Link<'w>] {
        let around = std::iter::successors(Some(node), |&node| self.open_parent(node));
        around
            .map(|node| of_exit(&links[node.index()], Exit::Error))
            .find(|found| !found.is_empty())
            .unwrap_or(&[])
    }

    fn follow(&mut self, links: &[Link], exit: Exit, otherwise: usize) {
        let links = of_exit(links, exit);
        if links.is_empty() {
            self.add(exit, otherwise);
        }
        for link in links.iter().filter(|link| !link.edge.is_assumed_away) {
            self.moves.push(Move {
                from: 0,
                to: link.node.index(),
                exit,
                edge: Some(link.id),
                is_absorbed: false,
            });
        }
    }

    fn add(&mut self, exit: Exit, to: usize) {
        self.moves.push(Move { from: 0, to, exit, edge: None, is_absorbed: false });
    }
}

type Links<'w> = smallvec::SmallVec<[Link<'w>; 2]>;

fn rank(exit: Exit) -> (u8, u32) {
    match exit {
        Exit::Body => (0, 0),
        Exit::Case(case) => (1, case),
        Exit::Next => (2, 0),
        Exit::Error => (3, 0),
    }
}

/// A node's edges, by exit.
fn links(workflow: &Workflow, node: NodeId) -> Links<'_> {
    let mut links: Links = workflow.outgoing(node).collect();
    links.sort_by_key(|link| rank(link.edge.exit));
    links
}

fn of_exit<'l, 'w>(links: &'l [Link<'w>], exit: Exit) -> &'l [Link<'w>] {
    let rest = &links[links.partition_point(|link| rank(link.edge.exit) < rank(exit))..];
    &rest[..rest.partition_point(|link| link.edge.exit == exit)]
}
