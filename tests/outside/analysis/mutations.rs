//! Plants each of four faults in the public workflows, where it fits, and counts how
//! many are found. A fault is planted by reading the file alone, never by asking `wfc`.
//! `spec/proofs.md` gives these figures.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wfc::check::Options;
use wfc::diagnostic::{Rule, Severity};
use wfc::source::Source;

use crate::corpus::shared;
use crate::support::{files_in, in_checkout, read};

/// Of one fault in one file, so that large files do not outweigh the rest.
const MOST_PER_FILE: usize = 2;

/// Takes the file and one of its nodes. Gives `None` where the fault does not fit.
type Plant = fn(&mut Value, usize) -> Option<()>;

/// What a fault is called, and the rules under which it counts as found.
type Fault = (&'static str, &'static [Rule]);

const DEAD_ROUTE: Fault = ("a route that cannot be taken", &[Rule::UnreachableRoute]);
const NO_GUARD: Fault =
    ("a loop that has lost its guard", &[Rule::EndlessLoop, Rule::UnguardedLoop, Rule::UnreachableRoute]);
const UNMAPPED: Fault = ("a required parameter with no value", &[Rule::UnmappedParameter]);
const LEAK: Fault = ("an item read after its loop", &[Rule::ScopeLeak]);

const MUTATIONS: [(Fault, &str, Plant); 11] = [
    (DEAD_ROUTE, "elitea", |file, node| {
        let condition = &mut file["nodes"][node]["condition"];
        let (before, rest) = condition.as_str()?.split_once("{% if ")?;
        let (test, rest) = rest.split_once("%}")?;
        let (name, rest) = rest.split_once("{%")?;
        *condition = json!(format!("{before}{{% if {test}%}}{name}{{% elif {test}%}}{name}{{%{rest}"));
        Some(())
    }),
    (DEAD_ROUTE, "elitea", |file, node| {
        let condition = &mut file["nodes"][node]["condition"];
        let (before, rest) = condition.as_str()?.split_once("{% if ")?;
        let (test, rest) = rest.split_once("%}")?;
        *condition = json!(format!("{before}{{% if ({test}) and not ({test}) %}}{rest}"));
        Some(())
    }),
    (DEAD_ROUTE, "dify", |file, node| {
        let graph = &mut file["workflow"]["graph"];
        let mut copy = graph["nodes"][node]["data"].get("cases")?.get(0)?.clone();
        let is_its_edge = |edge: &&Value| {
            edge["source"] == graph["nodes"][node]["id"] && edge["sourceHandle"] == copy["case_id"]
        };
        let mut edge = graph["edges"].as_array()?.iter().find(is_its_edge)?.clone();
        (copy["case_id"], edge["sourceHandle"], edge["id"]) =
            (json!("planted"), json!("planted"), json!("planted"));
        graph["nodes"][node]["data"]["cases"].as_array_mut()?.push(copy);
        graph["edges"].as_array_mut().map(|edges| edges.push(edge))
    }),
    (DEAD_ROUTE, "flowise", |file, node| {
        let rows = file["nodes"][node]["data"]["inputs"].get_mut("conditions")?.as_array_mut()?;
        *rows.get_mut(1)? = rows.first()?.clone();
        Some(())
    }),
    (NO_GUARD, "elitea", |file, node| {
        let code = file["nodes"][node].get_mut("code")?.get_mut("value")?;
        *code =
            json!(code.as_str().filter(|code| code.contains("_index + 1"))?.replace("_index + 1", "_index"));
        Some(())
    }),
    (NO_GUARD, "elitea", |file, node| {
        let code = file["nodes"][node].get_mut("code")?.get_mut("value")?;
        let is_flag = |code: &&str| code.contains("has_more = True") && code.contains("has_more = False");
        *code = json!(code.as_str().filter(is_flag)?.replace("has_more = False", "has_more = True"));
        Some(())
    }),
    // A model is asked again until it gives an answer.
    (NO_GUARD, "elitea", |file, node| {
        let model = &mut file["nodes"][node];
        let answer = model.get("output")?.get(0).filter(|name| *name != "messages")?.as_str()?.to_owned();
        let (id, next) = (
            model["id"].as_str()?.to_owned(),
            model.get("transition").filter(|_| model["type"] == "llm")?.as_str()?.to_owned(),
        );
        model["transition"] = json!("planted");
        let condition = format!("{{% if {answer} %}}{next}{{% else %}}{id}{{% endif %}}");
        let router = json!({"id": "planted", "type": "router", "input": [answer], "condition": condition, "routes": [next, id]});
        file.get("state")?.get(&answer)?;
        file["nodes"].as_array_mut().map(|nodes| nodes.push(router))
    }),
    (NO_GUARD, "dify", |file, node| {
        let nodes = file["workflow"]["graph"]["nodes"].as_array_mut()?;
        let tested = nodes[node]["data"].get("break_conditions")?.get(0)?["variable_selector"].clone();
        let items = nodes.iter_mut().filter_map(|node| node["data"].get_mut("items")?.as_array_mut());
        let writes = items.filter(|items| items.iter().any(|item| item["variable_selector"] == tested));
        (writes.map(|items| items.retain(|item| item["variable_selector"] != tested)).count() > 0)
            .then_some(())
    }),
    (UNMAPPED, "elitea", |file, node| {
        let node = &mut file["nodes"][node];
        let required = required_by_every_toolkit(node.get("tool").filter(|_| node["type"] == "toolkit")?)?;
        node.get_mut("input_mapping")?
            .as_object_mut()
            .filter(|mapping| mapping.len() > 1)?
            .shift_remove(&required)
            .map(drop)
    }),
    (UNMAPPED, "dify", |file, node| {
        let data = &mut file["workflow"]["graph"]["nodes"][node]["data"];
        let is_needed = |schema: &&Value| {
            schema["required"] == true && schema["form"] == "llm" && schema["default"].is_null()
        };
        let name = data.get("paramSchemas")?.as_array()?.iter().find(is_needed)?["name"].as_str()?.to_owned();
        data.get_mut("tool_parameters")?.as_object_mut()?.shift_remove(&name).map(drop)
    }),
    (LEAK, "dify", |file, node| {
        let graph = &mut file["workflow"]["graph"];
        let id = graph["nodes"][node]
            .get("id")
            .filter(|_| graph["nodes"][node]["data"]["type"] == "iteration")?
            .clone();
        let variables = json!([{"variable": "x", "value_selector": [id, "item"]}]);
        let data = json!({"type": "template-transform", "title": "planted", "template": "{{ x }}", "variables": variables});
        graph["nodes"].as_array_mut()?.push(json!({"id": "planted", "data": data}));
        graph["edges"]
            .as_array_mut()
            .map(|edges| edges.push(json!({"source": id, "sourceHandle": "source", "target": "planted"})))
    }),
];

fn required_by_every_toolkit(tool: &Value) -> Option<String> {
    static CATALOG: std::sync::LazyLock<Value> =
        std::sync::LazyLock::new(|| serde_json::from_str(&read(shared("oracle/tools.json"))).unwrap());
    let tools =
        CATALOG["toolkits"].as_object()?.values().filter_map(|toolkit| toolkit["tools"].as_array()).flatten();
    let required: Vec<_> = tools
        .filter(|each| each["name"] == *tool)
        .map(|each| each["inputSchema"]["required"].as_array())
        .collect::<Option<_>>()?;
    required
        .first()?
        .iter()
        .find(|name| required.iter().all(|names| names.contains(name)))?
        .as_str()
        .map(String::from)
}

/// The rule and message of each error and warning. JSON is YAML too, and has no scalars that YAML 1.1 reads otherwise.
fn faults(file: &Value) -> Vec<(Rule, String)> {
    let checked = wfc::check::check(&Source::new("planted", format!("{file:#}")), &Options::default());
    let findings = checked.into_iter().flat_map(|checked| checked.findings);
    findings
        .filter(|finding| finding.severity > Severity::Note)
        .map(|finding| (finding.rule, finding.message))
        .collect()
}

#[test]
fn planted_faults_are_found() {
    let (mut scores, mut missed) = (BTreeMap::<_, (usize, usize)>::new(), Vec::new());
    for folder in ["elitea", "dify", "flowise"] {
        for path in files_in(shared("corpus").join(folder)) {
            let Ok(file) = serde_yaml::from_str::<Value>(&read(&path)) else { continue };
            let nodes = file.pointer(if folder == "dify" { "/workflow/graph/nodes" } else { "/nodes" });
            let (nodes, before) = (
                nodes.and_then(Value::as_array).map_or(0, Vec::len),
                std::cell::LazyCell::new(|| faults(&file)),
            );
            for (number, ((fault, rules), _, plant)) in
                MUTATIONS.iter().enumerate().filter(|(_, (_, format, _))| *format == folder)
            {
                let planted = |node| {
                    Some(file.clone()).and_then(|mut copy| plant(&mut copy, node).map(|()| (node, copy)))
                };
                for (node, mutant) in (0..nodes).filter_map(planted).take(MOST_PER_FILE) {
                    let is_found = faults(&mutant)
                        .iter()
                        .any(|found| rules.contains(&found.0) && !before.contains(found));
                    let score = scores.entry(*fault).or_default();
                    *score = (score.0 + 1, score.1 + usize::from(is_found));
                    missed.extend(
                        (!is_found)
                            .then(|| format!("mutation {number} of node {node} in {}", path.display())),
                    );
                }
            }
        }
    }
    let all = scores.values().fold((0, 0), |sum, score| (sum.0 + score.0, sum.1 + score.1));
    let row = |(fault, (planted, found)): (&str, (usize, usize))| {
        format!("| {fault} | {planted} | {found} ({:.1}%) |", 100.0 * found as f64 / planted as f64)
    };
    let rows: Vec<_> = scores.into_iter().chain([("all", all)]).map(row).collect();
    let page = read(in_checkout("spec/proofs.md"));
    assert!(
        rows.iter().all(|row| page.contains(row)),
        "the rows should be\n{}\nmissed:\n{}",
        rows.join("\n"),
        missed.join("\n")
    );
}
