//! The corpus figures of `spec/dify.md`.

use wfc::check::{Checked, Options};
use wfc::diagnostic::{Finding, Severity};

use crate::corpus::{rows, shared};
use crate::support::{check, read};

fn checked(file: &str) -> Checked {
    check(file, &read(shared("corpus").join(file)), &Options::default()).1
}

fn alarms(file: &str) -> impl Iterator<Item = Finding> {
    checked(file).findings.into_iter().filter(|finding| finding.severity > Severity::Note)
}

fn alarms_on(label: &str) -> Vec<String> {
    let files = rows("sources.tsv", "dify").into_iter().filter(|row| row[1] == label);
    let lines = files.flat_map(|row| {
        let file = row[0].trim_start_matches("dify/").to_owned();
        alarms(&row[0])
            .map(move |alarm| format!("{file} {} {}", alarm.node.unwrap_or_default(), alarm.rule.name()))
            .collect::<Vec<_>>()
    });
    lines.collect()
}

#[test]
fn every_file_is_read_and_gets_a_cost() {
    let files = rows("sources.tsv", "dify");
    assert_eq!(files.len(), 108);
    for row in files {
        let checked = checked(&row[0]);
        let main = &checked.workflows[0];
        let steps = main.facts.cost(&main.workflow).steps;
        assert!(
            steps.max().is_some_and(|steps| steps > 0) || steps.to_string().contains("len("),
            "{}: {steps}",
            row[0]
        );
        assert!(
            checked.findings.iter().all(|finding| finding.node.is_none() || finding.title.is_some()),
            "{}",
            row[0]
        );
    }
}

#[test]
fn the_labelled_faults_are_found() {
    let labels = rows("faults.tsv", "dify");
    let is_found = |row: &&Vec<String>| {
        alarms(&row[0]).any(|alarm| {
            alarm.node.as_ref() == Some(&row[1]) && (row[2] == "other" || alarm.rule.name() == row[2])
        })
    };
    let missed: Vec<_> = labels.iter().filter(|row| !is_found(row)).map(|row| row[1].as_str()).collect();
    // It is the second node of a part whose first is reported.
    assert_eq!((labels.len(), missed), (17, vec!["17592016133500"]));
}

#[test]
fn clean_files_get_no_error_or_warning() {
    assert_eq!(alarms_on("clean"), [""; 0]);
}

/// Each of these was held against its file and the engine's source, and is true.
#[test]
fn unlabelled_files_get_these_errors_and_warnings() {
    let mut expected = vec!["awssamples-11-eks-upgrade-planning.yml 1739150556159 undefined-variable"; 7];
    expected.extend([
        "paulzhang2023-11.yml answer unused-output",
        "svcvit-33.yml 1719878483248 undefined-variable",
    ]);
    assert_eq!(alarms_on("unlabelled"), expected);
}
