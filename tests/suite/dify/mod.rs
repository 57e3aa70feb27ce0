//! Dify.

mod calls;
mod editor;
mod findings;
mod generator;
mod soundness;

/// A workflow app whose start node has the text input `q`, and whose nodes follow it in a row.
fn in_a_row(settings: &str, nodes: &[(&str, &str)]) -> String {
    let start = ("start", "type: start, variables: [{variable: q, type: paragraph, required: true}]");
    let all: Vec<_> = [start].iter().chain(nodes).copied().collect();
    let nodes: String =
        all.iter().map(|(id, data)| format!("    - {{id: {id}, data: {{{data}}}}}\n")).collect();
    let edges: String = all
        .windows(2)
        .map(|pair| format!("    - {{source: {}, target: {}}}\n", pair[0].0, pair[1].0))
        .collect();
    format!(
        "app: {{mode: workflow}}\nworkflow:\n  {settings}\n  graph:\n    nodes:\n{nodes}    edges:\n{edges}"
    )
}
