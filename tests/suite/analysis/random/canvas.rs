//! Random Dify apps: forks, joins, iterations and loops, whose branches race for one variable.

use fastrand::Rng;
use serde_json::{Value, json};

use super::chance::pick;

struct Writer<'a> {
    random: &'a mut Rng,
    nodes: Vec<Value>,
    edges: Vec<Value>,
}

pub fn app(random: &mut Rng) -> String {
    let start = json!({"id": "start", "data": {"type": "start", "variables": []}});
    let mut writer = Writer { random, nodes: vec![start], edges: Vec::new() };
    writer.body("start", None, 0);
    let variables = json!([{"name": "k", "value_type": "number", "value": 0}, {"name": "items", "value_type": "array[number]", "value": []}]);
    let workflow =
        json!({"conversation_variables": variables, "graph": {"nodes": writer.nodes, "edges": writer.edges}});
    json!({"kind": "app", "app": {"mode": "advanced-chat"}, "workflow": workflow}).to_string()
}

impl Writer<'_> {
    /// Each node follows one or two of those before it.
    fn body(&mut self, first: &str, parent: Option<&str>, depth: u32) {
        let mut handles = vec![(first.to_owned(), "source")];
        for _ in 0..self.random.u32(1..7 - 2 * depth) {
            let id = format!("n{}", self.nodes.len());
            let mut sources: Vec<_> = (0..self.random.u32(1..3))
                .map(|_| self.random.usize(handles.len().saturating_sub(3)..handles.len()))
                .collect();
            sources.dedup();
            for (source, handle) in sources.into_iter().map(|index| &handles[index]) {
                self.edges.push(json!({"source": source, "sourceHandle": handle, "target": id}));
            }
            let own = self.node(&id, parent, depth);
            handles.extend(own.iter().map(|&handle| (id.clone(), handle)));
        }
    }

    fn condition(&mut self) -> Value {
        let (operator, value) = (pick(self.random, &["<", "≥", "=", "≠"]), self.random.u32(..4).to_string());
        json!({"variable_selector": ["conversation", "k"], "comparison_operator": operator, "value": value})
    }

    /// Gives its handles.
    fn node(&mut self, id: &str, parent: Option<&str>, depth: u32) -> &'static [&'static str] {
        let first = format!("{id}start");
        let data = match self.random.u32(..if depth < 2 { 10 } else { 8 }) {
            0..3 => {
                json!({"type": "llm", "model": {"name": "m"}, "prompt_template": [{"role": "user", "text": "go"}]})
            }
            3..6 => {
                let (operation, value) =
                    (pick(self.random, &["set", "set", "+=", "-="]), self.random.u32(..3));
                let item = json!({"variable_selector": ["conversation", "k"], "operation": operation, "input_type": "constant", "value": value});
                json!({"type": "assigner", "version": "2", "items": [item]})
            }
            6 | 7 => {
                json!({"type": "if-else", "cases": [{"case_id": "true", "logical_operator": "and", "conditions": [self.condition()]}]})
            }
            8 => {
                json!({"type": "iteration", "start_node_id": first, "iterator_selector": ["conversation", "items"], "output_selector": [id, "item"]})
            }
            _ => {
                let (count, exit) = (self.random.u32(1..5), self.condition());
                json!({"type": "loop", "start_node_id": first, "loop_count": count, "logical_operator": "and", "break_conditions": [exit]})
            }
        };
        let kind = data["type"].as_str().unwrap().to_owned();
        self.nodes.push(json!({"id": id, "parentId": parent, "data": data}));
        if kind == "iteration" || kind == "loop" {
            self.nodes.push(json!({"id": first, "parentId": id, "data": {"type": format!("{kind}-start")}}));
            self.body(&first, Some(id), depth + 1);
        }
        if kind == "if-else" { &["true", "false"] } else { &["source"] }
    }
}
