//! Properties of generated programs. `WFC_ROUNDS` sets how many are tried.

mod print;
mod program;
mod reference;

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use super::{check, errors, formatted, lowered, run, run_checked};
use crate::support::{rounds, seeds};
use program::Program;
use reference::Stop;

fn programs() -> impl Iterator<Item = (u64, Program)> {
    seeds(rounds(40)).map(|seed| (seed, Program::generate(seed)))
}

/// The programs that check with no error, which must be most, each with the report of its run.
static CLEAN_RUNS: LazyLock<Vec<(u64, Program, Json)>> = LazyLock::new(|| {
    let run_if_clean = |(seed, program): (u64, Program)| {
        let (_, checked) = check(&program.print(seed, 1));
        errors(&checked)
            .is_empty()
            .then(|| (seed, program, run_checked(&checked, &json!({}), &replies()).unwrap()))
    };
    let clean: Vec<_> = programs().filter_map(run_if_clean).collect();
    assert!(clean.len() > programs().count() / 2);
    clean
});

/// Each reply depends on the argument alone, and takes its own time.
fn replies() -> Json {
    let reply = |n: i64| match reference::probe(n) {
        Ok(value) => json!({"$args": {"n": n}, "$value": value, "$seconds": (n * 5) % 7}),
        Err(_) => json!({"$args": {"n": n}, "$error": "down"}),
    };
    json!({"probe": (0..reference::PROBES).map(reply).collect::<Vec<_>>()})
}

#[test]
fn formatting_keeps_the_ir_and_the_comments() {
    let comments =
        |text: &str| -> Vec<_> { text.split("# note ").skip(1).map(|rest| rest[..4].to_owned()).collect() };
    for (seed, program) in programs() {
        let messy = program.print(seed, 2);
        let tidy = formatted(&messy);
        assert_eq!(lowered(&tidy), lowered(&messy), "seed {seed}:\n{messy}\n{tidy}");
        assert_eq!(comments(&tidy), comments(&messy), "seed {seed}:\n{messy}\n{tidy}");
        assert_eq!(formatted(&tidy), tidy, "seed {seed}:\n{messy}");
    }
}

#[test]
fn a_clean_program_meets_no_unknown_name_and_runs_as_the_reference_says() {
    for (seed, program, report) in &*CLEAN_RUNS {
        let (text, (result, probes)) = (program.print(*seed, 1), reference::run(program));
        let expected = match result {
            Ok(value) => json!(["done", value]),
            Err(Stop::Failure) => json!(["error", null]),
            Err(stop) => panic!("seed {seed} checks clean but meets {stop:?}:\n{text}"),
        };
        assert_eq!(json!([report["status"], report["output"]]), expected, "seed {seed}:\n{text}");
        let calls: Vec<_> =
            report["calls"].as_array().unwrap().iter().map(|call| &call["args"]["n"]).collect();
        assert_eq!(json!(calls), json!(probes), "seed {seed}:\n{text}");
    }
}

#[test]
fn some_generated_programs_do_meet_an_unknown_name() {
    assert!((0..500).any(|seed| reference::run(&Program::generate(seed)).0 == Err(Stop::UnknownName)));
}

#[test]
fn parallel_never_changes_a_result() {
    for (seed, program, one) in &*CLEAN_RUNS {
        let many = run(&program.print(*seed, 3), replies());
        assert_eq!([&one["status"], &one["output"]], [&many["status"], &many["output"]], "seed {seed}");
    }
}
