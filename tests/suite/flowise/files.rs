//! Which files are flows, and in what forms they come.

use serde_json::{Value, json};
use wfc::source::Source;

use super::flow::Flow;
use super::verdict::{options, summaries};
use crate::support::{check, in_checkout, read};

fn faulty() -> Flow {
    Flow::with_state(&[("topic", "")]).reply("out", "名 {{ $flow.state.topik }}").edges("start > out")
}

#[test]
fn every_form_of_a_file_gives_the_same_finding() {
    let flow = faulty();
    let record = json!({"name": "Saved", "flowData": flow.0.to_string()});
    let forms = [
        flow.0.to_string(),
        format!("\u{feff}{}", flow.text().replace('\n', "\r\n")),
        flow.text().replace('名', "\\u540d"),
        record.to_string(),
        json!([record]).to_string(),
        json!({"AgentFlowV2": [record]}).to_string(),
    ];
    for text in forms {
        let (source, checked) = check("FLOW.JSON", &text, &options());
        assert_eq!(summaries(&checked), ["error undefined-variable in out"]);
        assert_eq!(source.slice(checked.findings[0].span), "$flow.state.topik");
    }
}

#[test]
fn a_flow_that_is_cut_short_is_a_syntax_error_and_other_json_is_no_flow() {
    let text = faulty().text();
    assert_eq!(summaries(&check("flow.json", &text[..text.len() - 9], &options()).1), ["error syntax in -"]);
    for wrapped in [format!("```json\n{text}\n```"), format!("// My flow\n{text}")] {
        assert_eq!(summaries(&check("flow.json", &wrapped, &options()).1), ["error syntax in -"]);
    }
    let other = Source::new("package.json", r#"{"name": "Agentflow tools", "nodes": [1]}"#);
    assert!(wfc::check::check(&other, &options()).is_none());
}

#[test]
fn a_chatflow_counts_as_one_call() {
    let flow = Flow(json!({"nodes": [], "edges": []})).node("model", "chatOpenAI", json!({})).node(
        "chain",
        "llmChain",
        json!({}),
    );
    let flow = flow.set("data/inputAnchors", json!([])).edges("model > chain");
    flow.finds(&["note unknown-node-type in chain"]);
    assert_eq!(flow.run("hi", json!({"chain": [{"content": "hello"}]}))["output"], "hello");
}

fn leaves<'v>(value: &'v mut Value, found: &mut Vec<&'v mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        Value::Object(fields) => fields.values_mut().for_each(|field| leaves(field, found)),
        leaf => found.push(leaf),
    }
}

/// Moves values from place to place, which gives stale ids, cycles and wrong kinds of value.
#[test]
fn no_shuffled_flow_breaks_the_checker() {
    let rounds = crate::support::rounds(300);
    let examples =
        ["support.json", "essay.json"].map(|name| read(in_checkout("examples/flowise").join(name)));
    let mut options = options();
    options.context.wants_index = true;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut flow: Value = serde_json::from_str(&examples[random.usize(..2)]).unwrap();
        let mut places = Vec::new();
        leaves(&mut flow, &mut places);
        for _ in 0..random.usize(1..6) {
            let other = places[random.usize(..places.len())].clone();
            let text = other.as_str().unwrap_or("{{ $flow.state. }}{{}}{{ $iteration }}{{ 名.output.[ }}");
            let cut = json!(text[..text.floor_char_boundary(random.usize(..=text.len()))]);
            let odd = [json!(null), json!(-1), json!([{}]), json!({"a": []}), json!(text), cut];
            let at = random.usize(..places.len());
            *places[at] = if random.bool() { other } else { odd[random.usize(..odd.len())].clone() };
        }
        let source = Source::new("flow.json", flow.to_string());
        let checked = std::panic::catch_unwind(|| wfc::check::check(&source, &options));
        for finding in
            checked.unwrap_or_else(|_| panic!("seed {seed}")).iter().flat_map(|checked| &checked.findings)
        {
            assert!(source.text().get(finding.span.range()).is_some(), "seed {seed}: {finding:?}");
        }
    }
}

#[test]
fn a_flow_whose_functions_share_too_much_state_is_refused() {
    let keys: Vec<_> = (0..20_000).map(|number| format!("k{number}")).collect();
    let mut flow = Flow::with_state(&keys.iter().map(|key| (key.as_str(), "")).collect::<Vec<_>>());
    for number in 0..30 {
        let code = json!({"customFunctionJavascriptFunction": "return $flow.state.k0"});
        flow = flow
            .node(&format!("f{number}"), "customFunctionAgentflow", code)
            .edges(&format!("start > f{number}"));
    }
    let (_, checked) = check("large.json", &flow.text(), &options());
    assert!(
        matches!(&checked.findings[..], [only] if only.message.contains("too large")),
        "{:?}",
        checked.findings
    );
}
