//! Arguments, catalogs, URLs and calls of other workflows.

use serde_json::json;
use wfc::check::Options;
use wfc::frontend::Context;
use wfc::ir::op::library::LibraryOp;
use wfc::ir::{Catalog, Value};

use super::{expect, output, run, workflow};
use crate::support::assert_expectations;

#[test]
fn each_parameter_with_no_default_needs_an_argument() {
    expect(
        r#"tool files() -> list[{path: str}]
tool docs.write(task: str, code: str, style: str = "plain")
workflow main() {
  docs.write("a", code: "b")
  docs.write(task: "a")  # expect: unmapped-parameter
  docs.write("a", code: "b", colour: 1)  # expect: unknown-parameter
  llm(system: "a")  # expect: unmapped-parameter
  helper()  # expect: unmapped-parameter
  helper(topik: "a")  # expect: unmapped-parameter
  helper("a", colour: 1)  # expect: unknown-parameter
  let all = files()
  for file in all { docs.write(task: file.path, code: file.content) }  # expect: unmapped-parameter
}
workflow helper(topic: str, n: int = 1) { }"#,
    );
}

#[test]
fn a_catalog_declares_tools() {
    let tool = |name| json!({"name": name, "inputSchema": {"properties": {"limit": {"type": "integer"}, "q": {"type": "string"}}, "required": ["q"]}});
    let catalog = json!({"toolkits": {"my web": {"tools": [tool("find-page"), tool("get")]}, "disk": {"tools": [tool("get")]}}});
    let catalog = Catalog::from_value(&Value::from_json(&catalog.to_string()).unwrap()).unwrap();
    let program = r#"workflow main() {
  my_web.find_page("a")
  find_page(q: "a")
  disk.get(limit: 1)  # expect: unmapped-parameter
  disk.get(q: 1)  # expect: type-mismatch
  get("a")  # expect: undefined-variable
}"#;
    assert_expectations(
        "test.wf",
        program,
        &Options { context: Context { catalog, ..Context::default() }, ..Options::default() },
    );
}

#[test]
fn a_called_workflow_has_its_own_variables_and_shares_failures() {
    let program = r#"workflow main() {
  var n = 1
  n = twice(n)
  n += twice(n, times: 10)
  retry max 2 { return twice(0) } else { return [n, error] }
}
workflow twice(value: int, times: int = 2) -> int {
  if value == 0 { fail "zero" }
  var n = value
  n = n * times
  return n
}"#;
    assert_eq!(output(program, json!({})), json!([22, "zero"]));
}

#[test]
fn a_declaration_hides_a_function_but_not_from_itself() {
    let program =
        "tool split(text: str) -> int\nworkflow sum() {\nlet n = split(\"a\")\nreturn sum([n, 1])\n}";
    assert_eq!(output(program, json!({"split": [2]})), 3);
}

#[test]
fn a_value_inserted_in_a_url_stays_one_value() {
    let request = |url: &str, value: &str| {
        let program =
            workflow(&format!("let base = \"https://a.example/v1\"\nlet v = \"{value}\"\nhttp(\"{url}\")"));
        run(&program, json!({"http": [1]}))["calls"][0]["args"]["url"].clone()
    };
    assert_eq!(
        request("{{ base }}/{{ v }}?q={{ v }}", "a/b&c"),
        "https://a.example/v1/a%2Fb%26c?q=a%2Fb%26c"
    );
    assert_eq!(request("{{ base }}/{{ url_encode(v) }}", "a b"), "https://a.example/v1/a%20b");
    assert_eq!(request("{{ base }}/?q={{ v }}", ".."), "https://a.example/v1/?q=..");
    assert_eq!(request("{{ base }}/{{ v }}/x", ".."), json!(null));
}

#[test]
fn a_url_built_elsewhere_must_encode_what_it_inserts() {
    expect(
        r#"workflow main(base: str, id: str, ids: list[str], page: int) {
  let raw = "{{ base }}/items/{{ id }}"
  http(raw)  # expect: bad-template
  http("{{ raw }}/more")  # expect: bad-template
  http(base + "/items/" + id)  # expect: bad-template
  for url in ["{{ base }}/{{ each }}" for each in ids] { http(url) }  # expect: bad-template
  let safe = "{{ base }}/items/{{ url_encode(id) }}?page={{ page }}"
  http(safe)
  http(base)
  llm(raw)
}"#,
    );
}

#[test]
fn braces_that_name_nothing_are_plain_text() {
    expect(r#"workflow main(a: str) { llm("${HOME} {b} {\"a\": 1} \{{a}} 100{% ${{ a }}") }"#);
}

#[test]
fn a_response_gives_its_body_or_fails() {
    let given = |status: i64, body: &str| {
        LibraryOp::HttpBody.apply(&[Value::record([("status", status.into()), ("body", body.into())])])
    };
    assert_eq!(given(200, "[1]"), Ok(Value::list([1.into()])));
    assert_eq!(given(399, "plain"), Ok("plain".into()));
    assert_eq!(given(400, "no"), Err("the server answered with status 400: no".into()));
}
