//! The same inputs and replies give the same run on graphon and on the machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value as Json, json};
use wfc::check::Options;
use wfc::diagnostic::Severity;
use wfc::ir::Value;
use wfc::runtime::{run_scripted, sandbox};

use super::generator::app;
use crate::corpus::{shared, tool};
use crate::support::{BINARY, Folder, Output, check, files_in, in_checkout, read};

fn on_engine(files: &[PathBuf], runs: u32) -> Vec<Json> {
    let mut command = Command::new(tool("dify/bin/python"));
    command.arg("-B").arg(in_checkout("tests/outside/dify/engine.py"));
    let output = Output::of(command.arg(shared("oracle")).arg(runs.to_string()).args(files));
    serde_json::from_value(output.json()).unwrap()
}

/// Branches run on threads, so the order of the path is left out.
fn outcome(run: &Json) -> Json {
    if run["status"] != "done" {
        return run["status"].clone();
    }
    let mut visits = BTreeMap::<_, u32>::new();
    run["path"].as_array().unwrap().iter().for_each(|node| *visits.entry(node.as_str()).or_default() += 1);
    json!({"output": run["output"], "visits": visits.into_iter().collect::<Vec<_>>()})
}

/// How the machine's run differs from the engine's.
fn difference(real: &Json) -> Option<String> {
    let file = real["file"].as_str().unwrap();
    let (_, checked) = check(file, &read(file), &Options::default());
    let machine = wfc::backend::machine::compile(&checked.workflows[0]);
    let [inputs, replies] =
        ["inputs", "replies"].map(|key| Value::from_json(&real[key].to_string()).unwrap());
    let options = sandbox::Options { executable: Some(BINARY.into()), python: None };
    let own = json!(run_scripted(&machine, inputs.as_record().unwrap(), &replies, options).unwrap());
    let describe = |run: &Json| format!("{} {}", outcome(run), run["error"]);
    (outcome(&own) != outcome(real)).then(|| {
        format!("{file}, seed {}:\n  engine {}\n  wfc    {}", real["seed"], describe(real), describe(&own))
    })
}

#[test]
fn corpus_files_run_as_on_the_engine() {
    let runs = on_engine(&files_in(shared("corpus/dify")), 3);
    let file = |run: &Json| run["file"].to_string();
    let finished: BTreeSet<_> = runs.iter().filter(|run| run["status"] == "done").map(file).collect();
    let compared = runs.iter().filter(|run| finished.contains(&file(run)));
    let differences: BTreeMap<_, _> =
        compared.filter_map(|run| Some((file(run), difference(run)?))).collect();
    differences.values().for_each(|difference| println!("{difference}"));
    assert_eq!(
        (finished.len() - differences.len(), finished.len()),
        (101, 102),
        "the figures of spec/dify.md"
    );
}

#[test]
fn fixtures_run_as_on_the_engine_and_those_it_refuses_have_errors() {
    let files =
        ["runs", "traps", "faults"].map(|folder| files_in(in_checkout("tests/suite/dify").join(folder)));
    let mut differences = Vec::new();
    for run in on_engine(&files.concat(), 6) {
        let file = run["file"].as_str().unwrap();
        let text = read(file);
        if text.contains("# The engine's run differs") {
            continue;
        }
        if run["status"] == "refused" {
            let (_, checked) = check(file, &text, &Options::default());
            let has_error = checked.findings.iter().any(|finding| finding.severity == Severity::Error);
            let is_fair = has_error && text.contains("# expect: ");
            differences.extend((!is_fair).then(|| format!("{file} is refused: {}", run["error"])));
        } else {
            differences.extend(difference(&run));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn random_apps_run_as_on_the_engine() {
    let folder = Folder::with(&[]);
    (0..60).for_each(|seed| folder.write(&format!("{seed}.json"), app(seed, false)));
    let differences: Vec<_> = on_engine(&files_in(folder.path()), 3).iter().filter_map(difference).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
