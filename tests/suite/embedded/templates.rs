//! What is learnt from the text of a template. `tests/outside` holds its rendering against Jinja2.

use wfc::frontend::jinja::{self, Template};
use wfc::ir::{Evaluator, VarId};
use wfc::source::Snippet;

use super::code::show;

fn lower(source: &str) -> Template {
    jinja::lower(&Snippet::verbatim(source, 0), &["json_loads"], |name| {
        (name == "i").then(|| VarId(0).into())
    })
}

/// Each outcome as the text under its condition and under its name.
fn outcomes(source: &str) -> Vec<(&str, &str)> {
    let all = jinja::outcomes(&lower(source).text);
    all.iter()
        .map(|each| {
            (
                each.when.as_ref().map_or("", |when| &source[when.span.range()]),
                &source[each.text.span.range()],
            )
        })
        .collect()
}

#[test]
fn a_chain_of_conditions_keeps_its_outcomes_and_their_places() {
    let chain = "{% if i|int < 3 %}\n  again\n{% elif i not in [4] -%}\n other {% else %}END{% endif %}\n";
    assert_eq!(outcomes(chain), [("i|int < 3", "again"), ("i not in [4]", "other"), ("", "END")]);
    assert_eq!(outcomes("{% if i %}a{% endif %}"), [("i", "a"), ("", "")]);
    let set = "{% set r = 'a' %}{% if i > 1 %}{% set r = 'b' %}{% endif %}{{ r }}";
    let names: Vec<_> =
        jinja::outcomes(&lower(set).text).iter().map(|each| each.as_str().map(String::from)).collect();
    assert!(names.iter().all(|name| matches!(name.as_deref(), Some("a" | "b"))), "{names:?}");
}

#[test]
fn arithmetic_is_of_common_operators() {
    assert_eq!(show(&lower("{{ (i|default(0)) + 1 }}").text, &[]), "Text(Add(FirstSet(i 0) 1))");
}

#[test]
fn only_names_from_outside_are_reads() {
    let source = "{% set a = b %}{% for c in d|default([]) %}{{ a ~ c ~ loop.index ~ range(e) }}{% endfor %}\
                  {{ c }}{% if f is defined %}{{ f }}{% endif %}";
    let reads: Vec<_> =
        lower(source).reads.iter().map(|read| (&source[read.span.range()], read.is_guarded)).collect();
    assert_eq!(reads, [("b", false), ("d", true), ("e", false), ("c", false), ("f", true), ("f", true)]);
}

#[test]
fn a_fault_says_what_to_write() {
    let cases = [
        ("{{ i|lenght }}", "lenght", "did you mean `length`?"),
        ("{{ i|from_json }}", "from_json", "did you mean `json_loads`?"),
        ("{{ len(i) }}", "len", "use the filter: `value | length`"),
        ("{% if i %}{% for a in i %}{% endfor %}", "if", "add `{% endif %}`"),
        ("{{ i|tojson(ensure_ascii=false) }}", "ensure_ascii", "it takes `indent`"),
        ("a {{ i", "{{", "add `}}`"),
        ("{% if i = 1 %}{% endif %}", "=", "Jinja writes `=` as `==`"),
        ("{% if i && i %}{% endif %}", "&", "Jinja writes `&&` as `and`"),
        ("{% for a in i %}{% break %}{% endfor %}", "break", "filter the list with `for … in … if …`"),
    ];
    for (source, underlined, help) in cases {
        let faults = lower(source).faults;
        let found: Vec<_> =
            faults.iter().map(|fault| (&source[fault.span.range()], fault.help.as_deref())).collect();
        assert_eq!(found, [(underlined, Some(help))], "in {source}");
    }
}

#[test]
fn the_filters_of_elitea_do_what_its_own_do() {
    let source = r#"{{ '[1]'|from_json }}{{ 'x'|from_json }}{{ "{'a': 1}"|json_loads(true) }}{{ 'w6k='|base64_to_string }}
{{- 'a b  c'|split_by_words(2) }}{{ 'a1b'|split_by_regex('(\d)') }}"#;
    let filters = ["from_json", "json_loads", "base64_to_string", "split_by_words", "split_by_regex"];
    let text = jinja::lower(&Snippet::verbatim(source, 0), &filters, |_| None).text;
    assert_eq!(Evaluator::new(&[], 0).eval(&text), Ok("[1]x{'a': 1}é['a b', 'c']['a', '1', 'b']".into()));
}

#[test]
fn a_runaway_template_is_stopped() {
    let sources = [
        "{{ 'a' * 10 ** 12 }}",
        "{% for a in range(10 ** 9) %}{% endfor %}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{% set ns = namespace(s='a') %}{% for a in range(99) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}",
        "{% set a = [] %}{{ a.append(a) }}{{ a }}",
        "{{ '%999999999999d' % 1 }}",
        "{{ '{:999999999999}'.format(1) }}",
        "{{ ('{0}' * 99999).format('a' * 999999) }}",
        "{{ ['a' * 9999999] * 99999 }}",
        &format!("{{% set s = [1] %}}{}{{{{ s }}}}", "{% set s = [s, s] %}".repeat(60)),
        "{{ ('a ' * 9999999)|wordwrap(1) }}",
        "{{ ('a ' * 9999)|wordwrap(1, wrapstring='b' * 9999999) }}",
        "{{ range(99999)|select('in', range(999999))|list }}",
        "{% set s = 'a' * 9999999 %}{% for a in range(9999) %}{{ (s ~ a) is string }}{% endfor %}",
    ];
    for source in sources {
        assert!(Evaluator::new(&[], 0).eval(&lower(source).text).is_err(), "{source}");
    }
}
