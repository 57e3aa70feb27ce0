//! llm nodes.

use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::elitea::history::{Left, message};
use crate::frontend::elitea::lowering::{Lowering, failing, first_set, suggest};
use crate::frontend::elitea::step::names;
use crate::frontend::elitea::tools::tool_named;
use crate::frontend::elitea::variables::Use;
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{
    Action, Argument, BoundTools, Call, Callee, Expr, ExprKind, LocalId, Model, Op, Statement, Type, Value,
};

const PARAMETERS: [&str; 3] = ["system", "task", "chat_history"];

impl<'a> Lowering<'a> {
    pub(super) fn llm(&mut self) {
        let (prompt, is_history_kept) = self.prompt();
        let outputs = self.field("output");
        let is_structured = self.is_structured() && outputs.is_truthy();
        let fields: Vec<_> = names(outputs)
            .filter(|_| is_structured)
            .map(|name| (name.into(), self.field_type(name)))
            .collect();
        let model =
            Model { schema: is_structured.then(|| Type::Record(fields.clone())), tools: self.bound_tools() };
        let transcript = model.tools.as_ref().and_then(|tools| tools.transcript);
        let sent = self.temporaries.prompt;
        let built = self.then(Action::set(sent, prompt));
        let arguments = vec![Argument::new("messages", sent.into())];
        let asked = self.then(Action::call(Call::new(
            Callee::Model(model),
            self.step().id,
            arguments,
            self.temporaries.reply,
        )));
        let (reply, value) = (self.temporaries.reply, self.temporaries.value);
        let said = Expr::op(PipelineOp::Said, [reply.into()]);
        let mut statements = Vec::new();
        let mut answer = said.clone();
        if is_structured {
            statements.push(Statement::Set(
                value,
                Expr::op(PipelineOp::Structured(fields.clone()), [reply.into()]),
            ));
            answer = Expr::or([Expr::from(value).lookup("elitea_response"), answer]);
        }
        let earlier = [sent_anew(
            sent.into(),
            is_history_kept && self.state.appends_messages,
            self.state.messages().into(),
        )];
        let all = earlier
            .into_iter()
            .chain(transcript.map(Expr::from))
            .chain([Expr::list([message("assistant", answer)])]);
        let mut exchange =
            all.reduce(|first, second| Expr::op(Op::Add, [first, second])).unwrap_or(Expr::list([]));
        if fields.iter().any(|(name, _)| name == "messages") {
            let own = Expr::from(value).lookup("messages");
            let joined =
                Expr::list([message("assistant", Expr::op(Op::Join, [own.clone(), Expr::constant("\n")]))]);
            exchange = Expr::choose(own, joined, exchange);
        }
        self.put_messages(&mut statements, exchange, Left::ANSWER);
        let mut others = outputs.items().filter(|output| output.text() != "messages");
        if is_structured {
            for output in others {
                let ty = Box::new(self.field_type(output.text()).optional());
                self.mention_name(output, Use::Written);
                self.write(
                    &mut statements,
                    output.text(),
                    Expr::op(Op::Admit(ty), [Expr::from(value).lookup(output.text())]).at(output.span()),
                );
            }
            let response = self.state.known("elitea_response");
            statements.extend(
                response
                    .map(|response| Statement::Set(response, Expr::from(value).lookup("elitea_response"))),
            );
        } else if let Some(first) = others.next() {
            self.mention_name(first, Use::Written);
            self.write(&mut statements, first.text(), said.at(first.span()));
            self.lose(
                others,
                "an llm node writes only its first output",
                "set `structured_output: true` to fill them all",
            );
        }
        let stored = self.assign(statements);
        let mut statements = Vec::new();
        self.tell_failure(&mut statements, "Error: ", Left::ANSWER);
        let failures = [built, asked]
            .into_iter()
            .chain(is_structured.then_some(stored))
            .map(|node| self.failure_of(node));
        let failures: Vec<_> = failures.collect();
        self.detour(failures, statements);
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

/// The part of a prompt that is added to `messages`: all but the system's, and what is there already.
fn sent_anew(prompt: Expr, is_history_kept: bool, messages: Expr) -> Expr {
    let each = LocalId(0);
    let is_shown = Expr::op(
        Op::Ne,
        [first_set(Expr::from(each).lookup("role"), Expr::constant("")), Expr::constant("system")],
    );
    let shown = Expr::op(PipelineOp::Messages, [Expr::map(each, prompt, Some(is_shown), each.into())]);
    if is_history_kept {
        Expr::op(Op::Slice, [shown, Expr::op(Op::Len, [messages]), Expr::constant(Value::Null)])
    } else {
        shown
    }
}
