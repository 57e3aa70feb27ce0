//! Kills and interrupts.

use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::stand_in::{Answer, StandIn};
use super::{assert_says, resume, run};
use crate::support::Folder;

const PARALLEL: usize = 3;
const PROGRAM: &str = r#"workflow main() -> list[any] {
  var plan = "plan"
  repeat max 3 { plan = llm(plan) }
  let parts = for n in range(0, 8) parallel 3 on_error null {
    let draft = llm("{{ plan }} {{ n }}")
    yield llm("check {{ draft }}")
  }
  retry max 2 wait 10ms { llm("refuse") } else { plan = error }
  let summary = llm(to_json(parts))
  return [parts, summary]
}"#;

/// A model that always answers a prompt alike, but hangs at the requests whose numbers `hangs` picks.
fn model(hangs: impl Fn(usize) -> bool + Send + Sync + 'static) -> StandIn {
    StandIn::new(move |asked, earlier| match asked.prompt() {
        _ if hangs(earlier) => Answer::Hangs,
        prompt if prompt == "refuse" || prompt.ends_with(" 5") => Answer::status(400, "refused"),
        prompt => Answer::text(format!("<{prompt}>")),
    })
}

fn start(folder: &Folder, more: &[&str]) -> Child {
    let mut command = folder.command(&[&["run", "main.wf", "--format", "json"], more].concat());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn a_run_killed_at_any_call_resumes_to_the_same_result() {
    let whole = model(|_| false);
    let expected = run(&Folder::with(&[("main.wf", PROGRAM), ("wfc.toml", &whole.as_model())]), &[]).json();
    let calls = whole.asked().len();
    assert_eq!((calls, &expected["failures"][0]["index"]), (21, &json!(5)));
    for killed_at in 0..calls {
        let model = model(move |earlier| earlier == killed_at);
        let folder = Folder::with(&[("main.wf", PROGRAM), ("wfc.toml", &model.as_model())]);
        let mut child = start(&folder, &["--checkpoint", "main.checkpoint"]);
        model.wait_for(killed_at + 1);
        child.kill().unwrap();
        child.wait().unwrap();
        let resumed = resume(&folder, &[]).json();
        for field in ["status", "output", "steps", "tokens"] {
            assert_eq!(resumed[field], expected[field], "killed at call {killed_at}");
        }
        assert!((calls + 1..=calls + PARALLEL).contains(&model.asked().len()), "killed at call {killed_at}");
    }
}

#[test]
fn an_interrupted_run_writes_a_checkpoint_and_says_where() {
    for name in ["INT", "TERM"] {
        let model = model(|earlier| earlier == 2);
        let folder = Folder::with(&[("main.wf", PROGRAM), ("wfc.toml", &model.as_model())]);
        let child = start(&folder, &[]);
        model.wait_for(3);
        signal(&child, name);
        let stopped = child.wait_with_output().unwrap();
        assert_eq!(stopped.status.code(), Some(3));
        assert!(String::from_utf8_lossy(&stopped.stderr).contains("to go on: wfc resume main.checkpoint"));
        assert_eq!(resume(&folder, &[]).status, 0);
        assert_eq!(model.prompts()[..4], ["plan", "<plan>", "<<plan>>", "<<plan>>"]);
    }
}

#[test]
fn a_run_that_only_computes_can_be_interrupted() {
    let program = "workflow main() -> int {\n  var n = 0\n  repeat max 2000000000 { n += 1 }\n  return n\n}";
    let folder = Folder::with(&[("main.wf", program)]);
    let child = start(&folder, &["--quiet", "--checkpoint", "main.checkpoint"]);
    super::stand_in::wait_until(|| folder.path().join("main.checkpoint").exists());
    signal(&child, "INT");
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(3));
}

#[test]
fn one_process_at_a_time_runs_a_checkpoint() {
    let model = model(|_| true);
    let folder = Folder::with(&[("main.wf", PROGRAM), ("wfc.toml", &model.as_model())]);
    let mut child = start(&folder, &["--checkpoint", "main.checkpoint"]);
    model.wait_for(1);
    let second = resume(&folder, &[]);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_says(&second, 2, "another `wfc` is running it");
}
