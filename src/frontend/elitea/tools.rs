//! Which tool a node calls, what that tool takes, and what its failure leaves behind.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::{self, fold};
use super::clean;
use super::lowering::{Lowering, safe_fix};
use super::step::{Step, StepKind, has_substitution};
use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::tree::{Node, suggest};
use crate::ir::{Argument, Call, Callee, Contract, Parameter, Signature, Tool, Type, Value, VarId};
use crate::source::Span;

/// An agent asks its model at most as often as its own step limit allows, which is this by default.
const AGENT_TURNS: u32 = 25;

pub(super) struct Callable {
    pub tool: Tool,
    pub is_agent: bool,
    pub signature: Option<Arc<Signature>>,
    pub span: Span,
}

impl Callable {
    pub fn call(&self, key: String, arguments: Vec<Argument>, result: VarId) -> Call {
        let tool = self.tool.clone();
        let callee =
            if self.is_agent { Callee::Agent { tool, turns: Some(AGENT_TURNS) } } else { Callee::Tool(tool) };
        Call::new(callee, key, arguments, result)
    }

    pub fn contract(&self, written_in: &'static str, if_missing: &'static str) -> Option<Contract> {
        let signature = self.signature.clone()?;
        Some(Contract { signature, span: self.span, if_missing, if_unknown: "it is dropped", written_in })
    }
}

pub(super) fn tool_named(name: &str, toolkit: Option<&str>) -> Tool {
    let name = clean(name).into_owned();
    Tool { toolkit: toolkit.map(String::from), label: name.clone(), name }
}

fn agent_signature(name: &str) -> Arc<Signature> {
    let task = Parameter { name: "task".into(), ty: Type::Str, required: true, span: None };
    Arc::new(Signature { name: name.into(), parameters: vec![task], is_open: true, returns: Type::Any })
}

fn shared_tools<'a>(steps: &[Step<'a>]) -> FxHashSet<Cow<'a, str>> {
    let mut first_toolkits = FxHashMap::default();
    let calls = steps.iter().filter_map(|Step { node, .. }| {
        let toolkit = node.at("toolkit_name").str().or(node.at("toolkit").str())?;
        Some((clean(node.at("tool").text()), fold(toolkit)))
    });
    let shared = calls
        .filter(|(tool, toolkit)| *first_toolkits.entry(tool.clone()).or_insert(toolkit.clone()) != *toolkit);
    shared.map(|(tool, _)| tool).collect()
}

impl<'a> Lowering<'a> {
    /// The tool under `key`, which is `tool` or `loop_tool`, whose arguments are the keys of `mapping`.
    /// Gives none if the node cannot be built.
    pub fn callable(&mut self, key: &str, mapping: Node) -> Option<Callable> {
        let (kind, written) = (self.step().kind, self.field(key));
        let toolkit_key = format!("{key}kit");
        let (named, meant) =
            (self.step().node.entry(&format!("{toolkit_key}_name")), self.step().node.entry(&toolkit_key));
        let meant = meant.filter(|(_, value)| value.is_truthy() && value.str().is_some());
        if clean(written.text()).is_empty() || written.str().is_none() {
            return match meant.filter(|_| matches!(kind, StepKind::Loop | StepKind::LoopFromTool)) {
                Some((toolkit_key, agent)) => Some(self.documented_agent(key, toolkit_key, agent)),
                None => {
                    self.report_no_tool(key, meant);
                    None
                }
            };
        }
        if self.is_unconnected(written.text()) {
            if self.needs_its_tool() {
                self.refusal.get_or_insert_with(|| format!("the tool `{}` is not connected", written.text()));
            }
            return None;
        }
        let named = named.filter(|(_, value)| value.is_truthy());
        let toolkit = named.or(meant).map(|(_, value)| value.text());
        let tool = tool_named(written.text(), toolkit);
        let is_agent = kind == StepKind::Agent;
        let signature = if is_agent { None } else { self.signature(&tool, written, mapping) };
        let unread = if self.needs_its_tool() { meant.filter(|_| named.is_none()) } else { named.or(meant) };
        if let Some((key, _)) = unread.filter(|_| !is_agent) {
            self.report_unread_toolkit(key, &tool);
        }
        if let Some(signature) = signature.as_ref().filter(|_| self.context.wants_index) {
            let position = self.position();
            self.steps[position].parameters =
                signature.parameters.iter().map(|each| each.name.clone()).collect();
        }
        Some(Callable { tool, is_agent, signature, span: written.span() })
    }

    /// Whether the platform refuses the node without its tool, as opposed to dropping it.
    fn needs_its_tool(&self) -> bool {
        matches!(self.step().kind, StepKind::Toolkit | StepKind::Mcp | StepKind::Agent)
    }

    pub fn is_unconnected(&self, tool: &str) -> bool {
        let missing = self.context.options.get("missing_tools").and_then(Value::as_list).unwrap_or_default();
        missing.iter().filter_map(Value::as_str).any(|name| clean(name) == clean(tool))
    }

    fn documented_agent(&mut self, key: &str, toolkit_key: Node, agent: Node) -> Callable {
        let name = agent.text();
        let message = format!("ELITEA does not read `{}`, so it cannot build this node", toolkit_key.text());
        let edit = match self.step().node.get(key) {
            Some(empty) => empty.replace(name),
            None => toolkit_key.replace(key),
        };
        let finding = Finding::new(Rule::PlatformMismatch, toolkit_key.span(), message)
            .label("`wfc` calls the agent, as ELITEA's manual says")
            .help(format!("name the agent under `{key}`"))
            .fix(safe_fix(format!("name the agent under `{key}`"), edit));
        self.report(finding);
        self.assume("a loop's `toolkit` or `loop_toolkit` names the agent that it calls");
        let tool = tool_named(name, None);
        let listed = self.context.catalog.having(&tool.name).chain(self.context.catalog.having(name)).next();
        let signature = listed.map_or_else(|| agent_signature(name), |(_, signature)| signature.clone());
        Callable { tool, is_agent: true, signature: Some(signature), span: agent.span() }
    }

    fn report_no_tool(&mut self, key: &str, meant: Option<(Node, Node)>) {
        let (step, is_refused) = (self.step(), self.needs_its_tool() || self.step().way_out().is_some());
        let outcome = if is_refused { "" } else { ", so it is dropped and a run ends at it" };
        let finding =
            Finding::new(Rule::InvalidNode, step.span(), format!("`{}` has no `{key}`{outcome}", step.id));
        let finding = match meant {
            _ if step.node.get("type").is_none() => {
                finding.help("give the node a `type`; with none it is a `function`, which calls a tool")
            }
            Some((written, _)) if step.kind == StepKind::Agent => {
                finding.help(format!("name the agent under `tool`, not `{}`", written.text()))
            }
            _ => finding.help(format!("name what it calls under `{key}`")),
        };
        if is_refused { self.refuse(finding) } else { self.report(finding) }
    }

    fn report_unread_toolkit(&mut self, key: Node, tool: &Tool) {
        let in_file = self.shared_tools.get_or_init(|| shared_tools(&self.steps));
        let is_shared = in_file.contains(&*tool.name) || self.context.catalog.having(&tool.name).count() > 1;
        let can_choose = self.needs_its_tool();
        // The editor writes `toolkit_name` on every node that calls a tool.
        if !is_shared && key.text().ends_with("_name") {
            return;
        }
        let message = format!(
            "`{}` is not read, so the first toolkit that has a `{}` is called",
            key.text(),
            tool.name
        );
        let finding = Finding::new(Rule::IgnoredKey, key.span(), message).severity(if is_shared {
            Severity::Warning
        } else {
            Severity::Note
        });
        self.report(match can_choose {
            true => suggest(finding, key, "toolkit_name"),
            false => {
                finding.help("attach only one toolkit that has this tool, or call it from a toolkit node")
            }
        });
    }

    /// From `--tools` if that has the tool, else from ELITEA's own toolkits.
    fn signature(&mut self, tool: &Tool, written: Node, mapping: Node) -> Option<Arc<Signature>> {
        let (given, name) = (&self.context.catalog, tool.toolkit.as_deref().unwrap_or(""));
        let ty = self.toolkit_types.get(&fold(name)).copied();
        let has_name = |each: &&Arc<Signature>| clean(&each.name) == tool.name;
        if let Some(toolkit) = catalog::toolkit_named(given, name).or(ty.and_then(|ty| given.toolkit(ty))) {
            let found = toolkit.tools.iter().find(has_name).cloned();
            if found.is_none() && !has_substitution(written.text()) {
                let known = toolkit.tools.iter().map(|each| each.name.as_str());
                let message = format!("`{name}` has no tool `{}`, so the node cannot be built", tool.name);
                let finding = Finding::new(Rule::InvalidNode, written.span(), message);
                self.report(match words::closest(&tool.name, known.clone()) {
                    Some(meant) => finding.did_you_mean(meant, None),
                    None => finding.help(format!("call {}", words::names(known, "or"))),
                });
            }
            return found;
        }
        let listed = given.toolkits.iter().filter_map(|toolkit| toolkit.tools.iter().find(has_name).cloned());
        catalog::common(listed.collect()).or_else(|| self.built_in(tool, ty, mapping))
    }

    fn built_in(&self, tool: &Tool, ty: Option<&str>, mapping: Node) -> Option<Arc<Signature>> {
        let name = fold(tool.toolkit.as_deref().unwrap_or("")).replace('-', "");
        let mut candidates: Vec<_> =
            catalog::built_in(&tool.name).filter(|_| self.step().kind != StepKind::Mcp).collect();
        let is_lacking = |signature: &Signature| {
            signature.parameters.iter().any(|each| each.required && mapping.get(&each.name).is_none())
        };
        let is_hinted = |toolkit: &str| name.contains(&fold(toolkit));
        if let Some(ty) = ty {
            candidates.retain(|(toolkit, _)| *toolkit == ty);
        } else if candidates.iter().any(|(toolkit, _)| fold(toolkit) == name) {
            candidates.retain(|(toolkit, _)| fold(toolkit) == name);
        } else if candidates.iter().all(|(_, each)| is_lacking(each))
            && candidates.iter().any(|(toolkit, _)| is_hinted(toolkit))
        {
            // The call fails with every toolkit, so the name only decides which parameter is named.
            candidates.retain(|(toolkit, _)| is_hinted(toolkit));
        }
        catalog::common(candidates.into_iter().map(|(_, signature)| signature.into()).collect())
    }
}
