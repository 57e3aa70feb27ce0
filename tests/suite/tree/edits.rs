//! Edits keep the style of their place.

use wfc::diagnostic::Edit;
use wfc::frontend::tree::{Node, Tree};
use wfc::source::Snippet;

fn applied(file: &str, edit: Option<Edit>) -> String {
    let (mut file, edit) = (file.to_owned(), edit.expect("an edit"));
    file.replace_range(edit.span.range(), &edit.text);
    file
}

fn edited(file: &str, edit: impl Fn(Node) -> Option<Edit>) -> String {
    let text = Snippet::verbatim(file, 0);
    let tree = if file.starts_with('{') { Tree::json(&text) } else { Tree::yaml(&text) };
    applied(file, edit(tree.root().at("a")))
}

#[test]
fn a_replaced_string_stays_a_string() {
    assert_eq!(edited("a: x", |a| a.replace("next")), "a: next");
    assert_eq!(edited("a: x", |a| a.replace("no")), "a: \"no\"");
    assert_eq!(edited("a: 'x'", |a| a.replace("it's")), "a: 'it''s'");
    assert_eq!(edited("a:\nb: 1", |a| a.replace("x")), "a: x\nb: 1");
    assert_eq!(edited("a: x y", |a| a.splice(a.snippet().span(2..3), "b: c")), "a: \"x b: c\"");
}

#[test]
fn additions_follow_their_neighbours() {
    assert_eq!(edited("a: [x]", |a| a.append("y")), "a: [x, y]");
    assert_eq!(edited("a: []", |a| a.append("y")), "a: [y]");
    assert_eq!(edited("a:\r\n- x # note\r\nb: 1", |a| a.append("y")), "a:\r\n- x # note\r\n- y\r\nb: 1");
    assert_eq!(
        edited("a:\n  b: |\n    t\n", |a| a.insert("c", "\n  d: 1")),
        "a:\n  b: |\n    t\n  c:\n    d: 1\n"
    );
    assert_eq!(
        edited("{\"a\": {\n  \"b\": 1\n}}", |a| a.insert("c", "2")),
        "{\"a\": {\n  \"b\": 1,\n  \"c\": 2\n}}"
    );
}

#[test]
fn an_edit_of_embedded_yaml_is_written_for_its_host() {
    for (file, fixed) in [
        (r#"a: "b:\n- x\n""#, r#"a: "b:\n- x\n- \"y\"\n""#),
        ("a: |\r\n  b:\r\n  - x\r\n", "a: |\r\n  b:\r\n  - x\r\n  - \"y\"\r\n"),
    ] {
        let edit = |a: Node| Tree::yaml(&a.snippet()).inside(a).root().at("b").append("\"y\"");
        assert_eq!(edited(file, edit), fixed);
    }
}
