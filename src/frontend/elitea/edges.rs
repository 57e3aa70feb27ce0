//! From one step to the next: transitions, inline branches, and the names that they go to.

use rustc_hash::FxHashSet;

use super::clean;
use super::lowering::{End, Lowering, Target};
use super::step::{StepKind, has_substitution, names};
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::{Chooser, END};
use crate::ir::{Action, Case, Exit, Expr};
use crate::source::Span;

/// A help lists the ids of at most this many nodes.
const MOST_LISTED: usize = 8;

/// A place that names a node.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// The string that it is in.
    pub host: Node<'a>,
    pub span: Span,
}

impl<'a> From<Node<'a>> for Place<'a> {
    fn from(host: Node<'a>) -> Self {
        Self { host, span: host.inner_span() }
    }
}

/// The names that an inline `decision` or `condition` lists.
pub(super) fn inline_targets(block: Node<'_>) -> impl Iterator<Item = &str> {
    names(block.at("nodes"))
        .chain(names(block.at("conditional_outputs")))
        .chain(block.at("default_output").str())
}

/// The names under all of an ordinary node's ways out, used or not.
pub(super) fn written_targets(node: Node<'_>) -> impl Iterator<Item = &str> {
    let inline = inline_targets(node.at("decision")).chain(inline_targets(node.at("condition")));
    node.at("transition").str().into_iter().chain(inline)
}

impl<'a> Lowering<'a> {
    /// Where a cleaned name leads. One that no node has ends the run.
    pub fn resolve(&self, name: &str) -> Target {
        self.by_id
            .get(name)
            .filter(|_| name != END)
            .map_or(Target::Finish, |&position| Target::Step(position))
    }

    /// Where a written name leads. `effect` says what happens if it is not a node.
    pub fn target(&mut self, written: Node<'a>, effect: &str) -> Target {
        if self.check_is_name(written) {
            self.check_target(written.text(), &[written.into()], effect);
        }
        self.resolve(&clean(written.text()))
    }

    /// Checks a name that one step has in each of these places.
    pub fn check_target(&mut self, name: &str, places: &[Place], effect: &str) {
        if let Target::Step(position) = self.resolve(&clean(name)) {
            return self.steps[position].references.extend(places.iter().map(|place| place.span));
        }
        if has_substitution(name) {
            self.workflow.is_incomplete = true;
        } else if !name.is_empty() && !matches!(&*clean(name), END | "__end__") {
            let finding = self.unknown_target(name, places, effect);
            self.report(finding);
        }
    }

    pub fn unknown_target(&self, name: &str, places: &[Place], effect: &str) -> Finding {
        let finding =
            Finding::new(Rule::UnknownTarget, places[0].span, format!("`{name}` is not a node, {effect}"));
        let change = |meant: &str| {
            Fix::of_edits(
                format!("change it to `{meant}`"),
                places.iter().map(|place| place.host.splice(place.span, meant)),
            )
        };
        let ids = self.steps.iter().map(|step| step.id);
        match words::closest(name, ids.clone()) {
            _ if name.eq_ignore_ascii_case(END) && self.current.is_some() => {
                finding.severity(Severity::Note).help("write `END`").fix(change(END))
            }
            Some(meant) => finding.help(format!("did you mean `{meant}`?")).fix(change(meant)),
            None if self.steps.len() > MOST_LISTED => finding.help("name one of the nodes, or `END`"),
            None => finding.help(format!("name one of the nodes: {}", words::names(ids, "or"))),
        }
    }

    /// Leaves an ordinary node.
    pub fn leave(&mut self) {
        let Some((key, value)) = self.step().way_out() else {
            return self.go(Target::Finish, Span::default());
        };
        match key.text() {
            "transition" => self.follow(value),
            name if !value.is_map() => {
                let help = match name {
                    "decision" => "give it `nodes`, a `description` and a `default_output`",
                    _ => "give it a `condition_definition` and `conditional_outputs`, or use a router node",
                };
                self.refuse_node(
                    key.span(),
                    format!("this node's `{name}` is {}, not a mapping", value.kind()),
                    help,
                );
                self.workflow.is_incomplete = true;
                self.go(Target::Finish, Span::default());
            }
            "decision" => self.decide(Chooser::InlineDecision, value),
            _ => self.route(Chooser::InlineCondition, value),
        }
    }

    pub fn follow(&mut self, transition: Node<'a>) {
        let target = self.target(transition, "so the run ends here without an error");
        self.go(target, transition.span());
    }

    pub fn go(&mut self, target: Target, span: Span) {
        let ways = self.ends.drain(..).map(|end| (end.at(span), target)).collect();
        self.depart(ways, None);
    }

    pub fn jump(&mut self, end: End, target: Target) {
        if let (Some(from), Target::Step(to)) = (self.current, target) {
            self.steps[from].successors.push(to);
        }
        self.jumps.push((end, target));
    }

    /// Starts this step with edges that are never taken, to nodes that a reported fault cuts off.
    pub fn keep_reachable<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        let targets: Vec<_> = names.into_iter().map(|name| self.resolve(&clean(name))).collect();
        let never = targets.iter().map(|_| Case::internal(Expr::constant(false)));
        let branch = self.then(Action::Branch(never.collect()));
        self.jumps
            .extend((0..).zip(targets).map(|(case, target)| (End::new(branch, Exit::Case(case)), target)));
    }

    /// Notes a node with no way out, where nothing leads to the node after it.
    pub fn check_loose_ends(&mut self, entry: Target) {
        if self.workflow.is_incomplete {
            return;
        }
        let reached: FxHashSet<_> =
            self.steps.iter().flat_map(|step| step.successors.iter().copied()).collect();
        for next in 1..self.steps.len() {
            let (step, id) = (&self.steps[next - 1], self.steps[next].id);
            let is_open =
                step.kind.is_ordinary() && step.kind != StepKind::Broken && step.way_out().is_none();
            if is_open
                && !reached.contains(&next)
                && entry != Target::Step(next)
                && self.steps[next].first.is_some()
            {
                let edit = step.node.insert("transition", &step.node.quote(id));
                let message = format!("the run ends at `{}`, which has no `transition`", step.id);
                let finding = Finding::new(Rule::UnwiredRoute, step.span(), message)
                    .help(format!(
                        "add `transition: {id}` to go on, or `transition: END` to say that it ends"
                    ))
                    .fix(Fix::of_edits(
                        format!("go on to `{id}`"),
                        [edit.filter(|_| step.node.get("transition").is_none())],
                    ));
                self.report_in(Some(next - 1), finding);
            }
        }
    }
}
