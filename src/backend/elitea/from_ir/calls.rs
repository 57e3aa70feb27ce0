//! Calls as `toolkit`, `llm` and `printer` nodes. ELITEA goes on after a failure, so each is followed by a test.

use std::collections::BTreeSet;

use super::jinja::PRINTS_ALIKE;
use super::lower::Lowering;
use super::plan::{Formula, SlotId, StepId};
use super::python::admitted;
use crate::backend::elitea::nodes::{self, Fields, is_plainly_fixed, mapped, quoted};
use crate::ir::op::library::LibraryOp;
use crate::ir::{Argument, Call, Callee, Expr, ExprKind, Kinds, Op, Record, Tool, Type, Value};

/// A code node is stopped after 55 seconds.
const LONGEST_WAIT_MS: u64 = 50_000;

/// A node's `input_mapping`, with the variables that must be set before it.
#[derive(Default)]
struct Mapping {
    entries: Record,
    reads: BTreeSet<SlotId>,
    prepared: Vec<(SlotId, Formula)>,
}

impl Lowering<'_> {
    pub fn call(&mut self, call: &Call, next: StepId) -> StepId {
        match &call.callee {
            Callee::Tool(tool) => self.tool(call, tool, next),
            Callee::Model(model) => self.model(call, model.schema.as_ref(), next),
            Callee::Person => self.question(call, next),
            _ => self.refuse(
                self.span(),
                "ELITEA has no node that makes this call",
                "declare a `tool` of a toolkit that makes it",
            ),
        }
    }

    pub fn wait(&mut self, milliseconds: u64, next: StepId) -> StepId {
        if milliseconds > LONGEST_WAIT_MS {
            return self.refuse(
                self.span(),
                "ELITEA stops a code node before it has waited this long",
                "wait at most 50s",
            );
        }
        let python = format!("time.sleep({})", milliseconds as f64 / 1000.0);
        let slot = self.plan.add_slot("waited", Kinds::NONE);
        self.assign(slot, Formula { python, kinds: Kinds::NULL, ..Formula::default() }, next)
    }

    fn tool(&mut self, call: &Call, tool: &Tool, next: StepId) -> StepId {
        let (reply, taken) = self.reply(call, Kinds::SET, next);
        let outcome = self.runtime_slot("last_tool_outcome", Kinds::RECORD);
        let failed = self.recovery(Formula::plain(nodes::TOOL_FAILURE, Kinds::STR, [outcome]));
        let succeeded = Formula::plain(nodes::TOOL_SUCCEEDED, Kinds::BOOL, [outcome]);
        let test = self.plan.add_test(format!("{}_succeeded", tool.name), succeeded, taken, failed);
        let mapping = self.mapping(&tool.name, &call.arguments);
        self.call_node(
            &tool.name,
            "toolkit",
            nodes::tool(tool.toolkit.as_deref(), &tool.name),
            mapping,
            Some(reply),
            test,
        )
    }

    /// The type is asked for in the prompt, since `structured_output` knows no nested types and stores null for a bad answer.
    fn model(&mut self, call: &Call, schema: Option<&Type>, next: StepId) -> StepId {
        let is_given = |argument: &&Argument| argument.value.as_constant() != Some(&Value::Null);
        if let Some(model) = call.argument("model").filter(is_given) {
            return self.refuse(
                model.span,
                "an ELITEA node cannot choose its model",
                "remove `model`, and choose it in the pipeline's settings",
            );
        }
        let request = schema
            .map(|ty| format!("Answer with nothing but JSON that fits this schema: {}", ty.to_json_schema()));
        let system = match (call.argument("system").filter(is_given), request) {
            (Some(system), Some(request)) => {
                Expr::op(Op::Text, [system.value.clone(), Expr::constant(format!("\n\n{request}"))])
            }
            (Some(system), None) => system.value.clone(),
            (None, request) => Expr::constant(request.unwrap_or_default()),
        };
        let task = call.argument("prompt").map_or(Expr::constant(""), |prompt| prompt.value.clone());
        let (reply, taken) = self.reply(call, Kinds::STR, next);
        let messages = self.runtime_slot("messages", Kinds::LIST);
        let failed = self.recovery(Formula::plain(nodes::LAST_MESSAGE, Kinds::STR, [messages]));
        let name = self.plan.name(reply).to_owned();
        let answered = Formula::plain(nodes::answered(&name), Kinds::BOOL, [messages, reply]);
        let test = self.plan.add_test(format!("{name}_answered"), answered, taken, failed);
        let mapping = self.mapping("llm", &[Argument::new("system", system), Argument::new("task", task)]);
        self.call_node(&format!("llm_{name}"), "llm", Vec::new(), mapping, Some(reply), test)
    }

    fn question(&mut self, call: &Call, next: StepId) -> StepId {
        let (reply, taken) = self.reply(call, Kinds::STR, next);
        let typed = self.runtime_slot("input", Kinds::STR);
        let answer = self.assign(reply, self.reading(typed), taken);
        let question =
            call.argument("question").map_or(Expr::constant(""), |question| question.value.clone());
        let mapping = self.mapping("question", &[Argument::new("printer", question)]);
        let hint = format!("ask_{}", self.plan.name(reply));
        self.call_node(
            &hint,
            "printer",
            vec![("final_message", "Type your answer.".into())],
            mapping,
            None,
            answer,
        )
    }

    /// The variable that a node writes its reply of these kinds to, and the step that takes it from there.
    fn reply(&mut self, call: &Call, given: Kinds, next: StepId) -> (SlotId, StepId) {
        let is_as_given = call.reply.is_any() || (call.reply == Type::Str && given == Kinds::STR);
        if is_as_given && self.results_taking(call.result).is_none() {
            let slot = self.variables().slot(call.result);
            self.plan.slots[slot].kinds = self.plan.slots[slot].kinds | given;
            return (slot, next);
        }
        let name = &self.analysed.workflow.variable(call.result).name;
        // A reply of any other kind fails before it is used.
        let slot = self.plan.add_slot(&format!("{name}_reply"), given.only(call.reply.kinds() | Kinds::STR));
        let value = self.reading(slot);
        if is_as_given || call.reply == Type::Str {
            let stored = self.store(call.result, value, next);
            return (slot, if is_as_given { stored } else { self.require_text(slot, "the reply", stored) });
        }
        let python = admitted(&value.python, &call.reply);
        let value = Formula { python, jinja: None, kinds: call.reply.kinds(), can_fail: true, ..value };
        (slot, self.store(call.result, value, next))
    }

    pub fn require_text(&mut self, slot: SlotId, what: &str, next: StepId) -> StepId {
        let wrong = self.recovery(Formula::plain(quoted(&format!("{what} is not text")), Kinds::STR, []));
        let name = self.plan.name(slot);
        let (hint, is_text) =
            (format!("{name}_is_text"), Formula::plain(format!("{name} is string"), Kinds::BOOL, [slot]));
        self.plan.add_test(hint, is_text, next, wrong)
    }

    fn call_node(
        &mut self,
        hint: &str,
        kind: &str,
        callee: Fields,
        mapping: Mapping,
        output: Option<SlotId>,
        next: StepId,
    ) -> StepId {
        let fields = nodes::call(
            kind,
            callee,
            mapping.entries,
            &self.plan.names_of(&mapping.reads),
            &self.plan.names_of(&output),
        );
        let node = self.plan.add_node(hint, fields, next);
        mapping.prepared.into_iter().rev().fold(node, |next, (slot, value)| self.assign(slot, value, next))
    }

    fn mapping(&mut self, callee: &str, arguments: &[Argument]) -> Mapping {
        let mut mapping = Mapping::default();
        for Argument { name, value, .. } in arguments {
            let formula = self.formula(value);
            let entry = match &value.kind {
                ExprKind::Const(Value::Str(text)) if is_plainly_fixed(text) => mapped("fixed", text.as_str()),
                ExprKind::Const(constant)
                    if !constant.kind().meets(Kinds::STR | Kinds::LIST | Kinds::RECORD) =>
                {
                    mapped("fixed", constant.clone())
                }
                ExprKind::Var(variable) => {
                    let slot = self.variables().slot(*variable);
                    mapping.reads.insert(slot);
                    mapped("variable", self.plan.name(slot))
                }
                _ if let Some(text) = self.format_string(value) => {
                    mapping.reads.extend(formula.reads);
                    mapped("fstring", text)
                }
                _ => {
                    let slot = self.plan.add_slot(&format!("{callee}_{name}"), Kinds::NONE);
                    mapping.reads.insert(slot);
                    mapping.prepared.push((slot, formula));
                    mapped("variable", self.plan.name(slot))
                }
            };
            mapping.entries.insert(name.clone(), entry);
        }
        mapping
    }

    /// A text of constants and variables as an `fstring`. Inserted values are not read again.
    fn format_string(&mut self, text: &Expr) -> Option<String> {
        match &text.kind {
            ExprKind::Op(Op::Text | Op::Library(LibraryOp::Text), parts) => {
                let mut piece = |part: &Expr| match &part.kind {
                    ExprKind::Const(Value::Str(text)) => {
                        (!text.contains(['{', '}']) && !text.ends_with('$')).then(|| text.to_string())
                    }
                    ExprKind::Var(_) => {
                        let formula = self.formula(part);
                        formula.kinds.is_within(PRINTS_ALIKE).then(|| format!("{{{}}}", formula.as_jinja()))
                    }
                    _ => self.format_string(part),
                };
                parts.iter().map(&mut piece).collect()
            }
            _ => None,
        }
    }
}
