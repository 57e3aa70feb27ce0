//! The `.wf` language.

mod calls;
mod examples;
mod expressions;
mod format;
mod fuzz;
mod generated;
mod index;
mod limits;
mod loops;
mod names;
mod syntax;
mod types;

use serde_json::{Value as Json, json};
use wfc::check::{Checked, Options};
use wfc::diagnostic::Severity;
use wfc::frontend::Context;
use wfc::ir::{Node, NodeId, Value, Workflow};
use wfc::runtime::{run_scripted, sandbox};
use wfc::source::Source;

use crate::support;

fn check(program: &str) -> (Source, Checked) {
    support::check("test.wf", program, &Options::default())
}

#[track_caller]
fn expect(program: &str) {
    support::assert_expectations("test.wf", program, &Options::default());
}

fn errors(checked: &Checked) -> Vec<&str> {
    let errors = checked.findings.iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| finding.message.as_str()).collect()
}

/// The report of a run, or why its inputs are refused.
#[track_caller]
fn try_run(program: &str, inputs: &Json, replies: &Json) -> Result<Json, String> {
    let (_, checked) = check(program);
    assert_eq!(errors(&checked), [""; 0], "in\n{program}");
    run_checked(&checked, inputs, replies)
}

fn run_checked(checked: &Checked, inputs: &Json, replies: &Json) -> Result<Json, String> {
    let machine = wfc::backend::machine::compile(&checked.workflows[0]);
    let [inputs, replies] = [inputs, replies].map(|json| Value::from_json(&json.to_string()).unwrap());
    let sandbox = sandbox::Options { executable: Some(support::BINARY.into()), python: None };
    run_scripted(&machine, inputs.as_record().unwrap(), &replies, sandbox).map(|report| json!(report))
}

#[track_caller]
fn run(program: &str, replies: Json) -> Json {
    try_run(program, &json!({}), &replies).unwrap()
}

/// The output of a run that must succeed.
#[track_caller]
fn output(program: &str, replies: Json) -> Json {
    let report = run(program, replies);
    assert_eq!(report["status"], "done", "{report:#}");
    report["output"].clone()
}

/// A workflow with this body and no parameters.
fn workflow(body: &str) -> String {
    format!("workflow main() {{\n{body}\n}}\n")
}

#[track_caller]
fn formatted(program: &str) -> String {
    let source = Source::new("test.wf", program);
    wfc::frontend::wf::format(&source).unwrap_or_else(|errors| panic!("{errors:#?} in\n{program}"))
}

/// The IR of each workflow of a file, but for its places and the names of its routes, which quote the text.
fn lowered(program: &str) -> Vec<Json> {
    let document = wfc::frontend::wf::read(&Source::new("test.wf", program), &Context::default()).unwrap();
    let describe = |workflow: &Workflow| {
        let node =
            |node: &Node| json!([node.action, node.parent.map(NodeId::index), node.is_step, node.error]);
        let nodes: Vec<_> = workflow.graph.node_weights().map(node).collect();
        let edges = workflow.graph.raw_edges().iter();
        let edges: Vec<_> =
            edges.map(|edge| (edge.source().index(), edge.weight.exit, edge.target().index())).collect();
        json!([workflow.variables, nodes, edges])
    };
    document.workflows.iter().map(describe).collect()
}
