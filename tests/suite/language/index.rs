//! What an editor is told of a file, whole or half typed.

use wfc::check::Options;
use wfc::frontend::{Context, Index};

use crate::support;

fn index(program: &str) -> Index {
    let options =
        Options { context: Context { wants_index: true, ..Context::default() }, ..Options::default() };
    support::check("test.wf", program, &options).1.index
}

#[test]
fn each_use_refers_to_its_declaration() {
    let program = r#"workflow main(x: Score) {
  var best = 0
  best = docs.rate(text: "{{ x }}")
  return [x for x in [x, best]]
}
tool docs.rate(text: str) -> Score
type Score = float"#;
    let symbols = index(program).symbols;
    for symbol in &symbols {
        assert!(
            symbol
                .references
                .iter()
                .chain([&symbol.definition])
                .all(|span| program[span.range()] == symbol.name)
        );
    }
    let found: Vec<_> =
        symbols.iter().map(|each| (&*each.name, &*each.detail, each.references.len())).collect();
    let expected = [
        ("Score", "float", 2),
        ("main", "(x: float) -> any", 0),
        ("docs.rate", "(text: str) -> float", 1),
        ("x", "float", 2),
        ("best", "float", 2),
        ("x", "float", 1),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_half_typed_file_offers_fields_and_parameters() {
    let offered = |program: &str| {
        let (cursor, index) = (program.find('|').unwrap(), index(&program.replace('|', "")));
        let nearest = index
            .offers
            .iter()
            .filter(|offer| offer.span.touches(cursor))
            .min_by_key(|offer| offer.span.range().len());
        nearest.unwrap().words.join(" ")
    };
    assert_eq!(offered("workflow a(r: {score: int, notes: str}) {\n  if r.|"), "score notes");
    assert_eq!(offered("tool t(path: str, mode: str)\nworkflow a() {\n  let x = t(|\n}"), "path mode");
}
