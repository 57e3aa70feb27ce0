//! Hostile text in a name, a title or a value stays text in all that a command says.

use serde_json::json;

use super::samples::misspelt;
use crate::support::Folder;

const HOSTILE: &str = "::error::a\u{1b}[2J\u{9b}\r\u{202e}\n::error::b";

#[track_caller]
fn assert_is_text(printed: &str) {
    let is_command = |line: &str| line.trim_start().starts_with("::error::");
    assert!(printed.contains("error::a"), "{printed}");
    assert!(!printed.contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}']), "{printed:?}");
    assert!(!printed.lines().any(is_command), "{printed}");
}

#[test]
fn in_the_name_of_a_file() {
    let [yaml, wf, missing] = ["yaml", "wf", "json"].map(|extension| format!("{HOSTILE}.{extension}"));
    let folder = Folder::with(&[(&yaml, &misspelt()), (&wf, "workflow   a() {}")]);
    for arguments in [
        &["check"][..],
        &["check", "--format", "concise"],
        &["check", "--unsafe-fixes", "--diff"],
        &["check", &missing, "--format", "github"],
        &["check", "--update-baseline", "--baseline", &format!("{HOSTILE}.known")],
        &["cost", &yaml],
        &["compile", &yaml],
        &["run", &yaml],
        &["resume", &missing],
        &["fmt", "--check"],
        &["fmt", "--diff"],
    ] {
        let output = folder.wfc(arguments);
        assert_is_text(&(output.stdout + &output.stderr));
    }
}

#[test]
fn in_the_trace_the_questions_and_the_failures_of_a_run() {
    let program = r#"workflow main() {
      let said = llm("Go")
      for word in [said] on_error skip { docs.write(title: word) }
      let answer = ask(said)
      docs.write(title: answer)
    }"#;
    let replies = json!({"llm": [HOSTILE], "docs.write": [{"$error": HOSTILE}]}).to_string();
    let folder =
        Folder::with(&[("a.wf", &format!("tool docs.write(title: str)\n{program}")), ("r.json", &replies)]);
    let paused = folder.wfc(&["run", "a.wf", "--replies", "r.json"]);
    let failed = folder.wfc(&["resume", "a.checkpoint", "--answer", HOSTILE, "--answer", HOSTILE]);
    assert_eq!((paused.status, failed.status), (3, 1), "{paused:?} {failed:?}");
    assert_is_text(&paused.stderr);
    assert_is_text(&failed.stderr);
}

#[test]
fn in_the_name_of_a_node_or_a_setting() {
    let node = json!({"id": HOSTILE, "type": "llm", "input_mapping": {"system": {"type": "fixed", "value": "s"},
        "task": {"type": "fixed", "value": "t"}}, "transition": "END"});
    let pipeline = format!("entry_point: {}\nnodes:\n- {node}", json!(HOSTILE)).replace('\u{9b}', r"\x9b");
    let replies = json!({HOSTILE: [{"$error": "busy"}]}).to_string();
    let settings = format!("{} = 1", json!(HOSTILE));
    let folder = Folder::with(&[("a.yaml", &pipeline), ("r.json", &replies), ("other.toml", &settings)]);
    assert_is_text(&folder.wfc(&["run", "a.yaml", "--replies", "r.json", "--unchecked"]).stderr);
    assert_is_text(&folder.wfc(&["check", "--config", "other.toml"]).stderr);
}
