//! The figures for the public flows.

use std::process::Command;

use wfc::check::Options;
use wfc::diagnostic::Severity;

use crate::corpus::{rows, shared};
use crate::support::{BINARY, Output, check, read};

#[test]
fn every_flow_has_a_cost_and_only_its_labelled_faults() {
    let (sources, faults) = (rows("sources.tsv", "flowise"), rows("faults.tsv", "flowise"));
    assert_eq!((sources.len(), faults.len()), (24, 5));
    for file in sources.iter().map(|row| &row[0]) {
        let path = shared("corpus").join(file);
        let cost = Output::of(Command::new(BINARY).args(["cost", "--format", "json"]).arg(&path)).json();
        assert!(cost["model_calls"]["formula"].is_string(), "{file}: {cost}");
        let mut findings = check(file, &read(&path), &Options::default()).1.findings;
        for fault in faults.iter().filter(|fault| fault[0] == *file) {
            let rule = if fault[2] == "loop-cap-ineffective" { "ignored-key" } else { &fault[2] };
            let before = findings.len();
            findings.retain(|finding| {
                let is_there = fault[1].split(',').any(|node| finding.node.as_deref() == Some(node));
                !(is_there && finding.rule.name() == rule && finding.severity.name() == fault[4])
            });
            assert!(findings.len() < before, "{fault:?} is missed: {findings:#?}");
        }
        findings.retain(|finding| finding.severity > Severity::Note);
        assert_eq!(findings, [], "in {file}");
    }
}
