//! code nodes.

use indexmap::IndexSet;

use crate::diagnostic::{Finding, Rule};
use crate::frontend::code::Program;
use crate::frontend::elitea::lowering::{Lowering, opaque};
use crate::frontend::elitea::mapping::Purpose;
use crate::frontend::elitea::mentions::Use;
use crate::frontend::elitea::state::{BUILT_IN, STATE_NAMES};
use crate::frontend::elitea::step::{has_substitution, input_names, names};
use crate::frontend::python;
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Action, Argument, Call, Callee, Code, CodeForm, Expr, Language, Listing, Op, Value};

/// The platform imports the first three for every program. It defines the rest too; they are imported
/// here so that a run says what it lacks, and does not blame the code.
const PREDEFINED: [&str; 6] = ["json", "base64", "zlib", "elitea_client", "alita_client", "SandboxClient"];

impl<'a> Lowering<'a> {
    pub(super) fn code(&mut self) {
        let input = self.field("input");
        self.mention_all(input, Use::Listed);
        let source = match self.step().node.entry("code") {
            Some((key, entry)) => self.entry(key, entry, Purpose { is_code: true, ..Purpose::default() }),
            None => {
                let message = "this node has no `code`, so its outputs get an error text";
                let finding = Finding::new(Rule::InvalidNode, self.step().span(), message);
                self.report(finding.help("add `code: {type: fixed, value: …}`"));
                Expr::constant("raise SyntaxError('the code block is empty')")
            }
        };
        self.fail_early([&source]);
        let written = self.field("code").at("value");
        let is_as_written =
            written.str().is_some() && source.as_constant().and_then(Value::as_str) == written.str();
        let (mut program, given) = self.read_program(is_as_written.then_some(written));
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
        let call = self.code_call(&mut program, source, &given);
        let called = self.then(Action::call(call));
        self.store_code_result(called, &program);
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
        if !self.may_copy(self.state.declarations.len()) {
            return (Program::unread(Language::Python, CodeForm::Script, &[]), IndexSet::new());
        }
        let all = ["input"].into_iter().chain(self.state.declared()).chain(BUILT_IN).collect();
        (read(self, &all), all)
    }

    fn state_record(&mut self, given: &IndexSet<&str>) -> Expr {
        let shown = given.iter().filter(|name| **name != "messages");
        Expr::record(shown.filter_map(|name| Some((*name, self.variable(name)?.into()))).collect::<Vec<_>>())
    }

    fn code_call(&mut self, program: &mut Program, source: Expr, given: &IndexSet<&str>) -> Call {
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
        let summary = std::mem::replace(&mut program.summary, Expr::constant(Value::Unset));
        let code = Code {
            language: Language::Python,
            form: program.form,
            source: match text {
                Some(text) => Expr::constant(imports + text),
                None => Expr::op(Op::Text, [Expr::constant(imports), source.clone()]),
            },
            printed: Some(self.temporaries.aside),
            summary: Some(as_uploaded(summary, text.is_some_and(has_substitution))),
        };
        let call = Call::new(Callee::Code(code), self.step().id, arguments, self.temporaries.reply);
        Call { listing: Listing::WithoutArguments, ..call }
    }
}

/// A text with a `${NAME}` in it is another by the time that the code runs, so nothing may rest on it.
fn as_uploaded(summary: Expr, has_substitutions: bool) -> Expr {
    let mut is_affected = false;
    if has_substitutions {
        let changes = |part: &Expr| part.as_constant().and_then(Value::as_str).is_some_and(has_substitution);
        summary.walk(&mut |part| is_affected |= changes(part));
    }
    if is_affected { opaque(summary) } else { summary }
}
