//! The kinds of node that need little: Start, Direct Reply, Custom Function and the platform's services.

use super::flow::Flow;
use super::state;
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::flowise::code::{STATE, Scope, Script};
use crate::frontend::flowise::{inputs, model};
use crate::frontend::request::message;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Argument, Callee, Expr, Kinds, Op};

pub fn start(flow: &mut Flow) {
    state::initialise(flow);
    let (outputs, history) = (flow.own_results().outputs, flow.scope().history);
    let text = flow.input_text();
    let mut fields = vec![("question", flow.builder.question.into()), ("form", text.clone())];
    if flow.start_input("startInputType").text() == "webhookTrigger" {
        fields.push(("webhook", flow.given("webhook").into()));
    }
    flow.builder.set(outputs, Expr::record(fields));
    let first = Expr::list([message("user", text)]);
    flow.builder.set(history, Expr::op(Op::FirstSet, [history.into(), first]));
    flow.say_nothing();
}

pub fn reply(flow: &mut Flow) {
    let message = flow.input("directReplyMessage");
    flow.say(message);
}

/// A call that only a reply can answer.
pub fn service(flow: &mut Flow, name: &str, inputs: &[&str]) {
    served(flow, Callee::Platform { service: name.into() }, inputs);
}

pub fn other_flow(flow: &mut Flow) {
    served(flow, model::other_flow("executeFlow"), &["executeFlowSelectedFlow", "executeFlowInput"]);
}

fn served(flow: &mut Flow, callee: Callee, inputs: &[&str]) {
    let arguments = inputs.iter().map(|&key| Argument::new(key, flow.input(key))).collect();
    let outputs = flow.own_results().outputs;
    let call = flow.builder.card().call(callee, arguments, outputs);
    flow.builder.call(model::giving_content(call));
    flow.say(model::content(outputs));
}

pub fn function(flow: &mut Flow) {
    const VARIABLES: &str = "customFunctionInputVariables";
    let card = flow.builder.card();
    let source = card.input("customFunctionJavascriptFunction");
    let rows = card.input(VARIABLES).items();
    let variables: Vec<_> = rows
        .map(|row| (row.at("variableName").text().to_owned(), flow.value(VARIABLES, row.at("variableValue"))))
        .collect();
    let names: Vec<_> = variables.iter().map(|(name, _)| format!("${name}")).collect();
    let state = if source.text().contains("$flow") { flow.state_record() } else { Expr::record::<&str>([]) };
    let scope = Scope { state, vars: flow.given("vars"), output: None, variables };
    let script = Script::read(flow.builder, source, scope);
    check_reads(flow, &script, &names);
    let program = &script.program;
    let mut written = Vec::new();
    for (name, read) in program.keys_under(STATE) {
        let Some(key) = flow.state.get(&name.text) else { continue };
        flow.builder.names.key_at(&name.text, name.span);
        written.extend(read.is_write.then_some((name.text.clone(), key.variable)));
    }
    if source.text().contains("state") && program.escapes(STATE) && flow.builder.may_copy(flow.state.len()) {
        written = flow.state.iter().map(|(name, key)| (name.clone(), key.variable)).collect();
    }
    let unknown = || Expr::unknown(Kinds::SET, written.iter().map(|&(_, variable)| variable.into()));
    let (content, state) =
        if written.is_empty() { (program.summary.clone(), None) } else { (unknown(), Some(unknown())) };
    let outputs = flow.own_results().outputs;
    flow.builder.call(script.call_for_outputs(card.id, content, state, outputs));
    for (name, variable) in &written {
        let left = Expr::from(outputs).lookup("state").lookup(name);
        flow.builder.set(*variable, Expr::op(Op::FirstSet, [left, (*variable).into()]));
    }
    let content = Expr::from(outputs).lookup("content");
    let may_be_json = program.result.kinds.meets(Kinds::LIST | Kinds::RECORD);
    flow.say(if may_be_json { Expr::op(FlowOp::Pretty, [content]) } else { content });
}

/// Each `$name` that the code reads must be one of its input variables.
fn check_reads(flow: &mut Flow, script: &Script, given: &[String]) {
    let is_given = |name: &String| given.contains(name) || matches!(&**name, "$flow" | "$input" | "$vars");
    let reads = script.program.reads.iter().filter(|read| !read.is_guarded && !read.is_write);
    let missing =
        reads.map(|read| &read.root).find(|root| root.text.starts_with('$') && !is_given(&root.text));
    let Some(name) =
        missing.filter(|_| !inputs::is_misspelt(flow.builder.card(), "customFunctionInputVariables"))
    else {
        return;
    };
    let help = match words::closest(&name.text, given.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("add `{}` to the node's input variables", &name.text[1..]),
    };
    let message = format!("the code throws where it reads `{}`, which the node is not given", name.text);
    flow.builder.report(Finding::new(Rule::MissingInput, name.span, message).help(help));
}
