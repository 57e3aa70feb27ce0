//! Writes small exports the way Flowise's editor saves them.

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Flow(pub Value);

/// The inputs that stock nodes do not resolve.
const LITERAL: [&str; 3] = ["startState", "customFunctionJavascriptFunction", "loopBackToNode"];

impl Flow {
    /// An Agentflow whose Start declares this state.
    pub fn with_state(state: &[(&str, &str)]) -> Self {
        let inputs = json!({"startInputType": "chatInput", "startState": rows(state)});
        Self(json!({"nodes": [], "edges": []})).node("start", "startAgentflow", inputs)
    }

    /// Its title is its id in upper case.
    pub fn node(mut self, id: &str, kind: &str, inputs: Value) -> Self {
        let param =
            |name: &String| json!({"name": name, "acceptVariable": !LITERAL.contains(&name.as_str())});
        let params: Vec<_> = inputs.as_object().unwrap().keys().map(param).collect();
        let data = json!({"id": id, "name": kind, "label": id.to_uppercase(), "inputParams": params, "inputs": inputs});
        self.0["nodes"].as_array_mut().unwrap().push(json!({"id": id, "data": data}));
        self
    }

    /// Sets the value at a path such as `data/inputs/url` in the node that was added last.
    pub fn set(mut self, path: &str, value: Value) -> Self {
        let node = self.0["nodes"].as_array_mut().unwrap().last_mut().unwrap();
        *path.split('/').fold(node, |inner, key| &mut inner[key]) = value;
        self
    }

    /// Gives the last node one more input, which accepts variables.
    pub fn input(mut self, key: &str, value: Value) -> Self {
        let node = self.0["nodes"].as_array_mut().unwrap().last_mut().unwrap();
        node["data"]["inputParams"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": key, "acceptVariable": true}));
        self.set(&format!("data/inputs/{key}"), value)
    }

    pub fn reply(self, id: &str, message: &str) -> Self {
        self.node(id, "directReplyAgentflow", json!({"directReplyMessage": message}))
    }

    /// Each row is a type, a value, an operation and a value.
    pub fn condition(self, id: &str, tests: &[[&str; 4]]) -> Self {
        let row = |[ty, left, operation, right]: &[&str; 4]| {
            let right = if *ty == "boolean" { json!(*right == "true") } else { json!(right) };
            json!({"type": ty, "value1": left, "operation": operation, "value2": right})
        };
        self.node(id, "conditionAgentflow", json!({"conditions": tests.iter().map(row).collect::<Vec<_>>()}))
    }

    pub fn back(self, id: &str, target: &str, cap: Value) -> Self {
        let target = format!("{target}-{}", target.to_uppercase());
        self.node(id, "loopAgentflow", json!({"loopBackToNode": target, "maxLoopCount": cap}))
    }

    pub fn each(self, id: &str, list: &str) -> Self {
        self.node(id, "iterationAgentflow", json!({"iterationInput": list}))
    }

    /// Puts the last node into an Iteration.
    pub fn inside(self, iteration: &str) -> Self {
        self.set("parentNode", json!(iteration)).set("extent", json!("parent"))
    }

    /// Chains such as `start > pick:0 > a, pick:1 > b`, where `:` names an output.
    pub fn edges(mut self, chains: &str) -> Self {
        for (source, output, target) in links(chains) {
            let handle = format!("{source}-output-{output}");
            let edge =
                json!({"source": source, "sourceHandle": handle, "target": target, "targetHandle": target});
            self.0["edges"].as_array_mut().unwrap().push(edge);
        }
        self
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(&self.0).unwrap()
    }
}

/// Each source, output and target in the text that [`Flow::edges`] takes.
pub fn links(chains: &str) -> Vec<(&str, &str, &str)> {
    let mut links = Vec::new();
    for chain in chains.split(',') {
        let ends: Vec<_> =
            chain.split('>').map(|end| end.trim().split_once(':').unwrap_or((end.trim(), "next"))).collect();
        links.extend(ends.windows(2).map(|pair| (pair[0].0, pair[0].1, pair[1].0)));
    }
    links
}

pub fn rows(pairs: &[(&str, &str)]) -> Value {
    pairs.iter().map(|(key, value)| json!({"key": key, "value": value})).collect()
}
