//! Random apps with forks, joins, branches, iterations and loops, whose few inputs decide every route.

use fastrand::Rng;
use serde_json::{Value as Json, json};

pub const CHOICES: [&str; 3] = ["a", "ab", "c"];

/// Each end node gives one template's output under its own id. With `may_race`, that template is
/// any; otherwise it is one that the end node waits for.
pub fn app(seed: u64, may_race: bool) -> String {
    let mut app = App { random: Rng::with_seed(seed), may_race, nodes: Vec::new(), edges: Vec::new() };
    let fields = json!([
        {"variable": "pick", "label": "", "type": "select", "required": true, "options": CHOICES},
        {"variable": "n", "label": "", "type": "number", "required": true},
    ]);
    let start = app.add(None, json!({"type": "start", "variables": fields}));
    let list =
        json!([{"label": "all", "var_type": "array[number]", "value_type": "constant", "value": "[1, 2]"}]);
    let list =
        app.container(None, "loop", json!({"loop_count": 1, "break_conditions": [], "loop_variables": list}));
    app.edges.push(json!({"source": start, "target": list}));
    app.fill(None, list, 12);
    let graph = json!({"nodes": app.nodes, "edges": app.edges});
    json!({"kind": "app", "app": {"mode": "workflow"}, "workflow": {"graph": graph}}).to_string()
}

struct App {
    random: Rng,
    may_race: bool,
    nodes: Vec<Json>,
    edges: Vec<Json>,
}

/// A way out of a node, with the templates that are over by then.
#[derive(Clone)]
struct Way {
    node: String,
    handle: &'static str,
    templates: Vec<String>,
}

impl App {
    fn add(&mut self, parent: Option<&str>, data: Json) -> String {
        let id = format!("n{}", self.nodes.len());
        self.nodes.push(json!({"id": id, "parentId": parent, "data": data}));
        id
    }

    fn container(&mut self, parent: Option<&str>, kind: &str, mut data: Json) -> String {
        data["type"] = kind.into();
        data["logical_operator"] = "and".into();
        data["start_node_id"] = format!("n{}", self.nodes.len() + 1).into();
        let id = self.add(parent, data);
        self.add(Some(&id), json!({"type": format!("{kind}-start")}));
        id
    }

    /// Adds nodes behind `first`.
    fn fill(&mut self, parent: Option<&str>, first: String, count: usize) {
        let mut ways = vec![Way { node: first, handle: "source", templates: Vec::new() }];
        let mut templates = Vec::new();
        for _ in 0..count {
            let recent = &ways[ways.len().saturating_sub(5)..];
            let arrivals = self.random.usize(1..=2);
            let from: Vec<_> = self.random.choose_multiple(recent.iter().cloned(), arrivals);
            let mut over: Vec<_> = from.iter().flat_map(|way| way.templates.clone()).collect();
            let readable = self.random.choice(if self.may_race { &templates } else { &over }).cloned();
            let (node, handles): (_, &[_]) = match (self.random.usize(..10), readable) {
                (0..3, _) => (self.branch(parent), &["true", "second", "false"]),
                (3..6, Some(read)) if parent.is_none() => {
                    let output = json!({"variable": format!("n{}", self.nodes.len()), "value_selector": [read, "output"]});
                    (self.add(None, json!({"type": "end", "outputs": [output]})), &[])
                }
                (6, _) if count > 2 => (self.body(parent, count / 3), &["source"]),
                _ => {
                    let node = self
                        .add(parent, json!({"type": "template-transform", "template": "x", "variables": []}));
                    over.push(node.clone());
                    templates.push(node.clone());
                    (node, &["source"])
                }
            };
            self.edges.extend(
                from.iter()
                    .map(|way| json!({"source": way.node, "sourceHandle": way.handle, "target": node})),
            );
            ways.extend(handles.iter().map(|&handle| Way {
                node: node.clone(),
                handle,
                templates: over.clone(),
            }));
        }
    }

    fn condition(&mut self) -> Json {
        let (input, operators, value) = match self.random.bool() {
            true => ("pick", ["is", "is not", "contains"], CHOICES[self.random.usize(..3)].into()),
            false => ("n", [">", "=", "≤"], self.random.u8(1..4).to_string()),
        };
        json!({"variable_selector": ["n0", input], "comparison_operator": operators[self.random.usize(..3)], "value": value})
    }

    fn branch(&mut self, parent: Option<&str>) -> String {
        let cases = ["true", "second"].map(|id| {
            let conditions: Vec<_> = (0..self.random.usize(1..=2)).map(|_| self.condition()).collect();
            json!({"case_id": id, "logical_operator": self.random.choice(["and", "or"]), "conditions": conditions})
        });
        self.add(parent, json!({"type": "if-else", "cases": cases}))
    }

    fn body(&mut self, parent: Option<&str>, count: usize) -> String {
        let place = self.nodes.len();
        let id = if self.random.bool() {
            let data = json!({"iterator_selector": ["n1", "all"], "output_selector": ["n0", "n"], "is_parallel": self.random.bool()});
            self.container(parent, "iteration", data)
        } else {
            let data = json!({"loop_count": self.random.u8(1..4), "break_conditions": [self.condition()]});
            self.container(parent, "loop", data)
        };
        self.fill(Some(&id), format!("n{}", place + 1), count);
        id
    }
}
