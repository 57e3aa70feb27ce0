//! Quick fixes and ignores.

use serde_json::{Value, json};

use super::client::Client;
use crate::cli::samples::{CLEAN, UNGUARDED, misspelt, with_unused_ignore};

/// The edit of the action on the first finding whose title holds `words`.
#[track_caller]
fn edit_of(client: &mut Client, words: &str) -> Value {
    let range = client.diagnostics()[0]["range"].clone();
    let actions = client.ask("codeAction", json!({"range": range, "context": {"diagnostics": []}}));
    let action =
        actions.as_array().unwrap().iter().find(|action| action["title"].as_str().unwrap().contains(words));
    action.unwrap_or_else(|| panic!("no `{words}` in {actions}"))["edit"].clone()
}

#[track_caller]
fn after(name: &str, text: &str, words: &str) -> String {
    let mut client = Client::editing(&[(name, text)]);
    let edits = edit_of(&mut client, words)["changes"][&client.uri].clone();
    client.apply(&edits);
    assert_eq!(client.rules(), [""; 0], "{}", client.text);
    client.text.clone()
}

#[test]
fn a_quick_fix_mends_its_finding() {
    assert_eq!(after("a.yaml", &misspelt(), "`publish`"), CLEAN);
}

#[test]
fn an_ignore_goes_above_the_line_and_never_into_a_string() {
    let above = UNGUARDED.replace("  while", "  # wfc: ignore[unguarded-loop]\n  while");
    assert_eq!(after("a.wf", &UNGUARDED.replace('\n', "\r\n"), "here"), above.replace('\n', "\r\n"));
    let in_block = CLEAN.replace("Hello # a comment", "|\n      Hello\n      {{ text }}");
    let above = in_block.replace("    template: |", "    # wfc: ignore[missing-input]\n    template: |");
    assert_eq!(after("a.yaml", &in_block, "here"), above);
}

#[test]
fn an_ignore_in_the_settings_extends_or_creates_them() {
    let entry = "[[ignore]]\nfile = \"x/a.yaml\"\nnode = \"draft\"\nrules = [\"unknown-target\"]\n";
    let mut client = Client::editing(&[("x/a.yaml", &misspelt())]);
    let changes = &edit_of(&mut client, "wfc.toml")["documentChanges"];
    assert_eq!(changes[0], json!({"kind": "create", "uri": client.uri_of("wfc.toml")}));
    assert_eq!(changes[1]["edits"][0]["newText"], entry);

    let mut client = Client::editing(&[("x/a.yaml", &misspelt()), ("wfc.toml", "step-limit = 9")]);
    let edit = &edit_of(&mut client, "wfc.toml")["changes"][client.uri_of("wfc.toml")][0];
    assert_eq!(edit["range"]["start"], json!({"line": 0, "character": 14}));
    assert_eq!(edit["newText"], format!("\n\n{entry}"));
}

#[test]
fn fix_all_applies_only_what_keeps_the_meaning() {
    let mut client = Client::editing(&[("a.yaml", &with_unused_ignore(&misspelt()))]);
    let range = json!({"start": client.at("|#"), "end": client.at("|#")});
    let actions = client.ask(
        "codeAction",
        json!({"range": range, "context": {"diagnostics": [], "only": ["source.fixAll"]}}),
    );
    client.apply(&actions[0]["edit"]["changes"][client.uri.clone()]);
    assert_eq!(client.text, misspelt());
}
