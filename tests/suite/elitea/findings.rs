//! The traps of ELITEA, their fixes, and the names that an editor is given.

use wfc::check::Checked;
use wfc::diagnostic::{Rule, Severity};
use wfc::project::fixes::apply;
use wfc::report::Format;

use super::{fixture, options};
use crate::support::{assert_expectations, assert_snapshot, check, files_in, in_checkout, read};

pub fn fixtures() -> impl Iterator<Item = (String, String)> {
    let files = files_in(in_checkout("tests/suite/elitea/fixtures")).into_iter();
    files.map(|file| (file.file_name().unwrap().to_str().unwrap().to_owned(), read(&file)))
}

#[test]
fn each_fixture_gives_what_it_expects_whatever_its_line_breaks() {
    for (name, text) in fixtures() {
        assert_expectations(&name, &text, &options());
        assert_expectations(&name, &format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")), &options());
    }
}

/// Applies each fix alone, and gives how many there were.
pub fn assert_fixes_work(name: &str, text: &str) -> usize {
    let count = |checked: &Checked, rule| checked.findings.iter().filter(|each| each.rule == rule).count();
    let errors =
        |checked: &Checked| checked.findings.iter().filter(|each| each.severity == Severity::Error).count();
    let (source, before) = check(name, text, &options());
    let fixable: Vec<_> =
        before.findings.iter().filter_map(|each| Some((each, each.fix.as_ref()?))).collect();
    for (finding, fix) in &fixable {
        let fixed = apply(&source, [*fix]).0;
        let (_, after) = check(name, fixed.text(), &options());
        let context = format!("{name}: {}\n{}\n{:#?}", fix.title, fixed.text(), after.findings);
        assert!(count(&after, finding.rule) < count(&before, finding.rule), "{context}");
        assert!(
            errors(&after) + usize::from(finding.severity == Severity::Error) <= errors(&before),
            "{context}"
        );
    }
    fixable.len()
}

#[test]
fn each_fix_removes_its_finding_and_adds_no_error() {
    let fixes: usize = fixtures().map(|(name, text)| assert_fixes_work(&name, &text)).sum();
    assert!(fixes > 35, "only {fixes} fixes");
}

#[test]
fn a_lost_output_is_a_warning_only_if_a_later_node_reads_it() {
    let (source, checked) = check("outputs.yaml", &fixture("outputs.yaml"), &options());
    let level = |name| checked.findings.iter().find(|each| source.slice(each.span) == name).unwrap().severity;
    assert_eq!((level("b"), level("spare")), (Severity::Warning, Severity::Note));
}

#[test]
fn an_undeclared_variable_is_an_error_only_if_it_is_read() {
    let (source, checked) = check("variables.yaml", &fixture("variables.yaml"), &options());
    let level = |name| checked.findings.iter().find(|each| source.slice(each.span) == name).unwrap().severity;
    assert_eq!((level("ghost"), level("spare")), (Severity::Error, Severity::Note));
}

#[test]
fn findings_read_well() {
    for name in ["routes", "documented", "variables"] {
        let text = fixture(&format!("{name}.yaml"));
        let text: Vec<_> = text.lines().map(|line| line.split("  # expect:").next().unwrap()).collect();
        let (source, mut checked) = check(&format!("{name}.yaml"), &text.join("\n"), &options());
        checked.findings.retain(|finding| finding.rule != Rule::DeprecatedNode);
        assert_snapshot(
            &format!("elitea-{name}"),
            source.text(),
            &Format::Full.render(&source, &checked.findings, false),
        );
    }
}

#[test]
fn the_index_reaches_into_templates_and_code() {
    let mut options = options();
    options.context.wants_index = true;
    let (source, checked) = check("variables.yaml", &fixture("variables.yaml"), &options);
    let references = |name: &str| {
        let symbol = checked.index.symbols.iter().find(|symbol| symbol.name == name).unwrap();
        assert!(symbol.references.iter().chain([&symbol.definition]).all(|span| source.slice(*span) == name));
        symbol.references.len()
    };
    assert_eq!((references("topic"), references("program"), references("write")), (5, 2, 1));
    let (_, checked) = check("parameters.yaml", &fixture("parameters.yaml"), &options);
    assert!(checked.index.offers.iter().any(|offer| offer.words.contains(&"jql".into())));
}

#[test]
fn no_truncation_or_lost_line_causes_a_panic() {
    for (name, text) in fixtures() {
        let lines: Vec<_> = text.lines().collect();
        for at in 0..lines.len() {
            for damaged in [lines[..at].join("\n"), [&lines[..at], &lines[at + 1..]].concat().join("\n")] {
                let source = wfc::source::Source::new(&name, damaged);
                let findings =
                    wfc::check::check(&source, &options()).map_or(Vec::new(), |checked| checked.findings);
                assert!(findings.iter().all(|finding| source.text().get(finding.span.range()).is_some()));
            }
        }
    }
}

#[test]
fn a_file_that_would_grow_with_the_square_of_its_size_is_refused() {
    let node = |n| {
        format!(
            "  - {{id: n{n}, type: agent, tool: a, input_mapping: {{task: {{type: fixed, value: t}}}}}}\n"
        )
    };
    let state: String = (0..5_000).map(|n| format!("  v{n}: {{type: str}}\n")).collect();
    let text = format!("entry_point: n0\nstate:\n{state}nodes:\n{}", (0..200).map(node).collect::<String>());
    let (_, checked) = check("large.yaml", &text, &options());
    assert!(matches!(&checked.findings[..], [only] if only.message.contains("too large")));
}
