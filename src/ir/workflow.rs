//! A whole workflow: its graph, its variables and how the platform runs it.

use petgraph::Direction;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::value::exact;
use super::{Action, Edge, Exit, Expr, Node, Type, Value, is_default};
use crate::diagnostic::{Finding, Fix, Rule};
use crate::source::Span;

pub type NodeId = NodeIndex;
pub type EdgeId = EdgeIndex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct VarId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct SiteId(pub u32);

#[derive(Clone, Debug)]
pub struct Workflow {
    pub name: String,
    /// Where findings about the whole workflow go.
    pub span: Span,
    pub graph: DiGraph<Node, Edge>,
    pub entry: NodeId,
    pub variables: Vec<Variable>,
    pub sites: Vec<Site>,
    /// The loops that the author wrote as loops. Any other cycle is found from the graph.
    pub loops: Vec<WrittenLoop>,
    /// The run's result, evaluated when it ends or pauses.
    pub output: Expr,
    pub habits: Habits,
    /// What figures about it rest on, such as the documented meaning of a form that the platform breaks.
    pub assumptions: Vec<String>,
    /// Whether a part was too broken to lower, so that edges may be missing. Then no node is called
    /// unreachable, no route dead and no loop endless.
    pub is_incomplete: bool,
}

/// A node or statement as its author knows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    /// The id as written. A statement, which has none, is named for what it does.
    pub id: String,
    /// Whether `id` is one that the author wrote.
    pub has_id: bool,
    /// Its name on the canvas.
    pub title: Option<String>,
    /// What it is, in the platform's word: `router`, `if-else`, `for`.
    pub kind: String,
    /// Its id or first words.
    pub span: Span,
    /// All of it.
    pub extent: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Variable {
    /// As the author would write it, since findings and cost formulas show it.
    pub name: String,
    /// Whether it is part of the state that a run reports, and that a `Spread` writes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_declared: bool,
    #[serde(default, skip_serializing_if = "is_default", with = "exact")]
    #[schemars(with = "Value", !default)]
    pub initial: Value,
    /// Present if a caller may give it a value, under its name, in place of `initial`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<Input>,
    /// Whether its text must be kept out of all that a run prints or records.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_secret: bool,
    /// Its declaration; empty for plumbing, which findings never name.
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Input {
    /// A value that this type does not admit stops the run before its first step.
    pub ty: Type,
    pub required: bool,
    /// The type that the author declared, where the platform does not enforce it. Bounds take a
    /// caller to keep to it.
    #[serde(skip)]
    pub declared: Option<Type>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrittenLoop {
    /// The loop's keyword or id.
    pub span: Span,
    /// Starts once in each round, before anything else of the body.
    pub round: NodeId,
    /// An edit that gives the loop a cap.
    pub add_cap: Option<Fix>,
}

/// How the platform runs any workflow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Habits {
    /// The most steps that a run may take: the file's own limit, else the platform's.
    pub step_limit: Option<u64>,
    /// The run's result where it stops at that limit, with `{limit}` standing for the number.
    pub step_limit_notice: Option<String>,
    /// Whether steps count from zero after a person answers.
    pub steps_restart_after_pause: bool,
    /// How many steps beyond the limit a run then has.
    pub extra_steps_after_pause: u64,
    /// Whether each item of a for-each counts its own steps.
    pub steps_count_per_item: bool,
    /// Whether a model with no limit on its turns has none from the step limit either. Only costs
    /// heed this; a run still stops such a model.
    pub turns_are_unlimited: bool,
    /// Whether forked control takes turns, step by step, so that calls never overlap.
    pub takes_turns: bool,
    /// Whether an input that names no variable is dropped, not refused.
    pub drops_unknown_inputs: bool,
    /// Whether an input that is null or empty text, list or record leaves the initial value, if there is one.
    pub empty_input_is_absent: bool,
}

/// An edge, with the node at its other end.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub id: EdgeId,
    pub edge: &'a Edge,
    pub node: NodeId,
}

impl VarId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl SiteId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Variable {
    /// Whether the author knows of it.
    pub fn is_named(&self) -> bool {
        !self.span.is_empty()
    }

    /// Unset at first, and out of a caller's reach and a run's report.
    pub fn new(name: impl Into<String>, span: Span) -> Self {
        Self {
            name: name.into(),
            is_declared: false,
            initial: Value::Unset,
            input: None,
            is_secret: false,
            span,
        }
    }
}

impl Site {
    /// A finding at `span` that names this site as its node.
    pub fn finding(&self, rule: Rule, span: Span, message: impl Into<String>) -> Finding {
        let finding = Finding::new(rule, span, message);
        if self.has_id { finding.node(&self.id, self.title.as_deref()) } else { finding }
    }

    /// What its author calls it.
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.id)
    }
}

impl Workflow {
    /// A workflow of just an `entry` that does nothing.
    pub fn new(name: impl Into<String>, span: Span) -> Self {
        let mut graph = DiGraph::new();
        let entry = graph.add_node(Node::new(Action::Assign(Vec::new()), None, span));
        Self {
            name: name.into(),
            span,
            graph,
            entry,
            variables: Vec::new(),
            sites: Vec::new(),
            loops: Vec::new(),
            output: Expr::constant(Value::Null),
            habits: Habits::default(),
            assumptions: Vec::new(),
            is_incomplete: false,
        }
    }

    pub fn add_variable(&mut self, variable: Variable) -> VarId {
        self.variables.push(variable);
        VarId(self.variables.len() as u32 - 1)
    }

    /// A variable for plumbing.
    pub fn add_temporary(&mut self, name: impl Into<String>) -> VarId {
        self.add_variable(Variable::new(name, Span::default()))
    }

    pub fn add_site(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        SiteId(self.sites.len() as u32 - 1)
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.graph.add_node(node)
    }

    /// Both ends have the same parent, unless the exit is `Exit::Body`.
    pub fn connect(&mut self, from: NodeId, edge: impl Into<Edge>, to: NodeId) -> EdgeId {
        self.graph.add_edge(from, to, edge.into())
    }

    pub fn variable(&self, variable: VarId) -> &Variable {
        &self.variables[variable.index()]
    }

    pub fn site_of(&self, node: NodeId) -> Option<&Site> {
        self.graph[node].site.map(|site| &self.sites[site.index()])
    }

    /// A finding at `span` that names the site of `node`.
    pub fn finding(&self, node: NodeId, rule: Rule, span: Span, message: impl Into<String>) -> Finding {
        match self.site_of(node) {
            Some(site) => site.finding(rule, span, message),
            None => Finding::new(rule, span, message),
        }
    }

    /// The edges out of a node, in the order in which they were added.
    pub fn outgoing(&self, node: NodeId) -> impl Iterator<Item = Link<'_>> {
        let links = self.graph.edges(node).map(|edge| Link {
            id: edge.id(),
            edge: edge.weight(),
            node: edge.target(),
        });
        links.collect::<SmallVec<[_; 4]>>().into_iter().rev()
    }

    /// The edges into a node, in no set order.
    pub fn incoming(&self, node: NodeId) -> impl Iterator<Item = Link<'_>> {
        let edges = self.graph.edges_directed(node, Direction::Incoming);
        edges.map(|edge| Link { id: edge.id(), edge: edge.weight(), node: edge.source() })
    }

    pub fn targets(&self, node: NodeId, exit: Exit) -> impl Iterator<Item = NodeId> {
        self.outgoing(node).filter(move |link| link.edge.exit == exit).map(|link| link.node)
    }
}
