//! The names that an editor is given.

use wfc::check::Options;
use wfc::frontend::Context;

use crate::support::check;

#[test]
fn renaming_a_node_or_variable_reaches_edges_selectors_and_placeholders() {
    let text = super::in_a_row(
        "environment_variables: [{name: TONE, value_type: string, value: dry}]",
        &[
            (
                "draft",
                "type: llm, model: {}, prompt_template: [{text: \"é\\n{{#start.q#}} {{#env.TONE#}}\"}]",
            ),
            (
                "end",
                "type: end, outputs: [{variable: a, value_selector: [draft, text]}, {variable: b, value_selector: [start, q]}]",
            ),
        ],
    );
    let options =
        Options { context: Context { wants_index: true, ..Context::default() }, ..Options::default() };
    let (source, checked) = check("app.yml", &text, &options);
    for (name, uses) in [("draft", 3), ("start", 3), ("q", 2), ("TONE", 1)] {
        let symbol = checked.index.symbols.iter().find(|symbol| symbol.name == name).unwrap();
        assert_eq!(source.slice(symbol.definition), name);
        assert_eq!(
            symbol.references.iter().map(|&span| source.slice(span)).collect::<Vec<_>>(),
            vec![name; uses]
        );
    }
    let offered: Vec<_> =
        checked.index.offers.iter().flat_map(|offer| &offer.words).map(String::as_str).collect();
    assert!(["draft.text", "sys.user_id", "prompt_template"].iter().all(|word| offered.contains(word)));
}
