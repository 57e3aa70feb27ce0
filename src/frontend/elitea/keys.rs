//! Keys that the platform does not read.

use super::edges::inline_targets;
use super::lowering::Lowering;
use super::step::{StepKind, WAYS_OUT};
use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::tree::{Node, suggest};
use crate::ir::op::pipeline::END;

pub(super) const TOP_KEYS: [&str; 5] =
    ["entry_point", "state", "nodes", "interrupt_before", "interrupt_after"];

fn ignored(key: Node, effect: &str) -> Finding {
    Finding::new(Rule::IgnoredKey, key.span(), format!("`{}` is not read, {effect}", key.text()))
}

impl Lowering<'_> {
    pub fn check_top_keys(&mut self) {
        let root = self.pipeline.root;
        for (key, _) in
            root.entries().filter(|(key, value)| !TOP_KEYS.contains(&key.text()) && value.is_truthy())
        {
            let absent = TOP_KEYS[1..].iter().copied().filter(|each| root.get(each).is_none());
            let is_setting = self.pipeline.settings.is_some_and(|settings| settings.span() == root.span());
            match (key.text(), words::closest(key.text(), absent)) {
                (_, Some(meant)) => self.report(suggest(ignored(key, "so it has no effect"), key, meant)),
                ("step_limit" | "recursion_limit", _) if !is_setting => {
                    let help = "set it in the pipeline's settings, and tell `wfc` with `--step-limit`";
                    self.report(ignored(key, "so the platform's own limit holds").help(help));
                }
                _ => {}
            }
        }
    }

    pub fn check_keys(&mut self) {
        let (node, kind) = (self.step().node, self.step().kind);
        if kind == StepKind::Broken {
            return;
        }
        let known = kind.keys();
        for (key, value) in node.entries() {
            // The editor writes empty values for keys that a type has no use for.
            let is_unread = !known.clone().any(|each| each == key.text()) && value.is_truthy();
            if is_unread && let Some(finding) = self.unread_key(key, value) {
                self.report(finding);
            }
        }
        if let Some((used, _)) = self.step().way_out().filter(|_| kind.is_ordinary()) {
            let ways = WAYS_OUT.iter().filter_map(|key| node.entry(key));
            for (key, value) in ways.filter(|(_, value)| value.is_truthy()).skip(1) {
                let effect = format!("because the node leaves by its `{}`", used.text());
                let finding = ignored(key, &effect).related(used.span(), "this comes first");
                self.report(finding.help(format!("delete `{}` or `{}`", used.text(), key.text())));
                self.keep_reachable(inline_targets(value));
            }
        }
    }

    fn unread_key(&mut self, key: Node, value: Node) -> Option<Finding> {
        let (node, kind) = (self.step().node, self.step().kind);
        let harmless = |effect| ignored(key, effect).severity(Severity::Note).help("delete it");
        let absent = kind.keys().filter(|each| node.get(each).is_none());
        Some(match key.text() {
            // Documentation, or what the editor writes on every node.
            "name" | "description" | "label" | "input" | "structured_output" => return None,
            // These are judged with the outputs and with the tool.
            "output" | "toolkit" | "toolkit_name" | "loop_toolkit" | "loop_toolkit_name" => return None,
            "on_error" | "on_failure" | "error_transition" | "fallback" => {
                ignored(key, "so after a failure the run goes on as after a success")
                    .help("test `last_tool_outcome.status == 'error'` in a router after this node")
            }
            "interrupt_after" if matches!(kind, StepKind::Printer | StepKind::Hitl) => {
                harmless("and this node pauses by itself")
            }
            "interrupt_before" | "interrupt_after" => ignored(key, "so the run does not pause here")
                .help(format!("list this node under a top-level `{}`", key.text())),
            "max_iterations" | "max_retries" | "retry" | "retries" | "timeout" => {
                ignored(key, "so it neither limits nor repeats anything")
                    .help("count the rounds in a variable, and test it in a router")
            }
            "transition" if value.text() == END || self.leads_to(value.text()) => {
                harmless("and the node's own routes decide")
            }
            "transition" | "decision" | "condition" => {
                self.keep_reachable(value.str().into_iter().chain(inline_targets(value)));
                ignored(key, &format!("because a {} node picks its own way", node.at("type").text()))
                    .help("delete it")
            }
            "prompt" | "task" | "system" if kind == StepKind::Llm => {
                ignored(key, "so the model never sees this text")
                    .help("give it as `system` or `task` in `input_mapping`")
            }
            "input_mapping" | "variables_mapping" | "routes" | "default_output" | "template" | "code"
            | "tool_names" => {
                ignored(key, "by this type of node").help("delete it, or change the node's `type`")
            }
            "next" | "goto" | "next_node" if node.get("transition").is_none() && kind.is_ordinary() => {
                suggest(ignored(key, "so the run ends here"), key, "transition")
            }
            "default"
                if matches!(kind, StepKind::Router | StepKind::Decision)
                    && node.get("default_output").is_none() =>
            {
                suggest(ignored(key, "so the default is `END`"), key, "default_output")
            }
            "model" | "llm_settings" | "temperature" | "max_tokens" => {
                harmless("and the pipeline's own model settings hold")
            }
            "continue_on_error" => harmless("and a run always goes on after a failed call"),
            "structured_output_dict" => harmless("and the outputs have the types that `state` gives them"),
            other => match words::closest(other, absent) {
                Some(meant) => suggest(ignored(key, "so it has no effect"), key, meant),
                None => harmless("so it has no effect"),
            },
        })
    }

    fn leads_to(&self, target: &str) -> bool {
        let routes = self.field("routes");
        let named =
            routes.items().chain(routes.entries().map(|(_, to)| to)).chain(self.field("nodes").items());
        named.chain([self.field("default_output")]).any(|each| each.text() == target)
    }
}
