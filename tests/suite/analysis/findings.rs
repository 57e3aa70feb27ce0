//! The fixtures: their findings, and their figures.
//!
//! `# loop: VERDICT ROUNDS` stands on the line of a loop, and `# model calls: FORMULA` on the line
//! that names a workflow. Where a formula has a cap, ` ≤ CAP` follows it.

use wfc::check::Options;
use wfc::report::cost::figure;

use crate::support::{Folder, assert_expectations, assert_snapshot, check, files_in, in_checkout, read};

fn fixtures() -> impl Iterator<Item = (String, String)> {
    let files = files_in(in_checkout("tests/suite/analysis/fixtures"));
    files.into_iter().map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), read(&path)))
}

#[test]
fn each_fixture_gives_the_findings_that_it_expects() {
    fixtures().for_each(|(name, text)| assert_expectations(&name, &text, &Options::default()));
}

#[test]
fn each_fixture_gives_the_figures_that_it_states() {
    let (mut stated, mut wrong) = (0, Vec::new());
    for (name, text) in fixtures() {
        let (source, checked) = check(&name, &text, &Options::default());
        let mut found = Vec::new();
        for analysed in &checked.workflows {
            let calls = analysed.facts.cost(&analysed.workflow).model_calls;
            found.push((
                source.line(analysed.workflow.span.start),
                format!("model calls: {}", figure(&calls)),
            ));
            let loops = analysed.facts.loops.iter();
            found.extend(loops.map(|each| {
                (
                    source.line(each.span.start),
                    format!("loop: {} {}", each.verdict.name(), figure(&each.rounds)),
                )
            }));
        }
        for (number, line) in (1..).zip(text.lines()) {
            for claim in line
                .split("# ")
                .map(str::trim)
                .filter(|part| part.starts_with("loop: ") || part.starts_with("model calls: "))
            {
                let on_line: Vec<_> =
                    found.iter().filter(|(own, _)| *own == number).map(|(_, text)| text).collect();
                let is_made = on_line.iter().any(|text| {
                    text.strip_suffix(" unbounded").filter(|_| claim.starts_with("loop")).unwrap_or(text)
                        == claim
                });
                wrong.extend((!is_made).then(|| format!("{name}:{number}: {claim}, but {on_line:?}")));
                stated += 1;
            }
        }
    }
    assert!(wrong.is_empty() && stated > 30, "{wrong:#?}");
}

#[test]
fn findings_give_their_cause() {
    for name in ["misses.wf", "routes.wf", "misses.yaml"] {
        let text = read(in_checkout("tests/suite/analysis/fixtures").join(name));
        let text: String =
            text.lines().map(|line| line.split("  # ").next().unwrap().to_owned() + "\n").collect();
        let printed = Folder::with(&[(name, &text)]).wfc(&["check", name, "--show-notes"]).stdout;
        assert_snapshot(&format!("analysis-{}", name.replace('.', "-")), &text, &printed);
    }
}

#[test]
fn a_bound_that_rests_on_a_record_names_its_default_once() {
    let text = read(in_checkout("tests/suite/analysis/fixtures/choices.yaml"));
    let report = Folder::with(&[("p.yaml", &text)]).wfc(&["cost", "p.yaml"]).stdout;
    assert_eq!(report.matches(r#"`poll = {"tries":0,"max":4000}`"#).count(), 1, "{report}");
}

#[test]
fn the_json_report_has_a_number_only_where_there_is_one() {
    let text = read(in_checkout("tests/suite/analysis/fixtures/list-index.yaml"));
    let report = Folder::with(&[("p.yaml", &text)]).wfc(&["cost", "p.yaml", "--format", "json"]).json();
    assert_eq!(report["model_calls"], serde_json::json!({"max": null, "formula": "len(files)"}));
    assert_eq!(report["tool_calls"], serde_json::json!({"max": 0, "formula": "0"}));
    assert_eq!((&report["loops"][0]["verdict"], &report["loops"][0]["line"]), (&"bounded".into(), &8.into()));
    assert_eq!(report["assumes"][1], "the caller keeps the defaults `i = 0`");
}

#[test]
fn a_formula_names_an_input_that_the_platform_declares() {
    let text = read(in_checkout("examples/dify/briefing.yml")).replace("[plan, topics]", "[sys, files]");
    let report = Folder::with(&[("app.yml", &text)]).wfc(&["cost", "app.yml", "--format", "json"]).json();
    assert_eq!(report["model_calls"]["formula"], "4 + len(sys.files)");
}
