//! code nodes.

use indexmap::IndexSet;

use crate::diagnostic::{Finding, Rule};
use crate::frontend::elitea::history::Left;
use crate::frontend::elitea::lowering::{Lowering, first_set, is, opaque};
use crate::frontend::elitea::mapping::Purpose;
use crate::frontend::elitea::state::BUILT_IN;
use crate::frontend::elitea::step::{has_substitution, input_names, names};
use crate::frontend::elitea::variables::Use;
use crate::frontend::python::{self, Program};
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{
    Action, Argument, Call, Callee, Code, CodeForm, Expr, Kinds, Language, Listing, Op, Record, Statement,
    Type, Value,
};

/// The two names under which code gets the state.
pub(super) const STATE_NAMES: [&str; 2] = ["elitea_state", "alita_state"];

/// The platform imports the first three for every program. It defines the rest too; they are imported
/// here so that a run says what it lacks, and does not blame the code.
const PREDEFINED: [&str; 6] = ["json", "base64", "zlib", "elitea_client", "alita_client", "SandboxClient"];

pub(super) const NO_RESULT: &str = "Execution result is missing";

impl<'a> Lowering<'a> {
    pub(super) fn code(&mut self) {
        let input = self.field("input");
        self.mention_all(input, Use::Listed);
        let source = match self.step().node.entry("code") {
            Some((key, entry)) => self.entry(key, entry, Purpose { is_code: true, ..Purpose::default() }),
            None => {
                let finding = Finding::new(
                    Rule::InvalidNode,
                    self.step().span(),
                    "this node has no `code`, so its outputs get an error text",
                );
                self.report(finding.help("add `code: {type: fixed, value: …}`"));
                Expr::constant("raise SyntaxError('the code block is empty')")
            }
        };
        self.fail_early([&source]);
        let written = self.field("code").at("value");
        let is_as_written =
            written.str().is_some() && source.as_constant().and_then(Value::as_str) == written.str();
        let (program, given) = self.read_program(is_as_written.then_some(written));
        let mut call = self.code_call(&program, source, &given);
        if program.is_read {
            self.check_state_reads(&program, written);
            self.check_returns(&program, written);
            self.check_outputs(&program, written);
        } else {
            self.mention_all(self.field("output"), Use::Written);
        }
        if let Some(fault) = program.fault.clone().filter(|_| !has_substitution(written.text())) {
            self.report(fault);
        }
        let is_structured = self.is_structured();
        let is_record = is_structured && program.result.kinds == Kinds::RECORD;
        if is_record {
            call.reply = Type::Record(Vec::new());
        }
        let called = self.then(Action::call(call));
        let statements = self.store_code_result(&program, written, is_structured, is_record);
        let stored = self.assign(statements);
        let (statements, raised) = (self.store_code_error(), self.failure_of(called).assumed_away());
        self.detour([raised], statements);
        if is_structured && !is_record {
            let mut statements = Vec::new();
            self.tell_failure(&mut statements, "The code's result cannot be stored: ", Left::PLAIN);
            let refused = self.failure_of(stored);
            self.detour([refused], statements);
        }
    }

    pub(super) fn sees_whole_state(&self) -> bool {
        let mut listed = input_names(self.field("input"));
        matches!((listed.next(), listed.next()), (None | Some("messages"), None))
    }

    /// Reads the code, and gives the variables that it must be run with.
    fn read_program(&mut self, written: Option<Node<'a>>) -> (Program, IndexSet<&'a str>) {
        let read = |this: &mut Self, given: &IndexSet<&str>| {
            let state = this.state_record(given);
            let used =
                STATE_NAMES.into_iter().filter(|name| written.is_none_or(|code| code.text().contains(name)));
            let arguments: Vec<_> = used.map(|name| (name, state.clone())).collect();
            match written {
                Some(code) => python::read(&code.snippet(), CodeForm::Script, &arguments),
                None => Program::unread(Language::Python, CodeForm::Script, &arguments),
            }
        };
        if !self.sees_whole_state() {
            let given = names(self.field("input")).collect();
            return (read(self, &given), given);
        }
        // Most code names its keys in quotes, which spares a copy of the whole state for each node.
        if let Some(code) = written {
            let quoted = code.text().split(['"', '\'']).filter(|word| self.state.exists(word)).collect();
            let program = read(self, &quoted);
            if program.fault.is_some() || !STATE_NAMES.iter().any(|name| program.escapes(&[name])) {
                return (program, quoted);
            }
        }
        let all = ["input"].into_iter().chain(self.state.declared()).chain(BUILT_IN).collect();
        (read(self, &all), all)
    }

    fn state_record(&mut self, given: &IndexSet<&str>) -> Expr {
        let shown = given.iter().filter(|name| **name != "messages");
        Expr::record(shown.filter_map(|name| Some((*name, self.variable(name)?.into()))).collect::<Vec<_>>())
    }

    fn code_call(&mut self, program: &Program, source: Expr, given: &IndexSet<&str>) -> Call {
        let text = source.as_constant().and_then(Value::as_str);
        let is_needed = |name: &&str| match program.is_read {
            true => program.reads.iter().any(|read| read.root.text == *name),
            false => text.map_or(*name == "json", |text| text.contains(name)),
        };
        let imports: String =
            PREDEFINED.into_iter().filter(is_needed).map(|name| format!("import {name}\n")).collect();
        let state = Expr::op(PipelineOp::Unescape, [self.state_record(given)]);
        let used = STATE_NAMES.into_iter().filter(|name| text.is_none_or(|text| text.contains(name)));
        let arguments = used.map(|name| Argument::new(name, state.clone())).collect();
        let is_final = !text.is_some_and(has_substitution);
        let code = Code {
            language: Language::Python,
            form: program.form,
            source: match text {
                Some(text) => Expr::constant(imports + text),
                None => Expr::op(Op::Text, [Expr::constant(imports), source.clone()]),
            },
            printed: Some(self.temporaries.aside),
            summary: Some(if is_final { program.summary.clone() } else { self.unsure_of_text(program) }),
        };
        let call = Call::new(Callee::Code(code), self.step().id, arguments, self.temporaries.reply);
        Call { listing: Listing::WithoutArguments, ..call }
    }

    /// The summary of code whose texts may change before it is uploaded.
    fn unsure_of_text(&self, program: &Program) -> Expr {
        let mut has_changing_text = false;
        program.summary.walk(&mut |part| {
            has_changing_text |= part.as_constant().and_then(Value::as_str).is_some_and(has_substitution)
        });
        if has_changing_text { opaque(program.summary.clone()) } else { program.summary.clone() }
    }

    fn store_code_result(
        &mut self,
        program: &Program,
        written: Node,
        is_structured: bool,
        is_record: bool,
    ) -> Vec<Statement> {
        let (reply, fields) = (self.temporaries.reply, self.temporaries.value);
        let mut statements = Vec::new();
        if program.result.kinds.meets(Kinds::FLOAT) {
            // A bare number passes through JavaScript, which has no `2.0`.
            let whole = Expr::op(Op::Int, [reply.into(), Expr::constant(Value::Null)]);
            let is_whole =
                Expr::and([is(Kinds::FLOAT, reply), Expr::op(Op::Eq, [whole.clone(), reply.into()])]);
            statements.push(Statement::Set(reply, Expr::choose(is_whole, whole, reply.into())));
        }
        let fields = if is_structured && !is_record {
            let converted = Expr::op(PipelineOp::CodeFields, [reply.into()]);
            statements.push(Statement::Set(
                fields,
                Expr::choose(is(Kinds::RECORD, reply), reply.into(), converted),
            ));
            fields
        } else {
            reply
        };
        statements.extend(self.outcome("pyodide_sandbox", None));
        let result = if is_record {
            reply.into()
        } else {
            Expr::choose(is(Kinds::NULL, reply), Expr::constant(NO_RESULT), reply.into())
        };
        let is_overwritten = |name: &str| {
            is_record
                && !program.result.is_open
                && program.result.keys.iter().any(|key| key.is_certain && key.name.text == name)
        };
        let may_give = |name: &str| is_structured && (!program.is_read || written.text().contains(name));
        let before = may_give("messages").then(|| self.workflow.add_temporary("earlier messages"));
        statements.extend(before.map(|before| Statement::Set(before, self.state.messages().into())));
        let shown = Expr::choose(is(Kinds::NULL, reply), nothing(), Expr::record([("result", reply.into())]));
        self.store_in_outputs(
            &mut statements,
            |name| match is_overwritten(name) {
                true => first_set(Expr::from(reply).lookup(name), reply.into()),
                false => result.clone(),
            },
            [shown, nothing()],
        );
        if !is_structured {
            return statements;
        }
        let kept = before.map(|_| self.workflow.add_temporary("later messages"));
        statements.extend(kept.map(|kept| Statement::Set(kept, self.state.messages().into())));
        statements.push(Statement::Spread(
            Expr::from(fields).at(program.trailing_expression.unwrap_or(written.span())),
        ));
        for name in ["input"]
            .into_iter()
            .chain(BUILT_IN)
            .filter(|name| may_give(name) && !self.state.declarations.contains_key(name))
        {
            let is_key = !program.is_read
                || program.result.is_open
                || program.result.keys.iter().any(|key| key.name.text == name);
            if let Some(variable) = self.state.known(name).filter(|_| is_key) {
                statements.push(Statement::Set(
                    variable,
                    first_set(Expr::from(fields).lookup(name), variable.into()),
                ));
            }
        }
        if let (Some(before), Some(kept)) = (before, kept) {
            let own = Expr::from(fields).lookup("messages");
            let mut list = Expr::op(PipelineOp::Messages, [own.clone()]);
            if self.state.appends_messages {
                list = Expr::op(Op::Add, [before.into(), list]);
            }
            statements.push(Statement::Set(
                self.state.messages(),
                Expr::choose(is(Kinds::SET, own), list, kept.into()),
            ));
            if program.result.keys.iter().any(|key| key.name.text == "messages") {
                let position = self.position();
                self.traffic[position].leaves = Left::ANY;
            }
        }
        statements
    }

    /// An exception does not stop the run: its text goes to every output.
    fn store_code_error(&mut self) -> Vec<Statement> {
        let (error, position) = (self.temporaries.error, self.position());
        let (mut statements, left) = (self.outcome("pyodide_sandbox", None), self.traffic[position].leaves);
        let status = Expr::constant("Execution failed");
        let report = Expr::record([("error", error.into()), ("status", status.clone())]);
        self.store_in_outputs(
            &mut statements,
            |name| if name == "status" { status.clone() } else { error.into() },
            [nothing(), report],
        );
        self.traffic[position].leaves = left;
        statements
    }

    /// Gives each output its `value`, and `messages` the sandbox's report, which has what was printed
    /// between these two records.
    fn store_in_outputs(
        &mut self,
        statements: &mut Vec<Statement>,
        value: impl Fn(&str) -> Expr,
        [first, last]: [Expr; 2],
    ) {
        let (outputs, printed) = (self.field("output"), self.temporaries.aside);
        if !outputs.is_truthy() || names(outputs).any(|name| name == "messages") {
            let shown = Expr::choose(printed.into(), Expr::record([("output", printed.into())]), nothing());
            let timing = Expr::constant(Value::record([("execution_info", "Execution time: 0.00s".into())]));
            self.tell(
                statements,
                Expr::op(PipelineOp::Json, [Expr::op(Op::Merge, [first, shown, last, timing])]),
            );
        }
        for output in outputs.items().filter(|output| output.text() != "messages") {
            let name = output.text();
            let value = if name == "output" { Expr::or([printed.into(), value(name)]) } else { value(name) };
            self.write(statements, name, value.at(output.span()));
        }
    }
}

fn nothing() -> Expr {
    Expr::constant(Record::default())
}
