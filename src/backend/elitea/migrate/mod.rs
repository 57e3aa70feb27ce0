//! An ELITEA pipeline with its deprecated nodes replaced, and the forms that only its manual knows made real.

mod arguments;
mod chain;
mod iteration;
mod returns;
mod rewrite;

use rustc_hash::FxHashMap;

use super::names::Names;
use super::nodes::declaration;
use super::{Draft, yaml};
use crate::diagnostic::Finding;
use crate::frontend::elitea::clean;
use crate::frontend::elitea::wrapper::{self, Pipeline};
use crate::frontend::tree::Node;
use crate::ir::{Catalog, Record, Value, Workflow};
use crate::source::Source;
use chain::Chain;

/// The keys that the runtime reads.
const KEYS: [&str; 6] = ["name", "entry_point", "interrupt_before", "interrupt_after", "state", "nodes"];

struct Migration<'a> {
    pipeline: Pipeline<'a>,
    catalog: &'a Catalog,
    findings: &'a mut Vec<Finding>,
    names: Names,
    /// The variables that the new nodes need.
    state: Record,
    /// The last of the nodes that take each node's place.
    last_of: FxHashMap<String, Value>,
}

pub(super) fn draft(
    source: &Source,
    workflow: &Workflow,
    catalog: &Catalog,
    findings: &mut Vec<Finding>,
) -> Option<Draft> {
    let mut draft = None;
    wrapper::unwrap(source, &mut |pipeline| {
        if draft.is_none() {
            let migration = Migration {
                pipeline,
                catalog,
                findings,
                names: Names::default(),
                state: Record::default(),
                last_of: FxHashMap::default(),
            };
            draft = Some(migration.run(source, workflow));
        }
    });
    draft
}

impl<'a> Migration<'a> {
    fn run(mut self, source: &Source, workflow: &Workflow) -> Draft {
        let root = self.pipeline.root;
        let variables = workflow.variables.iter().map(|variable| &variable.name);
        workflow
            .sites
            .iter()
            .map(|site| &site.id)
            .chain(variables)
            .for_each(|name| self.names.reserve(&clean(name)));
        let replacements: Vec<_> = root.at("nodes").items().map(|node| self.replace(node)).collect();
        let has_new_steps = !self.last_of.is_empty();
        if has_new_steps && root.at("state").get("messages").is_none() {
            self.state.insert("messages".into(), declaration("list"));
        }
        let document = self.document(workflow, &replacements);
        let is_plain =
            self.pipeline.text.len() == source.text().len() && root.span() == self.pipeline.file.span();
        let in_place =
            is_plain.then(|| rewrite::in_place(source.text(), root, &document, &replacements)).flatten();
        let yaml = in_place.unwrap_or_else(|| yaml::document(&document));
        Draft { yaml, own_limit: workflow.habits.step_limit.filter(|_| !has_new_steps) }
    }

    /// The nodes that take the place of one, or none if it stays.
    fn replace(&mut self, node: Node<'a>) -> Option<Vec<Record>> {
        let mut fields = node.to_value().as_record()?.clone();
        let build = match node.at("type").str().unwrap_or("function") {
            "loop" => iteration::model_loop,
            "loop_from_tool" => iteration::tool_loop,
            "tool" => arguments::tool_node,
            "function" => {
                fields.insert("type".into(), "toolkit".into());
                if let Some(toolkit) = fields.shift_remove("toolkit") {
                    fields.entry("toolkit_name".into()).or_insert(toolkit);
                }
                return Some(vec![fields]);
            }
            "code" => {
                let program = returns::without_top_level_return(node.at("code"), self.findings)?;
                fields["code"] = super::nodes::mapped(node.at("code").at("type").text(), program);
                return Some(vec![fields]);
            }
            _ => return None,
        };
        let mut chain = Chain::new(self, node);
        build(&mut chain);
        let (nodes, last) = chain.finish();
        self.last_of.insert(clean(node.at("id").text()).into_owned(), last);
        Some(nodes)
    }

    fn document(&self, workflow: &Workflow, replacements: &[Option<Vec<Record>>]) -> Record {
        let root = self.pipeline.root;
        let mut document: Record =
            KEYS.iter().filter_map(|&key| Some((key.into(), root.get(key)?.to_value()))).collect();
        if !root.at("entry_point").is_truthy() {
            let first = first_site(workflow);
            document.shift_insert(0, "entry_point".into(), first.into());
        }
        if let Some(paused) = document.get_mut("interrupt_after") {
            let moved =
                |id: Node| self.last_of.get(&*clean(id.text())).cloned().unwrap_or_else(|| id.to_value());
            *paused = Value::list(root.at("interrupt_after").items().map(moved));
        }
        if !self.state.is_empty() {
            let own = root.at("state").to_value().as_record().cloned().unwrap_or_default();
            document
                .insert("state".into(), own.into_iter().chain(self.state.clone()).collect::<Record>().into());
        }
        let nodes =
            root.at("nodes").items().zip(replacements).flat_map(|(node, replacement)| match replacement {
                Some(nodes) => nodes.iter().cloned().map(Value::from).collect(),
                None => vec![node.to_value()],
            });
        document.shift_remove("nodes");
        document.insert("nodes".into(), Value::list(nodes));
        document
    }
}

/// The id of the node at which the front end has a run start.
fn first_site(workflow: &Workflow) -> &str {
    let mut walk = petgraph::visit::Bfs::new(&workflow.graph, workflow.entry);
    std::iter::from_fn(|| walk.next(&workflow.graph))
        .find_map(|node| workflow.site_of(node))
        .map_or("END", |site| &site.id)
}
