//! The workflow under construction.

use super::outputs::Outputs;
use super::path::Step;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::Context;
use crate::frontend::dify::canvas::{Canvas, Card, CardId, Kind};
use crate::frontend::dify::fixes;
use crate::frontend::index::Offer;
use crate::frontend::tree;
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{
    Action, Exit, Expr, Join, Kinds, Need, Node, NodeId, Op, Site, SiteId, Statement, Value, VarId, Variable,
    Workflow,
};
use crate::source::Span;

const STEP_LIMIT: u64 = 500;

/// The head of a selector: a node, or one of the reserved names that follow the nodes in this order.
pub type Owner = usize;
const RESERVED: [&str; 4] = ["sys", "env", "conversation", "rag"];

pub struct Builder<'a> {
    pub canvas: &'a Canvas<'a>,
    pub context: &'a Context,
    pub workflow: Workflow,
    pub findings: Vec<Finding>,
    pub offers: Vec<Offer>,
    /// By [`Owner`].
    pub outputs: Vec<Outputs<'a>>,
    /// The node being lowered.
    pub current: CardId,
    /// The container inside which names are read.
    pub scope: Option<CardId>,
    /// The for-each or block that takes the nodes added.
    pub parent: Option<NodeId>,
    /// What the reads so far need; the next node added takes them.
    pub needs: Vec<Need>,
    pub reads: Vec<Reading<'a>>,
    /// Whether the node being lowered has read a secret.
    pub has_read_secret: bool,
    sites: Vec<Option<SiteId>>,
}

/// A read of a node's output.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub reader: CardId,
    pub source: CardId,
    /// The name of the source, as the reader has it.
    pub head: Step<'a>,
}

/// Where control enters and leaves a lowered node.
pub struct Lowered<'a> {
    pub first: NodeId,
    pub leaves: Leaves<'a>,
}

pub enum Leaves<'a> {
    /// By every edge, whatever its handle.
    Plain(NodeId),
    Routed(Vec<Route<'a>>),
}

pub struct Route<'a> {
    pub handle: &'a str,
    /// As the canvas shows it.
    pub name: String,
    pub span: Span,
    pub from: NodeId,
    pub exit: Exit,
}

impl Lowered<'_> {
    pub fn plain(first: NodeId, last: NodeId) -> Self {
        Self { first, leaves: Leaves::Plain(last) }
    }
}

impl<'a> Builder<'a> {
    pub fn new(canvas: &'a Canvas<'a>, context: &'a Context) -> Self {
        let name = canvas.root.at("app").at("name");
        let key = canvas.root.entry("workflow").map_or(Span::default(), |(key, _)| key.span());
        let mut workflow = Workflow::new(name.text(), key);
        workflow.habits.step_limit = Some(STEP_LIMIT);
        workflow.habits.drops_unknown_inputs = true;
        workflow.habits.turns_are_unlimited = true;
        workflow.is_incomplete = canvas.is_incomplete;
        let sites = canvas.cards.iter().map(|card| site(card).map(|site| workflow.add_site(site))).collect();
        let reserved = RESERVED.map(|_| Outputs::default());
        Self {
            canvas,
            context,
            workflow,
            findings: Vec::new(),
            offers: Vec::new(),
            outputs: canvas.cards.iter().map(Outputs::of).chain(reserved).collect(),
            current: 0,
            scope: None,
            parent: None,
            needs: Vec::new(),
            reads: Vec::new(),
            has_read_secret: false,
            sites,
        }
    }

    pub fn card(&self) -> &'a Card<'a> {
        &self.canvas.cards[self.current]
    }

    pub fn data(&self) -> tree::Node<'a> {
        self.card().data
    }

    /// The id of the node being lowered.
    pub fn span(&self) -> Span {
        self.card().entry.at("id").span()
    }

    /// A value's span or, where it is not written, the node's id.
    pub fn span_of(&self, value: tree::Node) -> Span {
        if value.kind() == tree::Kind::Absent || value.span().is_empty() { self.span() } else { value.span() }
    }

    pub fn owner(&self, head: &str) -> Option<Owner> {
        let reserved = RESERVED.iter().position(|name| *name == head);
        reserved.map(|place| self.canvas.cards.len() + place).or_else(|| self.canvas.find(head))
    }

    pub fn reserved(&self, head: &str) -> Owner {
        self.owner(head).expect("the name is reserved")
    }

    /// How a selector names an owner, and how its author does.
    pub fn names_of(&self, owner: Owner) -> (&'a str, &'a str) {
        match self.canvas.cards.get(owner) {
            Some(card) => (card.id, card.name()),
            None => [RESERVED[owner - self.canvas.cards.len()]; 2].into(),
        }
    }

    /// The variable that holds an output.
    pub fn variable(&mut self, owner: Owner, name: &'a str) -> VarId {
        let head = self.names_of(owner).1;
        let fallback = self.canvas.cards.get(owner).map(|card| card.entry.at("id"));
        let output = self.outputs[owner].by_name.entry(name).or_default();
        *output.variable.get_or_insert_with(|| {
            let span = output.declaration.or(fallback).map(tree::Node::span).unwrap_or_default();
            self.workflow.add_variable(Variable::new(format!("{head}.{name}"), span))
        })
    }

    /// The statement that writes an output of the node being lowered.
    pub fn set_output(&mut self, name: &'a str, value: Expr) -> Statement {
        Statement::Set(self.variable(self.current, name), value)
    }

    /// A variable for the plumbing of the node being lowered.
    pub fn temporary(&mut self, purpose: &str, initial: Value) -> VarId {
        let name = format!("{} ({purpose})", self.card().name());
        self.workflow.add_variable(Variable { initial, ..Variable::new(name, Span::default()) })
    }

    pub fn add(&mut self, action: Action) -> NodeId {
        let site = self.sites[self.current].or_else(|| self.sites[self.card().parent?]);
        let needs = std::mem::take(&mut self.needs);
        let node =
            Node { parent: self.parent, join: Join::All, needs, ..Node::new(action, site, self.span()) };
        self.workflow.add_node(node)
    }

    pub fn add_after(&mut self, from: NodeId, exit: Exit, action: Action) -> NodeId {
        let node = self.add(action);
        self.workflow.connect(from, exit, node);
        node
    }

    /// Lowers the node to these statements alone.
    pub fn just(&mut self, statements: Vec<Statement>) -> Lowered<'a> {
        let node = self.add(Action::Assign(statements));
        Lowered::plain(node, node)
    }

    /// Reports what goes wrong when the node runs, which is harmless if it never does.
    pub fn report(&mut self, finding: Finding) {
        let is_harmless = self.card().is_cut_off;
        let finding = if is_harmless { finding.severity(Severity::Note) } else { finding };
        self.findings.push(self.card().claim(finding));
    }

    /// Reports what keeps Dify from loading the workflow, whether or not the node would run.
    pub fn refuse(&mut self, finding: Finding) {
        self.findings.push(self.card().claim(finding));
    }

    /// Refuses a scalar that Dify needs as text, and that YAML reads as something else.
    pub fn require_text(&mut self, scalar: tree::Node) {
        if let Some(finding) = fixes::unquoted(scalar) {
            self.refuse(finding);
        }
    }

    /// Reports a key that the node cannot do without.
    pub fn report_lacking(&mut self, value: tree::Node, key: &str, help: &str) {
        let message = format!("`{}` has no `{key}`, so it fails", self.card().name());
        self.report(Finding::new(Rule::InvalidNode, self.span_of(value), message).help(help));
    }

    /// The meaning of the word under `key`, or `None` after a finding.
    pub fn choice<T: Copy>(&mut self, map: tree::Node, key: &str, known: &[(&str, T)]) -> Option<T> {
        let word = map.at(key);
        let found = known.iter().find(|(name, _)| *name == word.text()).map(|&(_, meaning)| meaning);
        if found.is_none() {
            let message = match word.text() {
                "" => format!("`{key}` is missing, so Dify refuses the node"),
                text => format!("`{key}` cannot be `{text}`, so Dify refuses the node"),
            };
            let finding = Finding::new(Rule::InvalidNode, self.span_of(word), message);
            let names = known.iter().map(|&(name, _)| name);
            self.refuse(fixes::suggest(finding, word.text(), names, |meant| word.replace(meant)));
        }
        found
    }
}

/// A start marker is no node to its author.
fn site(card: &Card) -> Option<Site> {
    (card.kind != Kind::Marker).then(|| Site {
        id: card.id.into(),
        has_id: true,
        title: card.title.map(String::from),
        kind: card.data.at("type").text().into(),
        span: card.entry.at("id").span(),
        extent: card.entry.span(),
    })
}

pub fn is(kinds: Kinds, value: &Expr) -> Expr {
    Expr::op(Op::Is(kinds), [value.clone()])
}

pub fn failure(message: String) -> Expr {
    Expr::op(Op::Fail, [Expr::constant(message)])
}

pub fn canvas_op(op: CanvasOp, value: Expr) -> Expr {
    Expr::op(op, [value])
}
