//! Tools over MCP, against stand-ins. The official SDK's server is in `tests/outside`.

use serde_json::{Value, json};

use super::stand_in::{Answer, Asked, StandIn};
use super::{assert_says, run};
use crate::support::{Folder, Output};

/// Lists `read` and `write` on two pages, and answers a call by `call`.
fn server(call: impl Fn(&Value) -> Result<Value, Answer> + Send + Sync + 'static) -> StandIn {
    let listed = |name| {
        let schema =
            json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
        json!([{"name": name, "description": "Does it", "inputSchema": schema}])
    };
    StandIn::new(move |asked, _| {
        if !asked.line.starts_with("POST") {
            return Answer::status(405, "");
        }
        let request = asked.json();
        let result = match request["method"].as_str().unwrap() {
            "initialize" => Ok(json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "stand-in", "version": "1"},
            })),
            "tools/list" if request["params"]["cursor"] == "2" => Ok(json!({"tools": listed("write")})),
            "tools/list" => Ok(json!({"tools": listed("read"), "nextCursor": "2"})),
            "tools/call" => call(&request["params"]),
            _ => Err(Answer::status(202, "")),
        };
        let answer =
            |result| Answer::status(200, json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
        result.map_or_else(|fault| fault, answer)
    })
}

fn calls(server: &StandIn) -> Vec<Asked> {
    server.asked().into_iter().filter(|asked| asked.body.contains("tools/call")).collect()
}

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

fn folder(returns: &str, server: &StandIn, more_settings: &str) -> Folder {
    let program = format!(
        "tool docs.write(path: str) -> {returns}\nworkflow main() -> any {{\n  return docs.write(path: \"a\")\n}}"
    );
    let settings = format!("[run.servers.docs]\nurl = \"{}/mcp\"\n{more_settings}", server.url);
    Folder::with(&[("main.wf", &program), ("wfc.toml", &settings)])
}

#[test]
fn a_result_takes_the_form_that_the_workflow_declares() {
    let both = json!({"content": [{"type": "text", "text": "two pages"}], "structuredContent": {"pages": 2}});
    let blocks = json!({"content": [{"type": "text", "text": "1"}, {"type": "text", "text": "2"}]});
    for (returns, result, expected) in [
        ("{pages: int}", both.clone(), json!({"pages": 2})),
        ("any", both.clone(), json!({"pages": 2})),
        ("str", both, json!("two pages")),
        ("str", text("[1]"), json!("[1]")),
        ("list[int]", text("[1]"), json!([1])),
        ("list[int]", blocks, json!([1, 2])),
        ("list[str]", json!({"content": []}), json!([])),
        ("str?", json!({"content": []}), json!(null)),
    ] {
        let server = server(move |_| Ok(result.clone()));
        assert_eq!(run(&folder(returns, &server, ""), &[]).json()["output"], expected, "{returns}");
        assert_eq!(calls(&server)[0].json()["params"]["arguments"], json!({"path": "a"}));
    }
}

#[test]
fn a_tool_that_fails_is_never_called_again() {
    type Call = fn() -> Result<Value, Answer>;
    let faults: [(Call, &str); 6] = [
        (|| Ok(json!({"content": [{"type": "text", "text": "disk full"}], "isError": true})), "disk full"),
        (|| Err(Answer::status(503, "down")), "503"),
        (|| Err(Answer::status(429, "busy")), "429"),
        (|| Err(Answer::Dies), "connection closed"),
        (|| Err(Answer::status(200, "{\"jsonrpc")), "`docs.write` failed"),
        (|| Err(Answer::Hangs), "no reply came within 1.5 s"),
    ];
    std::thread::scope(|scope| {
        for (fault, message) in faults {
            scope.spawn(move || {
                let server = server(move |_| fault());
                assert_says(&run(&folder("str", &server, "timeout-seconds = 1.5"), &[]), 1, message);
                assert_eq!(calls(&server).len(), 1, "{message}");
            });
        }
    });
}

#[test]
fn a_tool_that_the_server_lacks_stops_the_run_before_it_starts() {
    let server = server(|_| Ok(text("")));
    let folder = folder("str", &server, "");
    folder.write("main.wf", folder.read("main.wf").replace("docs.write", "docs.wirte"));
    assert_says(&run(&folder, &[]), 2, "there is no tool `wirte` on `docs`; did you mean `write`?");
}

#[test]
fn the_catalog_has_every_page_and_serves_check() {
    let server = server(|_| Ok(text("")));
    let folder = folder("str", &server, "key-env = \"DOCS_KEY\"");
    assert_eq!(
        Output::of(folder.command(&["tools", "-o", "tools.json"]).env("DOCS_KEY", "docs-key")).status,
        0
    );
    assert_eq!(server.asked()[0].headers["authorization"], "Bearer docs-key");
    folder.write("main.wf", "workflow main() {\n  docs.read()\n  docs.write()\n}");
    let findings = folder.wfc(&["check", "main.wf", "--tools", "tools.json", "--format", "json"]).json();
    let rules: Vec<_> = findings.as_array().unwrap().iter().map(|finding| &finding["rule"]).collect();
    assert_eq!(rules, ["unmapped-parameter"; 2]);
    assert_says(&Folder::with(&[]).wfc(&["tools"]), 2, "no MCP server is set");
}

#[test]
fn a_model_calls_the_tools_that_its_node_binds() {
    let pipeline = "
state: {answer: {type: str}, messages: {type: list}}
entry_point: look
nodes:
  - id: look
    type: llm
    input_mapping:
      system: {type: fixed, value: Be brief}
      task: {type: fixed, value: Read a}
    tool_names: {docs: [read]}
    output: [answer]
    transition: END
";
    let docs =
        server(|call| Ok(text(&format!("content of {}", call["arguments"]["path"].as_str().unwrap()))));
    let function = json!({"name": "read", "arguments": "{\"path\": \"a\"}"});
    let calls = json!([{"id": "call_7", "type": "function", "function": function}]);
    let model = StandIn::new(move |asked, earlier| match earlier {
        0 => Answer::message(json!({"content": null, "tool_calls": calls})),
        _ => Answer::text(format!("It has {}", asked.prompt())),
    });
    let folder = folder("str", &docs, &model.as_model());
    folder.write("main.yml", pipeline);
    let real = folder.wfc(&["run", "main.yml", "--format", "json", "--record", "replies.json"]).json();
    assert_eq!(real["state"]["answer"], "It has content of a");
    let second = model.asked()[1].json();
    assert_eq!(second["tools"][0]["function"]["parameters"]["required"], json!(["path"]));
    assert_eq!(second["messages"][2]["tool_calls"][0]["function"]["name"], "read");
    assert_eq!(
        second["messages"][3],
        json!({"role": "tool", "content": "content of a", "tool_call_id": "call_7"})
    );
    let repeated = folder.wfc(&["run", "main.yml", "--format", "json", "--replies", "replies.json"]).json();
    assert_eq!((&repeated["state"], &repeated["calls"]), (&real["state"], &real["calls"]));
}

#[cfg(unix)]
#[test]
fn a_program_gets_only_the_keys_that_it_is_given_and_its_last_words_are_shown() {
    let settings = r#"[run.servers.docs]
        command = ["sh", "-c", "echo \"given=$GIVEN_KEY other=$OTHER_KEY level=$LEVEL\" >&2"]
        env = { LEVEL = "3" }
        pass-keys = ["GIVEN_KEY"]"#;
    let folder = Folder::with(&[("wfc.toml", settings)]);
    let ran = Output::of(
        folder.command(&["tools"]).env("GIVEN_KEY", "given-secret").env("OTHER_KEY", "other-secret"),
    );
    assert_says(&ran, 2, "it last wrote: given=****** other= level=3");
    folder.write("wfc.toml", "[run.servers.docs]\ncommand = [\"./absent\"]");
    assert_says(&folder.wfc(&["tools"]), 2, "the server `docs` cannot be used: `./absent` does not start");
}
