//! Findings as one types, loops' bounds and formatting.

use serde_json::{Value, json};

use super::client::Client;
use crate::cli::samples::{CALLS_A_TOOL, CLEAN, TOOLS, UNGUARDED, misspelt};

#[test]
fn findings_follow_each_edit_at_utf16_columns() {
    for text in [CLEAN.into(), format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"))] {
        let mut client = Client::editing(&[("a.yaml", &text)]);
        assert_eq!(client.rules(), [""; 0]);
        client.type_at("😀 {{ te|xt", "x");
        let found = client.diagnostics();
        assert_eq!((found.len(), client.slice(&found[0]["range"])), (1, "texxt"), "{found:?}");
        client.type_at("st|ate:", "\": [");
        assert_eq!(client.rules(), ["syntax"]);
        client.notify("textDocument/didClose", json!({"textDocument": {"uri": client.uri}}));
        assert_eq!(client.rules(), [""; 0]);
    }
}

#[test]
fn every_request_is_answered_on_every_prefix_of_a_file() {
    for (name, text) in [("a.yaml", CLEAN), ("a.wf", UNGUARDED)] {
        let mut client = Client::editing(&[(name, "")]);
        for character in text.chars() {
            let end = client.at(&format!("{}|", client.text));
            let range = json!({"start": end, "end": end});
            client.apply(&json!([{"range": range, "newText": character}]));
            let params = json!({"position": end, "range": range, "context": {"diagnostics": []}});
            for method in ["codeAction", "documentSymbol", "hover", "inlayHint", "definition", "formatting"] {
                assert_eq!(
                    client.ask(method, params.clone()).get("code"),
                    None,
                    "{method} on {}",
                    client.text
                );
            }
        }
    }
}

#[test]
fn what_is_no_workflow_or_is_excluded_gets_nothing() {
    let other = [("a.yaml", "services: [\n")];
    for files in [&other[..], &[("a.yaml", &misspelt()), ("wfc.toml", "exclude = 'a.yaml'")]] {
        let mut client = Client::editing(files);
        assert_eq!(client.rules(), [""; 0]);
        assert_eq!(client.ask("documentSymbol", json!({})), Value::Null);
    }
}

#[test]
fn settings_and_catalogs_are_read_again_when_they_change() {
    let client = Client::editing(&[("a.wf", CALLS_A_TOOL), ("tools.json", TOOLS)]);
    // A file may be seen half written, so each step waits for the state that it expects.
    let wait_for = |rules: &[&str]| while client.rules() != rules {};
    assert_ne!(client.rules(), ["unmapped-parameter"]);
    client.folder.write("wfc.toml", "tools = 'tools.json'");
    wait_for(&["unmapped-parameter"]);
    client.folder.write("tools.json", TOOLS.replace(r#"["query"]"#, "[]"));
    wait_for(&[]);
    client.folder.write("wfc.toml", "tols = 1");
    let shown = client.wait_for(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("unknown field `tols`"), "{shown}");
}

#[test]
fn hints_and_hover_show_the_bound_and_cost_of_a_loop() {
    let mut client = Client::editing(&[("a.wf", UNGUARDED)]);
    let all = json!({"range": {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}});
    assert!(client.ask("inlayHint", all.clone())[0]["label"].as_str().unwrap().starts_with("unguarded"));
    client.type_at("\"DONE\"| {", " max 4");
    let hints = client.ask("inlayHint", all);
    assert_eq!(
        hints,
        json!([{"position": client.at("max 4 {|"), "label": "rounds: ≤ 4 · model calls: ≤ 4", "paddingLeft": true}])
    );
    for (place, heading) in [("wh|ile", "Loop, bounded"), ("po|lish", "One run")] {
        let hover = client.ask("hover", json!({"position": client.at(place)}));
        let text = hover["contents"]["value"].as_str().unwrap();
        assert!(text.contains(heading) && text.contains("model calls: `≤ 4`"), "{text}");
    }
}

#[test]
fn only_wf_is_formatted() {
    let mut client = Client::editing(&[("a.wf", &UNGUARDED.replace("  var text = ", "var   text="))]);
    let edits = client.ask("formatting", json!({}));
    client.apply(&edits);
    assert_eq!(client.text, UNGUARDED);
    assert_eq!(client.ask("formatting", json!({})), json!([]));
    assert_eq!(Client::editing(&[("a.yaml", CLEAN)]).ask("formatting", json!({})), Value::Null);
}
