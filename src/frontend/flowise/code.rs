//! JavaScript that a node runs with `$flow`, `$input` and `$vars` in scope.

use super::builder::Builder;
use crate::frontend::code::Program;
use crate::frontend::javascript;
use crate::frontend::tree::Node;
use crate::ir::{Argument, Call, Callee, Code, CodeForm, Expr, Kinds, Listing, VarId};

pub const STATE: &[&str] = &["$flow", "state"];

pub struct Script<'a> {
    pub text: &'a str,
    pub program: Program,
    arguments: Vec<Argument>,
}

/// What a script is given beside the question.
pub struct Scope {
    pub state: Expr,
    pub vars: VarId,
    /// The node's own result, in code that runs after it.
    pub output: Option<Expr>,
    /// Each under its name without the `$`.
    pub variables: Vec<(String, Expr)>,
}

impl<'a> Script<'a> {
    /// What code reads and writes, before it is known what it is given.
    pub fn outline(source: Node) -> Program {
        javascript::read(&source.snippet(), CodeForm::Body, &[("$flow", Expr::unknown(Kinds::RECORD, []))])
    }

    pub fn read(builder: &mut Builder, source: Node<'a>, scope: Scope) -> Self {
        let question = || Expr::from(builder.question);
        let mut flow = vec![("input", question()), ("state", scope.state), ("vars", scope.vars.into())];
        flow.extend(scope.output.map(|output| ("output", output)));
        let named: Vec<_> =
            scope.variables.into_iter().map(|(name, value)| (format!("${name}"), value)).collect();
        let mut given =
            vec![("$flow", Expr::record(flow)), ("$input", question()), ("$vars", scope.vars.into())];
        given.extend(named.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let program = javascript::read(&source.snippet(), CodeForm::Body, &given);
        if let Some(fault) = program.fault.clone() {
            builder.report(fault);
        }
        let arguments = given.into_iter().map(|(name, value)| Argument::new(name, value)).collect();
        Self { text: source.text(), program, arguments }
    }

    /// A call that gives what the script returns.
    pub fn call(&self, key: String, result: VarId) -> Call {
        self.call_as(self.program.code(self.text), key, result)
    }

    /// A call that gives `{content, state}`: what the script returns, and the state as it leaves it.
    pub fn call_for_outputs(&self, key: &str, content: Expr, state: Option<Expr>, result: VarId) -> Call {
        let more = if state.is_some() { ", state: $flow.state" } else { "" };
        let source = format!("return {{content: await (async function () {{{}\n}})(){more}}};", self.text);
        let summary =
            Expr::record([("content", content)].into_iter().chain(state.map(|state| ("state", state))));
        self.call_as(Code { summary: Some(summary), ..self.program.code(&source) }, key.into(), result)
    }

    fn call_as(&self, code: Code, key: String, result: VarId) -> Call {
        let call = Call::new(Callee::Code(code), key, self.arguments.clone(), result);
        Call { listing: Listing::WithoutArguments, ..call }
    }
}
