//! A whole pipeline: its list of nodes, its start and its end.

use super::clean;
use super::edges::written_targets;
use super::lowering::{End, Lowering, Target, first_set, opaque, safe_fix};
use super::step::{KINDS, Step, StepKind, names};
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::Document;
use crate::frontend::tree::{self, Kind, suggest};
use crate::ir::op::pipeline::{END, PipelineOp, is_internal};
use crate::ir::{Action, Case, Exit, Expr, Habits, Node, Op, Site, Statement, Value};

const DEFAULT_STEP_LIMIT: u64 = 25;

const STEP_LIMIT_NOTICE: &str = "Tool step limit {limit} reached for this run. \
    You can continue by sending another message or refining your request.";

/// The user's text where a run is given none. The platform never starts without one.
const DEFAULT_INPUT: &str = "start";

impl<'a> Lowering<'a> {
    pub fn lower(mut self, document: &mut Document) {
        self.workflow.habits = Habits {
            step_limit: self.pipeline.step_limit().or(Some(DEFAULT_STEP_LIMIT)),
            step_limit_notice: Some(STEP_LIMIT_NOTICE.into()),
            steps_restart_after_pause: true,
            extra_steps_after_pause: 2,
            drops_unknown_inputs: true,
            empty_input_is_absent: true,
            ..Habits::default()
        };
        self.check_top_keys();
        self.declare_state();
        self.list_steps();
        self.read_interrupts();
        let entry = self.start();
        for position in 0..self.steps.len() {
            self.current = Some(position);
            self.lower_step();
        }
        self.current = None;
        self.connect();
        self.workflow.output = self.answer();
        self.check_loose_ends(entry);
        self.check_variables();
        self.check_history(entry);
        self.fail_if_refused();
        if self.context.wants_index {
            self.fill_index(&mut document.index);
        }
        document.findings.append(&mut self.findings);
        document.workflows.push(self.workflow);
    }

    fn list_steps(&mut self) {
        let list = self.pipeline.root.at("nodes");
        if list.items().len() == 0 {
            let span = self.pipeline.root.entry("nodes").map_or(self.workflow.span, |(key, _)| key.span());
            self.refuse_node(span, "it has no list of `nodes`", "list the nodes, each as `- id: name`");
        }
        for node in list.items() {
            let id = node.at("id");
            if id.kind() == Kind::Absent {
                let span = node.entries().next().map_or(node.span(), |(key, _)| key.span());
                self.refuse_node(span, "this node has no `id`", "write each node as a mapping with an `id`");
                self.workflow.is_incomplete = true;
                continue;
            }
            let written = node.get("type").map_or("function", tree::Node::text);
            let site = self.workflow.add_site(Site {
                id: id.text().into(),
                has_id: true,
                title: None,
                kind: written.into(),
                span: id.span(),
                extent: node.span(),
            });
            self.current = Some(self.steps.len());
            self.steps.push(Step::new(node, StepKind::named(written), site));
            self.traffic.push(Default::default());
            self.check_is_name(id);
            self.register(id);
        }
        self.current = None;
    }

    fn register(&mut self, id: tree::Node<'a>) {
        let (position, name) = (self.position(), clean(id.text()));
        if matches!(&*name, "__start__" | "__end__") {
            self.refuse_node(id.span(), format!("the id `{name}` is reserved"), "rename the node");
        }
        let first = *self.by_id.entry(name.clone()).or_insert(position);
        if first != position {
            let other = &self.steps[first];
            let reason = match other.id == id.text() {
                true => format!("two nodes have the id `{}`", other.id),
                false => format!("`{}` and `{}` are both read as `{name}`", other.id, id.text()),
            };
            let finding =
                Finding::new(Rule::DuplicateId, id.span(), reason).related(other.span(), "the first is here");
            self.refuse(
                finding.help(
                    "rename one; only ASCII letters, digits, `_` and `-` count, and `.` is read as `_`",
                ),
            );
            self.workflow.is_incomplete = true;
        }
    }

    /// Ids and targets go through a regular expression, which takes only text.
    pub fn check_is_name(&mut self, name: tree::Node) -> bool {
        if name.str().is_none() {
            let message = format!("this name is {}, not text", name.kind());
            let finding = Finding::new(Rule::InvalidNode, name.span(), message);
            self.refuse(match name.text() {
                "" => finding.help("write one node's id here"),
                text => finding
                    .help("put it in quotes")
                    .fix(Fix::of_edits("put it in quotes", [name.replace(text)])),
            });
        }
        name.str().is_some()
    }

    /// The hidden node that sets defaults, which is a step only where there is a `state`.
    fn start(&mut self) -> Target {
        let (input, entry) = (self.state.input(), self.workflow.entry);
        let empty =
            opaque(Expr::op(Op::Fail, [Expr::constant("`input` is empty, and a run needs the user's text")]));
        let text = Expr::or([first_set(input, Expr::constant(DEFAULT_INPUT)), empty]);
        self.workflow.graph[entry].action = Action::set(input, text);
        self.workflow.graph[entry].is_step = self.pipeline.root.at("state").is_truthy();
        let target = self.entry_point();
        self.depart(vec![(End::new(entry, Exit::Next), target)], None);
        target
    }

    fn entry_point(&mut self) -> Target {
        let root = self.pipeline.root;
        let Some(first) = self.steps.first().map(|step| step.id) else { return Target::Finish };
        let Some(written) = root.get("entry_point") else {
            let near = root.entries().find(|(key, _)| words::closest(key.text(), ["entry_point"]).is_some());
            let message = "the pipeline does not load on ELITEA without an `entry_point`";
            if let Some((key, value)) = near {
                self.report(suggest(
                    Finding::new(Rule::PlatformMismatch, key.span(), message),
                    key,
                    "entry_point",
                ));
                return self.resolve(&clean(value.text()));
            }
            let source = root.at("nodes").quote(first);
            let finding = Finding::new(Rule::PlatformMismatch, self.workflow.span, message)
                .label("`wfc` starts at the first node, as ELITEA's manual does")
                .help(format!("add `entry_point: {source}`"))
                .fix(safe_fix(format!("start at `{first}`"), root.insert("entry_point", &source)));
            self.report(finding);
            self.assume("with no `entry_point`, the first node starts");
            return Target::Step(0);
        };
        let target = self.target(written, "so the run ends before any node");
        self.workflow.is_incomplete |= target == Target::Finish;
        if target == Target::Finish && written.text() != END && !root.at("state").is_truthy() {
            self.refusal.get_or_insert_with(|| format!("`{}` is not a node", written.text()));
        }
        target
    }

    fn lower_step(&mut self) {
        self.check_keys();
        if self.step().kind == StepKind::Broken {
            self.report_type();
            return self.drop_step();
        }
        self.check_shapes();
        if self.lower_node() && self.step().kind.is_ordinary() {
            self.leave();
        }
    }

    fn report_type(&mut self) {
        let written = self.field("type");
        let name = written.text();
        let finding = |message: String| Finding::new(Rule::InvalidNode, written.span(), message);
        if name.eq_ignore_ascii_case(END) && self.step().way_out().is_none() {
            let finding =
                finding(format!("there is no node type `{name}`; the node is dropped, which ends the run"));
            return self.report(
                finding.severity(Severity::Note).help("delete the node, and go to `END` in its place"),
            );
        }
        self.workflow.is_incomplete = true;
        let is_refused =
            matches!(name, "custom" | "pipeline" | "subgraph") || self.step().way_out().is_some();
        let outcome = if is_refused { "" } else { ", so the node is dropped and a run ends at it" };
        let finding = finding(format!("there is no node type `{name}`{outcome}"));
        let types = KINDS.iter().map(|(name, ..)| *name);
        let finding = match (name, words::closest(name, types.clone())) {
            ("pipeline" | "subgraph", _) => finding.help("call another pipeline with `type: agent`"),
            ("condition", _) => finding.help("branch with `type: router`"),
            (_, Some(meant)) => finding.did_you_mean(meant, None),
            _ => finding.help(format!("use {}", words::names(types, "or"))),
        };
        if is_refused { self.refuse(finding) } else { self.report(finding) }
    }

    /// The platform leaves out a node that it cannot build, and then refuses an edge that starts there.
    pub fn drop_step(&mut self) {
        if self.step().way_out().is_some() {
            let reason = format!("an edge starts at `{}`, which cannot be built", self.step().id);
            self.refusal.get_or_insert(reason);
            self.assign(Vec::new());
            self.leave();
        }
    }

    fn connect(&mut self) {
        // LangGraph needs one more step to see that a run is over.
        let finish = Node { is_step: true, ..Node::new(Action::End, None, self.workflow.span) };
        let finish = self.workflow.add_node(finish);
        for (end, target) in std::mem::take(&mut self.jumps) {
            let to = match target {
                Target::Step(position) => self.steps[position].first.unwrap_or(finish),
                Target::Finish => finish,
                Target::Restart => self.workflow.entry,
            };
            self.workflow.connect(end.node, end.edge, to);
        }
    }

    fn answer(&mut self) -> Expr {
        let mut seen = rustc_hash::FxHashSet::default();
        let is_last = |step: &&Step| {
            !matches!(step.kind, StepKind::Llm | StepKind::Agent | StepKind::Broken)
                && step.kind.is_ordinary()
                && written_targets(step.node).any(|name| name.trim().eq_ignore_ascii_case(END))
        };
        let outputs = self.steps.iter().filter(is_last).flat_map(|step| names(step.node.at("output")));
        let shown = |name: &&str| !is_internal(name);
        let read = |name| self.state.known(name).map(Expr::from);
        let last = Expr::list(outputs.filter(shown).filter(|name| seen.insert(*name)).filter_map(read));
        let all = ["router_output"].into_iter().chain(self.state.declared()).filter(shown);
        let printed = read("printer_output").unwrap_or(Expr::constant(Value::Null));
        let operands = [last, printed, self.state.messages().into(), Expr::list(all.filter_map(read))];
        first_set(self.temporaries.question, Expr::op(PipelineOp::Answer, operands))
    }

    /// A run of a pipeline that does not load fails at once and has no state. The analysis still
    /// sees the nodes, so that their faults are found in the same check.
    fn fail_if_refused(&mut self) {
        let Some(reason) = self.refusal.take() else { return };
        let entry = self.workflow.entry;
        let gate = self.then(Action::Branch(vec![Case::internal(opaque(Expr::constant(true)))]));
        self.workflow.connect(gate, Exit::Next, entry);
        self.workflow.entry = gate;
        self.ends = vec![End::new(gate, Exit::Case(0)).assumed_away()];
        let declared = self.state.declared().filter_map(|name| self.state.known(name));
        self.assign(
            declared.map(|variable| Statement::Set(variable, Expr::constant(Value::Unset))).collect(),
        );
        self.then(Action::Fail(Expr::constant(format!("load: {reason}"))));
    }
}
