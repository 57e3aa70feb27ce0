//! The state of one pipeline's lowering, and the means by which its parts add nodes and findings.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::Mentions;
use super::state::State;
use super::step::Step;
use super::traffic::Traffic;
use super::wrapper::Pipeline;
use crate::diagnostic::{Edit, Finding, Fix, Rule};
use crate::frontend::Context;
use crate::frontend::copies::Copies;
use crate::frontend::tree;
use crate::ir::{Action, Edge, Exit, Expr, Kinds, Node, NodeId, Op, Statement, VarId, Workflow};
use crate::source::{Source, Span};

pub(super) struct Lowering<'a> {
    pub source: &'a Source,
    pub context: &'a Context,
    pub pipeline: Pipeline<'a>,
    pub workflow: Workflow,
    pub findings: Vec<Finding>,
    pub state: State<'a>,
    pub temporaries: Temporaries,
    pub steps: Vec<Step<'a>>,
    /// The position in `steps` of each cleaned id.
    pub by_id: FxHashMap<Cow<'a, str>, usize>,
    /// The step being lowered.
    pub current: Option<usize>,
    /// The edges that lead to whatever is added next.
    pub ends: Vec<End>,
    /// The edges between steps, which are connected once all are lowered.
    pub jumps: Vec<(End, Target)>,
    /// The for-each whose body is being lowered.
    pub parent: Option<NodeId>,
    pub mentions: Mentions<'a>,
    /// What each step does with `messages`.
    pub traffic: Vec<Traffic>,
    /// The type of each attached toolkit, by its folded name.
    pub toolkit_types: FxHashMap<String, &'a str>,
    /// The tools that the file calls from more than one toolkit.
    pub shared_tools: OnceCell<FxHashSet<Cow<'a, str>>>,
    /// Whether a step has `task` among its outputs.
    pub is_task_written: OnceCell<bool>,
    copies: Copies,
    /// The first reason why the platform would not load the pipeline.
    pub refusal: Option<String>,
}

/// Plumbing that all steps share, since only one runs at a time.
#[derive(Clone, Copy)]
pub(super) struct Temporaries {
    pub reply: VarId,
    pub error: VarId,
    /// Whatever a step works out on its way.
    pub value: VarId,
    /// What a call gives beside its reply: printed text, or a model's calls of tools.
    pub aside: VarId,
    /// A list of messages, such as an llm node sends.
    pub prompt: VarId,
    /// What a hitl node is asking, while it waits.
    pub question: VarId,
    /// Whether `messages` holds plain dicts, on which the platform crashes.
    pub is_plain: VarId,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub node: NodeId,
    pub edge: Edge,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Step(usize),
    Finish,
    Restart,
}

impl End {
    pub fn new(node: NodeId, exit: Exit) -> Self {
        Self { node, edge: exit.into() }
    }

    pub fn at(self, span: Span) -> Self {
        Self { edge: Edge { span, ..self.edge }, ..self }
    }

    pub fn assumed_away(self) -> Self {
        Self { edge: Edge { is_assumed_away: true, ..self.edge }, ..self }
    }
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a Source, context: &'a Context, pipeline: Pipeline<'a>) -> Self {
        let root = pipeline.root;
        let span =
            root.entry("entry_point").or(root.entry("nodes")).map_or(root.span(), |(key, _)| key.span());
        let mut workflow =
            Workflow::new(if pipeline.name.is_empty() { "pipeline" } else { pipeline.name }, span);
        let [reply, error, value, aside, prompt, question, is_plain] =
            ["reply", "error", "value", "aside", "prompt", "question", "is_plain"]
                .map(|name| workflow.add_temporary(name));
        Self {
            source,
            context,
            pipeline,
            workflow,
            findings: Vec::new(),
            state: State::default(),
            temporaries: Temporaries { reply, error, value, aside, prompt, question, is_plain },
            steps: Vec::new(),
            by_id: FxHashMap::default(),
            current: None,
            ends: Vec::new(),
            jumps: Vec::new(),
            parent: None,
            mentions: Mentions::default(),
            traffic: Vec::new(),
            toolkit_types: pipeline.toolkits().map(|(name, ty)| (super::catalog::fold(name), ty)).collect(),
            shared_tools: OnceCell::new(),
            is_task_written: OnceCell::new(),
            copies: Copies::default(),
            refusal: None,
        }
    }

    pub fn position(&self) -> usize {
        self.current.expect("only a step's lowering asks for its step")
    }

    pub fn step(&self) -> &Step<'a> {
        &self.steps[self.position()]
    }

    /// The value of a key of the step being lowered.
    pub fn field(&self, key: &str) -> tree::Node<'a> {
        self.step().node.at(key)
    }

    /// Adds a node after the loose ends. A step's first node is its visit.
    pub fn then(&mut self, action: Action) -> NodeId {
        let step = self.current.map(|position| &mut self.steps[position]);
        let span = step.as_ref().map_or(self.workflow.span, |step| step.span());
        let node =
            Node { parent: self.parent, ..Node::new(action, step.as_ref().map(|step| step.site), span) };
        let id = match step.filter(|step| step.first.is_none()) {
            Some(step) => *step.first.insert(self.workflow.add_node(node.counted())),
            None => self.workflow.add_node(node),
        };
        for end in self.ends.drain(..) {
            self.workflow.connect(end.node, end.edge, id);
        }
        self.ends.push(End::new(id, Exit::Next));
        id
    }

    pub fn assign(&mut self, statements: Vec<Statement>) -> NodeId {
        self.then(Action::Assign(statements))
    }

    /// Adds a way round the loose ends: from `from` through these statements to whatever comes next.
    pub fn detour(&mut self, from: impl IntoIterator<Item = End>, statements: Vec<Statement>) {
        let others = std::mem::replace(&mut self.ends, from.into_iter().collect());
        self.assign(statements);
        self.ends.extend(others);
    }

    /// The edge of a node's failure, whose message is then in `error`.
    pub fn failure_of(&mut self, node: NodeId) -> End {
        self.workflow.graph[node].error = Some(self.temporaries.error);
        End::new(node, Exit::Error)
    }

    pub fn assume(&mut self, assumption: &str) {
        if !self.workflow.assumptions.iter().any(|each| each == assumption) {
            self.workflow.assumptions.push(assumption.into());
        }
    }

    /// Whether this step may list so many more variables or nodes. If not, the file is refused.
    pub fn may_copy(&mut self, count: usize) -> bool {
        if let Some(refusal) = self.copies.add(count, self.step().span()) {
            self.refusal.get_or_insert_with(|| refusal.message.clone());
            self.report(
                refusal.help("give code nodes an `input` and conditions a list of outputs, or split it"),
            );
            self.workflow.is_incomplete = true;
        }
        self.copies.fit()
    }

    pub fn report(&mut self, finding: Finding) {
        self.report_in(self.current, finding);
    }

    pub fn report_in(&mut self, step: Option<usize>, finding: Finding) {
        self.findings.push(match step {
            Some(step) => finding.node(self.steps[step].id, None),
            None => finding,
        });
    }

    /// Reports why the platform does not load the pipeline.
    pub fn refuse(&mut self, finding: Finding) {
        self.refusal.get_or_insert_with(|| finding.message.clone());
        self.report(Finding {
            message: format!("the pipeline does not load: {}", finding.message),
            ..finding
        });
    }

    pub fn refuse_node(&mut self, span: Span, reason: impl Into<String>, help: impl Into<String>) {
        self.refuse(Finding::new(Rule::InvalidNode, span, reason).help(help));
    }
}

/// Runs as `value` does, but tells the analysis nothing, so that a fault causes no further findings.
pub(super) fn opaque(value: Expr) -> Expr {
    let span = value.span;
    Expr::unknown(Kinds::ALL, []).or_if_failing(value).at(span)
}

pub(super) fn failing(message: impl Into<String>) -> Expr {
    opaque(Expr::op(Op::Fail, [Expr::constant(message.into())]))
}

pub(super) fn is(kinds: Kinds, value: impl Into<Expr>) -> Expr {
    Expr::op(Op::Is(kinds), [value.into()])
}

pub(super) fn equals(value: impl Into<Expr>, text: &str) -> Expr {
    Expr::op(Op::Eq, [value.into(), Expr::constant(text)])
}

pub(super) fn first_set(value: impl Into<Expr>, otherwise: Expr) -> Expr {
    Expr::op(Op::FirstSet, [value.into(), otherwise])
}

pub(super) fn safe_fix(title: impl Into<String>, edit: Option<Edit>) -> Option<Fix> {
    Some(Fix { safe: true, ..Fix::of_edits(title, [edit])? })
}

/// Offers `meant` in place of the part of `host` that the finding underlines.
pub(super) fn suggest_within(finding: Finding, host: tree::Node, meant: &str) -> Finding {
    let edit = host.splice(finding.span, meant);
    finding.did_you_mean(meant, edit)
}
