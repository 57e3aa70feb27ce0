//! Running an Agentflow on scripted replies.

use serde_json::json;

use super::flow::{Flow, rows};

#[test]
fn a_loop_ends_at_its_cap_with_the_fallback() {
    let flow =
        Flow::with_state(&[("log", "")]).llm("a", "").writes(&[("log", "{{ $flow.state.log }}{{ output }}")]);
    let run = flow
        .back("again", "a", json!(3))
        .edges("start > a > again")
        .run("", json!({"a": [{"content": "x"}, {"content": "y"}]}));
    assert_eq!(run["path"], json!(["start", "a", "again", "a", "again", "a", "again"]));
    assert_eq!(run["state"], json!({"log": "xyy"}));
    assert_eq!(run["output"], "Loop completed after reaching maximum iteration count of 3.");
}

#[test]
fn parallel_branches_take_turns_and_join() {
    let flow =
        Flow::with_state(&[]).reply("a", "1").reply("b", "2").reply("c", "3").reply("sum", "{{ b }}{{ c }}");
    let run = flow.edges("start > a > b > sum, start > c > sum").run("", json!({}));
    assert_eq!((&run["path"], &run["output"]), (&json!(["start", "a", "c", "b", "sum"]), &json!("23")));
}

#[test]
fn a_failed_item_becomes_its_error_text() {
    let flow =
        Flow::with_state(&[]).each("each", "{{ question }}").llm("a", "{{ $iteration.name }}").inside("each");
    let replies = json!({"a": [{"content": "one"}, {"$error": "too slow"}]});
    let run = flow.edges("start > each").run(r#"[{"name": "x"}, {"name": "y"}]"#, replies);
    assert_eq!((&run["status"], &run["output"]), (&json!("done"), &json!("one\ntoo slow")));
    assert_eq!(run["calls"][1]["args"]["messages"], json!([{"role": "user", "content": "y"}]));
}

#[test]
fn rich_text_reaches_the_model_as_markdown() {
    let html =
        "<p>Be <strong>brief</strong> &amp; kind:</p><ul><li><p><span>{{ question }}</span> </p></li></ul>";
    let run = Flow::with_state(&[]).llm("a", html).edges("start > a").run("why?", json!({"a": ["so"]}));
    assert_eq!(run["calls"][0]["args"]["messages"][0]["content"], "Be **brief** & kind:\n\n*   why?");
}

#[test]
fn a_model_or_a_person_picks_the_route() {
    let scenarios = json!([{"scenario": "Billing question"}, {"scenario": "Other"}]);
    let inputs = json!({"conditionAgentModel": "chatOpenAI", "conditionAgentScenarios": scenarios});
    let flow = Flow::with_state(&[]).node("pick", "conditionAgentAgentflow", inputs).node(
        "ask",
        "humanInputAgentflow",
        json!({}),
    );
    let flow = flow.reply("other", "other").reply("yes", "paid").reply("no", "{{ ask }}");
    let flow = flow.edges("start > pick:0 > ask:0 > yes, pick:1 > other, ask:1 > no");
    let output = |choice, answer| flow.run("", json!({"pick": [choice], "ask": [answer]}))["output"].clone();
    assert_eq!(output(json!({"content": "billing"}), json!({"type": "proceed"})), "paid");
    assert_eq!(output(json!({"output": "Billing question"}), json!("reject: too much")), "too much");
    assert_eq!(output(json!({"content": "```json\n{\"output\": \"weather\"}\n```"}), json!("")), "other");
    assert_eq!(flow.run("", json!({"pick": ["billing"]}))["status"], "paused");
}

#[test]
fn a_value_stays_a_value_in_a_url_and_in_json() {
    let inputs = json!({
        "method": "POST", "url": "https://example.com/find/{{ question }}", "queryParams": rows(&[("q", "{{ question }}")]),
        "bodyType": "json", "body": r#"{"text": "{{ question }}"}"#,
    });
    let flow = Flow::with_state(&[])
        .node("get", "httpAgentflow", inputs)
        .reply("out", "{{ get.output.http.data.n }}");
    let run = flow.edges("start > get > out").run("a/b?\"", json!({"get": [{"http": {"data": {"n": 7}}}]}));
    assert_eq!(run["calls"][0]["args"]["url"], "https://example.com/find/a%2Fb%3F%22?q=a%2Fb%3F%22");
    assert_eq!(
        (&run["calls"][0]["args"]["body"], &run["output"]),
        (&json!(r#"{"text": "a/b?\""}"#), &json!("7"))
    );
}

#[test]
fn a_function_runs_in_the_sandbox_and_may_write_the_state() {
    let code = "$flow.state.seen = $input; // note\nreturn {n: Number($flow.state.n) + 1} // last";
    let inputs = json!({"customFunctionJavascriptFunction": code, "customFunctionUpdateState": rows(&[("n", "{{ output.n }}")])});
    let run = Flow::with_state(&[("n", "1")])
        .node("code", "customFunctionAgentflow", inputs)
        .edges("start > code")
        .run("hi", json!({}));
    assert_eq!(
        (&run["state"], &run["output"]),
        (&json!({"n": 2, "seen": "hi"}), &json!("{\n  \"n\": 2\n}")),
        "{run}"
    );
}

#[test]
fn the_start_state_may_be_json_in_a_string() {
    let flow =
        Flow::with_state(&[]).set("data/inputs/startState", json!(rows(&[("topic", "tea")]).to_string()));
    assert_eq!(
        flow.reply("out", "{{ $flow.state.topic }}").edges("start > out").run("", json!({}))["output"],
        "tea"
    );
}
