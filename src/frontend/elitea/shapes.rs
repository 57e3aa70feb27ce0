//! Values of the wrong shape. Pydantic refuses some as a pipeline loads; the rest do harm later.

use super::lowering::Lowering;
use super::step::StepKind;
use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::tree::{Kind, Node};
use crate::ir::Statement;
use crate::ir::op::pipeline::as_flag;

/// A finding for what stands under `key` in place of a list of names.
pub(super) fn not_a_list(rule: Rule, key: &str, value: Node, effect: &str) -> Finding {
    let edit = value.str().and_then(|only| value.replace_source(&format!("[{}]", value.quote(only))));
    let odd = value.items().find(|item| item.str().is_none());
    Finding::new(rule, odd.unwrap_or(value).span(), format!("`{key}` is not a list of names{effect}"))
        .help(format!("write it as in `{key}: [{}]`", value.str().unwrap_or("a, b")))
        .fix(Fix::of_edits("make it a list", [edit]))
}

impl Lowering<'_> {
    pub fn check_shapes(&mut self) {
        let (node, kind) = (self.step().node, self.step().kind);
        for (key, value) in node.entries().filter(|(key, _)| kind.keys().any(|each| each == key.text())) {
            let is_text = value.str().is_some();
            let wanted = match key.text() {
                "input" | "output" | "variables_to_clean" => {
                    self.check_list(key, value);
                    continue;
                }
                "task" if !is_text && (kind == StepKind::Loop || !value.is_null()) => "text",
                "final_message" if !is_text && value.is_truthy() => "text",
                "structured_output" if !value.is_null() && as_flag(&value.to_value()).is_none() => {
                    "`true` or `false`"
                }
                "variables_mapping" if !value.is_map() && !value.is_null() => "a mapping",
                _ => continue,
            };
            let reason = format!("`{}` is {}, not {wanted}", key.text(), value.kind());
            self.refuse_node(key.span(), reason, format!("make it {wanted}"));
        }
    }

    /// The nodes that Pydantic does not check go through a lone name letter by letter.
    fn check_list(&mut self, key: Node, list: Node) {
        let (kind, name) = (self.step().kind, key.text());
        let is_lax = matches!(kind, StepKind::Modifier | StepKind::Hitl | StepKind::Decision);
        match (list.kind(), kind, name) {
            (Kind::List, ..) if is_lax || list.items().all(|item| item.str().is_some()) => {}
            (Kind::Null, StepKind::Loop, _)
            | (Kind::Null, StepKind::LoopFromTool, _)
            | (Kind::Null, StepKind::Tool, "input") => self.fail_if_empty(self.step().node, name, "[]"),
            (Kind::Null, ..) if name != "output" || !matches!(kind, StepKind::Llm | StepKind::Agent) => {}
            (.., "output") if is_lax => {
                self.report(not_a_list(Rule::LostOutput, name, list, ", so nothing is written"))
            }
            _ if is_lax => self.report(not_a_list(Rule::IgnoredKey, name, list, ", so it has no effect")),
            _ => self.refuse(not_a_list(Rule::InvalidNode, name, list, "")),
        }
    }

    /// Fails the node where `key` is written with nothing after it, which YAML reads as null.
    pub fn fail_if_empty(&mut self, block: Node, key: &str, empty: &str) {
        if let Some((written, _)) = block.entry(key).filter(|(_, value)| value.is_null()) {
            let failure =
                self.crash(written, &format!("`{key}` has no value"), &format!("write `{key}: {empty}`"));
            self.assign(vec![Statement::Set(self.temporaries.value, failure)]);
        }
    }

    pub fn is_structured(&self) -> bool {
        as_flag(&self.field("structured_output").to_value()) == Some(true)
    }
}
