//! Every template renders as on Jinja2, or fails where Jinja2 does.

use serde_json::json;
use wfc::frontend::jinja;
use wfc::ir::op::jinja::{FILTERS, TESTS};
use wfc::ir::{Evaluator, Expr, Value};
use wfc::source::Snippet;

const NAMES: &str = r#"{
    "nil": null, "yes": true, "n": 3, "half": -2.5, "digits": "5", "word": "Hello", "empty": "",
    "long": "the quick-brown fox's jump is long", "lines": "a\n\nb\n", "html": "<b>'a' & \"b\"</b>", "名前": "日本",
    "nums": [3, 1, 2], "none_yet": [], "user": {"name": "Ann", "age": 30},
    "rows": [{"a": 2, "b": "x"}, {"a": 1, "b": "y"}, {"a": 3, "b": "x"}]
}"#;

/// Makes the template run on minijinja.
const IMPERATIVE: &str = "{% set unused = namespace() %}";

fn assert_as_on_jinja2(templates: impl Iterator<Item = String>) {
    let templates: Vec<_> = templates.flat_map(|source| [format!("{IMPERATIVE}{source}"), source]).collect();
    let names = Value::from_json(NAMES).unwrap();
    let answers = super::ask_python("render.py", &json!({"names": names, "templates": templates}));
    assert_eq!(answers.len(), templates.len());
    let mut differences = Vec::new();
    for (source, answer) in templates.iter().zip(answers) {
        let resolve = |name: &str| names.get(name).cloned().map(Expr::constant);
        let template = jinja::lower(&Snippet::verbatim(source, 0), &[], resolve);
        let rendered = Evaluator::new(&[], 0).eval(&template.text);
        let is_same = rendered.as_ref().ok().and_then(Value::as_str) == answer["text"].as_str();
        if !is_same || answer.get("refused").is_some() && template.faults.is_empty() {
            differences.push(format!("{source}\n  wfc:    {rendered:?}\n  Jinja2: {answer}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

const VALUES: [&str; 13] = [
    "gone", "nil", "yes", "n", "half", "digits", "long", "empty", "html", "nums", "none_yet", "user", "rows",
];

#[test]
fn awkward_templates() {
    let line_breaks = ["a\r\nb\rc\r\n", "{% if n %}\n  a\n{% endif %}\n\n"];
    assert_as_on_jinja2(include_str!("templates.txt").lines().chain(line_breaks).map(String::from));
}

#[test]
fn every_filter_on_every_kind_of_value() {
    let needs_more = ["attr", "batch", "groupby", "map", "rejectattr", "replace", "selectattr", "slice"];
    let differs = ["dictsort", "items", "pprint", "random", "urlencode", "urlize", "xmlattr"];
    let filters = FILTERS.iter().filter(|name| !needs_more.contains(name) && !differs.contains(name));
    assert_as_on_jinja2(filters.flat_map(|filter| {
        let list = if ["reject", "reverse", "select", "unique"].contains(filter) { "|list" } else { "" };
        VALUES.map(|value| format!("{{{{ {value}|{filter}{list} }}}}"))
    }));
}

#[test]
fn every_test_and_operator_on_every_kind_of_value() {
    let tests = TESTS.iter().filter(|name| !["filter", "test", "odd", "even"].contains(name));
    let tests = tests.flat_map(|test| VALUES.map(|value| format!("{{{{ {value} is {test} }}}}")));
    let operators = ["+", "-", "*", "/", "//", "==", "<", ">=", "in", "~", "and"].iter().flat_map(|op| {
        VALUES.iter().flat_map(move |left| VALUES.map(|right| format!("{{{{ {left} {op} {right} }}}}")))
    });
    assert_as_on_jinja2(tests.chain(operators));
}
#[test]
fn every_format_on_numbers_and_text() {
    let values =
        ["0", "-1234567", "yes", "half", "0.00001234", "1234567.891", "100.0", "word", "名前", "nil", "nums"];
    let fields =
        "s d x #b _x c e .2E f .0f #.0f ,.2f .1% g .3g #g .3 n + 08 012, ^7 *<9 =+9 >09.1f !r:>9 {n}";
    let fields = fields
        .split(' ')
        .map(|spec| format!("'{{0{}{spec}}}'.format(V, n=9)", if spec.starts_with('!') { "" } else { ":" }));
    let places = "s r 5s -5s .2s d 05d +d .3d x #o e .1f 08.2f -8g #.3G"
        .split(' ')
        .map(|spec| format!("'%{spec}|' % V"));
    assert_as_on_jinja2(
        fields
            .chain(places)
            .flat_map(|format| values.map(|value| format!("{{{{ {} }}}}", format.replace('V', value)))),
    );
}
