//! No template or program, however deep or damaged, ends the process.

use fastrand::Rng;
use wfc::frontend::code::{MAX_CODE_BYTES, MAX_NESTING};
use wfc::frontend::{javascript, jinja, python};
use wfc::ir::{CodeForm, Evaluator, Expr, Language, MAX_EXPR_DEPTH, Value, VarId};
use wfc::source::Snippet;

use super::programs;
use crate::support::{rounds, seeds};

fn depth(expr: &Expr) -> usize {
    let mut deepest = 0;
    expr.for_each_child(|child| deepest = deepest.max(depth(child)));
    deepest + 1
}

/// Reads a template (`None`) or a program, and gives whether it has a fault.
fn read(language: Option<Language>, source: &str) -> bool {
    let snippet = Snippet::verbatim(source, 0);
    let (expr, faults) = match language {
        None => {
            let template = jinja::lower(&snippet, &[], |name| Some(VarId(name.len() as u32 % 4).into()));
            jinja::outcomes(&template.text);
            let values = ["[3, 1]", "2", r#""añ b""#, r#"{"a": [1], "name": null}"#]
                .map(|json| Value::from_json(json).unwrap());
            drop(Evaluator::new(&values, 0).eval(&template.text));
            (template.text, template.faults)
        }
        Some(language) => {
            let read = if language == Language::Python { python::read } else { javascript::read };
            let program =
                read(&snippet, CodeForm::Body, &[("state", Expr::record([("xs", VarId(0).into())]))]);
            (program.summary, program.fault.into_iter().collect())
        }
    };
    assert!(depth(&expr) <= MAX_EXPR_DEPTH, "{} deep: {source:.200}", depth(&expr));
    assert!(
        faults.iter().all(|fault| source.get(fault.span.range()).is_some()),
        "{faults:?} in {source:.2000}"
    );
    !faults.is_empty()
}

/// What comes first, what is repeated before and after the middle, the middle, and what comes last.
type Nest = [&'static str; 5];

const TEMPLATES: [Nest; 6] = [
    ["{{ ", "-", "a", "", " }}"],
    ["{{ ", "(", "a", ")", " }}"],
    ["{{ ", "a+", "a", "", " }}"],
    ["{{ ", "", "a", "|e", " }}"],
    ["{% if a %}", "{% elif a %}{% set b = 1 %}", "", "", "{% endif %}"],
    ["", "{% for a in [a] %}", "a", "{% endfor %}", ""],
];

const PROGRAMS: [Nest; 7] = [
    ["return ", "(", "state", ")", ""],
    ["return ", "[", "state", "]", ""],
    ["return ", "{'a':", "state", "}", ""],
    ["return ", "1+", "state", "", ""],
    ["return ", "", "state", ".a", ""],
    ["return ", "f(", "state", ")", ""],
    ["a = state\n", "a = [a, a]\n", "return a", "", ""],
];

#[test]
fn deep_nesting_is_read_or_refused() {
    let python = [["return ", "a or ", "a", "", ""], ["if a: pass\n", "elif a: b = 1\n", "return b", "", ""]];
    let javascript = [["return ", "a=>", "a", "", ""], ["", "{", "", "}", ""], ["", "if(a)", "b", "", ""]];
    let languages = [
        (None, TEMPLATES.to_vec()),
        (Some(Language::Python), [&PROGRAMS[..], &python].concat()),
        (Some(Language::JavaScript), [&PROGRAMS[..], &javascript].concat()),
    ];
    for (language, nests) in languages {
        for [first, open, middle, close, last] in nests {
            for times in [30, 140, MAX_NESTING / 2 - 9, MAX_NESTING - 9, MAX_NESTING + 9] {
                read(language, &[first, &open.repeat(times), middle, &close.repeat(times), last].concat());
            }
        }
    }
    assert!(read(Some(Language::Python), &"#".repeat(MAX_CODE_BYTES + 1)));
    assert!(!read(Some(Language::Python), &"-a\n".repeat(MAX_NESTING + 9)));
}

/// Cuts, repeats or replaces a few runs of characters.
fn damage(source: &str, donor: &str, rng: &mut Rng) -> String {
    let mut damaged = source.to_owned();
    for _ in 0..rng.usize(1..4) {
        let mut run = |text: &str| {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            start..text.ceil_char_boundary(start + rng.usize(..12))
        };
        let (cut, taken) = (run(&damaged), &donor[run(donor)]);
        let odd = ["", "é", "\r\n", "\t", "9223372036854775807", "-", "0", "\0", "'", "\\"];
        let inserted = if rng.bool() { taken } else { odd[rng.usize(..odd.len())] };
        damaged.replace_range(if rng.bool() { cut } else { cut.start..cut.start }, inserted);
    }
    damaged
}

#[test]
fn damaged_text_is_read_or_refused() {
    let templates: Vec<_> = include_str!("../../outside/embedded/templates.txt").lines().collect();
    let (rounds, mut refused) = (rounds(600), 0);
    for seed in seeds(rounds) {
        let mut rng = Rng::with_seed(seed);
        for language in [None, Some(Language::Python), Some(Language::JavaScript)] {
            let [source, donor] = [(); 2].map(|()| match language {
                Some(language) => programs::program(language, &mut rng),
                None => templates[rng.usize(..templates.len())].to_owned(),
            });
            let damaged = damage(&source, &donor, &mut rng);
            refused += u64::from(std::panic::catch_unwind(|| read(language, &damaged)).expect(&damaged));
        }
    }
    assert!(refused > rounds && refused < 3 * rounds, "{refused} of {} were refused", 3 * rounds);
}
