//! How findings are printed.

use serde_json::{Value, json};
use wfc::diagnostic::{Finding, Fix, Label, Rule};
use wfc::report::Format;
use wfc::source::{Source, Span};

use super::samples::misspelt;
use crate::support::{Folder, assert_snapshot};

fn span_of(source: &Source, text: &str) -> Span {
    let start = source.text().find(text).unwrap();
    Span::new(start, start + text.len())
}

fn with_every_part(source: &Source) -> Finding {
    let mut finding =
        Finding::new(Rule::UnreachableRoute, span_of(source, "score > 9"), "`praise` is never taken")
            .label("this cannot hold")
            .node("1718", Some("评分"))
            .related(span_of(source, "score = 5"), "set here")
            .help("lower the threshold")
            .fix(Fix::choosing("lower it", span_of(source, "9"), "4"));
    let step = |text: &str| Label { span: span_of(source, text), message: format!("`{text}`") };
    finding.path = vec![step("start"), step("praise")];
    finding
}

const SCORES: &str = "start:\n  score = 5\n  one\n  two\n  名前: if score > 9\n  praise\n";

#[test]
fn each_format_shows_every_part_of_a_finding() {
    let source = Source::new("a b/scores.yml", SCORES);
    let finding = with_every_part(&source);
    let formats = [Format::Full, Format::Concise, Format::Github, Format::Json, Format::Sarif];
    let printed = formats.map(|format| format.render(&source, [&finding], false).trim().to_owned());
    assert_snapshot("report-formats", SCORES, &printed.join("\n\n"));
}

#[test]
fn a_long_line_is_cut_around_each_mark() {
    let filler = "\"名\":1,".repeat(30_000);
    let source =
        Source::new("min.json", format!("{{start {filler} score = 5 {filler} score > 9 {filler} praise}}"));
    let printed = Format::Full.render(&source, [&with_every_part(&source)], false);
    assert_snapshot("report-long-line", "(one line of 720 KB)", &printed);
}

#[test]
fn any_span_is_drawn_at_its_own_line_and_column() {
    let text = format!("a\r\n\r\n\t名\u{1b}😀 \r{}\n\n\nb\nc\nd\ne\nf\ng\n", "é ".repeat(70));
    let source = Source::new("file", &*text);
    let mut random = fastrand::Rng::with_seed(1);
    let mut span = || {
        let [a, b] = [(); 2].map(|()| Span::at(text.floor_char_boundary(random.usize(..=text.len()))));
        a.to(b)
    };
    for _ in 0..3000 {
        let finding = Finding::new(Rule::Syntax, span(), "fault").related(span(), "cause");
        let printed = Format::Full.render(&source, [&finding], false);
        let line = source.line(finding.span.start);
        let place = source.position(finding.span.start.min(source.line_span(line).end));
        assert!(
            printed.contains(&format!("file:{line}:{}\n", place.column)),
            "{:?}\n{printed}",
            finding.span
        );
        assert!(printed.contains("cause") && !printed.contains(['\r', '\u{1b}']), "{printed}");
    }
}

#[test]
fn hostile_text_stays_text() {
    let hostile = "\u{1b}[2J\r\n::error::x %0A\u{202e} [a](b) {0}\"";
    let source = Source::new("a,b::c\n.yml", hostile);
    let finding = Finding::new(Rule::Syntax, Span::new(0, hostile.len()), hostile)
        .label(hostile)
        .node(hostile, Some("title"))
        .help(hostile);
    let printed = |format: Format| format.render(&source, [&finding], false);
    for text in [Format::Full, Format::Concise, Format::Github].map(printed) {
        assert!(!text.contains(['\u{1b}', '\r', '\u{202e}']), "{text}");
        assert!(text.lines().skip(1).all(|line| !line.trim_start().starts_with("::")), "{text}");
    }
    assert_eq!(printed(Format::Concise).lines().count(), 1);
    let annotation = printed(Format::Github);
    assert!(
        annotation.starts_with("::error file=a%2Cb%3A%3Ac%0A.yml,line=1,") && annotation.contains("%250A")
    );
    let parsed = |format| serde_json::from_str::<Value>(&printed(format)).unwrap();
    assert_eq!(parsed(Format::Json)["message"], hostile);
    assert!(parsed(Format::Sarif)["message"]["text"].as_str().unwrap().contains(r"\[a\](b) {{0}}"));
}

#[test]
fn notes_are_counted_and_shown_on_request() {
    let folder = Folder::with(&[("a.yaml", &misspelt()), ("wfc.toml", "rules.unknown-target = 'note'")]);
    let quiet = folder.wfc(&["check"]);
    assert_eq!((quiet.status, quiet.stdout.as_str()), (0, ""));
    assert_eq!(quiet.stderr, "Checked 1 file: 1 note (see --show-notes).\nFixable: 1 with --unsafe-fixes.\n");
    for (flag, status) in [("--show-notes", 0), ("--select=unknown-target", 0), ("--fail-on=note", 1)] {
        let shown = folder.wfc(&["check", flag]);
        assert!(shown.status == status && shown.stdout.starts_with("note[unknown-target]"), "{shown:?}");
    }
}

#[test]
fn sarif_holds_the_findings_and_failures_of_all_files() {
    let folder = Folder::with(&[("a.yaml", &misspelt()), ("b.yaml", &misspelt())]);
    let run = &folder.wfc(&["check", ".", "missing.yaml", "--format", "sarif"]).json()["runs"][0];
    let results = run["results"].as_array().unwrap();
    let files: Value = results
        .iter()
        .map(|each| each["locations"][0]["physicalLocation"]["artifactLocation"].clone())
        .collect();
    assert_eq!(files, json!([{"uri": "a.yaml"}, {"uri": "b.yaml"}]));
    assert_eq!(
        run["tool"]["driver"]["rules"][results[0]["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "unknown-target"
    );
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}
