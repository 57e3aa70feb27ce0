//! `wfc run` against what the real engine does with the same replies.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::corpus::{shared, tool};
use crate::support::{Folder, Output, in_checkout, read};

const GENERATED: usize = 300;

fn cases(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn run(case: &Path, replies: &Value, flags: &[&str]) -> Value {
    let folder = Folder::with(&[("replies.json", &replies.to_string())]);
    let (pipeline, input) = (case.join("pipeline.yaml"), read(case.join("input.json")));
    let arguments = [
        "run",
        pipeline.to_str().unwrap(),
        "--input",
        &input,
        "--replies",
        "replies.json",
        "--format",
        "json",
    ];
    folder.wfc(&[&arguments, flags].concat()).json()
}

fn json_in(case: &Path, name: &str) -> Value {
    serde_json::from_str(&read(case.join(name))).unwrap()
}

/// Errors are worded differently, so any text that tells of one is the same as any other.
fn without_wording(value: &Value) -> Value {
    match value {
        Value::String(text)
            if ["Error", "failed", "raised", "cannot be stored"].iter().any(|word| text.contains(word)) =>
        {
            json!("an error")
        }
        Value::Array(items) => items.iter().map(without_wording).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), without_wording(field))).collect()
        }
        _ => value.clone(),
    }
}

fn difference(case: &Path, keys: &[&str]) -> Option<String> {
    let (expected, report) =
        (json_in(case, "expected.json"), run(case, &json_in(case, "replies.json"), &["--unchecked"]));
    // Where `messages` is not declared, the engine may show its own bookkeeping as the answer.
    let is_bookkeeping = |key| {
        key == "output"
            && expected[key].as_str().is_some_and(|text| text.starts_with("{'status'") || text == "{}")
    };
    // It also loses its whole state when `messages` is given what is no message.
    let is_lost =
        |key| key == "state" && expected["error"].as_str().is_some_and(|error| error.contains("essage"));
    let key = keys.iter().find(|&&key| {
        !is_bookkeeping(key)
            && !is_lost(key)
            && without_wording(&expected[key]) != without_wording(&report[key])
    })?;
    Some(format!(
        "{key} of {}:\n  engine {}\n  wfc    {}",
        read(case.join("pipeline.yaml")),
        expected[key],
        report[key]
    ))
}

const ALL: [&str; 5] = ["status", "path", "calls", "state", "output"];

#[test]
fn each_recorded_case_runs_as_on_the_engine() {
    let cases = cases(&shared("oracle/cases"));
    let compared = |case: &PathBuf| match case.file_name().unwrap().to_str().unwrap() {
        // Only its `output` is a documented form.
        "node-loop-from-tool" => &ALL[..3],
        name if name.starts_with("seed-") && !name.contains("fixed") => &[],
        _ => &ALL[..],
    };
    let differences: Vec<_> = cases
        .iter()
        .filter(|case| !compared(case).is_empty())
        .filter_map(|case| difference(case, compared(case)))
        .collect();
    assert_eq!(cases.len(), 40);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_manuals_examples_run_as_the_manual_says() {
    let case = |name| shared("oracle/cases").join(name);
    let replies =
        json!({"process_files": [[{"task": "a.py"}, {"task": "b.py"}]], "process_files/item": ["A", "B"]});
    assert_eq!(run(&case("seed-loop-as-written"), &replies, &[])["state"]["documentation"], "A\n\nB\n\n");

    let files =
        json!([{"file_path": "a.py", "file_content": "x"}, {"file_path": "b.py", "file_content": "y"}]);
    let replies = json!({"document_github_files": [files], "document_github_files/item": ["A", "B"]});
    let report = run(&case("seed-loop-from-tool-as-written"), &replies, &[]);
    assert_eq!(report["calls"][3]["args"], json!({"task": "b.py", "source_code": "y"}));
    assert_eq!(report["state"]["documentation"], "A\n\nB\n\n");

    let report = run(&case("seed-router-loop-as-written"), &json!({}), &["--step-limit", "33"]);
    assert_eq!([&report["status"], &report["state"]["loop_counter"]], [&json!("done"), &json!(10)]);
}

#[test]
fn awkward_pipelines_run_as_on_the_engine() {
    let folder = Folder::with(&[]);
    let python = |script: PathBuf| {
        let mut command = Command::new(tool("elitea/bin/python"));
        command.env("PYTHONDONTWRITEBYTECODE", "1").arg(script);
        command
    };
    let generated = Output::of(
        python(in_checkout("tests/outside/elitea/generate.py")).arg(folder.path()).arg(GENERATED.to_string()),
    );
    let recorded =
        Output::of(python(shared("oracle/oracle.py")).args(["--write", "--batch"]).arg(folder.path()));
    assert_eq!((generated.status, recorded.status), (0, 0), "{}{}", generated.stderr, recorded.stderr);
    // A run that pauses in a circle is cut off by the oracle, and would go on for ever here.
    let ends = |case: &PathBuf| json_in(case, "expected.json")["path"].as_array().unwrap().len() < 60;
    let cases: Vec<_> = cases(folder.path()).into_iter().filter(ends).collect();
    let differences: Vec<_> = cases.iter().filter_map(|case| difference(case, &ALL)).collect();
    assert!(cases.len() > GENERATED * 9 / 10);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
