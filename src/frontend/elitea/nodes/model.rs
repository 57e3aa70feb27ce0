//! llm nodes.

use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::elitea::lowering::{Lowering, Temporaries, failing};
use crate::frontend::elitea::mentions::Use;
use crate::frontend::elitea::step::names;
use crate::frontend::elitea::tools::tool_named;
use crate::frontend::elitea::traffic::Left;
use crate::frontend::request::message;
use crate::frontend::tree::{Node, suggest};
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{
    Action, Argument, BoundTools, Call, Callee, Expr, ExprKind, LocalId, Model, NodeId, Op, Statement, Type,
    Value,
};

const PARAMETERS: [&str; 3] = ["system", "task", "chat_history"];

impl<'a> Lowering<'a> {
    pub(super) fn llm(&mut self) {
        let Temporaries { reply, prompt: sent, .. } = self.temporaries;
        let (prompt, is_history_kept) = self.prompt();
        let built = self.then(Action::set(sent, prompt));
        let outputs = names(self.field("output")).filter(|_| self.is_structured());
        let fields: Vec<_> = outputs.map(|name| (name.into(), self.field_type(name))).collect();
        let schema = (!fields.is_empty()).then(|| Type::Record(fields.clone()));
        let model = Model { schema, tools: self.bound_tools(), ..Model::default() };
        let is_known = is_history_kept && self.state.appends_messages;
        let known = if is_known { self.state.messages().into() } else { Expr::list([]) };
        let mut exchange = Expr::op(PipelineOp::Unseen, [sent.into(), known]);
        if let Some(transcript) = model.tools.as_ref().and_then(|tools| tools.transcript) {
            exchange = Expr::op(Op::Add, [exchange, transcript.into()]);
        }
        let arguments = vec![Argument::new("messages", sent.into())];
        let call = Call::new(Callee::Model(model), self.step().id, arguments, reply);
        let mut fallible = vec![built, self.then(Action::call(call))];
        if fields.is_empty() {
            self.store_text(exchange);
        } else {
            fallible.push(self.store_fields(exchange, fields));
        }
        let mut statements = Vec::new();
        self.tell_failure(&mut statements, "Error: ", Left::ANSWER);
        let failures: Vec<_> = fallible.into_iter().map(|node| self.failure_of(node)).collect();
        self.detour(failures, statements);
    }

    fn store_text(&mut self, exchange: Expr) {
        let (text, mut statements) =
            (Expr::op(PipelineOp::Said, [self.temporaries.reply.into()]), Vec::new());
        self.put_messages(&mut statements, answered(exchange, text.clone()), Left::ANSWER);
        let mut outputs = self.field("output").items().filter(|output| output.text() != "messages");
        if let Some(first) = outputs.next() {
            self.mention_name(first, Use::Written);
            self.write(&mut statements, first.text(), text.at(first.span()));
        }
        let help = "set `structured_output: true` to fill them all";
        self.lose(outputs, "an llm node writes only its first output", help);
        self.assign(statements);
    }

    fn store_fields(&mut self, exchange: Expr, fields: Vec<(String, Type)>) -> NodeId {
        let Temporaries { reply, value, .. } = self.temporaries;
        let field = |name| Expr::from(value).lookup(name);
        let text = Expr::or([field("elitea_response"), Expr::op(PipelineOp::Said, [reply.into()])]);
        let mut messages = answered(exchange, text);
        if fields.iter().any(|(name, _)| name == "messages") {
            let joined = Expr::op(Op::Join, [field("messages"), Expr::constant("\n")]);
            messages = Expr::choose(field("messages"), Expr::list([message("assistant", joined)]), messages);
        }
        let mut statements =
            vec![Statement::Set(value, Expr::op(PipelineOp::Structured(fields), [reply.into()]))];
        self.put_messages(&mut statements, messages, Left::ANSWER);
        for output in self.field("output").items().filter(|output| output.text() != "messages") {
            let name = output.text();
            let typed = Expr::op(Op::Admit(self.field_type(name).optional().into()), [field(name)]);
            self.mention_name(output, Use::Written);
            self.write(&mut statements, name, typed.at(output.span()));
        }
        let response = self.state.known("elitea_response");
        statements.extend(response.map(|response| Statement::Set(response, field("elitea_response"))));
        self.assign(statements)
    }

    /// The messages that an llm node sends, and whether the earlier ones among them are `messages` itself.
    fn prompt(&mut self) -> (Expr, bool) {
        let (arguments, position) = (self.arguments(None), self.position());
        let mapping = self.field("input_mapping");
        if self.context.wants_index {
            self.steps[position].parameters = PARAMETERS.map(String::from).into();
        }
        let is_slip = self.check_prompt_keys(mapping);
        let argument = |name| {
            arguments.iter().find(|argument| argument.name == name).map(|argument| argument.value.clone())
        };
        let messages = self.state.messages();
        let history = argument("chat_history").unwrap_or(Expr::constant(Value::list([])));
        let place = self.step().node.entry("input_mapping").map_or(self.step().span(), |(key, _)| key.span());
        let is_kept = history.kind == ExprKind::Var(messages) || argument("system").is_none();
        let prompt = match (argument("system"), argument("task")) {
            (Some(system), Some(task)) => Expr::op(PipelineOp::Prompt, [system, history, task]),
            (Some(_), None) => {
                if !is_slip {
                    let message =
                        "with no `task`, the model is never asked and the outputs keep their old values";
                    self.report(
                        Finding::new(Rule::LostOutput, place, message)
                            .help("give both `system` and `task` in `input_mapping`"),
                    );
                }
                failing("LLMNode requires 'system' and 'task' parameters in input mapping")
            }
            (None, _) => {
                let is_told = is_slip || self.field("prompt").is_truthy();
                self.traffic().needs_question = (!is_told).then_some(place);
                Expr::op(PipelineOp::Prompt, [messages.into()])
            }
        };
        let guard = arguments.first().and_then(|_| self.mapping_guard());
        match guard {
            Some(guard) => (Expr::bind(LocalId(0), guard, prompt), is_kept),
            None => (prompt, is_kept),
        }
    }

    /// Reports the keys of the mapping that are not read, and gives whether one is a slip for a needed one.
    fn check_prompt_keys(&mut self, mapping: Node) -> bool {
        let mut is_slip = false;
        for (key, _) in
            mapping.entries().filter(|(key, _)| !PARAMETERS.contains(&key.text()) && key.text() != "messages")
        {
            let absent = PARAMETERS.into_iter().filter(|each| mapping.get(each).is_none());
            let message =
                format!("an llm node has no parameter `{}`, so the model never sees it", key.text());
            let finding = Finding::new(Rule::UnknownParameter, key.span(), message);
            self.report(match words::closest(key.text(), absent) {
                Some(meant) => {
                    is_slip = true;
                    suggest(finding, key, meant)
                }
                // A template that has this placeholder gets it from the state instead.
                None if self.state.exists(key.text()) => {
                    finding.severity(Severity::Note).help("delete it; placeholders are filled from the state")
                }
                None => finding.help("put it in `system` or `task`"),
            });
        }
        is_slip
    }

    /// A structured answer must have each output at its declared type, and text where there is none.
    fn field_type(&self, name: &str) -> Type {
        match (name, self.state.type_of(name)) {
            ("messages", _) => Type::list(Type::Any),
            (_, Type::Any) => Type::Str,
            (_, declared) => declared,
        }
    }

    fn bound_tools(&self) -> Option<BoundTools> {
        let written = self.field("tool_names");
        let by_toolkit = written
            .entries()
            .flat_map(|(toolkit, list)| names(list).map(move |name| (name, Some(toolkit.text()))));
        let all = by_toolkit
            .chain(names(written).map(|name| (name, None)))
            .filter(|(name, _)| !self.is_unconnected(name));
        let tools: Vec<_> = all.map(|(name, toolkit)| tool_named(name, toolkit)).collect();
        let key = format!("{}/item", self.step().id);
        (!tools.is_empty()).then_some(BoundTools {
            tools,
            key,
            turns: None,
            transcript: Some(self.temporaries.aside),
        })
    }
}

fn answered(exchange: Expr, answer: Expr) -> Expr {
    Expr::op(Op::Add, [exchange, Expr::list([message("assistant", answer)])])
}
