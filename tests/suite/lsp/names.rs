//! Definitions, references, renaming, completion and the outline.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::client::Client;
use crate::cli::samples::{CALLS_A_TOOL, CLEAN, TOOLS, UNGUARDED};
use crate::support::{files_in, in_checkout, read};

fn rename(client: &mut Client, marked: &str, name: &str) -> Value {
    client.ask("rename", json!({"position": client.at(marked), "newName": name}))
}

fn completions(client: &mut Client, marked: &str) -> Vec<String> {
    let items = client.ask("completion", json!({"position": client.at(marked)}));
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn a_name_in_a_template_leads_to_its_declaration_and_uses() {
    let mut client = Client::editing(&[("a.yaml", CLEAN)]);
    let position = client.at("😀 {{ te|xt");
    assert_eq!(
        client.ask("definition", json!({"position": position}))["range"]["start"],
        client.at("|text: {")
    );
    for (includes, count) in [(true, 5), (false, 4)] {
        let found = client
            .ask("references", json!({"position": position, "context": {"includeDeclaration": includes}}));
        let names: Vec<_> =
            found.as_array().unwrap().iter().map(|each| client.slice(&each["range"])).collect();
        assert_eq!(names, vec!["text"; count]);
    }
}

#[test]
fn a_rename_reaches_every_use() {
    let python = CLEAN.replace(
        "state_modifier\n    template: Hello # a comment",
        "code\n    code:\n      type: fixed\n      value: |\n        elitea_state['text'] + '!'\n    input: [text]",
    );
    for (name, text, marked, old) in [
        ("a.yaml", CLEAN, "{{ te|xt", "text"),
        ("a.yaml", CLEAN, "transition: publish|", "publish"),
        ("a.yaml", &python, "state['|text", "text"),
        ("a.wf", UNGUARDED, "return |text", "text"),
    ] {
        let mut client = Client::editing(&[(name, text)]);
        let edit = rename(&mut client, marked, "fresh");
        client.apply(&edit.get("changes").unwrap_or(&edit)[client.uri.clone()]);
        assert_eq!(client.text, text.replace(old, "fresh"));
    }
}

#[test]
fn a_rename_that_would_break_the_file_is_refused() {
    for (name, text, marked, new) in [
        ("a.yaml", CLEAN, "id: |draft", "publish"),
        ("a.yaml", CLEAN, "id: |draft", "a: b"),
        ("a.yaml", CLEAN, "id: |draft", ""),
        ("a.yaml", CLEAN, "|text: {", "two words"),
        ("a.yaml", CLEAN, "|nodes", "steps"),
        ("a.wf", UNGUARDED, "var |text", "while"),
        ("a.wf", UNGUARDED, "var |text", "draft"),
    ] {
        assert_eq!(rename(&mut Client::editing(&[(name, text)]), marked, new)["code"], -32803, "{new}");
    }
}

#[test]
fn a_finding_of_the_baseline_does_not_stop_a_rename() {
    let mut client = Client::editing(&[("a.wf", UNGUARDED), ("wfc.toml", "baseline = 'known.json'")]);
    assert_eq!(client.rules(), ["unguarded-loop"]);
    client.folder.wfc(&["check", "--update-baseline"]);
    assert_eq!(client.rules(), [""; 0]);
    assert!(rename(&mut client, "var |text", "fresh")["changes"].is_object());
}

#[test]
fn completion_offers_nodes_variables_and_keys_even_while_the_file_is_broken() {
    let mut client = Client::editing(&[("a.yaml", CLEAN)]);
    let has = |words: &[String], word: &str| words.iter().any(|each| each == word);
    let after_a_key = completions(&mut client, "transition: |publish");
    assert!(has(&after_a_key, "publish") && !has(&after_a_key, "variables_to_clean"), "{after_a_key:?}");
    assert!(has(&completions(&mut client, "{{ |text"), "text"));
    client.type_at("transition: publish|", "\n    vari");
    let on_a_new_line = completions(&mut client, "vari|\n");
    assert!(has(&on_a_new_line, "variables_to_clean"), "{on_a_new_line:?}");
}

#[test]
fn completion_offers_parameters_and_only_the_names_in_scope() {
    let mut client = Client::editing(&[
        ("a.wf", CALLS_A_TOOL),
        ("tools.json", TOOLS),
        ("wfc.toml", "tools = 'tools.json'"),
    ]);
    assert_eq!(completions(&mut client, "search(|")[0], "query");
    client.type_at("|workflow", UNGUARDED);
    let names = completions(&mut client, "limit: |limit");
    assert!(names.contains(&"word".into()) && !names.contains(&"draft".into()), "{names:?}");
}

#[test]
fn a_name_with_dots_replaces_all_that_is_typed_of_it() {
    let text = format!("tool library.search(limit: int) -> any\n{CALLS_A_TOOL}");
    let mut client = Client::editing(&[("a.wf", &text)]);
    let items = client.ask("completion", json!({"position": client.at("return library.se|")}));
    let item = items.as_array().unwrap().iter().find(|item| item["label"] == "library.search").unwrap();
    assert_eq!(client.slice(&item["textEdit"]["range"]), "library.se");
}

#[test]
fn the_outline_nests_as_the_file_does() {
    fn names(symbols: &Value) -> String {
        let name = |each: &Value| format!("{}({})", each["name"].as_str().unwrap(), names(&each["children"]));
        symbols.as_array().into_iter().flatten().map(name).collect()
    }
    let outline = |name, text| names(&Client::editing(&[(name, text)]).ask("documentSymbol", json!({})));
    assert_eq!(outline("a.yaml", CLEAN), "text()draft()publish()");
    assert_eq!(outline("a.wf", UNGUARDED), "polish(draft()text())");
}

#[test]
fn every_name_in_an_example_of_each_platform_can_be_renamed() {
    for platform in ["elitea", "dify", "flowise"] {
        let files = files_in(in_checkout("examples").join(platform));
        let is_workflow = |path: &&PathBuf| !path.to_string_lossy().contains("replies");
        let file = files.iter().find(is_workflow).unwrap();
        let name = file.file_name().unwrap().to_str().unwrap();
        let mut client = Client::editing(&[(name, &read(file))]);
        let outline = client.ask("documentSymbol", json!({}));
        assert!(outline[1].is_object(), "{name} has no outline");
        for symbol in outline.as_array().unwrap() {
            let params = json!({"position": symbol["selectionRange"]["start"], "newName": "fresh"});
            let answer = client.ask("rename", params);
            let edits =
                answer["changes"][&client.uri].as_array().unwrap_or_else(|| panic!("{name}: {answer}"));
            assert!(
                edits.iter().all(|edit| client.slice(&edit["range"]) == symbol["name"]),
                "{name}: {answer}"
            );
        }
    }
}
