//! What each type of node does.

mod code;
mod code_faults;
mod code_result;
mod iteration;
mod model;
mod modifier;
mod person;
mod questions;
mod tool;

use super::lowering::Lowering;
use super::step::StepKind;
use crate::diagnostic::{Finding, Rule};
use crate::ir::op::pipeline::Chooser;

impl Lowering<'_> {
    /// Gives whether the node could be built.
    pub fn lower_node(&mut self) -> bool {
        let (node, kind) = (self.step().node, self.step().kind);
        self.note_if_deprecated();
        if !kind.is_ordinary() {
            self.lose(
                node.at("output").items(),
                "this type of node has no outputs",
                "take it out of `output`",
            );
        }
        match kind {
            StepKind::Llm => self.llm(),
            StepKind::Code => self.code(),
            StepKind::Router => self.route(Chooser::Router, node),
            StepKind::Decision => self.decide(Chooser::Decision, node),
            StepKind::Modifier => self.modifier(),
            StepKind::Printer => self.printer(),
            StepKind::Hitl => self.hitl(),
            _ => {
                let is_built = self.lower_call().is_some();
                if !is_built {
                    self.drop_step();
                }
                return is_built;
            }
        }
        true
    }

    fn lower_call(&mut self) -> Option<()> {
        let callable = self.callable("tool", self.field("input_mapping"));
        match self.step().kind {
            StepKind::Agent => self.agent(&callable?),
            StepKind::Tool => self.tool(&callable?),
            StepKind::Loop => self.model_loop(&callable?),
            StepKind::LoopFromTool => {
                let each = self.callable("loop_tool", self.field("variables_mapping"));
                self.tool_loop(&callable?, &each?);
            }
            StepKind::Indexer => self.indexer(&callable?),
            _ => self.function(&callable?),
        }
        Some(())
    }

    fn note_if_deprecated(&mut self) {
        let help = match self.step().kind {
            StepKind::Function => "use `type: toolkit`, or `type: mcp`",
            StepKind::Tool => "use an llm node with `tool_names`, or a toolkit node",
            StepKind::Loop | StepKind::LoopFromTool => "go through the list with a router and an index",
            _ => return,
        };
        let Some(written) = self.step().node.get("type") else { return };
        let message = format!("ELITEA has retired `{}` nodes, though they still run", written.text());
        self.report(Finding::new(Rule::DeprecatedNode, written.span(), message).help(help));
    }
}
