//! What the text of a code node shows about the state that it reads and the result that it gives.

use indexmap::IndexSet;

use super::code_result::NO_RESULT;
use crate::diagnostic::{Finding, Fix, Rule, Severity};
use crate::frontend::code::{Program, ResultKey};
use crate::frontend::elitea::lowering::{Lowering, safe_fix};
use crate::frontend::elitea::mentions::Use;
use crate::frontend::elitea::state::STATE_NAMES;
use crate::frontend::elitea::step::{has_input, names};
use crate::frontend::tree::Node;
use crate::ir::Kinds;
use crate::source::Span;

impl<'a> Lowering<'a> {
    pub(super) fn check_state_reads(&mut self, program: &Program, written: Node<'a>) {
        let input = Some(self.field("input")).filter(|_| !self.sees_whole_state());
        let (mut lacking, mut stored) = (Vec::new(), IndexSet::new());
        for read in program.reads.iter().filter(|read| STATE_NAMES.contains(&&*read.root.text)) {
            let Some(key) = read.keys.first() else { continue };
            let name = key.text.as_str();
            if read.is_write && read.keys.len() == 1 {
                stored.insert(name);
                self.report_stored(program, name, written, key.span);
            } else if name == "messages" {
                let message = "code is never given `messages`, so it finds nothing here";
                let finding = Finding::new(Rule::MissingInput, key.span, message);
                let severity = if read.is_guarded { Severity::Note } else { Severity::Error };
                self.report(
                    finding
                        .severity(severity)
                        .help("copy what it needs into a variable with a state_modifier first"),
                );
            } else if !stored.contains(name) {
                let how =
                    Use::Read { effect: "so the code does not find it", input, is_guarded: read.is_guarded };
                self.mention(name.to_owned(), written, key.span, how);
                if self.state.exists(name) && input.is_some_and(|list| !has_input(list, name)) {
                    lacking.push((name, key.span));
                }
            }
        }
        self.report_missing_inputs(
            &lacking,
            (self.step().node, "input"),
            false,
            "so the code does not find it",
        );
    }

    fn report_stored(&mut self, program: &Program, name: &str, written: Node<'a>, span: Span) {
        let is_returned =
            program.result.is_open || program.result.keys.iter().any(|key| key.name.text == name);
        if self.state.exists(name) && !is_returned && !names(self.field("output")).any(|each| each == name) {
            let message =
                format!("`{name}` is never written here: code changes only its own copy of the state");
            let finding = Finding::new(Rule::LostOutput, span, message)
                .help("put it in the dict that ends the code, with `structured_output: true`");
            self.mention(name.to_owned(), written, span, Use::Lost(finding.into()));
        }
    }

    pub(super) fn check_returns(&mut self, program: &Program, written: Node) {
        let Some(&first) = program.top_level_returns.first() else { return };
        let keyword = Span { end: first.start + "return".len() as u32, ..first };
        let with_space = Span { end: keyword.end + 1, ..keyword };
        let is_last = program.top_level_returns == [program.last_statement]
            && self.source.slice(with_space) == "return ";
        let message = "ELITEA refuses a `return` outside a function, and puts the error text in every output";
        let finding = Finding::new(Rule::PlatformMismatch, keyword, message)
            .label("`wfc` takes its value as the result, as ELITEA's manual says")
            .help("end the code with the bare expression")
            .fix(safe_fix("take out `return`", written.splice(with_space, "").filter(|_| is_last)));
        self.report(finding);
        self.assume("a `return` outside a function gives a code node's result");
    }

    pub(super) fn check_outputs(&mut self, program: &Program, written: Node<'a>) {
        let (node, shape) = (self.step().node, &program.result);
        let is_structured = self.is_structured();
        for key in shape.keys.iter().filter(|_| is_structured) {
            self.mention(key.name.text.clone(), written, key.name.span, Use::Returned);
        }
        self.mention_all(self.field("output"), Use::Written);
        let mut outputs =
            self.field("output").items().filter(|output| !matches!(output.text(), "messages" | "output"));
        if program.trailing_expression.is_none() && program.top_level_returns.is_empty() {
            if let Some(output) = outputs.find(|output| self.state.exists(output.text())) {
                let message =
                    format!("`{}` gets the text `{NO_RESULT}`, which is true in a condition", output.text());
                let finding = Finding::new(Rule::LostOutput, output.span(), message)
                    .related(program.last_statement, "the code ends in a statement, so it has no result")
                    .help("end the code with an expression, on a line of its own and with no `;`");
                self.report(finding);
            }
            return;
        }
        for output in outputs.filter(|_| shape.kinds == Kinds::RECORD) {
            let name = output.text();
            let key = shape.keys.iter().find(|key| key.name.text == name);
            let takes_records = self.state.type_of(name).kinds().meets(Kinds::RECORD);
            let is_meant_whole =
                |key: &ResultKey| takes_records && key.kinds.meets(Kinds::RECORD) && shape.keys.len() > 1;
            let finding = |why: &str| {
                let message = format!("`{name}` gets the whole dict, since {why}");
                Finding::new(Rule::LostOutput, output.span(), message)
            };
            let finding = match key {
                Some(key) if !is_structured && !is_meant_whole(key) => {
                    let edit = node.get("structured_output").map_or_else(
                        || node.insert("structured_output", "true"),
                        |flag| flag.replace_source("true"),
                    );
                    let is_first = names(self.field("output"))
                        .find(|each| shape.keys.iter().any(|key| key.name.text == *each))
                        == Some(name);
                    finding("`structured_output` is not set")
                        .help("set `structured_output: true` to write each key to its variable")
                        .fix(Fix::of_edits("set `structured_output`", [edit.filter(|_| is_first)]))
                }
                None if is_structured && !shape.is_open && !takes_records => {
                    finding("that has no key of this name")
                        .help(format!("add the key `{name}` to the result, or take it out of `output`"))
                }
                _ => continue,
            };
            self.mention_name(output, Use::Lost(finding.into()));
        }
    }
}
