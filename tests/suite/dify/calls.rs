//! What nodes ask of models, tools, servers and people, and what they make of real answers.

use serde_json::{Value as Json, json};
use wfc::check::Options;
use wfc::ir::{Call, Callee, Evaluator, Value};

use super::in_a_row;
use crate::support::{Folder, check};

const END: (&str, &str) = ("end", "type: end, outputs: [{variable: q, value_selector: [start, q]}]");

fn run(text: &str, inputs: Json, replies: Json) -> Json {
    let folder = Folder::with(&[("app.yml", text), ("replies.json", &replies.to_string())]);
    folder
        .wfc(&["run", "app.yml", "--format=json", "--replies=replies.json", "--input", &inputs.to_string()])
        .json()
}

fn arguments(data: &str, q: &str) -> Json {
    let report = run(&in_a_row("", &[("node", data), END]), json!({"q": q}), json!({"node": [{}]}));
    report["calls"][0]["args"].clone()
}

/// The outputs of a node whose real callee gives `raw`.
fn adapted(data: &str, raw: Json) -> Result<Json, String> {
    let (_, checked) = check("app.yml", &in_a_row("", &[("node", data)]), &Options::default());
    let call =
        checked.workflows[0].workflow.graph.node_weights().find_map(|node| node.action.as_call()).unwrap();
    let mut evaluator =
        Evaluator::new(&[], 0).with_local(Call::RAW, Value::from_json(&raw.to_string()).unwrap());
    evaluator.eval(call.adapt.as_ref().unwrap()).map(|outputs| json!(outputs))
}

#[test]
fn a_value_stays_a_value_in_a_request() {
    let node = r#"type: http-request, method: post, url: 'https://example.com/{{#start.q#}}?a=1', params: "b: {{#start.q#}}\n",
        headers: 'X-Q: {{#start.q#}}', body: {type: json, data: [{value: '{"a": "<{{#start.q#}}>", "b": {{#start.q#}}}'}]}"#;
    let expected = json!({
        "method": "POST",
        "url": "https://example.com/x%2F%22%26y?a=1&b=x%2F%22%26y",
        "headers": {"X-Q": "x/\"&y", "Content-Type": "application/json"},
        "body": r#"{"a": "<x/\"&y>", "b": "x/\"&y"}"#,
    });
    assert_eq!(arguments(node, "x/\"&y"), expected);
    let report = run(&in_a_row("", &[("node", node)]), json!({"q": "a\r\nHost: b"}), json!({"node": [{}]}));
    assert_eq!((&report["status"], &report["calls"]), (&json!("error"), &json!([])));
}

#[test]
fn a_bad_status_fails_only_a_node_that_handles_failure() {
    let (node, response) =
        ("type: http-request, url: 'https://example.com'", json!({"status": 503, "body": "", "headers": {}}));
    assert_eq!(adapted(node, response.clone()).unwrap()["status_code"], 503);
    assert!(adapted(&format!("{node}, error_strategy: fail-branch"), response).unwrap_err().contains("503"));
}

#[test]
fn a_prompt_takes_its_context_and_jinja_variables() {
    let node = "type: llm, model: {name: small}, context: {enabled: true, variable_selector: [start, q]},
        prompt_config: {jinja2_variables: [{variable: v, value_selector: [start, q]}]},
        prompt_template: [{role: system, text: 'Use {{#context#}}.'},
          {role: user, edition_type: jinja2, text: '{{#gone.text#}}', jinja2_text: '{{ v | upper }}'}]";
    let messages = json!([{"role": "system", "content": "Use tea."}, {"role": "user", "content": "TEA"}]);
    assert_eq!(arguments(node, "tea"), json!({"messages": messages, "model": "small"}));
    assert_eq!(adapted(node, json!("hello")).unwrap()["text"], "hello");
}

#[test]
fn a_tool_takes_settings_and_parameters_and_gives_text_and_json() {
    let node = "type: tool, provider_name: acme/web/web, tool_name: search, tool_configurations: {limit: 3, site: null},
        tool_parameters: {query: {type: mixed, value: 'on {{#start.q#}}'}, raw: {type: variable, value: [start, q]}}";
    assert_eq!(arguments(node, "tea"), json!({"limit": 3, "query": "on tea", "raw": "tea"}));
    let outputs = json!({"hits": 2, "text": r#"{"hits":2}"#, "files": [], "json": [{"hits": 2}]});
    assert_eq!(adapted(node, json!({"hits": 2})), Ok(outputs));
}

#[test]
fn a_catalog_gives_a_tool_its_parameters() {
    let text = in_a_row(
        "",
        &[("node", "type: tool, provider_name: acme/web/web, tool_name: search, tool_parameters: {}"), END],
    );
    let catalog =
        json!({"toolkits": {"web": {"tools": [{"name": "search", "inputSchema": {"required": ["query"]}}]}}});
    let folder = Folder::with(&[("app.yml", &text), ("tools.json", &catalog.to_string())]);
    assert_eq!(folder.wfc(&["check", "app.yml", "--format=json"]).json(), json!([]));
    assert_eq!(
        folder.wfc(&["check", "app.yml", "--format=json", "--tools=tools.json"]).json()[0]["rule"],
        "unmapped-parameter"
    );
}

#[test]
fn a_classifier_goes_by_id_then_by_name_then_to_its_first_class() {
    let node = "type: question-classifier, model: {}, query_variable_selector: [start, q],
        classes: [{id: '1', name: Bills}, {id: '2', name: Bugs}]";
    let end = "type: end, outputs: [{variable: name, value_selector: [node, class_name]}]";
    let text = in_a_row("", &[("node", node), ("end", end)])
        .replace("source: node,", "source: node, sourceHandle: '2',");
    let output = |reply| run(&text, json!({"q": ""}), json!({"node": [reply]}))["output"].clone();
    assert_eq!(output(json!({"class_id": 2})), json!({"name": "Bugs"}));
    assert_eq!(output(json!({"class_name": "Bugs"})), json!({"name": "Bugs"}));
    assert_eq!(output(json!({"class_name": "Weather"})), json!({}));
}

#[test]
fn a_failed_call_is_retried_as_configured() {
    let node =
        "type: tool, tool_name: t, retry_config: {retry_enabled: true, max_retries: 2, retry_interval: 5000}";
    let status = |replies| {
        run(&in_a_row("", &[("node", node), END]), json!({"q": ""}), json!({"node": replies}))["status"]
            .clone()
    };
    let failure = json!({"$error": "busy"});
    assert_eq!(status(json!([failure, failure, {}])), "done");
    assert_eq!(status(json!([failure, failure, failure, {}])), "error");
}

#[test]
fn code_with_no_reply_runs_and_is_held_to_its_outputs() {
    let code = r#"type: code, code_language: python3, variables: [{variable: q, value_selector: [start, q]}],
        outputs: {n: {type: number}}, code: "import json\ndef main(q):\n  return {'n': json.loads(q)}""#;
    let text = in_a_row(
        "",
        &[("node", code), ("end", "type: end, outputs: [{variable: n, value_selector: [node, n]}]")],
    );
    assert_eq!(run(&text, json!({"q": "41"}), json!({}))["output"], json!({"n": 41}));
    assert!(run(&text, json!({"q": "[]"}), json!({}))["error"].as_str().unwrap().contains("`n` is a list"));
}

#[test]
fn a_secret_reaches_no_report() {
    let secret = "environment_variables: [{name: KEY, value_type: secret, value: ''}]";
    let nodes = [
        (
            "shape",
            "type: template-transform, template: 'key {{ k }}', variables: [{variable: k, value_selector: [env, KEY]}]",
        ),
        ("get", "type: http-request, url: 'https://example.com/?key={{#env.KEY#}}'"),
        ("node", "type: tool, tool_name: t, tool_parameters: {a: {type: variable, value: [shape, output]}}"),
    ];
    let replies = json!({"get": [{}], "node": [{"$error": "refused open/sesame"}]});
    let report = run(&in_a_row(secret, &nodes), json!({"q": "", "env.KEY": "open/sesame"}), replies);
    assert_eq!(report["calls"].as_array().unwrap().len(), 2);
    assert!(!report.to_string().contains("sesame"), "{report}");
}

#[test]
fn a_person_answers_with_an_action_or_with_the_form() {
    let node = "type: human-input, form_content: 'Send it?', inputs: [{output_variable_name: note}], user_actions: [{id: send}]";
    assert_eq!(adapted(node, json!("send")), Ok(json!({"note": "", "__action_id": "send"})));
    assert_eq!(adapted(node, json!(r#"{"__action_id": "send", "note": "ok"}"#)).unwrap()["note"], "ok");
    assert!(adapted(node, json!("sned")).unwrap_err().contains("`send`"));
}

#[test]
fn conditions_and_filters_look_at_the_attributes_of_files() {
    let images =
        "type: list-operator, variable: [sys, files], order_by: {enabled: true, key: size, value: desc},
        filter_by: {enabled: true, conditions: [{key: type, comparison_operator: in, value: [image]}]}";
    let has_pdf =
        "type: if-else, conditions: [{variable_selector: [sys, files], comparison_operator: contains,
        sub_variable_condition: {conditions: [{key: extension, comparison_operator: is, value: pdf}]}}]";
    let text = in_a_row(
        "",
        &[
            ("images", images),
            ("check", has_pdf),
            ("say", "type: answer, answer: '{{#images.first_record#}}'"),
        ],
    );
    let text = text.replace("source: check,", "source: check, sourceHandle: 'true',");
    let file = |kind, extension, size| json!({"transfer_method": "remote_url", "type": kind, "extension": extension, "size": size, "url": format!("u{size}")});
    let output = |files| run(&text, json!({"q": "", "sys.files": files}), json!({}))["output"].clone();
    let (small, large) = (file("image", ".png", 1), file("image", ".png", 2));
    assert_eq!(
        output(json!([small, large, file("document", ".pdf", 3)])),
        json!({"answer": "![](u2)", "files": [large]})
    );
    assert_eq!(output(json!([small])), json!({}));
}

fn most_model_calls(data: &str) -> Json {
    let folder = Folder::with(&[("app.yml", &in_a_row("", &[("node", data), END]))]);
    folder.wfc(&["cost", "app.yml", "--format=json"]).json()["model_calls"]["max"].clone()
}

#[test]
fn an_agent_counts_by_its_limit_which_only_the_stock_strategies_have_by_default() {
    let agent = |provider, inputs| {
        most_model_calls(&format!(
            "type: agent, agent_strategy_provider_name: {provider}, agent_parameters: {{{inputs}}}"
        ))
    };
    assert_eq!(agent("langgenius/agent/agent", ""), 3);
    assert_eq!(agent("langgenius/agent/agent", "maximum_iterations: {type: constant, value: 7}"), 7);
    assert_eq!(agent("acme/agent/agent", ""), Json::Null);
}

#[test]
fn an_agent_fills_in_the_parameters_of_the_tools_that_are_enabled() {
    let tool = |enabled, text| json!({"enabled": enabled, "parameters": {"q": {"value": {"value": text}}}});
    let tools = json!([tool(true, "on {{#start.q#}}"), tool(false, "{{#gone.text#}}")]);
    let node = format!("type: agent, agent_parameters: {{tools: {{type: constant, value: {tools}}}}}");
    assert_eq!(
        arguments(&node, "tea")["tools"],
        json!([tool(true, "on tea"), tool(false, "{{#gone.text#}}")])
    );
}

#[test]
fn a_retrieval_costs_the_models_that_it_asks() {
    let node =
        |settings| format!("type: knowledge-retrieval, query_variable_selector: [start, q], {settings}");
    assert_eq!(most_model_calls(&node("retrieval_mode: multiple")), 0);
    let asking = node("retrieval_mode: single, metadata_filtering_mode: automatic");
    assert_eq!(most_model_calls(&asking), 2);
    let report = run(&in_a_row("", &[("node", &asking), END]), json!({"q": "x"}), json!({"node": [{}]}));
    assert_eq!((&report["status"], report["calls"].as_array().unwrap().len()), (&json!("done"), 1));
}

#[test]
fn a_model_is_sent_the_settings_that_a_chat_request_has() {
    let node = "type: llm, model: {name: m, completion_params: {temperature: 0.7, max_tokens: 9, top_k: 3, stop: []}}";
    assert_eq!(
        model_options("app.yml", &in_a_row("", &[("node", node)])),
        r#"{"temperature":0.7,"max_tokens":9}"#
    );
    let inputs = json!({"llmModel": "chatOpenAI", "llmModelConfig": {"topP": "0.5", "maxTokens": ""}});
    let flow = json!({"nodes": [{"id": "a", "data": {"name": "llmAgentflow", "inputs": inputs}}]});
    assert_eq!(model_options("flow.json", &flow.to_string()), r#"{"top_p":0.5}"#);
}

fn model_options(name: &str, text: &str) -> String {
    let (_, checked) = check(name, text, &Options::default());
    let call = checked.workflows[0].workflow.graph.node_weights().find_map(|node| node.action.as_call());
    let Callee::Model(model) = &call.unwrap().callee else { panic!("no model is called") };
    Value::from(model.options.clone()).to_json()
}
