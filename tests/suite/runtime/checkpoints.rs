//! Pauses, failed items, and what `resume` makes again.

use std::process::Stdio;

use serde_json::json;

use super::stand_in::{Answer, StandIn};
use super::{assert_says, resume, run};
use crate::support::Folder;

const REVIEW: &str = r#"workflow main() -> list[str] {
  let draft = llm("Draft")
  let first = ask("Is {{ draft }} good?")
  let second = ask("Sure?")
  let last = llm("Last")
  return [draft, first, second, last]
}"#;

fn batch(on_error: &str) -> String {
    format!(
        "workflow main() -> str {{
           let all = for word in [\"a\", \"b\", \"c\"] on_error {on_error} {{ yield llm(word) }}
           llm(\"unrelated\")
           return llm(to_json(all))
         }}"
    )
}

/// Answers in capitals, but fails the requests whose numbers are given.
fn model(failing: &'static [usize]) -> StandIn {
    StandIn::new(|asked, earlier| match failing.contains(&earlier) {
        true => Answer::status(400, "refused"),
        false => Answer::text(asked.prompt().to_uppercase()),
    })
}

#[test]
fn a_pause_writes_a_checkpoint_that_holds_all_that_it_needs() {
    let folder = Folder::with(&[("main.wf", REVIEW), ("replies.json", r#"{"llm": ["one", "two"]}"#)]);
    let paused = run(&folder, &["--replies", "replies.json"]);
    assert_says(&paused, 3, "? Is one good?\nto answer: wfc resume main.checkpoint --answer TEXT");
    assert_eq!(paused.json()["questions"][0]["question"], "Is one good?");
    assert_says(&run(&folder, &["--replies", "replies.json"]), 3, "wfc resume main-2.checkpoint");
    for name in ["main.wf", "replies.json"] {
        std::fs::remove_file(folder.path().join(name)).unwrap();
    }
    assert_says(&resume(&folder, &[]), 3, "Is one good?");
    assert_says(&resume(&folder, &["--answer", "yes"]), 3, "Sure?");
    let done = resume(&folder, &["--answer", "-1"]).json();
    assert_eq!(done["output"], json!(["one", "yes", "-1", "two"]));
    assert_eq!(done["calls"].as_array().unwrap().len(), 4);
    assert_eq!(resume(&folder, &[]).json(), done);
    assert_says(&resume(&folder, &["--answer", "late"]), 0, "no question took the answer `late`");
}

#[test]
fn a_real_run_with_no_terminal_pauses() {
    let model = model(&[]);
    let folder = Folder::with(&[("main.wf", REVIEW), ("wfc.toml", &model.as_model())]);
    let mut child =
        folder.command(&["run", "main.wf"]).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _open_pipe = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_says(&resume(&folder, &["--input", r#"{"new": 1}"#]), 2, "started with other inputs");
    let done = resume(&folder, &["--answer", "one", "--answer", "two", "--input", "{}"]).json();
    assert_eq!(done["output"], json!(["DRAFT", "one", "two", "LAST"]));
    assert_eq!(model.prompts(), ["Draft", "Last"]);
}

#[test]
fn the_advice_names_settings_that_the_checkpoint_would_not_find() {
    let model = model(&[]);
    let folder = Folder::with(&[("my flows/main.wf", REVIEW), ("my flows/wfc.toml", &model.as_model())]);
    let paused = folder.wfc(&["run", "my flows/main.wf"]);
    assert_says(&paused, 3, "wfc resume main.checkpoint --config 'my flows/wfc.toml' --answer TEXT");
    let again = resume(&folder, &["--config", "my flows/wfc.toml", "--answer", "a", "--python", "python3"]);
    assert_says(&again, 3, "main.checkpoint --config 'my flows/wfc.toml' --python python3 --answer TEXT");
}

#[test]
fn an_answer_that_does_not_fit_leaves_the_question_open() {
    let pipeline = "
entry_point: review
nodes:
  - id: review
    type: hitl
    user_message: {type: fixed, value: 'Ship it?'}
    routes: {approve: END, reject: END}
";
    let folder = Folder::with(&[("main.yml", pipeline)]);
    assert_says(&folder.wfc(&["run", "main.yml"]), 3, "? Ship it?");
    assert_says(&resume(&folder, &["--answer", "aprove"]), 2, "the answer `aprove` does not fit");
    assert_eq!(resume(&folder, &["--answer", "approve"]).status, 0);
}

#[test]
fn a_failed_run_keeps_what_it_paid_for_and_repeats_only_the_failure() {
    let model = model(&[1]);
    let folder = Folder::with(&[("main.wf", &batch("stop")), ("wfc.toml", &model.as_model())]);
    assert_says(&run(&folder, &[]), 1, "to make 1 failed call again: wfc resume main.checkpoint");
    let done = resume(&folder, &[]).json();
    assert_eq!((&done["output"], &done["failures"]), (&json!(r#"["A","B","C"]"#), &json!([])));
    assert_eq!(model.prompts(), ["a", "b", "b", "c", "unrelated", r#"["A","B","C"]"#]);
}

#[test]
fn after_a_failed_item_only_calls_whose_arguments_change_are_made() {
    let model = model(&[1]);
    let folder = Folder::with(&[("main.wf", &batch("null")), ("wfc.toml", &model.as_model())]);
    assert_eq!(run(&folder, &[]).json()["output"], r#"["A",NULL,"C"]"#);
    for said in ["→ llm: from the checkpoint\n", "5 results from the checkpoint"] {
        let resumed = resume(&folder, &[]);
        assert_says(&resumed, 0, said);
        assert_eq!(resumed.json()["output"], r#"["A","B","C"]"#);
        assert_eq!(model.prompts()[5..], ["b", r#"["A","B","C"]"#]);
    }
}

#[test]
fn a_failure_that_the_workflow_got_over_is_not_repeated() {
    let program = "workflow main() -> str {\n  retry max 2 { llm(\"shaky\") }\n  return llm(\"last\")\n}";
    let model = model(&[0, 2]);
    let folder = Folder::with(&[("main.wf", program), ("wfc.toml", &model.as_model())]);
    assert_eq!((run(&folder, &[]).status, resume(&folder, &[]).status), (1, 0));
    assert_eq!(model.prompts(), ["shaky", "shaky", "last", "last"]);
}

#[test]
fn a_failed_loop_is_repeated_only_if_no_later_try_got_over_it() {
    let program = r#"workflow main() {
      retry max 2 {
        for word in ["a", "b"] { llm(word) }
      }
    }"#;
    let cases: [(&[usize], &[&str]); 2] = [(&[0], &["a", "a", "b"]), (&[0, 2], &["a", "a", "b", "b"])];
    for (failing, prompts) in cases {
        let model = model(failing);
        let folder = Folder::with(&[("main.wf", program), ("wfc.toml", &model.as_model())]);
        run(&folder, &["--checkpoint", "main.checkpoint"]);
        assert_eq!(resume(&folder, &[]).status, 0);
        assert_eq!(model.prompts(), prompts);
    }
}

#[test]
fn a_reply_of_the_wrong_type_and_a_bad_status_count_as_failed() {
    for call in ["let n: int = llm(\"x\")", "let n = http(base)"] {
        let server = StandIn::new(move |asked, earlier| match (earlier, asked.body.is_empty()) {
            (0, false) => Answer::text("many"),
            (_, false) => Answer::text("7"),
            (0, true) => Answer::status(502, ""),
            (_, true) => Answer::status(200, 7),
        });
        let program = format!("workflow main(base: str) -> any {{\n  {call}\n  return n\n}}");
        let folder = Folder::with(&[("main.wf", &program), ("wfc.toml", &server.as_model())]);
        let input = json!({"base": server.url}).to_string();
        assert_eq!(run(&folder, &["--checkpoint", "main.checkpoint", "--input", &input]).status, 1);
        assert_eq!(resume(&folder, &[]).json()["output"], 7, "{call}");
    }
}

#[test]
fn replies_for_a_resumed_run_may_be_the_same_corrected_or_new() {
    let program = "workflow main() -> list[str] {\n  return for n in range(0, 3) { yield llm(\"x\") }\n}";
    let first = json!(["A", {"$error": "busy"}, "B", "C"]);
    for second in [first.clone(), json!(["A", "B", "C"]), json!(["B", "C"])] {
        let folder = Folder::with(&[("main.wf", program), ("r.json", &json!({"llm": first}).to_string())]);
        assert_eq!(run(&folder, &["--replies", "r.json", "--checkpoint", "main.checkpoint"]).status, 1);
        folder.write("r.json", json!({"llm": second}).to_string());
        assert_eq!(resume(&folder, &["--replies", "r.json"]).json()["output"], json!(["A", "B", "C"]));
    }
}

#[test]
fn a_run_at_its_step_limit_goes_on_with_a_higher_one() {
    let model = model(&[]);
    let folder = Folder::with(&[("main.wf", REVIEW), ("wfc.toml", &model.as_model())]);
    assert_says(&run(&folder, &["--step-limit", "1"]), 1, "wfc resume main.checkpoint --step-limit N");
    assert_eq!(resume(&folder, &["--step-limit", "9"]).status, 3);
    assert_eq!(resume(&folder, &["--answer", "a", "--answer", "b"]).status, 0);
    assert_eq!(model.prompts(), ["Draft", "Last"]);
}

#[test]
fn a_checkpoint_is_private_and_overwrites_nothing() {
    let folder =
        Folder::with(&[("main.wf", REVIEW), ("r.json", r#"{"llm": ["x"]}"#), ("main.checkpoint", "")]);
    let named = |name| run(&folder, &["--replies", "r.json", "--checkpoint", name]);
    assert_eq!(named("main.checkpoint").status, 3);
    let written = folder.read("main.checkpoint");
    assert_says(&named("main.checkpoint"), 2, "`main.checkpoint` exists");
    assert_says(&named("main.wf"), 2, "`main.wf` exists");
    assert_says(&named("absent/main.checkpoint"), 2, "cannot write the checkpoint");
    assert_eq!(resume(&folder, &["--checkpoint", "copy", "--answer", "a", "--answer", "b"]).status, 0);
    assert_eq!((folder.read("main.checkpoint"), folder.read("main.wf")), (written, REVIEW.into()));
    assert_says(&folder.wfc(&["run", "copy"]), 2, "`copy` is a checkpoint");
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(folder.path().join("main.checkpoint").metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}
