//! No false proof: no run takes a dead route, exceeds a bound or leaves an endless loop.
//!
//! `WFC_WORKFLOWS` raises how many workflows of each kind are tried, and `WFC_FIRST_SEED` moves on to others.

use std::collections::BTreeMap;

use fastrand::Rng;
use wfc::check::{Analysed, Options};
use wfc::machine::Ending;

use super::random::counted::{Counted, counted};
use super::random::trial::Trial;
use super::random::{canvas, graph, language, pipeline};
use crate::support::{self, check};

const RUNS: usize = 12;

fn seeds() -> std::ops::Range<u64> {
    support::seeds(support::number_in("WFC_WORKFLOWS").unwrap_or(50))
}

fn analysed(name: &str, text: String) -> (String, Analysed) {
    let (_, mut checked) = check(name, &text, &Options::default());
    let analysed = checked.workflows.swap_remove(0);
    assert!(!analysed.workflow.is_incomplete, "{text}\n{:#?}", checked.findings);
    (text, analysed)
}

/// Each of `claims` must be made at least once, so that the test is not passed by proving nothing.
fn holds(claims: &[&str], generate: impl Fn(&mut Rng) -> (String, Analysed)) {
    let mut made = BTreeMap::<_, usize>::new();
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let (text, analysed) = generate(random);
        let trial = Trial::new(&analysed);
        for trace in (0..RUNS).map(|_| trial.run(random)) {
            if let Some(contradiction) = trial.contradiction(&trace) {
                let nodes: Vec<_> = trace.nodes.iter().take(100).map(|node| node.index()).collect();
                panic!("seed {seed}: {contradiction}\n{text}\ninputs: {:?}\nnodes: {nodes:?}", trace.inputs);
            }
        }
        let verdicts = analysed.facts.loops.iter().map(|each| each.verdict.name());
        let formula = (!trial.cost.steps.quantities().is_empty()).then_some("formula");
        let claims = verdicts.chain(analysed.facts.dead_routes.iter().map(|_| "dead route")).chain(formula);
        claims.for_each(|claim| *made.entry(claim).or_default() += 1);
    }
    println!("{} workflows, {RUNS} runs each: {made:?}", seeds().count());
    assert!(claims.iter().all(|claim| made.contains_key(claim)), "{made:?}");
}

const ALL_CLAIMS: [&str; 5] = ["bounded", "endless", "unguarded", "dead route", "formula"];

#[test]
fn in_the_language() {
    holds(&ALL_CLAIMS, |random| analysed("random.wf", language::program(random, false)));
}

#[test]
fn in_elitea() {
    holds(&ALL_CLAIMS, |random| analysed("random.yaml", pipeline::pipeline(random)));
}

#[test]
fn in_dify() {
    holds(&["bounded", "dead route", "formula"], |random| analysed("random.yml", canvas::app(random)));
}

#[test]
fn in_any_graph() {
    holds(&["bounded", "dead route", "formula"], |random| {
        let workflow = graph::graph(random);
        let node = |node| {
            let edges: Vec<_> = workflow
                .outgoing(node)
                .map(|link| (link.edge.exit, link.edge.group, link.node.index()))
                .collect();
            format!("{node:?} {edges:?} {:?}\n", workflow.graph[node].action)
        };
        (
            workflow.graph.node_indices().map(node).collect(),
            Analysed { facts: wfc::analysis::analyse(&workflow), workflow },
        )
    });
}

#[test]
fn where_only_counters_decide_the_one_run_reaches_the_bound() {
    let (mut exact, mut loose) = (0, Vec::new());
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let (text, analysed) = analysed("closed.wf", language::program(random, true));
        let trial = Trial::new(&analysed);
        let trace = (0..RUNS).map(|_| trial.run(random)).find(|trace| trace.failures.is_empty());
        // A call may fail, which takes a `retry` round again.
        if let Some(trace) =
            trace.filter(|trace| trace.ending == Some(Ending::Done) && !text.contains("retry"))
        {
            let bounds =
                [&trial.cost.model_calls, &trial.cost.tool_calls, &trial.cost.steps].map(|bound| bound.max());
            let counts = trial.counts(&trace.nodes).map(Some);
            assert_eq!(trial.contradiction(&trace), None, "seed {seed}:\n{text}");
            if bounds == counts { exact += 1 } else { loose.push(seed) }
        }
    }
    println!("{exact} are exact, and these are not: {loose:?}");
    // A few are too large to unroll.
    assert!(exact > seeds().count() / 5 && loose.len() <= exact / 20, "{exact}, but not {loose:?}");
}

#[test]
fn counter_loops_too_large_to_unroll_get_their_exact_bound() {
    for seed in seeds() {
        let Counted { program, pipeline, model_calls } = counted(&mut Rng::with_seed(seed));
        for (text, Analysed { workflow, facts }) in
            [analysed("counted.wf", program), analysed("counted.yaml", pipeline)]
        {
            assert_eq!(
                facts.cost(&workflow).model_calls.constant(),
                Some(model_calls),
                "seed {seed}:\n{text}"
            );
        }
    }
}
