//! What each node, and each of `sys`, `env` and `conversation`, offers to be read.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::value_type::{named, object};
use crate::frontend::dify::canvas::{Card, Kind};
use crate::frontend::tree::Node;
use crate::ir::{Type, VarId};
use crate::source::Span;

#[derive(Default)]
pub struct Outputs<'a> {
    pub by_name: IndexMap<&'a str, Output<'a>, FxBuildHasher>,
    /// Whether it may have others too.
    pub is_open: bool,
    /// Each place that names the node, for an editor.
    pub references: Vec<Span>,
}

#[derive(Default)]
pub struct Output<'a> {
    pub ty: Type,
    /// Whether it always has a value of that type, where it can be read at all.
    pub is_sure: bool,
    /// Its name, where the file declares it.
    pub declaration: Option<Node<'a>>,
    pub variable: Option<VarId>,
    pub is_read: bool,
    /// Each other place that names it, for an editor.
    pub references: Vec<Span>,
}

impl<'a> Outputs<'a> {
    pub fn of(card: &Card<'a>) -> Self {
        let mut outputs = Self::default();
        for (name, ty) in fixed(card.kind) {
            outputs.add(name, named(ty));
        }
        outputs.add_declared(card);
        if card.error_strategy().is_some() {
            outputs.add("error_message", Type::Str);
            outputs.add("error_type", Type::Str);
        }
        outputs.is_open = matches!(
            card.kind,
            Kind::Tool | Kind::Agent | Kind::Trigger | Kind::Indexing | Kind::HumanInput | Kind::Unknown
        );
        outputs
    }

    pub fn add(&mut self, name: &'a str, ty: Type) -> &mut Output<'a> {
        self.by_name.entry(name).insert_entry(Output { ty, ..Output::default() }).into_mut()
    }

    pub fn declare(&mut self, name: Node<'a>, ty: Type) -> &mut Output<'a> {
        let output = self.add(name.text(), ty);
        output.declaration = Some(name);
        output
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.by_name.keys().copied()
    }

    pub fn is_read(&self) -> bool {
        self.by_name.values().any(|output| output.is_read)
    }

    fn add_declared(&mut self, card: &Card<'a>) {
        let data = card.data;
        let mut declare_all = |list: Node<'a>, name, ty| {
            for item in list.items() {
                self.declare(item.at(name), named(item.at(ty).text()));
            }
        };
        match card.kind {
            Kind::Extractor => declare_all(data.at("parameters"), "name", "type"),
            Kind::HumanInput => declare_all(data.at("inputs"), "output_variable_name", "value_type"),
            Kind::Aggregator => match groups(data) {
                Some(groups) => declare_all(groups, "group_name", "value_type"),
                None => _ = self.add("output", Type::Any),
            },
            Kind::Loop => {
                for variable in data.at("loop_variables").items() {
                    let output = self.declare(variable.at("label"), named(variable.at("var_type").text()));
                    output.is_sure = variable.at("value_type").text() == "constant";
                }
            }
            Kind::Code => {
                for (name, output) in data.at("outputs").entries() {
                    self.declare(name, named(output.at("type").text()));
                }
            }
            Kind::End => {
                for row in data.at("outputs").items() {
                    self.add(row.at("variable").text(), Type::Any);
                }
            }
            Kind::Llm => {
                if let Some(schema) = structured_output(data) {
                    let is_record = schema.at("type").text() == "object";
                    self.add("structured_output", if is_record { object() } else { Type::Any });
                }
            }
            _ => {}
        }
    }
}

/// An aggregator's groups, if they are in use.
pub fn groups(data: Node) -> Option<Node> {
    let settings = data.at("advanced_settings");
    settings.at("group_enabled").is_truthy().then(|| settings.at("groups"))
}

/// Each output of an aggregator, with its list of selectors.
pub fn candidates<'a>(data: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    match groups(data) {
        Some(groups) => {
            groups.items().map(|group| (group.at("group_name").text(), group.at("variables"))).collect()
        }
        None => vec![("output", data.at("variables"))],
    }
}

/// The schema of a model's answer, if one is in use.
pub fn structured_output(data: Node) -> Option<Node> {
    let is_on =
        ["structured_output_enabled", "structured_output_switch_on"].map(|key| data.at(key).is_truthy());
    is_on.contains(&true).then(|| data.at("structured_output").at("schema"))
}

fn fixed(kind: Kind) -> &'static [(&'static str, &'static str)] {
    const FILES: (&str, &str) = ("files", "array[file]");
    const USAGE: (&str, &str) = ("usage", "object");
    const TEXT: (&str, &str) = ("text", "string");
    match kind {
        Kind::Llm => &[TEXT, ("reasoning_content", "string"), ("finish_reason", "string"), USAGE, FILES],
        Kind::Classifier => {
            &[("class_name", "string"), ("class_id", "string"), ("class_label", "string"), USAGE]
        }
        Kind::Extractor => &[("__is_success", "number"), ("__reason", "string"), ("__usage", "object")],
        // A tool may emit a variable that replaces `json`.
        Kind::Tool => &[TEXT, FILES, ("json", "any")],
        Kind::Agent => &[TEXT, FILES, ("json", "any"), USAGE],
        Kind::Http => &[("body", "string"), ("status_code", "number"), ("headers", "object"), FILES],
        Kind::Answer => &[("answer", "string"), FILES],
        Kind::Template => &[("output", "string")],
        Kind::IfElse => &[("result", "boolean"), ("selected_case_id", "string")],
        Kind::Retrieval => &[("result", "array[object]")],
        Kind::DocumentExtractor => &[("text", "any")],
        Kind::ListOperator => &[("result", "array[any]"), ("first_record", "any"), ("last_record", "any")],
        Kind::Iteration => &[("output", "array[any]"), ("item", "any"), ("index", "number")],
        Kind::Loop => &[("loop_round", "number")],
        Kind::HumanInput => &[("__action_id", "string"), ("__rendered_content", "string")],
        _ => &[],
    }
}
