//! Each fixture shows one trap or fault. Its `# near miss: OLD => NEW` lines turn it into a file without.

use wfc::check::Options;
use wfc::diagnostic::{Finding, Rule, Severity};
use wfc::project::fixes::apply;

use crate::support::{assert_expectations, check, files_in, in_checkout, read};

fn fixtures() -> impl Iterator<Item = (String, String)> {
    let files = ["traps", "faults"].map(|folder| files_in(in_checkout("tests/suite/dify").join(folder)));
    files.concat().into_iter().map(|file| (file.display().to_string(), read(file)))
}

/// Any iteration over a list of unknown length has a note on the step limit, which one fixture shows.
fn options_for(name: &str) -> Options {
    Options { step_limit: (!name.contains("too-many")).then_some(u64::MAX), ..Options::default() }
}

fn findings(name: &str, text: &str) -> Vec<Finding> {
    check(name, text, &options_for(name)).1.findings
}

#[test]
fn each_fixture_gives_the_findings_that_it_expects() {
    for (name, text) in fixtures() {
        assert!(text.contains("# expect: "), "{name}");
        assert_expectations(&name, &text, &options_for(&name));
    }
}

#[test]
fn each_near_miss_is_silent() {
    for (name, text) in fixtures() {
        let (comments, body) = text.split_once("kind: app\n").unwrap();
        let changes =
            comments.lines().filter_map(|line| line.strip_prefix("# near miss: ")?.split_once(" => "));
        let near_miss =
            changes.fold(body.to_owned(), |body, (old, new)| body.replace(old, &new.replace("\\n", "\n")));
        assert_eq!(findings(&name, &near_miss), [], "{name}");
    }
}

#[test]
fn each_fix_removes_its_finding_and_adds_no_error() {
    let mut fixed = 0;
    for (name, text) in fixtures() {
        let (source, checked) = check(&name, &text, &options_for(&name));
        let count = |findings: &[Finding], rule| findings.iter().filter(|each| each.rule == rule).count();
        let errors =
            |findings: &[Finding]| findings.iter().filter(|each| each.severity == Severity::Error).count();
        for (rule, fix) in checked.findings.iter().filter_map(|each| Some((each.rule, each.fix.as_ref()?))) {
            let after = findings(&name, apply(&source, [fix]).0.text());
            assert!(count(&after, rule) < count(&checked.findings, rule), "{name}: {fix:?}");
            assert!(errors(&after) <= errors(&checked.findings), "{name}: {after:?}");
            fixed += 1;
        }
    }
    assert!(fixed >= 15, "only {fixed} fixes");
}

#[test]
fn the_way_a_file_is_saved_changes_no_finding() {
    let messages = |name: &str, text: &str| {
        let mut messages: Vec<_> = findings(name, text).into_iter().map(|finding| finding.message).collect();
        messages.sort();
        messages
    };
    for (name, text) in fixtures() {
        let json = serde_json::to_string(&serde_yaml::from_str::<serde_json::Value>(&text).unwrap()).unwrap();
        for saved in [format!("\u{feff}---\n{}", text.replace('\n', "\r\n").trim_end()), json] {
            assert_eq!(messages(&name, &saved), messages(&name, &text), "{name}");
        }
    }
}

#[test]
fn a_finding_names_its_node_by_id_and_title() {
    let text = super::in_a_row("", &[("'17'", "type: answer, title: 回答, answer: '{{#start.p#}}'")]);
    let (source, checked) = check("app.yml", &text, &Options::default());
    let [finding] = &checked.findings[..] else { panic!("{:?}", checked.findings) };
    assert_eq!((finding.node.as_deref(), finding.title.as_deref()), (Some("17"), Some("回答")));
    assert_eq!(source.slice(finding.span), "p");
}

#[test]
fn a_draft_left_on_the_canvas_is_an_error_only_if_dify_cannot_load_it() {
    let levels = |data: &str| {
        let text = super::in_a_row("", &[("draft", data)]).replace("- {source: start, target: draft}", "");
        Vec::from_iter(findings("app.yml", &text).iter().map(|each| (each.rule, each.severity)))
    };
    let cut_off = (Rule::UnreachableNode, Severity::Warning);
    assert_eq!(levels("type: http-request, url: ''"), [cut_off, (Rule::InvalidNode, Severity::Note)]);
    assert_eq!(
        levels("type: answer, answer: '{{#gone.text#}}'"),
        [cut_off, (Rule::UndefinedVariable, Severity::Note)]
    );
    assert_eq!(levels("type: anwser"), [cut_off, (Rule::InvalidNode, Severity::Error)]);
}

#[test]
fn a_file_that_does_not_parse_is_still_a_workflow() {
    let text = super::in_a_row("", &[("end", "type: end, outputs: [")]);
    assert_eq!(findings("app.yml", &text).iter().map(|each| each.rule).collect::<Vec<_>>(), [Rule::Syntax]);
}

/// Seeded: one value at a time is replaced by one of another shape.
#[test]
fn no_shape_of_value_causes_a_panic() {
    let shapes =
        serde_json::json!([null, "", 3, true, [], {}, ["start"], [["a"]], "start", "each", "{{#a.b#}}"]);
    let mut random = fastrand::Rng::with_seed(1);
    let options = Options {
        context: wfc::frontend::Context { wants_index: true, ..Default::default() },
        ..Options::default()
    };
    for file in
        files_in(in_checkout("tests/suite/dify")).iter().filter(|file| file.extension().unwrap() == "yml")
    {
        let whole: serde_json::Value = serde_yaml::from_str(&read(file)).unwrap();
        let mut places = Vec::new();
        collect_places(&whole["workflow"], "/workflow".into(), &mut places);
        for _ in 0..8 {
            let mut changed = whole.clone();
            *changed.pointer_mut(random.choice(&places).unwrap()).unwrap() =
                shapes[random.usize(..11)].clone();
            let source = wfc::source::Source::new("app.json", changed.to_string());
            let findings =
                wfc::check::check(&source, &options).map(|checked| checked.findings).unwrap_or_default();
            assert!(
                findings.iter().all(|each| each.rule == Rule::Syntax || each.help.is_some()),
                "{findings:?}"
            );
        }
    }
}

fn collect_places(value: &serde_json::Value, place: String, places: &mut Vec<String>) {
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    let fields = value.as_object().into_iter().flatten().map(|(key, field)| (key.clone(), field));
    items.chain(fields).for_each(|(step, inner)| collect_places(inner, format!("{place}/{step}"), places));
    places.push(place);
}
