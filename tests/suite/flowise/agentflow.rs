//! Agentflow V2: edges, joins, loops and nodes. Each trap stands beside a near miss.

use serde_json::json;

use super::flow::Flow;

fn flow() -> Flow {
    Flow::with_state(&[])
}

fn asked(flow: Flow, id: &str, word: &str) -> Flow {
    flow.condition(id, &[["string", "{{ question }}", "contains", word]])
}

fn pick_of_two() -> Flow {
    asked(flow(), "pick", "x").llm("a", "").llm("b", "")
}

fn person(flow: Flow) -> Flow {
    flow.node("ask", "humanInputAgentflow", json!({"humanInputDescriptionType": "fixed"}))
}

/// A draft that goes round until it says "done".
fn refine(target: &str, cap: serde_json::Value) -> Flow {
    let drafted = flow().llm("draft", "").condition("good", &[["string", "{{ draft }}", "contains", "done"]]);
    drafted
        .reply("out", "ok")
        .back("again", target, cap)
        .edges("start > draft > good:0 > out, good:1 > again")
}

#[test]
fn two_outputs_into_one_node_skip_it() {
    asked(flow(), "pick", "x")
        .llm("a", "")
        .edges("start > pick:0 > a, pick:1 > a")
        .finds(&["error join-never-fires in a"]);
    pick_of_two().llm("c", "").edges("start > pick:0 > a > c, pick:1 > b > c").finds(&[]);
}

#[test]
fn a_second_edge_of_an_output_always_runs() {
    let flow = pick_of_two().llm("c", "");
    flow.clone()
        .edges("start > pick:0 > a, pick:0 > c, pick:1 > b")
        .finds(&["warning unconditional-route in pick"]);
    flow.edges("start > pick:0 > a > c, pick:1 > b").finds(&[]);
}

#[test]
fn an_edge_on_a_stale_handle_always_runs() {
    let flow = person(flow()).llm("a", "").llm("b", "");
    flow.clone().edges("start > ask:proceed > a, ask:1 > b").fixes("warning unconditional-route in ask");
    flow.clone().edges("start > ask:0 > a, ask:2 > b").finds(&["warning unconditional-route in ask"]);
    flow.edges("start > ask:0 > a, ask:1 > b").finds(&[]);
}

#[test]
fn branches_of_two_decisions_never_join() {
    let flow = asked(pick_of_two(), "other", "y").llm("c", "").llm("sum", "");
    let chain = "start > pick:0 > a, pick:1 > other:0 > b > sum, other:1 > c > sum";
    flow.clone().edges(chain).edges("a > sum").finds(&["error join-never-fires in sum"]);
    flow.edges(chain).finds(&[]);
}

#[test]
fn branches_of_parallel_decisions_do_join() {
    let flow = asked(pick_of_two(), "other", "y").llm("c", "").llm("d", "").llm("sum", "");
    flow.edges("start > pick:0 > a > sum, pick:1 > b > sum, start > other:0 > c > sum, other:1 > d > sum")
        .finds(&[]);
}

#[test]
fn a_join_below_a_decision_runs_once_per_branch() {
    let diamond = "a > c > sum, a > d > sum";
    let below =
        pick_of_two().llm("c", "").llm("d", "").llm("sum", "").edges("start > pick:0 > a, pick:1 > b");
    below.edges(diamond).finds(&["warning parallel-conflict in sum"]);
    flow().llm("a", "").llm("c", "").llm("d", "").llm("sum", "").edges("start > a").edges(diamond).finds(&[]);
}

#[test]
fn else_needs_an_edge_unless_the_rows_cover_an_enum() {
    let sorted = |values: &str| {
        let typed = flow()
            .llm("sort", "")
            .input("llmStructuredOutput", json!([{"key": "kind", "type": "enum", "enumValues": values}]));
        let rows = ["bug", "idea"].map(|kind| ["string", "{{ sort.output.kind }}", "equal", kind]);
        typed
            .condition("pick", &rows)
            .llm("a", "")
            .llm("b", "")
            .edges("start > sort > pick:0 > a, pick:1 > b")
    };
    sorted("bug, idea, other").finds(&["note unwired-route in pick"]);
    sorted("bug, idea").finds(&[]);
    sorted("bug, Idea").finds(&["note unwired-route in pick", "warning unreachable-route in pick"]);
}

#[test]
fn a_plain_back_edge_makes_its_head_wait() {
    let drawn = flow()
        .llm("draft", "")
        .condition("good", &[["string", "{{ draft }}", "contains", "done"]])
        .reply("out", "ok");
    drawn.edges("start > draft > good:0 > out, good:1 > draft").finds(&["error join-never-fires in draft"]);
    refine("draft", json!(3)).finds(&[]);
}

#[test]
fn a_stray_chain_is_a_second_start() {
    let flow = flow().llm("a", "").edges("start > a");
    flow.clone().llm("b", "").llm("c", "").edges("b > c").finds(&["error unreachable-node in b"]);
    flow.node("memo", "stickyNoteAgentflow", json!({"note": "{{ x }}"})).finds(&[]);
}

#[test]
fn an_edge_or_a_jump_needs_its_node() {
    refine("drafd", json!(3)).fixes("error unknown-target in again");
    flow().llm("answer", "").edges("start > answr").fixes("error unknown-target in start");
    flow().llm("a", "").llm("a", "").edges("start > a").finds(&["error duplicate-id in a"]);
}

#[test]
fn a_loop_with_no_exit_always_ends_in_its_fallback() {
    let flow = flow().llm("a", "").back("again", "a", json!(3)).edges("start > a > again");
    flow.finds(&["note lost-output in again"]);
    flow.input("fallbackMessage", json!("{{ a }}")).finds(&[]);
}

#[test]
fn odd_caps_mean_other_numbers() {
    for (cap, rounds) in [(json!(1), 1), (json!(0), 5), (json!("0"), 10), (json!("many"), 10)] {
        refine("draft", cap.clone()).fixes("warning surprising-value in again");
        assert_eq!(refine("draft", cap).cost()["model_calls"]["max"], rounds);
    }
    refine("draft", json!("4")).finds(&[]);
    assert_eq!(refine("draft", json!("4")).cost()["loops"][0]["rounds"]["max"], 4);
}

#[test]
fn a_person_in_each_round_resets_the_cap() {
    let flow = person(flow()).llm("a", "").reply("out", "ok").back("again", "a", json!(3));
    let gated = flow.clone().edges("start > a > ask:0 > out, ask:1 > again");
    gated.finds(&["note ignored-key in again"]);
    assert_eq!(gated.cost()["loops"][0]["verdict"], "person");
    flow.input("fallbackMessage", json!("x")).edges("start > ask:0 > a > again, ask:1 > out").finds(&[]);
}

#[test]
fn an_inner_loop_is_never_reset() {
    let test = |flow: Flow, id| flow.condition(id, &[["string", "{{ b }}", "contains", id]]);
    let nested = |outer_target| {
        let flow = test(test(flow().llm("a", "").llm("b", ""), "fine"), "done").reply("out", "ok");
        let flow = flow.back("inner", "b", json!(3)).back("outer", outer_target, json!(3));
        flow.edges("start > a > b > fine:0 > done:0 > out, fine:1 > inner, done:1 > outer")
    };
    nested("a").finds(&["note surprising-value in inner"]);
    nested("b").finds(&[]);
    assert_eq!(nested("a").cost()["model_calls"]["max"], 3 + 5);
}

#[test]
fn a_long_loop_passes_the_step_limit() {
    let findings = |cap: u32| {
        super::verdict::summaries(
            &crate::support::check("f.json", &refine("draft", json!(cap)).text(), &Default::default()).1,
        )
    };
    assert!(findings(400).concat().starts_with("warning step-limit"), "{:?}", findings(400));
    assert_eq!(findings(300), [""; 0]);
}

#[test]
fn going_back_to_the_start_resets_the_state() {
    let looped = |flow: Flow| {
        let flow = flow.llm("a", "{{ $flow.state.notes }}").writes(&[("notes", "{{ output }}")]).back(
            "again",
            "start",
            json!(3),
        );
        flow.input("fallbackMessage", json!("x")).edges("start > a > again")
    };
    looped(Flow::with_state(&[("notes", "")])).finds(&["warning lost-output in again"]);
    looped(Flow::with_state(&[("notes", "")]).input("startPersistState", json!(true))).finds(&[]);
}

#[test]
fn a_pause_forgets_queued_work() {
    let flow = person(flow()).llm("a", "").llm("yes", "").llm("no", "").edges("ask:0 > yes, ask:1 > no");
    flow.clone().edges("start > ask, start > a").finds(&["warning parallel-conflict in ask"]);
    flow.edges("start > a, start > ask").finds(&[]);
}

#[test]
fn some_rows_never_hold() {
    let tested = |row| {
        let flow =
            flow().llm("judge", "").input("llmStructuredOutput", json!([{"key": "ok", "type": "boolean"}]));
        let flow =
            flow.writes(&[("ok", "{{ output.ok }}")]).condition("pick", &[row]).llm("a", "").llm("b", "");
        flow.edges("start > judge > pick:0 > a, pick:1 > b")
    };
    tested(["number", "{{ question }}", "isEmpty", ""]).finds(&["warning unreachable-route in pick"]);
    tested(["string", "{{ question }}", "isEmpty", ""]).finds(&[]);
    tested(["boolean", "{{ $flow.state.ok }}", "equal", "true"])
        .finds(&["warning unreachable-route in pick"]);
    tested(["boolean", "{{ judge.output.ok }}", "equal", "true"]).finds(&[]);
    tested(["string", "{{ judge.output.ok }}", "equal", "true"]).finds(&["error type-mismatch in pick"]);
    tested(["string", "{{ $flow.state.ok }}", "equals", "true"]).fixes("error invalid-node in pick");
}

#[test]
fn an_exit_on_state_that_nothing_writes_is_dead() {
    let looped = |key, row, routes| {
        let flow = Flow::with_state(&[("status", "0"), ("other", "")])
            .llm("work", "")
            .writes(&[(key, "{{ output }}")]);
        flow.condition("good", &[row])
            .reply("out", "ok")
            .back("again", "work", json!(3))
            .edges("start > work > good")
            .edges(routes)
    };
    let is_done = ["string", "{{ $flow.state.status }}", "equal", "done"];
    looped("other", is_done, "good:0 > out, good:1 > again").finds(&["warning unreachable-route in good"]);
    looped("status", is_done, "good:0 > out, good:1 > again").finds(&[]);
    let has_room = ["number", "{{ $flow.state.status }}", "smaller", "3"];
    looped("other", has_room, "good:0 > again, good:1 > out").finds(&["warning unreachable-route in good"]);
    looped("other", has_room, "good:0 > out, good:1 > again").finds(&["warning unreachable-route in good"]);
}

#[test]
fn the_start_state_is_a_default_that_the_api_may_override() {
    let flow = Flow::with_state(&[("mode", "brief")])
        .condition("pick", &[["string", "{{ $flow.state.mode }}", "equal", "full"]]);
    let flow = flow.reply("a", "all").reply("b", "some").edges("start > pick:0 > a, pick:1 > b");
    flow.finds(&["note unreachable-route in pick"]);
    assert_eq!(flow.run("", json!({}))["output"], "some");
    let input = json!({"startState.mode": "full"}).to_string();
    assert_eq!(flow.wfc("run", json!({}), &["--input", &input])["output"], "all");
}

#[test]
fn an_iteration_needs_a_list_and_a_body_of_its_own() {
    let each = || flow().each("each", "[1, 2]").edges("start > each");
    each().finds(&["warning invalid-node in each"]);
    let body = || each().llm("a", "").inside("each");
    body().llm("b", "").edges("a > b").finds(&["error scope-leak in b"]);
    body().edges("each > a").finds(&["error scope-leak in a"]);
    body().llm("b", "").edges("each > b").finds(&[]);
    each().llm("a", "").set("parentNode", json!("each")).fixes("error unreachable-node in a");
    flow()
        .each("each", "one, two")
        .llm("a", "")
        .inside("each")
        .edges("start > each")
        .finds(&["error type-mismatch in each"]);
    assert_eq!(body().cost()["model_calls"]["max"], 2);
}

#[test]
fn tool_arguments_are_held_against_the_catalog() {
    let tool = || {
        flow()
            .node("send", "toolAgentflow", json!({"toolAgentflowSelectedTool": "post"}))
            .edges("start > send")
    };
    let given = |pairs: &[(&str, &str)]| {
        let rows = pairs.iter().map(|(name, value)| json!({"inputArgName": name, "inputArgValue": value}));
        tool().input("toolInputArgs", rows.collect())
    };
    tool().set("data/inputs/toolAgentflowSelectedTool", json!("clock")).fixes("error invalid-node in send");
    given(&[]).finds(&["error unmapped-parameter in send"]);
    given(&[("text", "")]).finds(&["error unmapped-parameter in send"]);
    given(&[("txet", "hi")]).fixes("error unmapped-parameter in send");
    given(&[("text", "hi"), ("limit", "<p>5</p>")]).finds(&["warning type-mismatch in send"]);
    given(&[("text", "{{ question }}"), ("limit", "")]).finds(&[]);
}

#[test]
fn misspelt_keys_and_kinds() {
    let after_start = |kind, inputs| flow().node("a", kind, inputs).edges("start > a");
    after_start("directReplyAgentflow", json!({"message": "hi"})).fixes("warning ignored-key in a");
    after_start("llmAgentflow", json!({"model": "chatOpenAI"})).fixes("error ignored-key in a");
    after_start("llmAgentflow", json!({})).finds(&["error invalid-node in a"]);
    after_start("httpAgentflow", json!({"url": ""})).finds(&["note invalid-node in a"]);
    after_start("directReplyAgentflow", json!({"undefined": "", "laterOption": true})).finds(&[]);
    after_start("directReplyAgentFlow", json!({})).fixes("error invalid-node in a");
    after_start("endAgentflow", json!({})).finds(&["error invalid-node in a"]);
    after_start("discordAgentflow", json!({})).finds(&["note unknown-node-type in a"]);
}

#[test]
fn an_agent_with_tools_has_no_bound() {
    let agent = || flow().node("a", "agentAgentflow", json!({"agentModel": "chatOpenAI"})).edges("start > a");
    assert_eq!(agent().cost()["model_calls"]["max"], 1);
    let with_tools = agent().input("agentTools", json!([{"agentSelectedTool": "calculator"}]));
    assert_eq!(with_tools.cost()["model_calls"]["formula"], "unbounded");
}

#[test]
fn a_tool_that_runs_another_flow_has_no_bound() {
    let calls = |tool| {
        let inputs = json!({"toolAgentflowSelectedTool": tool, "toolInputArgs": []});
        flow().node("a", "toolAgentflow", inputs).edges("start > a").cost()["model_calls"]["formula"].clone()
    };
    assert_eq!([calls("calculator"), calls("agentAsTool")], ["0", "unbounded"]);
}
