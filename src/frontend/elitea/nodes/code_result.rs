//! Where a code node's result, or its error, goes.

use crate::frontend::code::Program;
use crate::frontend::elitea::failures::Went;
use crate::frontend::elitea::lowering::{End, Lowering, first_set, is};
use crate::frontend::elitea::state::BUILT_IN;
use crate::frontend::elitea::step::names;
use crate::frontend::elitea::traffic::Left;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Action, Case, Exit, Expr, Kinds, NodeId, Op, Record, Statement, Value, VarId};

pub(super) const NO_RESULT: &str = "Execution result is missing";

/// The tool that `last_tool_outcome` names after a code node.
const SANDBOX: &str = "pyodide_sandbox";

impl Lowering<'_> {
    pub(super) fn store_code_result(&mut self, called: NodeId, program: &Program) {
        let reply = self.temporaries.reply;
        let mut statements = Vec::new();
        if self.is_structured() && program.result.kinds == Kinds::RECORD {
            // Only a scripted reply can be anything but a dict, so the analysis is spared that way.
            let branch =
                self.then(Action::Branch(vec![Case::internal(is(Kinds::SET.without(Kinds::RECORD), reply))]));
            self.ends = vec![End::new(branch, Exit::Case(0)).assumed_away()];
            self.store_any_result(program);
            self.store(&mut statements, program, reply.into(), Some(reply));
            self.detour([End::new(branch, Exit::Next)], statements);
        } else {
            self.store_any_result(program);
        }
        self.store_code_error(called);
    }

    fn store_any_result(&mut self, program: &Program) {
        let reply = self.temporaries.reply;
        let fields = self.is_structured().then_some(self.temporaries.value);
        let mut statements =
            Vec::from_iter(program.result.kinds.meets(Kinds::FLOAT).then(|| without_point(reply)));
        let converted = Expr::choose(
            is(Kinds::RECORD, reply),
            reply.into(),
            Expr::op(PipelineOp::CodeFields, [reply.into()]),
        );
        statements.extend(fields.map(|fields| Statement::Set(fields, converted)));
        let result = Expr::choose(is(Kinds::NULL, reply), Expr::constant(NO_RESULT), reply.into());
        self.store(&mut statements, program, result, fields);
        let stored = self.assign(statements);
        if fields.is_some() {
            let refused = self.failure_of(stored);
            let mut statements = self.outcome(SANDBOX, Went::Badly(self.temporaries.error.into()));
            self.tell_failure(&mut statements, "The code's result cannot be stored: ", Left::PLAIN);
            self.detour([refused], statements);
        }
    }

    /// Gives each output its own one of the `fields`, if there are any, or else the whole `result`.
    fn store(
        &mut self,
        statements: &mut Vec<Statement>,
        program: &Program,
        result: Expr,
        fields: Option<VarId>,
    ) {
        let (reply, mut outputs) = (self.temporaries.reply, Vec::new());
        statements.extend(self.outcome(SANDBOX, Went::Well));
        let value = |name: &str| match fields {
            Some(fields) => first_set(Expr::from(fields).lookup(name), result.clone()),
            None => result.clone(),
        };
        let report =
            || Expr::choose(is(Kinds::NULL, reply), nothing(), Expr::record([("result", reply.into())]));
        self.store_in_outputs(&mut outputs, value, || [report(), nothing()]);
        statements.extend(match fields {
            Some(fields) => self.with_spread(outputs, program, fields.into()),
            None => outputs,
        });
    }

    /// Follows the writes to the outputs with one to each key of the result, listed in `output` or not.
    fn with_spread(
        &mut self,
        mut statements: Vec<Statement>,
        program: &Program,
        fields: Expr,
    ) -> Vec<Statement> {
        let shape = &program.result;
        let has_key = |name: &str| shape.keys.iter().any(|key| key.name.text == name);
        let may_have = |name: &str| shape.is_open || has_key(name) || shape.kinds.meets(Kinds::STR);
        let spread = Statement::Spread(fields.clone().at(program.trailing_expression.unwrap_or_default()));
        if may_have("messages") {
            // Its own messages take the place of the report, and are added to the earlier ones.
            let (messages, kept) = (self.state.messages(), self.temporaries.prompt);
            let own = fields.clone().lookup("messages");
            let mut all = Expr::op(PipelineOp::Messages, [own.clone()]);
            if self.state.appends_messages {
                all = Expr::op(Op::Add, [messages.into(), all]);
            }
            let if_any = Expr::choose(is(Kinds::SET, own), all, Expr::constant(Value::Unset));
            statements.insert(0, Statement::Set(kept, if_any));
            statements.extend([spread, Statement::Set(messages, first_set(kept, messages.into()))]);
        } else {
            statements.push(spread);
        }
        if has_key("messages") {
            self.traffic().leaves = Left::ANY;
        }
        for name in ["input"].into_iter().chain(BUILT_IN).filter(|name| may_have(name)) {
            let undeclared = self.state.known(name).filter(|_| !self.state.declarations.contains_key(name));
            let value = |variable| first_set(fields.clone().lookup(name), Expr::from(variable));
            statements.extend(undeclared.map(|variable| Statement::Set(variable, value(variable))));
        }
        statements
    }

    /// An exception does not stop the run: its text goes to every output.
    fn store_code_error(&mut self, called: NodeId) {
        let (error, left) = (self.temporaries.error, self.traffic().leaves);
        let mut statements = self.outcome(SANDBOX, Went::Well);
        let status = || Expr::constant("Execution failed");
        let value = |name: &str| if name == "status" { status() } else { error.into() };
        let shown = || [nothing(), Expr::record([("error", error.into()), ("status", status())])];
        self.store_in_outputs(&mut statements, value, shown);
        self.traffic().leaves = left;
        let raised = self.failure_of(called).assumed_away();
        self.detour([raised], statements);
    }

    /// Gives each output its `value`, and `messages` the sandbox's report, in which what was printed
    /// stands between the two records of `shown`.
    fn store_in_outputs(
        &mut self,
        statements: &mut Vec<Statement>,
        value: impl Fn(&str) -> Expr,
        shown: impl FnOnce() -> [Expr; 2],
    ) {
        let (outputs, aside) = (self.field("output"), self.temporaries.aside);
        let printed = || Expr::op(PipelineOp::Printed, [aside.into()]);
        if !outputs.is_truthy() || names(outputs).any(|name| name == "messages") {
            let [first, last] = shown();
            let output = Expr::choose(printed(), Expr::record([("output", printed())]), nothing());
            let timing = Expr::constant(Value::record([("execution_info", "Execution time: 0.00s".into())]));
            let report = Expr::op(Op::Merge, [first, output, last, timing]);
            self.tell(statements, Expr::op(PipelineOp::Json, [report]));
        }
        for output in outputs.items().filter(|output| output.text() != "messages") {
            let name = output.text();
            let value = if name == "output" { Expr::or([printed(), value(name)]) } else { value(name) };
            self.write(statements, name, value.at(output.span()));
        }
    }
}

/// A bare number passes through JavaScript, which has no `2.0`.
fn without_point(result: VarId) -> Statement {
    let whole = Expr::op(Op::Int, [result.into(), Expr::constant(Value::Null)]);
    let is_whole = Expr::and([is(Kinds::FLOAT, result), Expr::op(Op::Eq, [whole.clone(), result.into()])]);
    Statement::Set(result, Expr::choose(is_whole, whole, result.into()))
}

fn nothing() -> Expr {
    Expr::constant(Record::default())
}
