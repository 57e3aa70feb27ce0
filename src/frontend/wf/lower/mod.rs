//! Lays a program out as a graph, with each called workflow inlined.

mod cycles;
mod retry;
mod shift;

use std::mem::{replace, take};

use super::parse::syntax;
use super::program::{Block, Routine, Step};
use crate::diagnostic::{Finding, Rule};
use crate::ir::{
    Action, Case, Edge, Exit, Expr, ForEach, Kinds, Node, NodeId, Purpose, SiteId, Statement, Value, VarId,
    Variable, Workflow,
};
use crate::source::Span;
use retry::Failures;
use shift::Frame;

/// How deep workflows may call each other, and how much text a file's inlined copies may stand for.
const MAX_CALL_DEPTH: usize = 32;
const MAX_INLINED_BYTES: usize = 2 << 20;

/// Edges that wait for the node which comes next.
type Open = Vec<(NodeId, Edge)>;

struct Lowerer<'a> {
    routines: &'a [Routine],
    workflow: Workflow,
    open: Open,
    site: Option<SiteId>,
    /// The for-each whose body is being laid out.
    parent: Option<NodeId>,
    frame: Frame,
    call_depth: usize,
    returns: Open,
    /// Those of the innermost `repeat` or `while`.
    breaks: Open,
    continues: Open,
    failures: Failures,
    bytes_left: &'a mut usize,
    /// The first call that was past a limit.
    refused_call: Option<Span>,
    findings: Vec<Finding>,
}

/// Each routine becomes a workflow, so that each is checked for any arguments that it may be given.
pub fn lower(routines: &[Routine], findings: &mut Vec<Finding>) -> Vec<Workflow> {
    let mut bytes_left = MAX_INLINED_BYTES;
    let mut workflows = Vec::new();
    for routine in routines {
        let mut lowerer = Lowerer::new(routines, routine, &mut bytes_left);
        lowerer.block(&routine.body);
        // Only the first workflow runs. To the others, a call past the limit merely gives an unknown value.
        if let Some(span) = lowerer.refused_call.filter(|_| workflows.is_empty()) {
            let message = format!(
                "with this call, workflows nest more than {MAX_CALL_DEPTH} deep or their copies pass {} MB",
                MAX_INLINED_BYTES >> 20
            );
            findings.push(
                syntax(span, message).help("each call is a copy of its workflow: call it once, in a loop"),
            );
        }
        findings.append(&mut lowerer.findings);
        workflows.push(lowerer.workflow);
    }
    workflows
}

impl<'a> Lowerer<'a> {
    fn new(routines: &'a [Routine], routine: &Routine, bytes_left: &'a mut usize) -> Self {
        let mut workflow = Workflow::new(&routine.name, routine.span);
        workflow.variables = routine.variables.clone();
        workflow.output = Routine::RESULT.into();
        Self {
            routines,
            open: vec![(workflow.entry, Exit::Next.into())],
            workflow,
            site: None,
            parent: None,
            frame: Frame::default(),
            call_depth: 0,
            returns: Open::new(),
            breaks: Open::new(),
            continues: Open::new(),
            failures: Failures::default(),
            bytes_left,
            refused_call: None,
            findings: Vec::new(),
        }
    }

    fn span(&self) -> Span {
        self.site.map(|site| self.workflow.sites[site.index()].span).unwrap_or_default()
    }

    fn close(&mut self, target: NodeId) {
        for (from, edge) in take(&mut self.open) {
            self.workflow.connect(from, edge, target);
        }
    }

    /// Adds a node where control is, and goes on from its `Exit::Next`.
    fn add(&mut self, action: Action) -> NodeId {
        let node = Node { parent: self.parent, ..Node::new(action, self.site, self.span()) };
        let node = if node.action.as_call().is_some() { node.counted() } else { node };
        let id = self.workflow.add_node(node);
        self.close(id);
        self.open.push((id, Exit::Next.into()));
        self.failures.note(id, &mut self.workflow.graph[id]);
        id
    }

    fn assign(&mut self, statements: impl IntoIterator<Item = (VarId, Expr)>) -> NodeId {
        self.add(Action::Assign(
            statements.into_iter().map(|(variable, value)| Statement::Set(variable, value)).collect(),
        ))
    }

    /// Adds a branch, goes on from its default, and gives the edge of each case.
    fn branch(&mut self, cases: Vec<Case>) -> Open {
        let edges: Vec<_> =
            (0..).zip(&cases).map(|(place, case)| Edge::new(Exit::Case(place), case.span)).collect();
        let id = self.add(Action::Branch(cases));
        edges.into_iter().map(|edge| (id, edge)).collect()
    }

    /// A copy of a case. In an inlined workflow, a route that this call's arguments rule out is no fault.
    fn case(&self, case: &Case, purpose: Purpose) -> Case {
        let is_silent = self.call_depth > 0 || case.purpose == Purpose::Internal;
        let purpose = if is_silent { Purpose::Internal } else { purpose };
        Case { when: self.frame.expr(&case.when), name: case.name.clone(), span: case.span, purpose }
    }

    fn block(&mut self, block: &Block) {
        let outer = (self.site, self.failures.has_loose_operand);
        for statement in block {
            self.failures.has_loose_operand = statement.has_loose_operand;
            self.site = Some(self.workflow.add_site(statement.site.clone()));
            // A bare jump has a node too, which shows whether anything leads to it.
            if matches!(
                statement.steps[..],
                [] | [Step::Break | Step::Continue | Step::EndItem | Step::Return]
            ) {
                self.assign([]);
            }
            statement.steps.iter().for_each(|step| self.step(step));
        }
        (self.site, self.failures.has_loose_operand) = outer;
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Do(action) => {
                self.add(self.frame.action(action));
                if matches!(action, Action::Fail(_)) {
                    self.open.clear();
                }
            }
            Step::Invoke { routine, arguments, result } => {
                self.inline(&self.routines[*routine], arguments, *result)
            }
            Step::Route { arms, otherwise } => self.route(arms, otherwise.as_ref()),
            Step::For(each, body) => self.for_each(each, body),
            Step::Repeat(cycle) => self.repeat_loop(cycle),
            Step::While(cycle) => self.while_loop(cycle),
            Step::Retry(retry) => self.retry_loop(retry),
            Step::Break => self.breaks.append(&mut self.open),
            Step::Continue => self.continues.append(&mut self.open),
            Step::Return => self.returns.append(&mut self.open),
            Step::EndItem => self.open.clear(),
        }
    }

    fn route(&mut self, arms: &[(Case, Block)], otherwise: Option<&Block>) {
        let entries = self.branch(arms.iter().map(|(case, _)| self.case(case, Purpose::Route)).collect());
        let (default, mut ends) = (take(&mut self.open), Open::new());
        for (entry, (_, body)) in entries.into_iter().zip(arms) {
            self.open.push(entry);
            self.block(body);
            ends.append(&mut self.open);
        }
        if let Some(body) = otherwise {
            self.open = default;
            self.block(body);
        }
        self.open.append(&mut ends);
    }

    fn for_each(&mut self, each: &ForEach, body: &Block) {
        let id = self.add(Action::ForEach(Box::new(self.frame.for_each(each))));
        let after = replace(&mut self.open, vec![(id, Exit::Body.into())]);
        // An item's failure goes to the for-each, not to a `retry` around it.
        let (parent, failures) = (self.parent.replace(id), take(&mut self.failures));
        self.round([]);
        self.block(body);
        (self.open, self.parent, self.failures) = (after, parent, failures);
    }

    /// A loop's `else`, which has its own finding if nothing leads to it.
    fn fallback(&mut self, block: &Block, why_not: &str, help: &str) {
        match block.first() {
            Some(first) if self.open.is_empty() => {
                let finding = Finding::new(
                    Rule::UnreachableNode,
                    first.site.span,
                    format!("this `else` never runs: {why_not}"),
                );
                self.findings.push(finding.help(help));
            }
            _ => self.block(block),
        }
    }

    /// The node that starts a round, and counts as a step.
    fn round(&mut self, statements: impl IntoIterator<Item = (VarId, Expr)>) -> NodeId {
        let round = self.assign(statements);
        self.workflow.graph[round].is_step = true;
        round
    }

    fn inline(&mut self, routine: &Routine, arguments: &[Expr], result: VarId) {
        let (result, span) = (self.frame.variable(result), self.span());
        let is_past_limit = self.call_depth == MAX_CALL_DEPTH || *self.bytes_left < routine.bytes;
        if routine.is_recursive || is_past_limit {
            self.refused_call = self.refused_call.or((!routine.is_recursive).then_some(span));
            self.workflow.is_incomplete = true;
            self.assign([(result, Expr::unknown(Kinds::SET, []))]);
            return;
        }
        *self.bytes_left -= routine.bytes;
        let frame = Frame::starting_at(self.workflow.variables.len());
        self.workflow
            .variables
            .extend(routine.variables.iter().map(|own| Variable::new(&own.name, own.span)));
        let parameters = arguments
            .iter()
            .enumerate()
            .map(|(place, value)| (Routine::parameter(place), self.frame.expr(value)));
        let initial = parameters.chain([(Routine::RESULT, Expr::constant(Value::Null))]);
        self.assign(initial.map(|(own, value)| (frame.variable(own), value)).collect::<Vec<_>>());

        let outer = (replace(&mut self.frame, frame), take(&mut self.returns));
        self.call_depth += 1;
        self.block(&routine.body);
        self.call_depth -= 1;
        self.open.append(&mut self.returns);
        (self.frame, self.returns) = outer;
        if !self.open.is_empty() {
            self.assign([(result, Expr::from(frame.variable(Routine::RESULT)).at(span))]);
        }
    }
}
