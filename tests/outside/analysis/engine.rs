//! Random pipelines on the real engine, which runs their Python and Jinja itself.

use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};
use wfc::analysis::{Bound, Verdict};
use wfc::check::{Analysed, Options};

use super::pipeline;
use crate::corpus::{shared, tool};
use crate::support::{Folder, Output, check};

const PIPELINES: u64 = 80;
const STEP_LIMIT: u64 = 60;

fn contradiction(text: &str, items: usize, report: &Value) -> Option<String> {
    let Analysed { workflow, facts } =
        check("pipeline.yaml", text, &Options::default()).1.workflows.swap_remove(0);
    let visit = |id: &Value| {
        let is_its_start = |&node: &wfc::ir::NodeId| {
            workflow.graph[node].is_visit && workflow.site_of(node).is_some_and(|site| site.id == *id)
        };
        workflow.graph.node_indices().find(is_its_start).unwrap()
    };
    let path: Vec<_> = report["path"].as_array().unwrap().iter().map(visit).collect();
    if let Some(dead) = path.iter().find(|&&node| !facts.is_live(node)) {
        return Some(format!("it starts {:?}, behind a dead route", workflow.site_of(*dead)));
    }
    let exceeds = |count: usize, bound: &Bound| {
        bound
            .at(|quantity| (quantity.name == "len(items)").then_some(items as i64))
            .is_some_and(|most| count as u64 > most)
    };
    let (cost, calls) = (facts.cost(&workflow), report["calls"].as_array().unwrap());
    // The hidden first node and the end are steps too.
    if exceeds(path.len() + 2, &cost.steps)
        || exceeds(calls.iter().filter(|call| call["tool"] == "$llm").count(), &cost.model_calls)
    {
        return Some(format!("it exceeds {} steps or {} model calls", cost.steps, cost.model_calls));
    }
    let mut endless =
        facts.loops.iter().filter(|each| each.verdict == Verdict::Endless && report["status"] == "done");
    let left = endless.find(|each| {
        let mut stays = path.split(|node| !each.members.contains(node));
        stays.any(|stay| stay.iter().filter(|&&node| node == each.head).count() > 1)
    });
    left.map(|each| format!("it leaves the endless loop at {:?}", each.span))
}

#[test]
fn no_run_on_the_engine_contradicts_a_proof() {
    let folder = Folder::with(&[]);
    let mut cases = Vec::new();
    for seed in 0..PIPELINES {
        let random = &mut Rng::with_seed(seed);
        let (text, items) = (pipeline::pipeline(random), random.usize(..5));
        let is_model = |index: &i32| text.contains(&format!("id: n{index}, type: llm"));
        let answers = |index| {
            (format!("n{index}"), json!([(); 8].map(|()| if random.u32(..4) == 0 { "yes" } else { "no" })))
        };
        let replies: serde_json::Map<_, _> = (0..10).filter(is_model).map(answers).collect();
        folder.write(&format!("{seed:03}/pipeline.yaml"), &text);
        folder.write(&format!("{seed:03}/replies.json"), json!(replies).to_string());
        folder.write(
            &format!("{seed:03}/input.json"),
            json!({"input": "go", "items": vec![0; items]}).to_string(),
        );
        cases.push((text, items));
    }
    let mut engine = Command::new(tool("elitea/bin/python"));
    engine.env("PYTHONDONTWRITEBYTECODE", "1").arg(shared("oracle/oracle.py"));
    let output =
        Output::of(engine.args(["--step-limit", &STEP_LIMIT.to_string(), "--batch"]).arg(folder.path()));
    let reports: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(reports.len(), cases.len(), "{}", output.stderr);
    for ((text, items), report) in cases.iter().zip(&reports) {
        assert_ne!(report["status"], "error", "{}\n{text}", report["error"]);
        assert_eq!(contradiction(text, *items, report), None, "{text}\n{report}");
    }
    assert!(reports.iter().filter(|report| report["status"] == "done").count() > cases.len() / 2);
}
