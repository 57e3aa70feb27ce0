//! The life cycle, and messages that are wrong.

use serde_json::{Value, json};

use super::client::Client;
use crate::cli::samples::CLEAN;
use crate::support::Folder;

#[test]
fn requests_wait_for_initialize_and_end_with_shutdown() {
    let mut client = Client::start(Folder::with(&[]));
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(client.request("initialize", json!({}))["result"]["capabilities"]["hoverProvider"], true);
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(0));
}

#[test]
fn an_exit_without_shutdown_is_status_1() {
    let mut client = Client::editing(&[("a.yaml", CLEAN)]);
    client.notify("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_file_past_a_limit_is_refused_and_the_server_goes_on() {
    let mut client =
        Client::editing(&[("a.wf", &format!("workflow a() {{ let x = {}", "(".repeat(100_000)))]);
    assert_eq!(client.rules(), ["syntax"]);
    let text = "#".repeat(wfc::source::MAX_FILE_BYTES + 1);
    let document = json!({"uri": client.uri, "version": 2});
    client.send(&format!(
        r#"{{"method": "textDocument/didChange", "params": {{"textDocument": {document}, "contentChanges": [{{"text": "{text}"}}]}}}}"#
    ));
    let shown = client.wait_for(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("larger than 32 MB"), "{shown}");
    client.send(&"[".repeat(100_000));
    assert_eq!(client.wait_for(|message| message.get("error").is_some())["error"]["code"], -32700);
}

#[test]
fn a_malformed_message_is_answered_and_the_server_goes_on() {
    let mut client = Client::editing(&[("a.yaml", CLEAN)]);
    for (body, code) in [("{\"id\": ", -32700), ("[]", -32600), ("{\"id\": 1, \"method\": 2}", -32600)] {
        client.send(body);
        assert_eq!(client.wait_for(|message| message.get("error").is_some())["error"]["code"], code);
    }
    client.send_bytes(b"Content-Length: many\r\n\r\n{\xff}");
    client.notify("textDocument/didChange", json!({"textDocument": 7}));
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(client.ask("hover", json!({"position": "here"}))["code"], -32602);
    assert_eq!(client.ask("hover", json!({"position": {"line": 999, "character": 999}})), Value::Null);
    let found = client.ask("definition", json!({"position": client.at("entry_point: dr|aft")}));
    assert_eq!(found["range"]["start"], client.at("id: |draft"));
}
