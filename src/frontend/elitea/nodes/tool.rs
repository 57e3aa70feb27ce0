//! Nodes that call one tool or agent.

use crate::diagnostic::{Finding, Rule};
use crate::frontend::elitea::failures::Went;
use crate::frontend::elitea::lowering::{End, Lowering, failing, is};
use crate::frontend::elitea::mentions::Use;
use crate::frontend::elitea::step::{Step, names};
use crate::frontend::elitea::tools::{Callable, tool_named};
use crate::frontend::elitea::traffic::Left;
use crate::frontend::request::message;
use crate::ir::op::pipeline::{PipelineOp, is_internal};
use crate::ir::{Action, Argument, Call, Callee, Case, Exit, Expr, Kinds, Op, Statement, Value};

impl Lowering<'_> {
    /// toolkit, mcp and function nodes.
    pub(super) fn function(&mut self, callable: &Callable) {
        let arguments = self.arguments(callable.signature.as_deref());
        self.fail_early(arguments.iter().map(|argument| &argument.value));
        let mut call = callable.call(self.step().id.into(), arguments, self.temporaries.reply);
        let is_mapped = self.step().node.get("input_mapping").is_none_or(|mapping| mapping.is_map());
        call.contract =
            callable.contract("`input_mapping`", "its error text becomes the result").filter(|_| is_mapped);
        let called = self.then(Action::call(call));
        let outputs = self.field("output");
        if names(outputs).any(|name| name == "messages") {
            self.mention_all(outputs, Use::Written);
        } else {
            self.mention_first_output(
                "this node writes its whole result to its first output",
                "add `messages` to `output` to give each output the result's field of its name",
            );
        }
        let name = &callable.tool.name;
        let mut statements = self.outcome(name, Went::AsReplied);
        self.store_result(&mut statements, self.temporaries.reply.into());
        self.assign(statements);
        let text = self.error_as_result(&callable.tool);
        let mut statements =
            self.outcome(name, Went::Badly(text.clone().unwrap_or(self.temporaries.error.into())));
        let failure = if text.is_some() { self.failure_as_result(called) } else { self.failure_of(called) };
        match text {
            Some(text) => self.store_result(&mut statements, text),
            None => self.tell_failure(&mut statements, &format!("The tool {name} failed: "), Left::PLAIN),
        }
        self.detour([failure], statements);
    }

    pub(super) fn mention_first_output(&mut self, reason: &str, help: &str) {
        let mut outputs = self.field("output").items();
        outputs.next().inspect(|first| self.mention_name(*first, Use::Written));
        self.lose(outputs, reason, help);
    }

    fn store_result(&mut self, statements: &mut Vec<Statement>, result: Expr) {
        let outputs = self.field("output");
        let json = Expr::op(PipelineOp::Json, [result.clone()]);
        let Some(first) = outputs.items().next() else { return self.tell(statements, json) };
        if names(outputs).all(|name| name != "messages") {
            return self.write(statements, first.text(), result.at(first.span()));
        }
        let content = Expr::choose(is(Kinds::STR, result.clone()), result.clone(), json);
        let own = Expr::op(
            Op::FirstSet,
            [result.clone().lookup("messages"), Expr::list([message("assistant", content)])],
        );
        self.put_messages(statements, Expr::op(PipelineOp::Messages, [own]), Left::PLAIN);
        for output in outputs.items().filter(|output| output.text() != "messages") {
            let field = Expr::op(Op::FirstSet, [result.clone().lookup(output.text()), result.clone()]);
            self.write(statements, output.text(), field.at(output.span()));
        }
    }

    pub(super) fn tool(&mut self, callable: &Callable) {
        self.ask_for_arguments(callable);
        self.call_with_made_up_arguments(callable);
        self.mention_first_output(
            "a tool node writes only its first output",
            "take the result apart in a later node",
        );
        let (result, mut statements) = (self.temporaries.reply, Vec::new());
        self.tell(&mut statements, Expr::op(PipelineOp::Serialize, [result.into()]));
        if let Some(first) = self.field("output").items().next().filter(|first| first.text() != "messages") {
            self.write(&mut statements, first.text(), Expr::from(result).at(first.span()));
        }
        self.assign(statements);
    }

    /// Calls a tool with the arguments in `value`, and leaves its result or its error text in `reply`.
    pub(super) fn call_with_made_up_arguments(&mut self, callable: &Callable) {
        let call = callable.call(self.step().id.into(), Vec::new(), self.temporaries.reply);
        self.call_leniently(callable, Call { more_arguments: Some(self.temporaries.value.into()), ..call });
    }

    pub(super) fn call_leniently(&mut self, callable: &Callable, call: Call) {
        let result = call.result;
        let called = self.then(Action::call(call));
        let in_loop = self.parent.map(|_| {
            Expr::op(Op::Text, [Expr::constant("The tool failed: "), self.temporaries.error.into()])
        });
        if let Some(text) = self.error_as_result(&callable.tool).or(in_loop) {
            let failure = self.failure_as_result(called);
            self.detour([failure], vec![Statement::Set(result, text)]);
        }
    }

    pub(super) fn agent(&mut self, callable: &Callable) {
        let mapped = self.arguments(None);
        self.fail_early(mapped.iter().map(|argument| &argument.value));
        self.check_task(callable);
        let (reply, name) = (self.temporaries.reply, &callable.tool.name);
        let arguments =
            if self.may_copy(self.state.declarations.len()) { self.with_state(mapped) } else { mapped };
        let called = self.then(Action::call(callable.call(self.step().id.into(), arguments, reply)));
        let (answer, outputs) = (Expr::op(PipelineOp::AgentAnswer, [reply.into()]), self.field("output"));
        self.mention_all(outputs, Use::Written);
        let mut statements = self.outcome(name, Went::AsReplied);
        self.tell(&mut statements, answer.clone());
        for output in outputs.items().filter(|output| output.text() != "messages") {
            self.write(&mut statements, output.text(), answer.clone().at(output.span()));
        }
        self.assign(statements);
        // A child that returns variables overwrites any of that name, which would leave no loop provable.
        let returned =
            Expr::op(PipelineOp::AgentState(names(outputs).map(String::from).collect()), [reply.into()]);
        let branch = self.then(Action::Branch(vec![Case::internal(returned.clone())]));
        self.detour([End::new(branch, Exit::Case(0)).assumed_away()], vec![Statement::Spread(returned)]);
        self.assume("an agent returns no variable that this pipeline has too");
        let mut statements = self.outcome(name, Went::Badly(self.temporaries.error.into()));
        self.tell_failure(&mut statements, &format!("The agent {name} failed: "), Left::PLAIN);
        let failure = self.failure_of(called);
        self.detour([failure], statements);
    }

    fn check_task(&mut self, callable: &Callable) {
        let (mapping, position) = (self.field("input_mapping"), self.position());
        self.steps[position].parameters = vec!["task".into()];
        let Some((key, entry)) = mapping.entry("task") else {
            let message = format!("`{}` is called without `task`", self.field("tool").text());
            let finding = Finding::new(Rule::UnmappedParameter, callable.span, message);
            return self.refuse(finding.label("requires `task`").help("add `task` to `input_mapping`"));
        };
        let is_itself = entry.at("type").text() == "variable" && entry.at("value").text() == "task";
        let Some(declaration) = self.state.declarations.get("task").filter(|_| !is_itself) else { return };
        let writes_task = |step: &Step| names(step.node.at("output")).any(|name| name == "task");
        let is_written = *self.is_task_written.get_or_init(|| self.steps.iter().any(writes_task));
        if is_written || declaration.body.at("value").is_truthy() {
            let message = "the agent gets the variable `task` in place of this, unless that is empty";
            let finding = Finding::new(Rule::IgnoredKey, key.span(), message)
                .related(declaration.key.span(), "an agent is given the whole state, on top of its mapping")
                .help("rename the variable");
            self.report(finding);
        }
    }

    /// An agent gets every variable, and one that is not empty wins over an argument of its name.
    fn with_state(&self, mapped: Vec<Argument>) -> Vec<Argument> {
        let is_passed = |name: &str| !is_internal(name) && name != "router_output" && !name.starts_with('_');
        let mut arguments = Vec::new();
        for Argument { name, mut value, span } in
            mapped.into_iter().filter(|argument| is_passed(&argument.name))
        {
            if let Some(variable) = self.state.known(&name) {
                let empty = Expr::constant(Value::list([Value::Null, "".into()]));
                value = Expr::choose(Expr::op(Op::In, [variable.into(), empty]), value, variable.into());
            }
            if name == "task" {
                let is_text = Expr::and([is(Kinds::STR, value.clone()), value.clone()]);
                value = Expr::choose(
                    is_text,
                    value,
                    failing("an agent needs a `task` that is text, and not empty"),
                );
            }
            arguments.push(Argument { name, value, span });
        }
        let mapping = self.field("input_mapping");
        let rest = self.state.declared().filter(|name| is_passed(name) && mapping.get(name).is_none());
        arguments.extend(rest.filter_map(|name| Some(Argument::new(name, self.state.known(name)?.into()))));
        arguments
    }

    /// The documents go to the indexing tool whole, since only the platform has the chunkers.
    pub(super) fn indexer(&mut self, callable: &Callable) {
        for key in ["indexer_tool", "chunking_tool"] {
            if self.field(key).str().is_none() {
                self.refuse_node(
                    self.step().span(),
                    format!("this indexer has no `{key}`"),
                    format!("add `{key}`"),
                );
            }
        }
        let mut arguments = self.arguments(callable.signature.as_deref());
        arguments.retain(|argument| !argument.span.is_empty());
        self.fail_early(arguments.iter().map(|argument| &argument.value));
        self.lose(
            self.field("output").items(),
            "an indexer writes only to `messages`",
            "take it out of `output`",
        );
        let (reply, id) = (self.temporaries.reply, self.step().id);
        let call = callable.call(id.into(), arguments, reply);
        self.call_leniently(
            callable,
            Call { contract: callable.contract("`input_mapping`", "its error text is indexed"), ..call },
        );
        let indexer = Callee::Tool(tool_named(self.field("indexer_tool").text(), None));
        let indexed = self.then(Action::call(Call::new(
            indexer,
            format!("{id}/item"),
            vec![Argument::new("documents", reply.into())],
            reply,
        )));
        let (mut done, mut failed) = (Vec::new(), Vec::new());
        self.tell(&mut done, Expr::op(PipelineOp::Json, [reply.into()]));
        self.assign(done);
        self.tell_failure(&mut failed, "Indexing failed: ", Left::PLAIN);
        let failure = self.failure_of(indexed);
        self.detour([failure], failed);
    }
}
