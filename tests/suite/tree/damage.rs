//! Broken and oversized input.

use wfc::frontend::tree::{Node, Style, Tree};
use wfc::source::Snippet;

use super::mutation;
use crate::support::{rounds, seeds};

const SEEDS: [&str; 3] = [
    "state: &a {n: 010, when: 2024-01-31}\nnodes:\n- id: 'it''s\n    名'\n  <<: *a\n  code: |2-\n      x = 1\n\n    y\n  note: >\n    one\n\n      two\n  next:\n  input: [a, \"b\\u540d \\\n    \\tc\", d: e]\n",
    "- - plain text\n    goes on # note\n  - ? key\n    : !!str 1\n- \"a:\\n- b\\n\"\r\n- |+\r\n  c: [d]\r\n\r\n",
    r#"{"a\u0062": [1, -2.5e3, null, true, {}], "yaml": "\ud83d\ude00: 1\nb:\n- \"c\"\n", "a": {"名": []}}"#,
];

fn error(text: &str) -> (String, &str) {
    let snippet = Snippet::verbatim(text, 0);
    let tree = if text.starts_with(['{', '[']) { Tree::json(&snippet) } else { Tree::yaml(&snippet) };
    let error = tree.error.unwrap_or_else(|| panic!("{text:?} is accepted"));
    (error.message, &text[error.span.range()])
}

#[test]
fn an_error_names_its_cause_and_underlines_it() {
    for (text, cause, underlined) in [
        ("a: b: c", "end of a key", ":"),
        ("a: {{ b }}", "unquoted `{{`", "{{"),
        ("a:\n\tb: 1", "tab", "\t"),
        ("a: b\t\n", "tab", "\t"),
        ("a: b\n  \tc", "tab", "\t"),
        ("a: 'b\nc: 1", "never closed", "'"),
        ("a:\n    b: 1\n  c: 2", "indentation", "c: 2"),
        ("a: **bold**", "alias", "**bold**"),
        ("a: [x?y]", "`?`", "?"),
        ("a: b\u{1}", "U+0001", "\u{1}"),
        ("a: 1\n---\nb: 2", "second YAML document", "---"),
        ("a: 2024-13-01", "a date", "2024-13-01"),
        ("```yaml\na: 1\n```", "code fence", "```yaml"),
        ("a:\u{a0}1\n\nb: 2", "U+00A0, which only looks like a space", "\u{a0}"),
        ("a:\n  b: 1\n\u{a0} c: 2\n  d: 3", "looks like a space", "\u{a0}"),
        ("a: 1\nb：2\nc: 3", "looks like a colon", "："),
        ("a: |\n  Note：x\nb: c: d", "end of a key", ":"),
        ("a: 名：\u{a0}1\nb: c: d", "end of a key", ":"),
        ("{\n  \"a\":\u{a0}1\n}", "looks like a space", "\u{a0}"),
        (r#"{"a": 1,}"#, "comma", ","),
        ("{\"a\": 1 // note\n}", "comments", "// note"),
    ] {
        let (message, place) = error(text);
        assert!(message.contains(cause) && place == underlined, "{text:?}: {message}, at {place:?}");
    }
}

#[test]
fn what_stands_before_an_error_is_kept() {
    let text = Snippet::verbatim("nodes:\n- id: a\n- id: b\n  type: 'x", 0);
    let tree = Tree::yaml(&text);
    assert!(tree.error.is_some());
    assert_eq!(
        tree.root().at("nodes").items().map(|node| node.at("id").text()).collect::<Vec<_>>(),
        ["a", "b"]
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(error(&"[".repeat(100_000)).0.contains("250 deep"));
    assert!(error(&format!("a: {}", "[".repeat(100_000))).0.contains("250 deep"));
    let doubling = (1..60).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    assert!(error(&format!("k0: &a0 x\n{}", doubling.collect::<String>())).0.contains("aliases expand"));
    let nesting = (1..300).map(|n| format!("k{n}: &a{n} [*a{}]\n", n - 1));
    assert!(error(&format!("k0: &a0 x\n{}", nesting.collect::<String>())).0.contains("250 deep"));
    assert!(error("a: &a [*a]").0.contains("no end"));
}

#[test]
fn the_last_of_equal_keys_wins_in_a_map_of_any_size() {
    for size in [3, 10_000] {
        let text =
            Snippet::verbatim((0..size).map(|n| format!("k{n}: {n}\n")).collect::<String>() + "k1: -1", 0);
        let tree = Tree::yaml(&text);
        assert!((2..size).all(|n| tree.root().at(&format!("k{n}")).int() == Some(n)));
        assert_eq!((tree.root().at("k1").int(), tree.duplicate_findings().count()), (Some(-1), 1));
    }
}

/// Every span is in the file, each letter of a string is found where it stands, and edits do not panic.
fn verify(file: &str, node: Node, is_nested: bool) {
    assert!(file.get(node.span().range()).is_some() && file.get(node.inner_span().range()).is_some());
    let snippet = node.snippet();
    for (at, letter) in snippet.text().char_indices().filter(|(_, letter)| letter.is_alphanumeric()) {
        let written = &file[snippet.span(at..at + letter.len_utf8()).range()];
        // The parser folds a comment after a tab out of the middle of an unquoted text, which is then refused.
        let is_refused = node.style() == Style::Plain && file[node.span().range()].contains('\t');
        assert!(
            is_refused || written.starts_with([letter, '\\']),
            "{letter} is placed at {written:?} in {node:?}"
        );
    }
    let edits = [
        node.replace("x"),
        node.append("x"),
        node.insert("k", "\n  a: 1"),
        node.splice(snippet.whole(), "x\ny"),
    ];
    assert!(edits.into_iter().flatten().all(|edit| file.get(edit.span.range()).is_some()));
    if !is_nested && node.style() != Style::Plain && !snippet.text().is_empty() {
        verify(file, Tree::yaml(&snippet).inside(node).root(), true);
    }
    node.items()
        .chain(node.entries().flat_map(|(key, value)| [key, value]))
        .for_each(|inner| verify(file, inner, is_nested));
}

#[test]
fn no_mutation_breaks_the_reader() {
    for seed in seeds(rounds(3_000)) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = SEEDS[random.usize(..SEEDS.len())].to_owned();
        (0..random.usize(1..5)).for_each(|_| mutation::edit(&mut file, &mut random));
        let read = || {
            let text = Snippet::verbatim(&*file, 0);
            for tree in [Tree::yaml(&text), Tree::json(&text)] {
                assert!(tree.error.iter().all(|error| file.get(error.span.range()).is_some()));
                verify(&file, tree.root(), false);
                tree.duplicate_findings().for_each(drop);
            }
        };
        assert!(std::panic::catch_unwind(read).is_ok(), "seed {seed}: {file:?}");
    }
}

#[test]
fn what_the_platforms_accept_is_read() {
    let text = Snippet::verbatim("a: [-, 'x']#note\nb: \"\\ud83d\"", 0);
    assert_eq!(Tree::yaml(&text).root().to_value().to_json(), "{\"a\":[\"-\",\"x\"],\"b\":\"\u{fffd}\"}");
    let text = Snippet::verbatim(r#"["\ud83d", "\ude00 \\ud83d \ud83d\ude00"]"#, 0);
    assert_eq!(Tree::json(&text).root().to_value().to_json(), "[\"\u{fffd}\",\"\u{fffd} \\\\ud83d 😀\"]");
}

#[test]
fn half_a_pair_is_replaced_only_where_it_is_an_escape() {
    let read = |text: &str| Tree::yaml(&Snippet::verbatim(text, 0)).root().to_value().to_json().to_string();
    let beside = read(r#"['it''s \ud83d', "\"\ud83d", 'it''s \ude00']"#);
    assert_eq!(beside, r#"["it's \\ud83d","\"�","it's \\ude00"]"#);
    assert_eq!(read("[a\n \\ud83d, \"b\n \\ud83d\n \\ud83d\"]"), r#"["a \\ud83d","b � �"]"#);
    let lines = Snippet::verbatim(format!("[{}0]", "\"\\ud83d\",\n".repeat(100)), 0);
    assert_eq!(Tree::json(&lines).root().items().count(), 101);
}
