//! Findings against the labels of the corpus. `spec/elitea.md` has the figures.

use std::process::Command;

use wfc::check::{Checked, Options};
use wfc::diagnostic::{Finding, Rule, Severity};
use wfc::source::Source;

use crate::corpus::{rows, shared, tool};
use crate::support::{Output, in_checkout, read};

fn checked(file: &str) -> Option<Checked> {
    let source = Source::new(file, read(shared("corpus").join(file)));
    wfc::check::check(&source, &Options { step_limit: Some(999), ..Options::default() })
}

fn serious(checked: &Checked) -> impl Iterator<Item = &Finding> {
    checked.findings.iter().filter(|finding| finding.severity > Severity::Note)
}

/// Whether an error or warning of the label's kind is on its node, or points at it.
fn is_found(label: &[String]) -> bool {
    let (node, checked) = (label[1].as_str(), checked(&label[0]).unwrap());
    let rule = match (label[2].as_str(), label[3].as_str()) {
        ("undeclared-variable", _) => Rule::UndefinedVariable,
        ("other", "yaml-syntax") => Rule::Syntax,
        ("other", "fstring-index" | "jinja-in-fstring" | "mapping-type") => Rule::BadTemplate,
        ("other", "no-transition") => Rule::UnreachableNode,
        ("other", kind) | (kind, _) => Rule::from_name(kind).unwrap(),
    };
    let site = checked.workflows.iter().flat_map(|each| &each.workflow.sites).find(|site| site.id == node);
    let points_at = |finding: &Finding| {
        site.is_some_and(|site| finding.related.iter().any(|each| site.extent.covers(each.span)))
    };
    let is_there = |finding: &Finding| finding.node.as_deref().unwrap_or("-") == node || points_at(finding);
    // Every node of a dead part has a label, where `wfc` reports the first and counts the rest.
    let is_counted = |finding: &Finding| rule == Rule::UnreachableNode && finding.label.is_some();
    serious(&checked).any(|finding| finding.rule == rule && (is_there(finding) || is_counted(finding)))
}

#[test]
fn the_labelled_faults_are_found() {
    let labels: Vec<_> =
        rows("faults.tsv", "elitea").into_iter().filter(|label| label[4] != "harmless").collect();
    let missed: Vec<_> = labels.iter().filter(|label| !is_found(label)).collect();
    assert_eq!((labels.len(), missed.len()), (89, 0), "{missed:#?}");
}

#[test]
fn clean_files_get_no_error_or_warning() {
    let clean: Vec<_> = rows("sources.tsv", "elitea").into_iter().filter(|row| row[1] == "clean").collect();
    assert_eq!(clean.len(), 38);
    for row in clean {
        assert_eq!(serious(&checked(&row[0]).unwrap()).next(), None, "in {}", row[0]);
    }
}

#[test]
fn every_pipeline_is_read_and_nothing_else() {
    for row in [rows("sources.tsv", "elitea"), rows("sources.tsv", "elitea-wrapped")].concat() {
        let is_other =
            ["not-a-pipeline", "readme-fences", "skill-patterns"].iter().any(|name| row[0].contains(name));
        assert_eq!(checked(&row[0]).is_none(), is_other, "{}", row[0]);
    }
}

#[test]
fn the_built_in_catalog_is_the_sdks() {
    let mut script = Command::new(tool("python/bin/python"));
    script.arg(in_checkout("scripts/elitea_tools.py")).arg(shared("oracle/tools.json"));
    assert!(Output::of(&mut script).stdout == read(in_checkout("src/frontend/elitea/tools.tsv")));
}
