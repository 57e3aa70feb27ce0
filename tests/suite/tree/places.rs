//! Spans, down to the words inside a scalar.

use wfc::frontend::tree::Tree;
use wfc::source::Snippet;

const SCALARS: &str = r#"
plain: one two
  three

  four
single: 'it''s one
  two   three '' four'
double: "\u540d one\n\ttwo \
  \ three \"\U0001F600

   four"
literal: |2-  # note

    one 名
  two

  three four  
folded: >
  one
  two

    three
  four
"#;

#[test]
fn each_word_of_a_scalar_is_found_in_the_file() {
    for file in [SCALARS.to_owned(), SCALARS.replace('\n', "\r\n")] {
        let text = Snippet::verbatim(&*file, 0);
        let tree = Tree::yaml(&text);
        assert_eq!((&tree.error, tree.root().entries().len()), (&None, 5));
        for (key, value) in tree.root().entries() {
            assert_eq!(&file[key.span().range()], key.text());
            let snippet = value.snippet();
            for word in ["one", "two", "three", "four"] {
                let at = snippet.text().find(word).unwrap();
                assert_eq!(&file[snippet.span(at..at + word.len()).range()], word, "in {key:?}");
            }
        }
    }
}

#[test]
fn yaml_in_a_json_string_has_spans_in_the_file() {
    let file = r#"{"a\u0062" : [1, -2.5e3, null], "yaml": "\ud83d\ude00: 1\nnodes:\n- id: \"first\"\n  code: |\n    x = y\n"}"#;
    let text = Snippet::verbatim(file, 0);
    let outer = Tree::json(&text);
    assert_eq!(outer.root().at("ab").to_value().to_json(), "[1,-2500.0,null]");
    assert_eq!(&file[outer.root().entry("ab").unwrap().0.span().range()], r#""a\u0062""#);
    let text = outer.root().at("yaml").snippet();
    let inner = Tree::yaml(&text);
    let node = inner.root().at("nodes").items().next().unwrap();
    assert_eq!(&file[node.at("id").inner_span().range()], "first");
    assert_eq!(&file[node.at("code").snippet().span(4..5).range()], "y");
}

#[test]
fn a_collection_ends_with_its_last_value() {
    let file = "a:\n- b: [1, 2] # note\n  c:\n\n# more\nd:\n  - x\ne: {f: g}\n";
    let text = Snippet::verbatim(file, 0);
    let tree = Tree::yaml(&text);
    let spans: Vec<_> = tree.root().entries().map(|(_, value)| &file[value.span().range()]).collect();
    assert_eq!(spans, ["- b: [1, 2] # note\n  c:", "- x", "{f: g}"]);
}
