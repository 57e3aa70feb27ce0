//! The index for editors.

use serde_json::json;
use wfc::frontend::index::OfferKind;

use super::flow::Flow;
use crate::support::check;

#[test]
fn renaming_every_place_of_a_name_keeps_the_flow_whole() {
    let flow = Flow::with_state(&[("notes", "")])
        .llm("draft", "{{ $flow.state.notes }}")
        .writes(&[("notes", "{{ output }}")]);
    let flow = flow
        .condition(
            "good",
            &[[
                "string",
                r#"<p><span data-id="draft" data-label="draft">{{ draft }}</span></p>"#,
                "contains",
                "done",
            ]],
        )
        .reply("out", "{{ draft.output.content }}");
    let text =
        flow.back("again", "draft", json!(3)).edges("start > draft > good:0 > out, good:1 > again").text();
    let mut options = super::verdict::options();
    options.context.wants_index = true;
    let index = check("flow.json", &text, &options).1.index;
    for name in ["draft", "good", "notes"] {
        let symbol = index.symbols.iter().find(|symbol| symbol.name == name).unwrap();
        let mut renamed = text.clone();
        for span in symbol.references.iter().chain([&symbol.definition]) {
            renamed.replace_range(span.range(), &"z".repeat(name.len()));
        }
        assert!(!renamed.contains(name), "{renamed}");
        assert_eq!(check("flow.json", &renamed, &options).1.findings, []);
    }
    let at = text.find("maxLoopCount\": 3").unwrap();
    let offer = index.offers.iter().find(|offer| offer.span.touches(at)).unwrap();
    assert_eq!((offer.kind, offer.words.contains(&"fallbackMessage".into())), (OfferKind::Key, true));
}
