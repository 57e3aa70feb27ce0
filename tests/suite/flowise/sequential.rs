//! Sequential Agents. Each trap stands beside a near miss.

use serde_json::{Value, json};

use super::flow::{Flow, links};

const COUNT_UP: &str = "return {count: $flow.state.count + 1};";
const WHILE_FEW: &str = "const state = $flow.state;\nif (state.count < 5) { return 'More'; }\nreturn 'End';";

impl Flow {
    /// A Start, an End, and a state whose `count` starts at 0.
    fn sequential() -> Self {
        let code = "{count: {value: (x, y) => y ?? x, default: () => 0}, next: {value: null}}";
        let state = json!({"selectedStateTab_state": "stateMemoryCode", "stateMemoryCode": code});
        Self(json!({"nodes": [], "edges": []}))
            .node("start", "seqStart", json!({}))
            .node("state", "seqState", state)
            .node("end", "seqEnd", json!({}))
    }

    fn worker(self, id: &str) -> Self {
        self.node(id, "seqLLMNode", json!({"llmNodeName": id}))
    }

    fn updating(self, id: &str, code: &str) -> Self {
        let tab = format!("selectedUpdateStateMemoryTab_{id}");
        self.worker(id)
            .input(&tab, json!("updateStateMemoryCode"))
            .input("updateStateMemoryCode", json!(code))
    }

    fn choice(self, inputs: Value) -> Self {
        let options = ["More", "Other", "End"]
            .map(|label| json!({"id": format!("pick-output-{label}"), "label": label}));
        self.node("pick", "seqCondition", inputs).set("data/outputAnchors", json!([{"options": options}]))
    }

    fn function(self, code: &str) -> Self {
        self.choice(
            json!({"selectedConditionFunctionTab_pick": "conditionFunction", "conditionFunction": code}),
        )
    }

    fn table(self, rows: &[[&str; 4]]) -> Self {
        let row = |[variable, operation, value, output]: &[&str; 4]| json!({"variable": variable, "operation": operation, "value": value, "output": output});
        self.choice(json!({"conditionUI": rows.iter().map(row).collect::<Value>().to_string()}))
    }

    fn again(self, name: &str) -> Self {
        self.node("again", "seqLoop", json!({"loopToName": name}))
    }

    /// As `edges`, with the copy of each in its target's inputs.
    fn plugged(mut self, chains: &str) -> Self {
        for (source, _, target) in links(chains) {
            let node =
                self.0["nodes"].as_array_mut().unwrap().iter_mut().find(|node| node["id"] == target).unwrap();
            let inputs = node["data"]["inputs"].as_object_mut().unwrap();
            let sources = inputs.entry("sequentialNode").or_insert(json!([]));
            sources.as_array_mut().unwrap().push(json!(format!("{{{{{source}.data.instance}}}}")));
        }
        self.edges(chains)
    }

    fn looped(self) -> Self {
        self.again("Work").plugged("start > work > pick:More > again, pick:End > end")
    }
}

fn counted(update: &str, condition: &str) -> Flow {
    Flow::sequential().updating("work", update).function(condition).looped()
}

fn on_text() -> Flow {
    Flow::sequential().worker("work").table(&[["$work", "Contains", "more", "More"]])
}

#[test]
fn a_counter_in_a_condition_function_is_a_bound() {
    let flow = counted(COUNT_UP, WHILE_FEW);
    flow.finds(&[]);
    assert_eq!(flow.cost()["model_calls"]["max"], 5);
    let run = flow.run("go", json!({"work": [{"content": "text"}]}));
    assert_eq!(
        (&run["status"], &run["state"]["count"], &run["output"]),
        (&json!("done"), &json!(5), &json!("text"))
    );
}

#[test]
fn a_loop_needs_a_counter_that_moves() {
    counted("return {};", WHILE_FEW).finds(&["error endless-loop in again"]);
    on_text().looped().finds(&["warning unguarded-loop in again"]);
    let by_length = |limit| {
        Flow::sequential()
            .worker("work")
            .table(&[["$flow.state.messages.length", "Less Than", limit, "More"]])
            .looped()
    };
    by_length("6").finds(&[]);
    assert_eq!(by_length("6").cost()["model_calls"]["max"], 5);
    assert_eq!(by_length("25").run("go", json!({"work": [{"content": ""}]}))["status"], "done");
    assert_eq!(by_length("26").run("go", json!({"work": [{"content": ""}]}))["status"], "step-limit");
}

#[test]
fn a_loop_node_has_no_condition_of_its_own() {
    let flow = Flow::sequential()
        .updating("work", COUNT_UP)
        .function(WHILE_FEW)
        .again("work")
        .input("maxIterations", json!(3));
    flow.plugged("start > work > pick:More > again, pick:End > end")
        .finds(&["error platform-mismatch in again"]);
}

#[test]
fn some_graphs_do_not_compile() {
    let misnamed = Flow::sequential().updating("work", COUNT_UP).function(WHILE_FEW).again("wrok");
    misnamed
        .plugged("start > work > pick:More > again, pick:End > end")
        .fixes("error unknown-target in again");
    let two = |name| Flow::sequential().worker("a").worker("b").set("data/inputs/llmNodeName", json!(name));
    two("A").plugged("start > a > b > end").finds(&["error duplicate-id in b"]);
    two("count").plugged("start > a > b > end").finds(&["error duplicate-id in b"]);
    two("b").plugged("start > a > end, a > b").finds(&["error invalid-node in b"]);
    two("b").plugged("start > a, b > end").edges("a > b").finds(&["error invalid-node in b"]);
    two("b").plugged("start > a > b > end").finds(&[]);
}

#[test]
fn a_prompt_needs_a_value_for_each_variable() {
    let prompted = |prompt| {
        let flow = Flow::sequential().worker("a").input("systemMessagePrompt", json!(prompt));
        flow.input("promptValues", json!(r#"{"topic": "{{question}}"}"#)).plugged("start > a > end")
    };
    prompted("On {subject}").finds(&["error missing-input in a"]);
    prompted(r#"On {topic}, as {"a": 1}"#).finds(&[]);
}

#[test]
fn each_route_that_is_given_needs_an_edge() {
    counted(COUNT_UP, &WHILE_FEW.replace("'More'", "'more'")).fixes("error undeclared-route in pick");
    let sorted = |values| {
        let schema = json!([{"key": "next", "type": "Enum", "enumValues": values}]).to_string();
        let update = json!([{"key": "next", "value": "$flow.output.next"}]).to_string();
        let flow = Flow::sequential()
            .worker("work")
            .input("llmStructuredOutput", json!(schema))
            .input("updateStateMemoryUI", json!(update));
        let flow =
            flow.table(&[["$flow.state.next", "Is", "x", "More"], ["$flow.state.next", "Is", "y", "Other"]]);
        flow.worker("a").worker("b").plugged("start > work > pick:More > a > end, pick:Other > b > end")
    };
    sorted("x, y, FINISH").finds(&["error undeclared-route in pick"]);
    sorted("x, y").finds(&[]);
}

#[test]
fn exclusive_branches_never_join() {
    let branches = || on_text().worker("a").worker("b").plugged("start > work > pick:More > a, pick:End > b");
    branches().worker("sum").plugged("a > sum > end, b > sum").finds(&["error join-never-fires in sum"]);
    branches()
        .again("work")
        .plugged("a > again, b > again")
        .finds(&["warning unreachable-node in end", "error join-never-fires in again"]);
    Flow::sequential()
        .worker("a")
        .worker("b")
        .worker("sum")
        .plugged("start > a > sum > end, start > b > sum")
        .finds(&[]);
}

#[test]
fn a_route_keeps_one_target() {
    let flow = on_text().worker("a").worker("b").plugged("start > work > pick:End > end, a > end, b > end");
    flow.clone().plugged("pick:More > a, pick:More > b").finds(&["warning unreachable-route in a"]);
    flow.plugged("pick:More > a > b").finds(&[]);
}

#[test]
fn only_declared_keys_are_kept() {
    let writing = |code| Flow::sequential().updating("a", code).plugged("start > a > end");
    writing("return {cuont: 1};").fixes("warning lost-output in a");
    writing("return {count: $flow.state.cuont + 1};").fixes("error undefined-variable in a");
    writing(COUNT_UP).finds(&[]);
}

#[test]
fn a_table_takes_zero_for_empty() {
    let tested = |flow: Flow| flow.table(&[["$flow.state.count", "Less Than", "3", "More"]]);
    let unwritten = tested(Flow::sequential().worker("work")).updating("a", COUNT_UP);
    unwritten
        .plugged("start > work > pick:More > a > end, pick:End > end")
        .finds(&["warning surprising-value in pick"]);
    tested(Flow::sequential().updating("work", COUNT_UP)).looped().finds(&[]);
}

#[test]
fn a_reply_of_plain_text_is_the_content_of_the_output() {
    let flow = Flow::sequential()
        .updating("work", "return {next: $flow.output.content};")
        .plugged("start > work > end");
    assert_eq!(flow.run("", json!({"work": ["no"]}))["state"]["next"], "no");
}
