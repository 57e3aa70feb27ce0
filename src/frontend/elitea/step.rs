//! A node as its author wrote it. It is called a step here, to tell it from the IR's nodes.

use crate::frontend::tree::{Kind, Node};
use crate::ir::{NodeId, SiteId};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StepKind {
    Llm,
    Code,
    Router,
    Decision,
    Modifier,
    Printer,
    Hitl,
    Toolkit,
    Mcp,
    Function,
    Agent,
    Tool,
    Loop,
    LoopFromTool,
    Indexer,
    /// One that the platform cannot build.
    Broken,
}

/// Each `type`, with the keys that it reads beside `id` and `type`.
#[rustfmt::skip]
pub(super) const KINDS: &[(&str, StepKind, &[&str])] = &[
    ("llm", StepKind::Llm, &["input_mapping", "input", "output", "structured_output", "tool_names", "tool_execution_timeout"]),
    ("code", StepKind::Code, &["code", "input", "output", "structured_output", "debug"]),
    ("router", StepKind::Router, &["condition", "input", "routes", "default_output"]),
    ("decision", StepKind::Decision, &["nodes", "description", "input", "decisional_inputs", "default_output", "routes"]),
    ("state_modifier", StepKind::Modifier, &["template", "input", "output", "variables_to_clean"]),
    ("printer", StepKind::Printer, &["input_mapping", "final_message", "transition"]),
    ("hitl", StepKind::Hitl, &["user_message", "input", "routes", "edit_state_key"]),
    ("toolkit", StepKind::Toolkit, &["tool", "toolkit_name", "input_mapping", "input", "output"]),
    ("mcp", StepKind::Mcp, &["tool", "toolkit_name", "input_mapping", "input", "output"]),
    ("function", StepKind::Function, &["tool", "input_mapping", "input", "output"]),
    ("agent", StepKind::Agent, &["tool", "toolkit_name", "input_mapping", "input", "output"]),
    ("tool", StepKind::Tool, &["tool", "task", "input", "output", "structured_output"]),
    ("loop", StepKind::Loop, &["tool", "task", "input", "output"]),
    ("loop_from_tool", StepKind::LoopFromTool, &["tool", "loop_tool", "variables_mapping", "task", "input", "output", "structured_output"]),
    ("indexer", StepKind::Indexer, &["tool", "indexer_tool", "input_mapping", "input", "output", "chunking_tool", "chunking_config"]),
];

/// The ways out of an ordinary node. The first that is there is used.
pub(super) const WAYS_OUT: [&str; 3] = ["transition", "decision", "condition"];

impl StepKind {
    pub fn named(name: &str) -> Self {
        KINDS.iter().find(|(each, ..)| *each == name).map_or(Self::Broken, |(_, kind, _)| *kind)
    }

    /// Whether it leaves by [`WAYS_OUT`].
    pub fn is_ordinary(self) -> bool {
        !matches!(self, Self::Router | Self::Decision | Self::Printer | Self::Hitl)
    }

    pub fn keys(self) -> impl Iterator<Item = &'static str> + Clone {
        let own = KINDS.iter().find(|(_, kind, _)| *kind == self).map_or(&[][..], |(.., keys)| keys);
        let ways_out = if self.is_ordinary() { &WAYS_OUT[..] } else { &[] };
        ["id", "type"].iter().chain(own).chain(ways_out).copied()
    }
}

pub(super) struct Step<'a> {
    pub node: Node<'a>,
    pub id: &'a str,
    pub kind: StepKind,
    pub site: SiteId,
    /// The IR node at which it starts; none if the platform drops it.
    pub first: Option<NodeId>,
    pub successors: Vec<usize>,
    /// Where other places name it.
    pub references: Vec<Span>,
    /// The parameters of the tool that it calls, for an editor.
    pub parameters: Vec<String>,
    pub pauses_before: bool,
    pub pauses_after: bool,
    /// Whether a run that is paused on its way here goes on, as opposed to starting again.
    pub is_resumable: bool,
}

impl<'a> Step<'a> {
    pub fn new(node: Node<'a>, kind: StepKind, site: SiteId) -> Self {
        Self {
            node,
            id: node.at("id").text(),
            kind,
            site,
            first: None,
            successors: Vec::new(),
            references: Vec::new(),
            parameters: Vec::new(),
            pauses_before: false,
            pauses_after: false,
            is_resumable: false,
        }
    }

    pub fn span(&self) -> Span {
        self.node.at("id").span()
    }

    /// The key and value by which an ordinary node leaves.
    pub fn way_out(&self) -> Option<(Node<'a>, Node<'a>)> {
        WAYS_OUT.iter().filter_map(|key| self.node.entry(key)).find(|(_, value)| value.is_truthy())
    }
}

/// The texts in a list.
pub(super) fn names(list: Node<'_>) -> impl DoubleEndedIterator<Item = &str> + Clone {
    list.items().filter_map(Node::str)
}

/// The names in an `input` or its like, which is `[messages]` if it is left out.
pub(super) fn input_names(list: Node<'_>) -> impl Iterator<Item = &str> + Clone {
    names(list).chain((list.kind() == Kind::Absent).then_some("messages"))
}

pub(super) fn has_input(list: Node, name: &str) -> bool {
    input_names(list).any(|each| each == name)
}

/// Whether the text has a `${NAME}` or `${NAME:default}`, which is replaced before a pipeline is uploaded.
pub(super) fn has_substitution(text: &str) -> bool {
    substitutions(text).next().is_some()
}

pub(super) fn substitutions(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let is_in_name = |each: char| each.is_ascii_uppercase() || each.is_ascii_digit() || each == '_';
    memchr::memchr_iter(b'$', text.as_bytes()).filter_map(move |at| {
        let name = text[at + 1..].strip_prefix('{')?;
        let rest = name.trim_start_matches(is_in_name);
        let end = rest.find(['}', '$', '\n']).filter(|&end| rest[end..].starts_with('}'))?;
        (rest.len() < name.len() && rest.starts_with([':', '}']))
            .then_some(at..text.len() - rest.len() + end + 1)
    })
}
