//! Routers, decisions and their inline forms, as branches whose cases keep the template's own guards.

use indexmap::{IndexMap, IndexSet};

use super::clean;
use super::lowering::{End, Lowering, Target, equals};
use super::shapes::not_a_list;
use super::step::{has_input, names};
use super::template::Sight;
use crate::diagnostic::Rule;
use crate::frontend::jinja::{self, Outcome};
use crate::frontend::tree::{Kind, Node};
use crate::ir::op::pipeline::{Chooser, END, PipelineOp, Routes};
use crate::ir::{Action, Call, Case, Exit, Expr, Op, Statement};
use crate::source::Span;

/// Only this much of a decision's name is searched for the ids of other nodes.
const LONGEST_SEARCHED_NAME: usize = 64;

pub(super) struct Branching<'a> {
    pub routes: Routes,
    /// `routes`, `conditional_outputs` or `nodes`.
    pub key: &'static str,
    pub list: Node<'a>,
    pub default: Node<'a>,
    /// A decision's question to the model.
    call: Option<Call>,
    pub outcomes: Vec<Outcome>,
}

impl<'a> Lowering<'a> {
    pub fn route(&mut self, chooser: Chooser, block: Node<'a>) {
        let (key, template, input, sight) = match chooser {
            Chooser::Router => ("routes", "condition", "input", Sight::Router),
            _ => ("conditional_outputs", "condition_definition", "condition_input", Sight::Condition),
        };
        let (template, input) = (block.at(template), block.at(input));
        let mut branching = self.branching(chooser, block, key);
        if chooser == Chooser::InlineCondition {
            self.fail_if_empty(block, "condition_input", "[]");
        }
        let text = self.template(template, block, input, sight);
        branching.outcomes = jinja::outcomes(&text);
        self.check_routes(&branching, template);
        let ways = self.branch(&branching, true);
        let reads_answer = chooser == Chooser::InlineCondition && has_input(input, "input");
        self.depart(ways, reads_answer.then_some(&branching));
    }

    pub fn decide(&mut self, chooser: Chooser, block: Node<'a>) {
        let mut branching = self.branching(chooser, block, "nodes");
        if branching.list.kind() == Kind::Absent {
            self.refuse_node(
                self.step().span(),
                "this decision has no `nodes`",
                "list the nodes that the model may pick",
            );
        }
        self.fail_if_empty(block, "description", "''");
        if chooser == Chooser::InlineDecision {
            self.fail_if_empty(block, "decisional_inputs", "[]");
        }
        branching.call = Some(self.decision_call(chooser, block, &branching.routes.offered));
        branching.outcomes =
            vec![Outcome { when: None, text: Expr::op(PipelineOp::Said, [self.temporaries.reply.into()]) }];
        self.check_routes(&branching, branching.list);
        let ways = self.branch(&branching, true);
        self.depart(ways, (chooser == Chooser::InlineDecision).then_some(&branching));
    }

    fn branching(&mut self, chooser: Chooser, block: Node<'a>, key: &'static str) -> Branching<'a> {
        let (list, default) = (block.at(key), block.at("default_output"));
        if !list.is_list() && list.kind() != Kind::Absent {
            self.workflow.is_incomplete = true;
            match chooser == Chooser::Router || list.is_null() {
                true => self.refuse(not_a_list(Rule::InvalidNode, key, list, "")),
                false => {
                    self.report(not_a_list(Rule::InvalidNode, key, list, ", so the default is always taken"))
                }
            }
        }
        let is_checked = |name: &Node| chooser != Chooser::InlineDecision || !name.is_null();
        for name in list.items().chain(block.get("default_output").filter(is_checked)) {
            self.workflow.is_incomplete |= !self.check_is_name(name);
        }
        let cleaned = |list| names(list).map(|name| clean(name).into_owned());
        let (listed, offered) = match chooser {
            Chooser::Router | Chooser::InlineCondition => (cleaned(list).collect(), String::new()),
            _ => (cleaned(block.at("routes")).collect(), cleaned(list).collect::<Vec<_>>().join(",")),
        };
        let routes = Routes { chooser, listed, offered, default: default.str().unwrap_or(END).into() };
        Branching { routes, key, list, default, call: None, outcomes: Vec::new() }
    }

    /// Adds the branch, and gives its ways out. Only where `is_judged` may a case be called dead.
    pub fn branch(&mut self, branching: &Branching, is_judged: bool) -> Vec<(End, Target)> {
        let Branching { routes, outcomes, .. } = branching;
        if let Some(call) = &branching.call {
            self.then(Action::call(call.clone()));
        }
        let mut ways = Vec::new();
        if let [only] = &outcomes[..]
            && only.as_str().is_none()
        {
            self.computed(branching, only.text.clone(), is_judged, &mut ways);
            return ways;
        }
        let case = |outcome: &Outcome| {
            let when = outcome.when.clone()?;
            Some(match outcome.as_str().map(str::trim) {
                Some(name) if is_judged && branching.is_followed(name) && !self.is_joined(outcome) => {
                    Case::route(when, name, outcome.text.span)
                }
                _ => Case::internal(when),
            })
        };
        let mut cases: Vec<_> = outcomes.iter().filter_map(case).collect();
        let guarded = cases.len();
        let unused = self.never_picked(branching);
        cases.extend(unused.iter().map(|_| Case::internal(Expr::constant(false))));
        let node = self.then(Action::Branch(cases));
        for (index, (target, span)) in (guarded as u32..).zip(unused) {
            self.jumps.push((End::new(node, Exit::Case(index)).at(span), target));
        }
        for (index, outcome) in (0..).zip(outcomes) {
            let exit = if outcome.when.is_some() { Exit::Case(index) } else { Exit::Next };
            let span = if outcome.text.span.is_empty() && branching.default.str().is_some() {
                branching.default.span()
            } else {
                outcome.text.span
            };
            self.ends = vec![End::new(node, exit).at(span)];
            let Some(text) = outcome.as_str() else {
                self.computed(branching, outcome.text.clone(), false, &mut ways);
                continue;
            };
            if let Some(statement) = self.record_choice(routes, || Expr::constant(routes.choice(text))) {
                self.assign(vec![statement]);
            }
            ways.push((self.ends[0].at(span), self.resolve(&routes.target(text))));
        }
        self.ends.clear();
        ways
    }

    /// The nodes that the branch names but that none of its texts leads to.
    fn never_picked(&self, branching: &Branching) -> Vec<(Target, Span)> {
        let texts =
            branching.outcomes.iter().filter_map(|outcome| Some((outcome.as_str()?, outcome.text.span)));
        let mut seen: IndexSet<_> =
            texts.clone().map(|(text, _)| self.resolve(&branching.routes.target(text))).collect();
        seen.insert(Target::Finish);
        let named = branching.named().map(|name| (name.text(), name.span())).chain(texts);
        named
            .map(|(name, span)| (self.resolve(&clean(name)), span))
            .filter(|(target, _)| seen.insert(*target))
            .collect()
    }

    /// Branches on a text that only the run knows.
    fn computed(
        &mut self,
        branching: &Branching,
        text: Expr,
        is_judged: bool,
        ways: &mut Vec<(End, Target)>,
    ) {
        let (routes, picked) = (&branching.routes, self.temporaries.value);
        let (span, text) = (text.span, Expr::op(Op::Text, [text]));
        let choice = self
            .record_choice(routes, || Expr::op(PipelineOp::Choice(routes.clone().into()), [text.clone()]));
        let target = Expr::op(PipelineOp::Target(routes.clone().into()), [text]).at(span);
        self.assign([Statement::Set(picked, target)].into_iter().chain(choice).collect());
        let is_open = routes.is_open();
        let default = clean(&routes.default);
        let otherwise = if is_open || branching.call.is_some() {
            Target::Finish
        } else {
            self.resolve(&routes.fallback())
        };
        let mut named: IndexMap<_, _> =
            branching.named().map(|name| (clean(name.text()), Some(name.span()))).collect();
        if is_open && self.may_copy(self.steps.len()) {
            named.extend(self.steps.iter().map(|step| (clean(step.id), Some(span))));
        }
        for id in self.ids_within(&routes.offered) {
            named.entry(clean(id)).or_insert(None);
        }
        let case = |(name, place): (&std::borrow::Cow<str>, &Option<Span>)| match *place {
            Some(place) if is_judged && !is_open && *name != default && !name.contains(END) => {
                Case::route(equals(picked, name).at(span), &**name, place)
            }
            _ => Case::internal(equals(picked, name).at(span)),
        };
        let node = self.then(Action::Branch(named.iter().map(case).collect()));
        for (index, (name, place)) in (0..).zip(&named) {
            let end = End::new(node, Exit::Case(index));
            ways.push((place.map_or(end.assumed_away(), |place| end.at(place)), self.resolve(name)));
        }
        if named.values().any(Option::is_none) {
            self.assume("a decision's answer is a whole name from its list, or no node's id");
        }
        ways.push((End::new(node, Exit::Next), otherwise));
        self.ends.clear();
    }

    /// The ids that are a part of a decision's names, since any such part passes as an answer.
    fn ids_within(&self, offered: &str) -> Vec<&'a str> {
        let names = offered.split(',').map(|name| &name[..name.len().min(LONGEST_SEARCHED_NAME)]);
        let parts = names.flat_map(|name| {
            (0..name.len()).flat_map(move |from| (from + 1..=name.len()).map(move |to| &name[from..to]))
        });
        parts.filter_map(|part| self.by_id.get(part)).map(|&position| self.steps[position].id).collect()
    }

    /// `router_output` is kept where something reads it, or where it may be all that a run has to show.
    fn record_choice(&mut self, routes: &Routes, choice: impl FnOnce() -> Expr) -> Option<Statement> {
        let is_needed = self.state.known("router_output").is_some() || !self.state.is_never_blank;
        if !matches!(routes.chooser, Chooser::Router | Chooser::Decision) || !is_needed {
            return None;
        }
        Some(Statement::Set(self.variable("router_output")?, choice()))
    }

    /// Whether the text is put together from several branches, which may never hold together.
    pub fn is_joined(&self, outcome: &Outcome) -> bool {
        self.source.slice(outcome.text.span).contains("{%")
    }
}

impl<'a> Branching<'a> {
    /// The listed names, and the default.
    pub fn named(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.list.items().chain([self.default]).filter(|name| name.str().is_some())
    }

    /// Whether this text leads where it says.
    fn is_followed(&self, text: &str) -> bool {
        !text.is_empty() && self.routes.target(text) == clean(text)
    }
}
