//! References that never resolve, and those that leave an Iteration.

use serde_json::json;

use super::flow::Flow;
use crate::support::check;

fn mention(path: &str) -> String {
    format!(
        r#"<p>Use <span class="variable" data-type="mention" data-id="{path}">{{{{ {path} }}}}</span> </p>"#
    )
}

fn reading(text: &str) -> Flow {
    let first = Flow::with_state(&[("topic", "tea")]).llm("plan", "");
    let first = first.input("llmStructuredOutput", json!([{"key": "title", "type": "string"}]));
    first.llm("reader", text).llm("later", "").edges("start > plan > reader > later")
}

fn iterating(list: &str, inner: &str, after: &str) -> Flow {
    let flow = Flow::with_state(&[("topic", "")])
        .llm("before", "")
        .each("each", list)
        .llm("inner", inner)
        .inside("each");
    flow.llm("after", after).edges("start > before > each > after")
}

#[test]
fn a_reference_names_something_that_is_there() {
    for path in
        ["plna", "PLAN", "plan.title", "plan.output.titel", "$flow.state.topik", "$flow.topic", "start"]
    {
        reading(&mention(path)).fixes("error undefined-variable in reader");
    }
    for path in ["later", "reader", "$form.name"] {
        reading(&mention(path)).finds(&["error undefined-variable in reader"]);
    }
    reading("{{ topic }}").fixes("warning bad-template in reader");
    reading("{{ loop_count + 1 }}").finds(&["warning bad-template in reader"]);
    for path in [
        "plan",
        "plan.output.title",
        "plan.output.content",
        "$flow.state.topic",
        "$vars.key",
        "$flow.sessionId",
    ] {
        reading(&mention(path)).finds(&[]);
    }
    reading(r#"Answer as {{"title": "…"}} or {{1}}"#).finds(&[]);
}

#[test]
fn the_underline_is_the_name_inside_the_rich_text() {
    let (source, checked) =
        check("flow.json", &reading(&mention("$flow.state.topik")).text(), &Default::default());
    assert_eq!(source.slice(checked.findings[0].span), "$flow.state.topik");
    assert!(source.text()[..checked.findings[0].span.start as usize].ends_with("{{ "));
}

#[test]
fn only_an_input_that_accepts_variables_is_resolved() {
    let replying = |params| {
        Flow::with_state(&[])
            .reply("out", "{{ question }}")
            .set("data/inputParams", params)
            .edges("start > out")
    };
    replying(json!([{"name": "directReplyMessage"}])).fixes("warning bad-template in out");
    replying(json!([])).fixes("warning bad-template in out");
    replying(json!(null)).finds(&["error invalid-node in out"]);
    Flow::with_state(&[("topic", "{{ question }}")]).finds(&["warning bad-template in start"]);
}

#[test]
fn a_condition_on_an_unresolved_value_is_one_fault() {
    let flow =
        Flow::with_state(&[]).condition("pick", &[["string", "{{ $flow.state.name }}", "isEmpty", ""]]);
    flow.llm("a", "")
        .llm("b", "")
        .edges("start > pick:0 > a, pick:1 > b")
        .finds(&["error undefined-variable in pick"]);
}

#[test]
fn an_update_takes_a_field_of_the_output_alone() {
    let writing = |value| {
        let flow = Flow::with_state(&[])
            .llm("a", "")
            .input("llmStructuredOutput", json!([{"key": "title", "type": "string"}]));
        flow.writes(&[("topic", value)]).edges("start > a")
    };
    writing("Title: {{ output.title }}").finds(&["warning bad-template in a"]);
    writing("All: {{output}}").fixes("warning bad-template in a");
    writing("{{ output.titel }}").fixes("error undefined-variable in a");
    writing("All: {{ output }}").finds(&[]);
    writing("<p><span>{{ output.title }}</span> </p>").finds(&[]);
}

#[test]
fn only_state_and_inputs_get_into_a_body() {
    iterating("[1]", "{{ before }}", "").finds(&["error undefined-variable in inner"]);
    iterating("[1]", "{{ each }}", "").finds(&["error scope-leak in inner"]);
    iterating("[1]", "{{ question }} {{ $flow.state.topic }} {{ $iteration }}", "").finds(&[]);
}

#[test]
fn a_later_node_sees_only_the_last_item() {
    iterating("[1]", "", "{{ inner }}").fixes("error scope-leak in after");
    iterating("[1]", "", "{{ $iteration }}").finds(&["error scope-leak in after"]);
    iterating("[1]", "", "{{ each.output.iterationResults }}").finds(&[]);
    let writing =
        Flow::with_state(&[]).each("each", "[1]").llm("inner", "").writes(&[("last", "{{ output }}")]);
    writing.inside("each").edges("start > each").finds(&["note scope-leak in inner"]);
}

#[test]
fn an_item_has_only_its_own_fields() {
    iterating("[0, 1]", "{{ $iteration }}", "").finds(&["warning surprising-value in each"]);
    iterating(r#"["a"]"#, "{{ $iteration.name }}", "").fixes("warning bad-template in inner");
    iterating("[{name: 'a'}]", "{{ $iteration.nmae }}", "").fixes("error undefined-variable in inner");
    iterating("[{name: 'a'},]", "{{ $iteration.name }}", "").finds(&[]);
}

#[test]
fn code_reads_only_what_it_is_given() {
    let running = |code: &str| {
        let variables = json!([{"variableName": "text", "variableValue": "{{ question }}"}]);
        let inputs =
            json!({"customFunctionJavascriptFunction": code, "customFunctionInputVariables": variables});
        Flow::with_state(&[])
            .node("code", "customFunctionAgentflow", inputs)
            .reply("out", "{{ $flow.state.n }}")
            .edges("start > code > out")
    };
    running("$flow.state.n = $text.length; return ''").finds(&[]);
    running("$flow.state.n = $txet.length; return ''").finds(&["error missing-input in code"]);
    running("$flow.state.n = (; return ''").finds(&["error syntax in code"]);
}
