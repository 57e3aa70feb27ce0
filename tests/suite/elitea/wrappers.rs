//! The forms in which people keep pipelines.

use serde_json::json;
use wfc::check::Options;
use wfc::diagnostic::Rule;
use wfc::source::Source;

use super::findings::{assert_fixes_work, fixtures};
use super::options;
use crate::support::check;

const PIPELINE: &str = "entry_point: show\nnodes:\n  - {id: show, type: printer, transition: ENDD}\n";

fn export(versions: serde_json::Value) -> String {
    json!({"applications": [{"name": "Demo", "versions": versions}]}).to_string()
}

fn wrapped(pipeline: &str) -> [(&'static str, String); 3] {
    let indented: String = pipeline.lines().map(|line| format!("  {line}\n")).collect();
    [
        (
            "demo.pipeline.md",
            format!("---\nname: Demo\nagent_type: pipeline\n{pipeline}---\n\nSome notes.\n"),
        ),
        ("demo.json", export(json!([{"agent_type": "pipeline", "instructions": pipeline}]))),
        ("demo.yaml", format!("name: Demo\ninstructions: |\n{indented}")),
    ]
}

fn underlined(name: &str, text: &str) -> Vec<(Rule, String)> {
    let (source, checked) = check(name, text, &options());
    let words = |span| source.slice(span).split_whitespace().collect::<String>().replace("\\\"", "\"");
    checked.findings.iter().map(|finding| (finding.rule, words(finding.span))).collect()
}

#[test]
fn a_wrapper_changes_no_finding_and_spoils_no_fix() {
    for (name, text) in fixtures().filter(|(name, _)| name != "keys.yaml") {
        for (wrapper, wrapped) in wrapped(&text) {
            assert_eq!(underlined(wrapper, &wrapped), underlined(&name, &text), "{name} as {wrapper}");
            assert_fixes_work(wrapper, &wrapped);
        }
    }
}

#[test]
fn an_export_gives_each_pipeline_its_own_step_limit() {
    let text = export(json!([
        {"agent_type": "pipeline", "instructions": PIPELINE, "meta": {"step_limit": 40}},
        {"agent_type": "openai", "instructions": "You draw nodes: be brief."},
        {"agent_type": "pipeline", "instructions": PIPELINE},
    ]));
    let (_, checked) = check("export.json", &text, &Options::default());
    let limits: Vec<_> = checked.workflows.iter().map(|each| each.workflow.habits.step_limit).collect();
    assert_eq!(limits, [Some(40), Some(25)]);
    assert_eq!(checked.findings.len(), 2);
}

#[test]
fn an_export_says_which_toolkit_a_name_stands_for() {
    let text = |ty| {
        let node = "{id: open, type: toolkit, toolkit_name: work, tool: create_issue, input_mapping: {}}";
        format!(
            "---\nagent_type: pipeline\nentry_point: open\nnodes: [{node}]\ntoolkits: [{{toolkit: Work, type: {ty}}}]\n---\n"
        )
    };
    assert_eq!(underlined("a.md", &text("jira")), [(Rule::UnmappedParameter, "create_issue".into())]);
    assert_eq!(underlined("a.md", &text("openapi")), []);
}

#[test]
fn a_broken_pipeline_gets_one_syntax_finding() {
    let broken = PIPELINE.replace('}', "");
    let cut = export(json!([{"agent_type": "pipeline", "instructions": PIPELINE}]))[..110].to_owned();
    let fenced = format!("```yaml\n{PIPELINE}```\n");
    let others = [("plain.yaml", broken.clone()), ("cut.json", cut), ("fenced.yaml", fenced)];
    for (name, text) in wrapped(&broken).into_iter().chain(others) {
        let rules: Vec<_> = underlined(name, &text).into_iter().map(|(rule, _)| rule).collect();
        assert_eq!(rules, [Rule::Syntax], "{text}");
    }
}

#[test]
fn other_files_are_no_pipelines() {
    let files = [
        ("guide.md", format!("# Guide\n\nWrite this: and so on.\n\n```yaml\n{PIPELINE}```\n")),
        ("guide.md", format!("---\ntitle: Guide\n---\n```yaml\n{PIPELINE}```\n")),
        ("helper.agent.md", "---\nname: Helper\nagent_type: agent\n---\nYou count nodes.\n".into()),
        ("network.yaml", "nodes:\n  - {id: edge-1, type: router}\n".into()),
        ("cluster.yaml", "kind: Cluster\nnodes:\n  - role: worker\n   broken: yes\n".into()),
        ("graph.yaml", "entry_point: a\nnodes: [{id: a}]\nedges: []\n".into()),
        ("setup.yaml", "entry_point: main.py\n".into()),
    ];
    for (name, text) in files {
        assert!(wfc::check::check(&Source::new(name, &text), &Options::default()).is_none(), "{text}");
    }
}
