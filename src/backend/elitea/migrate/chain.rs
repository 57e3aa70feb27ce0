//! The nodes that take the place of one: the first has its id, and the last its way out.

use std::sync::Arc;

use super::Migration;
use crate::backend::elitea::nodes::{self, Fields, declaration, is_plainly_fixed, mapped, quoted};
use crate::diagnostic::Finding;
use crate::frontend::elitea::{catalog, clean};
use crate::frontend::tree::Node;
use crate::ir::{Record, Signature, Value};
use crate::source::Span;

pub(super) struct Chain<'m, 'a> {
    pub migration: &'m mut Migration<'a>,
    pub node: Node<'a>,
    nodes: Vec<Record>,
    stops: Vec<Record>,
    /// The id of the node that is added next.
    next: String,
}

/// What a deprecated node calls.
pub(super) struct Callable<'a> {
    pub name: &'a str,
    pub toolkit: Option<&'a str>,
    pub is_agent: bool,
    pub signature: Option<Arc<Signature>>,
    pub span: Span,
}

impl Callable<'_> {
    pub fn node(&self, mapping: Record, inputs: &[&str], outputs: &[&str]) -> Fields {
        let kind = if self.is_agent { "agent" } else { "toolkit" };
        nodes::call(kind, nodes::tool(self.toolkit, self.name), mapping, inputs, outputs)
    }
}

impl<'m, 'a> Chain<'m, 'a> {
    pub fn new(migration: &'m mut Migration<'a>, node: Node<'a>) -> Self {
        Self { migration, node, nodes: Vec::new(), stops: Vec::new(), next: node.at("id").text().into() }
    }

    /// A new id or variable name that says which node it belongs to.
    pub fn name(&mut self, suffix: &str) -> String {
        self.migration.names.fresh(&format!("{} {suffix}", self.node.at("id").text()))
    }

    pub fn variable(&mut self, suffix: &str, kind: &str) -> String {
        let name = self.name(suffix);
        self.migration.state.insert(name.clone(), declaration(kind));
        name
    }

    /// The node's `input`.
    pub fn inputs(&self) -> Vec<&'a str> {
        self.node.get("input").map_or(vec!["messages"], |input| input.items().map(Node::text).collect())
    }

    pub fn report(&mut self, finding: Finding) {
        self.migration.findings.push(finding.node(self.node.at("id").text(), None));
    }

    /// Adds a node that goes on to the one added next, which is named for `following`.
    pub fn then(&mut self, fields: Fields, following: &str) {
        let next = self.name(following);
        self.add(fields, Some(&next.clone()), next);
    }

    /// Adds a node, and says which id the one after it in the file has.
    pub fn add(&mut self, fields: Fields, transition: Option<&str>, next: String) -> String {
        let id = std::mem::replace(&mut self.next, next);
        self.nodes.push(nodes::node(&id, fields, transition));
        id
    }

    /// Goes on if the Jinja `test` holds, and otherwise fails the run with the Jinja `message`.
    pub fn require(
        &mut self,
        (test, tested): (&str, &[&str]),
        (message, told): (&str, &[&str]),
        following: &str,
    ) {
        let (next, stop) = (self.name(following), self.name("stop"));
        self.stops.push(nodes::node(&stop, nodes::stop(message, told), Some("END")));
        self.add(nodes::router(&[(test, &next)], &stop, tested), None, next);
    }

    /// An entry of `input_mapping` that gives this text as it is, with the variable that it reads, if any.
    pub fn text(&mut self, text: &str) -> (Value, Option<String>) {
        if is_plainly_fixed(text) {
            return (mapped("fixed", text), None);
        }
        let variable = self.variable("instructions", "str");
        self.then(nodes::modifier(&format!("{{{{ {} }}}}", quoted(text)), &[], &[&variable]), "ask");
        (mapped("variable", variable.as_str()), Some(variable))
    }

    /// What the node has under `key`, which is `tool` or `loop_tool`. With no tool, its toolkit is an agent.
    pub fn callable(&self, key: &str) -> Callable<'a> {
        let toolkits = [format!("{key}kit_name"), format!("{key}kit")].map(|key| self.node.at(&key));
        let (tool, toolkit) = (self.node.at(key), toolkits.into_iter().find(|toolkit| toolkit.is_truthy()));
        let is_agent = !tool.is_truthy();
        let named = if is_agent { toolkits[1] } else { tool };
        let toolkit = toolkit.filter(|_| !is_agent).map(Node::text);
        Callable {
            name: named.text(),
            toolkit,
            is_agent,
            signature: self.signature(named.text(), toolkit),
            span: named.span(),
        }
    }

    fn signature(&self, tool: &str, toolkit: Option<&str>) -> Option<Arc<Signature>> {
        let (given, tool, toolkit) = (self.migration.catalog, clean(tool), toolkit.unwrap_or(""));
        let kits = catalog::toolkit_named(given, toolkit).map_or(&given.toolkits[..], std::slice::from_ref);
        let listed = kits.iter().flat_map(|kit| &kit.tools).filter(|each| clean(&each.name) == tool);
        let is_attached = |(name, _): &(&str, &str)| catalog::fold(name) == catalog::fold(toolkit);
        let kind = self.migration.pipeline.toolkits().find(is_attached).map_or(toolkit, |(_, kind)| kind);
        // Toolkits share tool names but not parameters, so ELITEA's own count only where the toolkit is told.
        let own = catalog::built_in(&tool).find(|(own, _)| catalog::fold(kind).contains(&catalog::fold(own)));
        catalog::common(listed.cloned().collect()).or(own.map(|(_, signature)| signature.into()))
    }

    /// Adds the last node.
    pub fn end(&mut self, fields: Fields) {
        let mut last = nodes::node(&self.next, fields, None);
        let ways_out = ["transition", "decision", "condition"].into_iter();
        last.extend(ways_out.filter_map(|key| Some((key.to_owned(), self.node.get(key)?.to_value()))));
        self.nodes.push(last);
    }

    /// Gives the nodes, and the id of the last one to run.
    pub fn finish(self) -> (Vec<Record>, Value) {
        let last = self.nodes.last().map(|last| last["id"].clone()).unwrap_or_default();
        ([self.nodes, self.stops].concat(), last)
    }
}
