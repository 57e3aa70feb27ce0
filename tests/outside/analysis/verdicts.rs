//! The loops of the public workflows. `spec/proofs.md` gives these figures.

use std::collections::BTreeMap;

use wfc::analysis::Verdict;
use wfc::check::Options;

use crate::corpus::shared;
use crate::support::{check, files_in, in_checkout, read};

#[test]
fn the_table_of_verdicts_is_current() {
    let page = read(in_checkout("spec/proofs.md"));
    let mut rows = Vec::new();
    for (folder, name) in [("elitea", "ELITEA"), ("dify", "Dify"), ("flowise", "Flowise")] {
        let mut counts = BTreeMap::<_, usize>::new();
        for path in files_in(shared("corpus").join(folder)) {
            let (_, checked) = check(path.to_str().unwrap(), &read(&path), &Options::default());
            let loops = checked.workflows.iter().flat_map(|analysed| &analysed.facts.loops);
            loops.for_each(|each| *counts.entry(each.verdict.name()).or_default() += 1);
        }
        let all: usize = counts.values().sum();
        let share = |verdict| {
            counts
                .get(verdict)
                .map_or("0".into(), |count| format!("{count} ({}%)", (200 * count + all) / (2 * all)))
        };
        let shares = ["bounded", "person", "unproved", "unguarded", "endless"].map(share);
        rows.push(format!("| {name} | {all} | {} |", shares.join(" | ")));
    }
    assert!(rows.iter().all(|row| page.contains(row)), "the rows should be\n{}", rows.join("\n"));
}

#[test]
fn every_list_index_loop_that_can_run_is_bounded_by_its_list() {
    let mut loops = 0;
    for path in files_in(shared("corpus/elitea")) {
        let text = read(&path);
        let (_, checked) = check(path.to_str().unwrap(), &text, &Options::default());
        for each in checked.workflows.iter().flat_map(|analysed| &analysed.facts.loops) {
            let is_working = path.file_name().unwrap().to_str().unwrap().starts_with("work-");
            assert!(
                !is_working || matches!(each.verdict, Verdict::Bounded | Verdict::Unproved),
                "{}",
                path.display()
            );
            if text.contains("_index < predecessor_ids|length") {
                assert_eq!(each.rounds.to_string(), "len(predecessor_ids)", "{}", path.display());
                loops += 1;
            }
        }
    }
    assert_eq!(loops, 4);
}
