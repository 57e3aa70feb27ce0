//! Replies files, reports and exit statuses.

use serde_json::{Value, json};

use super::{assert_says, run};
use crate::support::{Folder, Output, assert_snapshot};

const EACH: &str = r#"
tool docs.write(task: str, style: str = "plain") -> any

workflow main(tasks: list[str] = ["a", "b", "c"]) -> list[any] {
  return for task in tasks parallel 3 {
    yield docs.write(task: task)
  }
}"#;

const ASK: &str = "workflow main() -> str {\n  return llm(\"Hello\")\n}";

fn scripted(program: &str, replies: Value) -> Output {
    let folder = Folder::with(&[("main.wf", program), ("replies.json", &replies.to_string())]);
    run(&folder, &["--replies", "replies.json"])
}

#[track_caller]
fn output(program: &str, replies: Value) -> Value {
    let ran = scripted(program, replies);
    assert_eq!(ran.status, 0, "{ran:#?}");
    ran.json()["output"].take()
}

#[test]
fn replies_go_out_as_calls_start_and_the_last_repeats() {
    let replies = json!({"docs.write": [{"$value": "slow", "$seconds": 9}, "quick"]});
    assert_eq!(output(EACH, replies), json!(["slow", "quick", "quick"]));
}

#[test]
fn a_reply_with_arguments_answers_only_calls_that_have_them() {
    let replies = json!({"docs.write": [
        {"$args": {"task": "c"}, "$value": "loose"},
        {"$args": {"style": "plain", "task": "c"}, "$value": "exact"},
        {"$args": {"task": "a"}, "pages": 2},
        "other",
    ]});
    assert_eq!(output(EACH, replies), json!([{"pages": 2}, "other", "exact"]));
}

#[test]
fn a_value_may_look_like_a_failure() {
    let replies = json!({"docs.write": [{"$value": {"$error": "text"}}]});
    assert_eq!(output(EACH, replies)[0], json!({"$error": "text"}));
}

#[test]
fn parallel_items_overlap_on_the_virtual_clock() {
    let rounds = |parallel: u32| {
        let program = format!(
            "workflow main() -> int {{
               var rounds = 0
               repeat max 100 within 1h {{
                 for item in range(0, 4) parallel {parallel} {{ llm(\"x\") }}
                 rounds += 1
               }}
               return rounds
             }}"
        );
        output(&program, json!({"llm": [{"$value": "y", "$seconds": 301}]}))
    };
    assert_eq!([rounds(1), rounds(2), rounds(4)], [3, 6, 12]);
}

#[test]
fn no_error_handling_catches_a_missing_reply() {
    let program = r#"workflow main() -> str {
      retry max 2 { return llm("x") } else { return "fallback" }
    }"#;
    let ran = scripted(program, json!({"lm": ["typo"]}));
    assert_says(&ran, 1, "there is no reply for `llm`");
    assert_eq!(ran.json()["status"], "error");
    assert_eq!(output(program, json!({"llm": [{"$error": "busy"}]})), "fallback");
}

#[test]
fn a_call_that_no_arguments_fit_shows_its_own() {
    let ran = scripted(EACH, json!({"docs.write": [{"$args": {"task": "a"}, "$value": 1}]}));
    assert_says(&ran, 1, r#"no reply for `docs.write` has `$args` that fit {"task":"b","style":"plain"}"#);
}

#[test]
fn failures_come_by_index_and_finished_items_are_kept() {
    let replies = json!({"docs.write": [{"$error": "late", "$seconds": 5}, "B", {"$error": "early"}]});
    let report = scripted(EACH, replies).json();
    let column = |list: &str, field: &str| -> Vec<_> {
        report[list].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
    };
    assert_eq!(report["status"], "error");
    assert_eq!(column("failures", "index"), [0, 2]);
    assert_eq!(column("failures", "error"), ["late", "early"]);
    assert_eq!(
        (column("finished", "index"), column("finished", "value")),
        (vec![json!(1)], vec![json!("B")])
    );
}

#[test]
fn the_step_limit_is_the_flags_else_that_of_the_replies() {
    let replies = json!({"$options": {"step_limit": 2}, "docs.write": ["x"]}).to_string();
    let folder = Folder::with(&[("main.wf", EACH), ("replies.json", &replies)]);
    let limited = run(&folder, &["--replies", "replies.json"]);
    assert_eq!((limited.status, &limited.json()["status"]), (1, &json!("step-limit")));
    assert_eq!(run(&folder, &["--replies", "replies.json", "--step-limit", "50"]).status, 0);
}

#[test]
fn a_compiled_machine_runs_as_its_source_does() {
    let folder =
        Folder::with(&[("main.wf", EACH), ("replies.yml", "\u{feff}docs.write:\r\n  - one\r\n  - two")]);
    assert_eq!(folder.wfc(&["compile", "main.wf", "-o", "main.json"]).status, 0);
    let compiled = folder.wfc(&["run", "main.json", "--format", "json", "--replies", "replies.yml"]).json();
    assert_eq!(compiled["output"], json!(["one", "two", "two"]));
    assert_eq!(compiled, run(&folder, &["--replies", "replies.yml"]).json());
}

#[test]
fn bad_inputs_and_replies_are_refused_before_the_first_step() {
    let folder = Folder::with(&[("main.wf", EACH), ("in.json", r#"{"tasks": [1]}"#), ("replies.json", "{}")]);
    for (input, message) in [
        ("{tasks}", "`--input` is not valid JSON"),
        ("[]", "`--input` is a list, not a record"),
        (r#"{"task": []}"#, "did you mean `tasks`?"),
        ("@in.json", "input `tasks[0]` is 1"),
        ("in.json", "write `--input @in.json`"),
    ] {
        assert_says(&run(&folder, &["--replies", "replies.json", "--input", input]), 2, message);
    }
    for (replies, message) in [
        (json!([]), "expected {\"KEY\""),
        (json!({"llm": "hi"}), "`llm` is text, not a list of replies"),
        (json!({"llm": ["a", {"$seconds": -1}]}), "reply 2 of `llm`: `$seconds` is -1"),
        (json!({"llm": [{"$args": 3}]}), "`$args` is a number"),
        (json!({"$options": {"step_limit": "9"}}), "`step_limit` is \"9\""),
    ] {
        assert_says(&scripted(ASK, replies), 2, message);
    }
}

#[test]
fn a_workflow_with_errors_runs_only_unchecked() {
    let program = "tool t(a: int) -> int\nworkflow main() -> int {\n  return t()\n}";
    let folder = Folder::with(&[("main.wf", program), ("replies.json", r#"{"t": [4]}"#)]);
    assert_says(&run(&folder, &["--replies", "replies.json"]), 1, "unmapped-parameter");
    assert_eq!(run(&folder, &["--replies", "replies.json", "--unchecked"]).json()["output"], 4);
}

#[test]
fn the_trace_shows_each_step_and_keeps_text_harmless() {
    let program = EACH.replace("parallel 3", "on_error null");
    let replies = json!({"docs.write": ["A", {"$error": "no\u{1b}[2J\n→ forged"}, "C"]}).to_string();
    let folder = Folder::with(&[("main.wf", &program), ("replies.json", &replies)]);
    let ran = folder.wfc(&["run", "main.wf", "--replies", "replies.json"]);
    assert_snapshot("run-trace", program.trim_start(), &(ran.stderr + &ran.stdout));
}

#[test]
fn a_failure_says_where_it_is_written() {
    assert_says(
        &scripted(ASK, json!({"llm": [{"$error": "busy"}]})),
        1,
        "error: in `llm` at main.wf:2: busy",
    );
}

#[test]
fn code_runs_unless_it_has_a_reply_and_what_the_sandbox_lacks_is_no_failure_of_the_workflow() {
    let run_code = |code: &str, replies: Value| {
        let code = json!({"type": "fixed", "value": code});
        let node =
            json!({"id": "sum", "type": "code", "code": code, "output": ["total"], "transition": "END"});
        let pipeline = format!("state: {{total: {{type: int}}}}\nentry_point: sum\nnodes:\n  - {node}");
        let folder = Folder::with(&[("main.yml", &pipeline), ("r.json", &replies.to_string())]);
        folder.wfc(&["run", "main.yml", "--format", "json", "--replies", "r.json"])
    };
    let sleepy = "import time\ntime.sleep(3600)\n2 + 3";
    assert_eq!(run_code(sleepy, json!({})).json()["state"]["total"], 5);
    assert_eq!(run_code("import numpy", json!({"sum": [9]})).json()["state"]["total"], 9);
    let lacking = run_code("import numpy\nnumpy.zeros(1)", json!({}));
    assert_says(&lacking, 2, "cannot run the code of `sum`");
    assert_says(&lacking, 2, "--python PATH");
}

#[test]
fn a_circle_on_a_repeating_answer_ends_in_a_pause() {
    let pipeline = "entry_point: ask\nnodes: [{id: ask, type: hitl, routes: {approve: END, reject: ask}}]";
    let folder = Folder::with(&[("main.yml", pipeline), ("r.json", r#"{"ask": ["reject"]}"#)]);
    let report = folder.wfc(&["run", "main.yml", "--format", "json", "--replies", "r.json"]).json();
    assert_eq!((&report["status"], report["path"].as_array().unwrap().len()), (&json!("paused"), 101));
}
