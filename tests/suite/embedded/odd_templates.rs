//! Well-formed templates that do senseless things. `WFC_ROUNDS` sets how many are tried.

use fastrand::Rng;
use wfc::frontend::jinja;
use wfc::ir::op::jinja::{CRASHED, FILTERS, TESTS};
use wfc::ir::{Evaluated, Evaluator, Expr, Value};
use wfc::source::Snippet;

use crate::support::{Folder, rounds, seeds};

const NAMES: &str = r#"{
    "nil": null, "word": "añ b-c\n\n<é>&#x;", "nums": [3, 1, 2], "user": {"a": [1], "b": null, "items": 2},
    "rows": [{"a": 2, "b": "x"}, {"a": 1.5, "b": null}, {"b": "X"}]
}"#;

const ELITEA_FILTERS: &[&str] =
    &["from_json", "json_loads", "base64_to_string", "split_by_words", "split_by_regex"];

const ATOMS: &str = "0 1 2 3 7 (-1) (-2) 36 300 70000 10000000000 9223372036854775807 (-9223372036854775807-1) \
    99999999999999999999 0.0 (-0.0) 2.5 1e308 (1e308*9) (1e308*9-1e308*9) true none gone nil word nums user rows \
    x y ns ns.a loop m '' 'a' 'b' 'é' 'a.0' 'a,b' '(a)|' '[1]' 'in' 'odd' 'center' 'format' 'map' 'ceil' [] {} () \
    '%s' '%c' '%(a)s' '%5.70000f' '%.0g' '%#x' '%099999999999d' '%*d' '%é' '{}' '{0[0]}' '{a.b}' '{:é^9}' '{:.0%}' \
    '{:09,.70000e}' '{:99999999999}' '{:_b}' '{:c}' '{!r}' '{'";

const METHODS: &str = "append capitalize casefold center changed clear copy count cycle endswith extend find format \
    get index insert isalpha isdigit items join keys ljust lower lstrip next partition pop remove removeprefix \
    replace reverse rfind rjust rsplit rstrip setdefault sort split splitlines startswith strip title update \
    upper values zfill";

const FIELDS: &str =
    "a b 0 items grouper list index index0 revindex first last length depth previtem nextitem name";

const KEYWORDS: &str = "a attribute default reverse case_sensitive width indent start base by fill_with length end \
    leeway wrapstring precision method count maxsplit";

const FUNCTIONS: &str = "range dict namespace cycler joiner loop m caller x super";

const OPERATORS: &str = "+ - * / // % ** ~ == < >= in and or";

/// `E` is an expression, `A` arguments, `F` a filter and `B` a body.
const STATEMENTS: &[&str] = &[
    "{{ E }}",
    "{{ E }}",
    "{{ E }}",
    "{{ E }}",
    "{% set x = E %}{{ x }}",
    "{% set x, y = E %}",
    "{% set ns.a = E %}",
    "{% set x.a = E %}",
    "{% set y | F %}B{% endset %}",
    "{% if E %}B{% elif E %}B{% else %}B{% endif %}",
    "{% for x in nums %}B{% endfor %}",
    "{% for x in rows %}{{ loop.cycle(A) }}{{ loop.changed(A) }}{% set ns.a = loop %}{% endfor %}",
    "{% for x, y in E if E %}B{% else %}B{% endfor %}",
    "{% for x in E recursive %}B{{ loop(x) if x is iterable }}{% endfor %}",
    "{% macro m(x, y=E) %}B{% endmacro %}{{ m(A) }}",
    "{% macro m() %}B{{ caller(A) }}{% endmacro %}{% call(x) m() %}B{% endcall %}",
    "{% with y = E %}B{% endwith %}",
    "{% filter F %}B{% endfilter %}",
    "{% autoescape E %}B{% endautoescape %}",
    "{% block b %}B{% endblock %}",
];

/// Also `M`, a method; `N`, a field; `O`, an operator; `T`, a test; and `U`, a function.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "(E|F)", "(E|F)", "(E|F)", "(word|F)", "(rows|F)", "(E).M(A)", "word.M(A)", "nums.M(A)", "user.M(A)",
    "(E).format(A)", "(E % E)", "(E).N", "(E)[E]", "(E)[E:E:E]", "(E O E)", "(E < E <= E)", "(-E)", "(not E)",
    "(E is T)", "(E is T(A))", "(E if E)", "U(A)", "[E, E]", "{'a': E}", "{E: E}",
];

struct Writer(Rng);

impl Writer {
    fn word(&mut self, words: &'static str) -> String {
        self.pick(&words.split(' ').collect::<Vec<_>>()).into()
    }

    fn pick(&mut self, all: &[&'static str]) -> &'static str {
        all[self.0.usize(..all.len())]
    }

    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        pattern.chars().map(|letter| self.part(letter, depth)).collect()
    }

    fn part(&mut self, letter: char, depth: u32) -> String {
        let pattern = match letter {
            'E' if self.0.u32(..=depth) == 0 => return self.word(ATOMS),
            'E' => self.pick(EXPRESSIONS),
            'B' if depth == 0 => "a",
            'B' => self.pick(STATEMENTS),
            'A' => self.pick(&["", "", "E", "E", "E", "E, E", "E, E, E", "K=E", "E, K=E", "*E", "**E"]),
            'F' => {
                let names = if self.0.u8(..10) == 0 { ELITEA_FILTERS } else { FILTERS };
                return self.pick(names).to_owned() + &self.fill("(A)", depth.min(1));
            }
            'K' => return self.word(KEYWORDS),
            'M' => return self.word(METHODS),
            'N' => return self.word(FIELDS),
            'O' => return self.word(OPERATORS),
            'T' => return self.pick(TESTS).into(),
            'U' => return self.word(FUNCTIONS),
            other => return other.into(),
        };
        self.fill(pattern, depth.saturating_sub(1))
    }
}

fn render(source: &str) -> Evaluated {
    let names = Value::from_json(NAMES).unwrap();
    let resolve = |name: &str| names.get(name).cloned().map(Expr::constant);
    let template = jinja::lower(&Snippet::verbatim(source, 0), ELITEA_FILTERS, resolve);
    jinja::outcomes(&template.text);
    Evaluator::new(&[], 0).eval(&template.text)
}

#[test]
fn each_is_rendered_or_fails_with_a_reason() {
    let (rounds, mut rendered) = (rounds(1500), 0);
    for seed in seeds(rounds) {
        let mut writer = Writer(Rng::with_seed(seed));
        let preamble = writer.pick(&["", "{% set ns = namespace(a=[]) %}"]);
        let source = preamble.to_owned() + &writer.part('B', 2 + seed as u32 % 3);
        let result = std::panic::catch_unwind(|| render(&source)).unwrap_or_else(|_| Err(CRASHED.into()));
        assert_ne!(result, Err(CRASHED.into()), "seed {seed}: {source}");
        rendered += u64::from(result.is_ok());
    }
    assert!(rendered > rounds / 10, "only {rendered} of {rounds} were rendered");
}

#[test]
fn a_panic_of_the_template_engine_fails_the_node_and_is_not_shown() {
    let pipeline = "entry_point: a\nnodes:\n  - id: a\n    type: state_modifier\n    output: [input]\n    \
                    template: \"{% for x in [1] %}{{ loop.cycle(7) }}{% endfor %}\"\n    transition: END\n";
    let folder = Folder::with(&[("a.yaml", pipeline)]);
    folder.write("a.json", folder.wfc(&["compile", "a.yaml"]).stdout.replace("cycle(7)", "cycle()"));
    let output = folder.wfc(&["run", "a.json"]);
    assert!(output.stderr.contains(CRASHED) && !output.stderr.contains("panic"), "{output:#?}");
}
