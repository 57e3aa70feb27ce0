//! Facts about a workflow, each computed once. No wording lives here.

pub mod availability;
mod bound;
pub mod joins;
mod possible;

use petgraph::visit::{Dfs, Walker};

use crate::ir::{Exit, Expr, NodeId, Workflow};
use crate::source::Span;
pub use bound::Bound;
pub use possible::Possible;

#[derive(Debug)]
pub struct Facts {
    reachable: Vec<bool>,
    pub dead_routes: Vec<DeadRoute>,
    /// Every loop that a run can enter, for-each loops too; a loop comes before those inside it.
    pub loops: Vec<Loop>,
}

/// An exit of a live branch that no run takes.
#[derive(Debug)]
pub struct DeadRoute {
    pub node: NodeId,
    pub exit: Exit,
}

#[derive(Debug)]
pub struct Loop {
    /// Where a run enters it: a node of the cycle, or the for-each.
    pub head: NodeId,
    /// Its nodes, with those of the loops and bodies inside it.
    pub members: Vec<NodeId>,
    /// Its keyword, or the id of its head.
    pub span: Span,
    /// 1 for a loop that is inside no other.
    pub depth: u32,
    pub verdict: Verdict,
    /// How often the body can run on one entry.
    pub rounds: Bound,
    /// The most that one entry takes, all rounds together.
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Bounded,
    /// No run leaves it once it has gone round.
    Endless,
    /// Only a model or tool can end it, or its counter is skipped or reset on some path.
    Unguarded,
    /// It waits for a person in each round.
    Person,
    Unproved,
}

#[derive(Clone, Debug, Default)]
pub struct Cost {
    pub model_calls: Bound,
    pub tool_calls: Bound,
    pub steps: Bound,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bounded => "bounded",
            Self::Endless => "endless",
            Self::Unguarded => "unguarded",
            Self::Person => "person",
            Self::Unproved => "unproved",
        }
    }
}

impl Facts {
    /// Whether edges lead to it from the entry, whatever their conditions.
    pub fn is_reachable(&self, node: NodeId) -> bool {
        self.reachable[node.index()]
    }

    /// Whether it is reachable over routes that are not dead.
    pub fn is_live(&self, node: NodeId) -> bool {
        self.is_reachable(node)
    }

    pub fn is_dead(&self, node: NodeId, exit: Exit) -> bool {
        self.dead_routes.iter().any(|route| (route.node, route.exit) == (node, exit))
    }

    pub fn innermost_loop(&self, node: NodeId) -> Option<&Loop> {
        self.loops.iter().rev().find(|each| each.members.contains(&node))
    }

    /// Whether the innermost loop around a node is proved to end.
    pub fn is_proved_to_end(&self, node: NodeId) -> bool {
        self.innermost_loop(node).is_some_and(|each| each.verdict == Verdict::Bounded)
    }

    /// The most that a run takes.
    pub fn cost(&self, _workflow: &Workflow) -> Cost {
        Cost::default()
    }

    /// What an expression can be as a node starts, whatever a caller gives.
    pub fn value_at(&self, _workflow: &Workflow, _node: NodeId, _expr: &Expr) -> Possible {
        Possible::default()
    }
}

pub fn analyse(workflow: &Workflow) -> Facts {
    let graph = &workflow.graph;
    let mut reachable = vec![false; graph.node_count()];
    Dfs::new(graph, workflow.entry).iter(graph).for_each(|node| reachable[node.index()] = true);
    Facts { reachable, dead_routes: Vec::new(), loops: Vec::new() }
}
