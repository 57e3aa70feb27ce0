//! Findings and bounds of random apps, held against a run for every input.

use serde_json::{Value as Json, json};
use wfc::check::{Checked, Options};
use wfc::diagnostic::{Rule, Severity};
use wfc::ir::Value;
use wfc::runtime::{run_scripted, sandbox};

use super::generator::{CHOICES, app};
use crate::support::check;

const APPS: u64 = 120;

fn runs(checked: &Checked) -> Vec<Json> {
    let machine = wfc::backend::machine::compile(&checked.workflows[0]);
    let run = |inputs: Json| {
        let inputs = Value::from_json(&inputs.to_string()).unwrap();
        let options = sandbox::Options { executable: None, python: None };
        json!(
            run_scripted(&machine, inputs.as_record().unwrap(), &Value::record::<&str>([]), options).unwrap()
        )
    };
    CHOICES.into_iter().flat_map(|pick| (0..5).map(move |n| json!({"pick": pick, "n": n}))).map(run).collect()
}

/// The node that an end node reads.
fn source_of(app: &str, end: &str) -> Json {
    let app: Json = serde_json::from_str(app).unwrap();
    let end = app["workflow"]["graph"]["nodes"].as_array().unwrap().iter().find(|node| node["id"] == end);
    end.unwrap()["data"]["outputs"][0]["value_selector"][0].clone()
}

#[test]
fn a_value_is_called_missing_only_where_it_is_and_nearly_always_then() {
    let (mut gaps, mut found) = (0, 0);
    for seed in 0..APPS {
        let text = app(seed, seed % 2 == 0);
        let (_, checked) = check("app.json", &text, &Options::default());
        let runs = runs(&checked);
        for end in checked.workflows[0].workflow.sites.iter().filter(|site| site.kind == "end") {
            let given: Vec<_> = runs.iter().filter_map(|run| run["output"].get(&end.id)).collect();
            let is_missing = given.iter().any(|value| value.is_null());
            let mut own = checked.findings.iter().filter(|finding| finding.node.as_ref() == Some(&end.id));
            let finding = own.find(|finding| finding.rule == Rule::UndefinedVariable);
            match finding
                .filter(|finding| !finding.message.contains("parallel"))
                .map(|finding| finding.severity)
            {
                Some(Severity::Error) => {
                    assert!(given.iter().all(|value| value.is_null()), "seed {seed}, {}", end.id)
                }
                Some(_) => assert!(is_missing, "seed {seed}, {}", end.id),
                None => {}
            }
            // A read of a node behind a dead route is left to the finding on that route.
            let source = source_of(&text, &end.id);
            let is_a_gap =
                is_missing && runs.iter().any(|run| run["path"].as_array().unwrap().contains(&source));
            gaps += u32::from(is_a_gap);
            found += u32::from(is_a_gap && finding.is_some());
        }
    }
    assert!(gaps > 30 && found * 100 >= gaps * 95, "{found} of {gaps}");
}

#[test]
fn no_run_passes_the_bound_on_steps_or_visits_a_dead_node() {
    for seed in 0..APPS {
        let (_, checked) = check("app.json", &app(seed, false), &Options::default());
        let (workflow, facts) = (&checked.workflows[0].workflow, &checked.workflows[0].facts);
        let most = facts.cost(workflow).steps.max().unwrap_or_else(|| panic!("seed {seed} has no bound"));
        let dead = workflow
            .graph
            .node_indices()
            .filter(|&node| workflow.graph[node].is_visit && !facts.is_live(node));
        let dead: Vec<_> = dead.map(|node| json!(workflow.site_of(node).unwrap().id)).collect();
        for run in runs(&checked) {
            let path = run["path"].as_array().unwrap();
            assert!(
                path.len() as u64 <= most && !dead.iter().any(|node| path.contains(node)),
                "seed {seed}: {run}"
            );
        }
    }
}
