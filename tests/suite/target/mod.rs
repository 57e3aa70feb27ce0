//! `wfc compile --target elitea`. `tests/outside/target` runs its output on the real engine.

mod compiled;

use serde_json::{Value, json};
use wfc::check::Options;

use crate::support::{Folder, assert_snapshot, files_in, in_checkout, read};
use compiled::compile;

const TOOLS: &str = r#"{"toolkits": {"repo": {"tools": [
  {"name": "list", "inputSchema": {"properties": {"folder": {"type": "string"}, "depth": {"type": "integer"}}, "required": ["folder"]}},
  {"name": "review", "inputSchema": {"properties": {"file": {"type": "string"}, "title": {"type": "string"}}, "required": ["file"]}}
]}}}"#;

const DEPRECATED: &str = r#"# Reviews every file.
state:
  reviews: {type: str}  # one paragraph a file
  messages: {type: list}
nodes:
  - id: each
    type: loop_from_tool
    toolkit: repo
    tool: list
    loop_tool: review
    task: List the files that {input} asks about.
    variables_mapping:
      path: file
      title: {type: fstring, value: "Review of {path}", source: tool}
    input: [input]
    output: [reviews]
    transition: count

  # The manual's `return`.
  - id: count
    type: code
    code:
      type: fixed
      value: |
        heading = """Reviews
        =======
        """
        if not elitea_state["reviews"]:
            return "none"
        heading + elitea_state["reviews"]
    input: [reviews]
    output: [reviews]
    transition: END
"#;

fn run(folder: &Folder, file: &str, replies: &Value) -> Value {
    folder.write("replies.json", replies.to_string());
    let input = r#"{"input": "the source"}"#;
    folder
        .wfc(&[
            "run",
            file,
            "--replies",
            "replies.json",
            "--input",
            input,
            "--tools",
            "tools.json",
            "--format",
            "json",
        ])
        .json()
}

#[test]
fn no_program_gains_a_finding() {
    let files = ["examples", "tests/suite/target/programs"]
        .into_iter()
        .flat_map(|folder| files_in(in_checkout(folder)));
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "wf")) {
        let text = read(&file);
        assert_eq!(
            compile(file.to_str().unwrap(), &text, &Options::default()).is_ok(),
            !text.contains("http("),
            "{file:?}"
        );
    }
}

#[test]
fn the_stated_step_limit_is_exactly_enough() {
    let program = "workflow main() -> str {\n  var text = \"\"\n  repeat max 4 {\n    text = llm(\"Improve: {{ text }}\")\n  }\n  return text\n}\n";
    let compiled = compile("main.wf", program, &Options::default()).unwrap();
    assert_snapshot("target-counter-loop", program, &compiled.text);
    let folder =
        Folder::with(&[("pipeline.yaml", &compiled.text), ("replies.json", r#"{"llm_text": ["Better."]}"#)]);
    let status = |limit: u64| {
        let arguments = [
            "run",
            "pipeline.yaml",
            "--replies",
            "replies.json",
            "--format",
            "json",
            "--step-limit",
            &limit.to_string(),
        ];
        folder.wfc(&arguments).json()["status"].clone()
    };
    assert_eq!([status(compiled.limit), status(compiled.limit - 1)], ["done", "step-limit"]);
}

#[test]
fn a_deprecated_loop_becomes_one_that_works_and_comments_stay() {
    let folder = Folder::with(&[("old.yaml", DEPRECATED), ("tools.json", TOOLS)]);
    let output =
        folder.wfc(&["compile", "old.yaml", "--target", "elitea", "--tools", "tools.json", "-o", "new.yaml"]);
    assert_snapshot(
        "target-migration",
        DEPRECATED,
        &format!("{}\n{}", output.stderr, folder.read("new.yaml")),
    );
    assert_eq!(folder.wfc(&["check", "new.yaml", "--tools", "tools.json"]).status, 0);

    let (files, reviews) =
        (json!([[{"path": "a.py"}, {"path": "b.py"}]]), json!(["Fine.", {"$error": "too long"}]));
    let old = run(
        &folder,
        "old.yaml",
        &json!({"each/args": [{"folder": "src"}], "each": files, "each/item": reviews}),
    );
    let new = run(
        &folder,
        "new.yaml",
        &json!({"each": [{"folder": "src"}], "each_call": files, "each_call_2": reviews}),
    );
    let tool_calls = |report: &Value| {
        let calls = report["calls"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|call| !call["tool"].as_str().unwrap().starts_with('$'));
        Vec::from_iter(calls.map(|call| (call["tool"].clone(), call["args"].clone())))
    };
    assert_eq!(tool_calls(&new), tool_calls(&old));
    assert_eq!(tool_calls(&new)[2].1, json!({"file": "b.py", "title": "Review of b.py"}));
    assert!(
        new["output"].as_str().unwrap().starts_with("Reviews\n=======\nFine.\n\nTool 'review' failed."),
        "{new}"
    );
    assert_eq!(new["output"], old["output"]);
}

#[test]
fn what_elitea_cannot_express_is_refused_at_its_line() {
    for (statement, reason) in [
        ("let page = http(\"https://example.org\")", "no node that makes this call"),
        ("let text = llm(\"Hi\", model: \"small\")", "cannot choose its model"),
        ("let found = path([1], \"$[?@ > 0]\")", "cannot compute this"),
        ("retry wait 2m { llm(\"Hi\") }", "waited this long"),
        ("repeat max 2 within 9s { ask(\"More?\") }", "clock runs on"),
    ] {
        let folder = Folder::with(&[("main.wf", &format!("workflow main() {{\n  {statement}\n}}\n"))]);
        let output = folder.wfc(&["compile", "main.wf", "--target", "elitea"]);
        assert!(output.status == 1 && output.stdout.is_empty(), "{output:#?}");
        assert!(output.stderr.contains(reason) && output.stderr.contains("main.wf:2:"), "{}", output.stderr);
    }
}

#[test]
fn a_pipeline_keeps_its_limit_unless_a_list_decides_its_steps() {
    let limit = |test: &str| {
        let pipeline = format!(
            r#"
entry_point: add
state: {{n: {{type: int}}, files: {{type: list}}}}
nodes:
- {{id: add, type: state_modifier, template: "{{{{ n + 1 }}}}", input: [n], output: [n], transition: again}}
- {{id: again, type: router, input: [n, files], condition: "{{% if {test} %}}add{{% endif %}}", routes: [add]}}
"#
        );
        compile("pipeline.yaml", &pipeline, &Options::default()).unwrap().limit
    };
    assert_eq!(["n < 3", "n < 30", "n < files|length", "n > 0"].map(limit), [25, 62, 999, 25]);
}
