//! What both dialects build with: a chain of IR nodes for each card.

use super::canvas::{Canvas, Card};
use super::names::Names;
use crate::diagnostic::{Finding, Rule};
use crate::frontend::copies::Copies;
use crate::frontend::tree::{self, Tree};
use crate::frontend::{Context, Document};
use crate::ir::{
    Action, Call, Exit, Expr, Input, Kinds, Node, NodeId, Site, SiteId, Statement, Type, Value, VarId,
    Variable, Workflow,
};
use crate::source::Span;

pub struct Builder<'a> {
    pub canvas: &'a Canvas<'a>,
    pub context: &'a Context,
    pub workflow: Workflow,
    pub findings: Vec<Finding>,
    pub names: Names,
    pub question: VarId,
    /// The position of the card being lowered.
    pub current: usize,
    copies: Copies,
    site: Option<SiteId>,
    chain: Option<Chain>,
}

/// The IR nodes of one card.
#[derive(Clone, Copy)]
pub struct Chain {
    pub first: NodeId,
    pub last: NodeId,
}

impl<'a> Builder<'a> {
    pub fn new(name: &str, canvas: &'a Canvas<'a>, context: &'a Context) -> Self {
        let start = canvas.of_kind("startAgentflow").chain(canvas.of_kind("seqStart")).next();
        let span = canvas.cards[start.unwrap_or(0)].span();
        let mut workflow = Workflow::new(name, span);
        workflow.habits.takes_turns = true;
        let question = workflow.add_variable(input("question", Type::Str, "".into(), span));
        let names = Names::new(canvas, context.wants_index);
        Self {
            canvas,
            context,
            workflow,
            findings: Vec::new(),
            names,
            question,
            current: 0,
            copies: Copies::default(),
            site: None,
            chain: None,
        }
    }

    pub fn finish(self, document: &mut Document) {
        document.workflows.push(self.workflow);
        document.findings.extend(self.findings);
        self.names.finish(&mut document.index);
    }

    pub fn card(&self) -> &'a Card<'a> {
        &self.canvas.cards[self.current]
    }

    /// Reports a fault of the card being lowered.
    pub fn report(&mut self, finding: Finding) {
        let card = self.card();
        self.findings.push(finding.node(card.id, card.title));
    }

    /// Whether this card may list so many more keys of the state. If not, the file is refused.
    pub fn may_copy(&mut self, count: usize) -> bool {
        if let Some(refusal) = self.copies.add(count, self.card().span()) {
            self.report(
                refusal.help("give code single keys of the state as input variables, or split the flow"),
            );
            self.workflow.is_incomplete = true;
        }
        self.copies.fit()
    }

    pub fn invalid(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Finding::new(Rule::InvalidNode, span, message).help(help));
    }

    /// Turns to a card. What is pushed until [`Self::end`] is its chain.
    pub fn begin(&mut self, position: usize) {
        self.current = position;
        let card = self.card();
        self.site = Some(self.workflow.add_site(Site {
            id: card.id.into(),
            has_id: true,
            title: card.title.map(String::from),
            kind: super::kinds::find(card.kind).map_or(card.kind, |kind| kind.label).into(),
            span: card.span(),
            extent: card.node.span(),
        }));
    }

    /// The last node of the chain so far.
    pub fn last(&mut self) -> NodeId {
        self.chain.map(|chain| chain.last).unwrap_or_else(|| self.push(Action::Assign(Vec::new())))
    }

    pub fn end(&mut self) -> Chain {
        let last = self.last();
        let chain = self.chain.take().unwrap_or(Chain { first: last, last });
        let first = &mut self.workflow.graph[chain.first];
        (first.is_visit, first.is_step) = (true, true);
        chain
    }

    /// A node of the card that is not in its chain.
    pub fn aside(&mut self, action: Action) -> NodeId {
        self.workflow.add_node(Node::new(action, self.site, self.card().span()))
    }

    pub fn push(&mut self, action: Action) -> NodeId {
        let last = self.aside(action);
        if let Some(chain) = self.chain {
            self.workflow.connect(chain.last, Exit::Next, last);
        }
        self.chain = Some(Chain { first: self.chain.map_or(last, |chain| chain.first), last });
        last
    }

    pub fn call(&mut self, call: Call) -> NodeId {
        self.push(Action::call(call))
    }

    pub fn set(&mut self, variable: VarId, value: Expr) {
        match self.chain.map(|chain| &mut self.workflow.graph[chain.last].action) {
            Some(Action::Assign(statements)) => statements.push(Statement::Set(variable, value)),
            _ => drop(self.push(Action::set(variable, value))),
        }
    }

    /// A variable for plumbing, named for the card.
    pub fn temporary(&mut self, purpose: &str) -> VarId {
        self.workflow.add_temporary(format!("{}.{purpose}", self.card().id))
    }

    /// Reads an input that the editor saves as JSON in a string, such as a table.
    pub fn with_json<T>(&mut self, input: tree::Node, read: impl FnOnce(&mut Self, tree::Node) -> T) -> T {
        if input.text().trim().is_empty() {
            return read(self, input);
        }
        let text = input.snippet();
        let tree = Tree::json(&text).inside(input);
        if let Some(error) = tree.error.clone() {
            self.report(error);
            self.workflow.is_incomplete = true;
        }
        read(self, tree.root())
    }

    /// A record that a caller may give, such as `vars`.
    pub fn record_input(&mut self, name: &str) -> VarId {
        let empty = Value::record::<&str>([]);
        self.workflow.add_variable(input(name, Type::Record(Vec::new()), empty, Span::default()))
    }

    /// The first value of a key of the state, which a caller may replace as `setting.key`.
    pub fn overridable(&mut self, setting: &str, key: &str, default: Value, span: Span) -> Expr {
        Expr::from(self.workflow.add_variable(input(&format!("{setting}.{key}"), Type::Any, default, span)))
            .at(span)
    }

    pub fn counter(&mut self, name: impl Into<String>, span: Span) -> VarId {
        self.workflow.add_variable(Variable { initial: 0.into(), ..Variable::new(name, span) })
    }
}

/// A variable that a caller may set.
pub fn input(name: &str, ty: Type, initial: Value, span: Span) -> Variable {
    Variable { initial, input: Some(Input { ty, ..Input::default() }), ..Variable::new(name, span) }
}

/// Runs as `value`, while the analysis knows nothing of it. So a fault that is reported causes no other finding.
pub fn opaque(value: Expr) -> Expr {
    Expr::unknown(Kinds::SET, []).or_if_failing(value)
}
