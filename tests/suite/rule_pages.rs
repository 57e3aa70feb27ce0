//! Each rule's page is a test: its bad examples give that rule alone, and its good ones nothing.

use wfc::check::Options;
use wfc::diagnostic::{Rule, Severity};
use wfc::source::Source;

use crate::markdown::{Fence, fences};
use crate::support::{Folder, files_in, in_checkout};

/// The rule and level of each finding, through the binary, so that ignore comments count.
fn findings(fence: &Fence, tools: Option<&str>) -> Vec<(String, String, String)> {
    let name = format!("example.{}", fence.language);
    let folder =
        Folder::with(&[(&name, &fence.text), ("tools.json", tools.unwrap_or(r#"{"toolkits": {}}"#))]);
    let options: Vec<_> = fence
        .tags
        .iter()
        .filter(|tag| tag.contains('=') && !tag.starts_with("file="))
        .map(|tag| format!("--{tag}"))
        .collect();
    let mut arguments = vec!["check", &name, "--format", "json", "--tools", "tools.json"];
    arguments.extend(options.iter().map(String::as_str));
    let found = folder.wfc(&arguments).json();
    let text = |finding: &serde_json::Value, key| finding[key].as_str().unwrap().to_owned();
    found
        .as_array()
        .unwrap()
        .iter()
        .map(|each| (text(each, "rule"), text(each, "severity"), text(each, "message")))
        .collect()
}

fn faults_of_page(rule: Rule) -> Vec<String> {
    let fences = fences(rule.page());
    let mut faults = Vec::new();
    if !rule.page().starts_with(&format!("# {}\n", rule.name())) {
        faults.push("the title is not the rule's name".into());
    }
    faults.extend(
        ["bad", "good"]
            .iter()
            .filter(|tag| !fences.iter().any(|fence| fence.has(tag)))
            .map(|tag| format!("no {tag} example")),
    );
    let mut tools = None;
    for fence in &fences {
        if fence.has("tools") {
            tools = Some(fence.text.as_str());
        } else if fence.has("bad") || fence.has("good") {
            let found = findings(fence, tools);
            let fires = found.iter().any(|(name, ..)| name == rule.name());
            let has_other =
                found.iter().any(|(name, level, _)| name != rule.name() && level != Severity::Note.name());
            if has_other || fires != fence.has("bad") {
                faults.push(format!("the example at line {} gives {found:?}", fence.line));
            }
        }
    }
    faults
}

#[test]
fn every_example_gives_what_its_page_says() {
    let of_rule =
        |&rule: &Rule| faults_of_page(rule).into_iter().map(move |fault| format!("{}: {fault}", rule.name()));
    let faults: Vec<_> = Rule::ALL.iter().flat_map(of_rule).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_page_has_a_rule() {
    for page in files_in(in_checkout("spec/rules")) {
        let name = page.file_stem().unwrap().to_str().unwrap();
        assert!(Rule::from_name(name).is_some(), "{name} is no rule");
    }
}

#[test]
fn every_message_keeps_the_voice() {
    for fence in Rule::ALL.iter().flat_map(|rule| fences(rule.page())).filter(|fence| fence.has("bad")) {
        let source = Source::new(format!("example.{}", fence.language), fence.text);
        for finding in wfc::check::check(&source, &Options::default()).unwrap().findings {
            let message = &finding.message;
            assert!(
                !message.ends_with('.') && !message.contains('\n'),
                "not one line without a full stop: {message}"
            );
            assert!(finding.help.is_some() || finding.rule == Rule::Syntax, "no help for: {message}");
        }
    }
}
