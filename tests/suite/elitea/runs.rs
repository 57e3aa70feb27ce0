//! Runs whose results the real engine gave, and the documented meaning of the forms that it breaks.

use serde_json::{Value, json};

use super::fixture;
use crate::support::Folder;

fn run(pipeline: &str, replies: Value) -> Value {
    let folder = Folder::with(&[("pipeline.yaml", pipeline), ("replies.json", &replies.to_string())]);
    folder
        .wfc(&["run", "pipeline.yaml", "--replies", "replies.json", "--format", "json", "--unchecked"])
        .json()
}

const COUNTER: &str = r#"
entry_point: add
state:
  n: {type: int}
nodes:
  - {id: add, type: state_modifier, template: "{{ n + 1 }}", input: [n], output: [n], transition: again}
  - {id: again, type: router, condition: "{% if n < 4 %}add{% endif %}", input: [n], routes: [add]}
"#;

#[test]
fn a_limit_finishes_two_nodes_fewer_than_it_counts() {
    let with_limit = |limit: u32| run(COUNTER, json!({"$options": {"step_limit": limit}}));
    let (enough, short) = (with_limit(10), with_limit(9));
    assert_eq!(
        [&enough["status"], &enough["state"]["n"], &enough["output"]],
        [&json!("done"), &json!(4), &json!("4")]
    );
    assert_eq!(short["status"], "step-limit");
    assert_eq!(short["path"], enough["path"]);
}

#[test]
fn a_counter_in_jinja_or_python_bounds_its_loop() {
    let python =
        r#"type: code, structured_output: true, code: {type: fixed, value: "{'n': elitea_state['n'] + 1}"}"#;
    let jinja = r#"type: state_modifier, template: "{{ n + 1 }}""#;
    for step in [jinja, r#"type: state_modifier, template: " {{ n + 1 }} ""#, python] {
        let folder = Folder::with(&[("pipeline.yaml", &COUNTER.replace(jinja, step))]);
        let cost = folder.wfc(&["cost", "pipeline.yaml", "--format", "json"]).json();
        assert_eq!(cost["loops"][0]["rounds"]["max"], 4, "{step}");
    }
}

#[test]
fn the_documented_forms_run_as_documented_and_so_do_their_fixes() {
    let replies = json!({
        "outline": [[{"task": "one"}, {"task": "two"}]],
        "outline/item": ["first", {"output": "second"}],
        "write": [[{"heading": "Tides", "body": "wet"}, {"heading": "Dunes", "body": "dry"}]],
        "write/item": ["sea page", "sand page"],
    });
    let report = run(&fixture("documented.yaml"), replies.clone());
    assert_eq!(report["path"], json!(["outline", "write", "measure"]));
    assert_eq!(report["state"]["notes"], "first\n\nsecond\n\n");
    assert_eq!(report["state"]["pages"], "sea page\n\nsand page\n\n");
    assert_eq!(report["state"]["length"], 4);
    assert_eq!(
        report["calls"][6],
        json!({"node": "write", "tool": "PageWriter", "args": {"task": "Dunes", "draft": "dry"}})
    );

    let folder = Folder::with(&[("pipeline.yaml", &fixture("documented.yaml"))]);
    folder.wfc(&["check", "--fix", "pipeline.yaml"]);
    assert_eq!(run(&folder.read("pipeline.yaml"), replies)["calls"], report["calls"]);
}

#[test]
fn a_pipeline_that_does_not_load_runs_nothing() {
    let report = run(&COUNTER.replace("id: again", "id: add"), json!({}));
    assert_eq!(
        [&report["status"], &report["path"], &report["state"]],
        [&json!("error"), &json!([]), &json!({})]
    );
}

#[test]
fn an_inline_condition_sees_what_is_typed_at_an_interrupt() {
    let pipeline = r#"
entry_point: draft
interrupt_after: [draft]
nodes:
  - id: draft
    type: state_modifier
    condition:
      condition_input: [input]
      condition_definition: "{% if 'approved' in input %}publish{% else %}draft{% endif %}"
      conditional_outputs: [draft, publish]
  - {id: publish, type: state_modifier}
"#;
    let report = run(pipeline, json!({"$resume": ["not yet", "approved"]}));
    assert_eq!(report["path"], json!(["draft", "draft", "publish"]));
}

#[test]
fn a_typed_answer_must_name_an_action() {
    let pipeline = "
entry_point: review
state: {text: {type: str, value: draft}}
nodes:
  - {id: review, type: hitl, edit_state_key: text, routes: {approve: END, edit: keep}}
  - {id: keep, type: state_modifier}
";
    let answered = |answer| {
        let folder = Folder::with(&[("pipeline.yaml", pipeline)]);
        assert_eq!(folder.wfc(&["run", "pipeline.yaml", "--checkpoint", "saved"]).status, 3);
        folder.wfc(&["resume", "saved", "--answer", answer, "--format", "json"])
    };
    assert_eq!(answered("edit: final").json()["state"]["text"], "final");
    assert_eq!(answered("Approve").status, 0);
    assert_ne!(answered("no").status, 0);
}
