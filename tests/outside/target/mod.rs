//! What `--target elitea` writes does on the real runtime what its source does in `wfc run`.

#[path = "../../suite/target/compiled.rs"]
mod compiled;
#[path = "../../suite/language/generated/print.rs"]
mod print;
#[path = "../../suite/language/generated/program.rs"]
mod program;
#[path = "../../suite/language/generated/reference.rs"]
pub mod reference;

use std::process::Command;

use serde_json::{Value, json};
use wfc::check::Options;
use wfc::diagnostic::Severity;

use crate::corpus::{shared, tool};
use crate::support::{Folder, Output, check, files_in, in_checkout, read, rounds};

struct Case {
    name: String,
    text: String,
    input: Value,
    replies: Value,
}

impl Case {
    fn in_wfc(&self) -> Value {
        let folder = Folder::with(&[(&self.name, &self.text), ("replies.json", &self.replies.to_string())]);
        let input = self.input.to_string();
        folder
            .wfc(&["run", &self.name, "--replies", "replies.json", "--input", &input, "--format", "json"])
            .json()
    }
}

/// Each case is a source, and the replies for its pipeline.
fn on_engine<'a>(cases: impl Iterator<Item = (&'a Case, &'a Value)>) -> Vec<Value> {
    let describe = |(case, replies): (&Case, _)| {
        let compiled = compiled::compile(&case.name, &case.text, &Options::default());
        let compiled =
            compiled.unwrap_or_else(|why| panic!("{} is refused: {why:?}\n{}", case.name, case.text));
        json!({"pipeline": compiled.text, "limit": compiled.limit, "input": case.input, "replies": replies})
    };
    let folder = Folder::with(&[("cases.json", &Value::from_iter(cases.map(describe)).to_string())]);
    let mut command = Command::new(tool("elitea/bin/python"));
    command.arg("-B").arg(in_checkout("tests/outside/target/on_engine.py"));
    let reports = Output::of(command.arg(shared("oracle")).arg(folder.path().join("cases.json"))).json();
    reports.as_array().unwrap().clone()
}

/// The arguments of each tool call and the prompt of each model call, in no order, since `parallel` changes that.
fn calls(report: &Value) -> Vec<String> {
    let describe = |call: &Value| match call["tool"].as_str().unwrap() {
        "$code" | "$ask" => None,
        "$llm" => {
            let last = call["args"]["messages"].as_array().and_then(|messages| messages.last());
            Some(last.map_or(&call["args"]["prompt"], |message| &message["content"]).to_string())
        }
        tool => Some(format!("{} {}", tool.rsplit('.').next().unwrap(), call["args"])),
    };
    let mut calls: Vec<_> = report["calls"].as_array().unwrap().iter().filter_map(describe).collect();
    calls.sort();
    calls
}

fn assert_same_on_engine(cases: &[Case]) {
    for (case, theirs) in cases.iter().zip(on_engine(cases.iter().map(|case| (case, &case.replies)))) {
        let ours = case.in_wfc();
        let context = format!("{}\n{}\n{}\n{}", case.name, case.text, ours["error"], theirs["error"]);
        assert_eq!(theirs["status"], ours["status"], "{context}");
        // A failure may leave calls under way that would not have started one at a time.
        if ours["status"] == "done" || !case.text.contains("parallel") {
            assert_eq!(calls(&theirs), calls(&ours), "{context}");
        }
        if ours["status"] == "done" && !ours["output"].is_null() {
            let text = ours["output"].as_str().map_or_else(|| ours["output"].to_string(), String::from);
            assert_eq!(theirs["state"]["answer"], text, "{context}");
            assert!(text.trim().is_empty() || theirs["output"] == text, "{}\n{context}", theirs["output"]);
        }
    }
}

#[test]
fn every_example_and_awkward_program_does_the_same() {
    let files = ["examples", "tests/suite/target/programs"]
        .into_iter()
        .flat_map(|folder| files_in(in_checkout(folder)));
    let cases =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "wf")).map(|file| {
            let name = file.file_name().unwrap().to_str().unwrap().to_owned();
            let replies = serde_json::from_str(&read(file.with_extension("replies.json"))).unwrap();
            Case { input: json!({}), name, text: read(&file), replies }
        });
    let cases: Vec<_> = cases.filter(|case| !case.text.contains("http(")).collect();
    assert_same_on_engine(&cases);
}

/// `WFC_ROUNDS` sets how many are tried.
#[test]
fn generated_programs_do_the_same() {
    let reply = |n| match reference::probe(n) {
        Ok(value) => json!({"$args": {"n": n}, "$value": value}),
        Err(_) => json!({"$args": {"n": n}, "$error": "down"}),
    };
    let replies = json!({"probe": Vec::from_iter((0..reference::PROBES).map(reply))});
    let rounds = rounds(30);
    // On ELITEA, `input` is the user's text.
    let texts = (0..rounds)
        .map(|seed| (seed, program::Program::generate(seed).print(seed, 1).replace("input", "given")));
    let is_clean = |text: &str| {
        check("main.wf", text, &Options::default())
            .1
            .findings
            .iter()
            .all(|finding| finding.severity < Severity::Error)
    };
    let cases = texts.filter(|(_, text)| is_clean(text));
    let cases: Vec<_> = cases
        .map(|(seed, text)| Case {
            name: format!("seed-{seed}.wf"),
            text,
            input: json!({}),
            replies: replies.clone(),
        })
        .collect();
    assert!(cases.len() as u64 > rounds / 2);
    assert_same_on_engine(&cases);
}

#[test]
fn the_documented_forms_work_once_migrated() {
    let files = json!([{"file_path": "a.py", "file_content": "print('\\n')"}, {"file_path": "b.py", "file_content": ""}]);
    let (tasks, pages) = (json!([[{"task": "a.py"}, {"task": "b.py"}]]), json!(["About a.", "About b."]));
    let agent = "Code Documentation Agent";
    let documented = [
        (
            "seed-loop-as-written",
            json!({"process_files": tasks, "process_files/item": pages}),
            json!({"llm": tasks, agent: pages}),
        ),
        (
            "seed-loop-from-tool-as-written",
            json!({"document_github_files": [files], "document_github_files/item": pages}),
            json!({"GitHub Expert.getFilesFromDirectory": [files], agent: pages}),
        ),
        ("seed-router-loop-as-written", json!({"ProcessItem": ["done"]}), json!({"llm": ["done"]})),
    ];
    let cases = documented.map(|(name, mut replies, for_engine)| {
        replies["$options"] = json!({"step_limit": 99});
        let text = read(shared("oracle/cases").join(name).join("pipeline.yaml"));
        (Case { name: format!("{name}.yaml"), text, input: json!({"input": "start"}), replies }, for_engine)
    });
    for ((case, _), theirs) in
        cases.iter().zip(on_engine(cases.iter().map(|(case, replies)| (case, replies))))
    {
        let ours = case.in_wfc();
        assert_eq!(
            (&ours["status"], &theirs["status"]),
            (&json!("done"), &json!("done")),
            "{}: {theirs}",
            case.name
        );
        assert_eq!(theirs["output"], ours["output"], "{}", case.name);
        for (name, value) in ours["state"].as_object().unwrap().iter().filter(|(name, _)| *name != "messages")
        {
            assert_eq!(theirs["state"][name], *value, "`{name}` in {}", case.name);
        }
    }
}
