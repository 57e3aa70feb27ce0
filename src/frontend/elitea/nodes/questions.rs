//! What decision, tool and loop nodes ask the model.

use crate::frontend::elitea::fstring::placeholders;
use crate::frontend::elitea::lowering::{Lowering, failing, is};
use crate::frontend::elitea::mentions::Use;
use crate::frontend::elitea::step::{has_input, input_names};
use crate::frontend::elitea::tools::Callable;
use crate::frontend::request::message;
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::{Chooser, PipelineOp};
use crate::ir::{Action, Argument, Call, Callee, Expr, Kinds, Listing, Model, Op, Record, Value};

impl<'a> Lowering<'a> {
    pub fn decision_call(&mut self, chooser: Chooser, block: Node<'a>, offered: &str) -> Call {
        let listed = block.at("decisional_inputs");
        let input =
            if listed.is_truthy() || chooser == Chooser::InlineDecision { listed } else { block.at("input") };
        let description = block.at("description");
        let snippet = description.snippet();
        for word in placeholders(description.text()) {
            let name = &description.text()[word.clone()];
            if self.state.exists(name) {
                self.mention(name, description, snippet.span(word), Use::read("so it stays as typed"));
            }
        }
        let question = [
            Expr::constant(format!("Pick the next step from: {offered}\n")),
            self.loosely(description.text()),
            self.context_lines(input),
            Expr::constant("\nAnswer with the step's name alone, or with END if none applies."),
        ];
        let id = self.step().id;
        let key = if chooser == Chooser::Decision { id.into() } else { format!("{id}/decision") };
        self.question(key, question.into(), has_input(input, "messages"))
    }

    /// Asks the model for the list of a loop node's arguments.
    pub(super) fn ask_for_calls(&mut self, callable: &Callable) {
        let input = self.field("input");
        let question = vec![
            Expr::constant(format!("{}{}", describe(callable), self.field("task").text())),
            self.context_lines(input),
            Expr::constant("\nAnswer with only a JSON list that has one object of arguments for each call."),
        ];
        let call = self.question(self.step().id.into(), question, has_input(input, "messages"));
        self.then(Action::call(call));
    }

    /// Asks the model for a tool's arguments, and leaves them in `value`.
    pub(super) fn ask_for_arguments(&mut self, callable: &Callable) {
        let input = self.field("input");
        let has_messages = has_input(input, "messages");
        let mut given = Vec::new();
        if has_messages {
            let span = Some(self.messages_span());
            self.traffic().needs_some = span;
            self.traffic().needs_objects = span;
            self.mention_all(input, Use::Listed);
            let last =
                Expr::op(Op::Lookup, [self.state.messages().into(), Expr::constant(-1)]).lookup("content");
            let content = Expr::choose(
                is(Kinds::SET, last.clone()),
                last,
                failing("`messages` is empty, so it has no last message"),
            );
            given.push(("user_input", self.unless_plain(content)));
        } else {
            self.mention_all(input, Use::read("so the run fails here"));
            for name in input_names(input) {
                let value = self.variable(name).map_or(Expr::constant(Value::Unset), Expr::from);
                let absent = failing(format!("`{name}` is not in the state"));
                given.push((name, Expr::choose(is(Kinds::SET, value.clone()), value, absent)));
            }
        }
        let all = Expr::op(PipelineOp::Json, [Expr::record(given.clone())]);
        given.push(("last_message", all.clone()));
        let written = self.field("task");
        let task = if written.is_truthy() { self.task(written, &given) } else { Expr::constant("") };
        let question = vec![
            Expr::constant(describe(callable)),
            task,
            Expr::constant("\nInput: "),
            all,
            Expr::constant("\nAnswer with only a JSON object of the tool's arguments."),
        ];
        let call = self.question(format!("{}/args", self.step().id), question, has_messages);
        self.then(Action::call(Call { unscripted: Some(Record::default().into()), ..call }));
        self.then(Action::set(
            self.temporaries.value,
            Expr::op(PipelineOp::Arguments, [self.temporaries.reply.into()]),
        ));
    }

    /// A line for each variable in `input`.
    fn context_lines(&mut self, input: Node<'a>) -> Expr {
        self.mention_all(input, Use::read("so the model is shown nothing for it"));
        let listed = input_names(input).filter(|name| *name != "messages");
        let lines: Vec<_> = listed
            .flat_map(|name| [Expr::constant(format!("\n{name}: ")), self.value_or(name, "")])
            .collect();
        Expr::op(Op::Text, lines)
    }

    fn question(&self, key: String, parts: Vec<Expr>, has_history: bool) -> Call {
        let mut messages = Expr::list([message("user", Expr::op(Op::Text, parts))]);
        if has_history {
            messages = Expr::op(Op::Add, [self.state.messages().into(), messages]);
        }
        let arguments = vec![Argument::new("messages", messages)];
        let call = Call::new(Callee::Model(Model::default()), key, arguments, self.temporaries.reply);
        Call { listing: Listing::WithoutArguments, ..call }
    }
}

fn describe(callable: &Callable) -> String {
    let parameters = callable.signature.iter().flat_map(|signature| &signature.parameters);
    let parameters: Vec<_> = parameters.map(|each| format!("{}: {}", each.name, each.ty)).collect();
    let listed = if parameters.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) };
    format!("Write the arguments for the tool {}{listed}.\n", callable.tool.name)
}
