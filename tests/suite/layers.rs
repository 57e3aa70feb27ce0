//! Imports run one way, and the core does no IO.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use regex::Regex;

use crate::support::{files_in, in_checkout, read};

/// A file of the library, without its unit tests.
struct Module {
    path: Vec<String>,
    text: String,
}

fn modules() -> Vec<Module> {
    let module = |file: std::path::PathBuf| {
        let name = file.strip_prefix(in_checkout("src")).unwrap().to_str()?.strip_suffix(".rs")?;
        let path = name.split(['/', '\\']).filter(|part| *part != "mod").map(String::from).collect();
        let text = read(&file).split("#[cfg(test)]").next()?.to_owned();
        (!matches!(name, "lib" | "main")).then_some(Module { path, text })
    };
    files_in(in_checkout("src")).into_iter().filter_map(module).collect()
}

/// The place in `lib.rs` of the module that a path starts with.
fn layer(path: &[String]) -> usize {
    read(in_checkout("src/lib.rs")).find(&format!("pub mod {};", path[0])).expect(&path[0])
}

impl Module {
    /// Each path that it names from `crate` or `super`, as a path from the crate's root.
    fn imports(&self, pattern: &Regex) -> Vec<Vec<String>> {
        let mut found = Vec::new();
        for named in pattern.captures_iter(&self.text) {
            let mut path = self.path.clone();
            for part in named[1].split_terminator("::") {
                match part {
                    "crate" => path.clear(),
                    "super" => _ = path.pop(),
                    name => path.push(name.into()),
                }
            }
            let ends = named[2].split(['{', ',', '}']).map(str::trim).filter(|end| !end.is_empty());
            found.extend(ends.map(|end| [&path[..], &[end.into()]].concat()));
        }
        found
    }
}

/// Each pair of siblings of which the first, or a part of it, imports from the second.
fn dependencies() -> BTreeSet<[Vec<String>; 2]> {
    let pattern = Regex::new(r"\b((?:crate|super)::(?:\w+::)*)(\w+|\{[^;]*\})").unwrap();
    let modules = modules();
    let mut pairs = BTreeSet::new();
    for module in &modules {
        for import in module.imports(&pattern) {
            let Some(fork) = module.path.iter().zip(&import).position(|(own, other)| own != other) else {
                continue;
            };
            if modules.iter().any(|each| each.path == import[..=fork]) {
                pairs.insert([module.path[..=fork].to_vec(), import[..=fork].to_vec()]);
            }
        }
    }
    pairs
}

#[test]
fn imports_run_one_way() {
    let pairs = dependencies();
    for [from, to] in pairs.iter().filter(|[from, _]| from.len() == 1) {
        assert!(layer(to) < layer(from), "`{}` uses `{}`", from[0], to[0]);
    }
    let names: IndexSet<_> = pairs.iter().flatten().collect();
    let number = |name| names.get_index_of(name).unwrap() as u32;
    let graph = DiGraph::<(), ()>::from_edges(pairs.iter().map(|[from, to]| (number(from), number(to))));
    let cycles: Vec<Vec<_>> = tarjan_scc(&graph)
        .into_iter()
        .filter(|members| members.len() > 1)
        .map(|members| members.iter().map(|member| names[member.index()].join("::")).collect())
        .collect();
    assert!(pairs.len() > 500 && cycles.is_empty(), "{cycles:?} among {} pairs", pairs.len());
}

#[test]
fn the_core_has_no_files_network_or_clock() {
    let last = layer(&["backend".into()]);
    for Module { path, text } in modules().into_iter().filter(|module| layer(&module.path) <= last) {
        for impure in
            ["std::fs", "std::net", "std::env", "std::process", "Instant", "SystemTime", "tokio", "println!"]
        {
            assert!(!text.contains(impure), "{} uses `{impure}`", path.join("::"));
        }
    }
}
