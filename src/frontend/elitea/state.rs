//! The variables of a pipeline: those that it declares, and those that every pipeline has.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::frontend::tree::Node;
use crate::ir::{Record, Type, Value, VarId};

pub(super) const TYPES: [&str; 8] = ["str", "int", "float", "bool", "list", "dict", "string", "number"];

/// The variables that exist without being declared, beside `input` and `messages`.
pub(super) const BUILT_IN: [&str; 11] = [
    "router_output",
    "elitea_response",
    "printer_output",
    "state_types",
    "context_info",
    "_auto_routing",
    "hitl_decisions",
    "parallel_tasks",
    "_pipeline_blocked",
    "tool_outcomes",
    "last_tool_outcome",
];

/// The two names under which code gets the state.
pub(super) const STATE_NAMES: [&str; 2] = ["elitea_state", "alita_state"];

#[derive(Default)]
pub(super) struct State<'a> {
    pub declarations: IndexMap<&'a str, Declaration<'a>, FxBuildHasher>,
    /// Declared with a type that the platform does not know, and so not at all.
    pub void: IndexMap<&'a str, Node<'a>, FxBuildHasher>,
    pub variables: FxHashMap<&'a str, VarId>,
    /// Whether a write to `messages` adds to it, as opposed to replacing it.
    pub appends_messages: bool,
    /// Whether some variable always has something to show as a run's answer.
    pub is_never_blank: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub key: Node<'a>,
    pub body: Node<'a>,
    pub ty: &'a str,
}

impl<'a> State<'a> {
    /// A variable that is declared, or built in and in use.
    pub fn known(&self, name: &str) -> Option<VarId> {
        self.variables.get(name).copied()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.variables.contains_key(name) || BUILT_IN.contains(&name)
    }

    pub fn declared(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.declarations.keys().copied()
    }

    /// The names to offer in place of one that does not exist.
    pub fn offered(&self) -> impl Iterator<Item = &'a str> {
        self.declared().chain(["input", "messages", "last_tool_outcome"])
    }

    pub fn type_of(&self, name: &str) -> Type {
        type_named(self.declarations.get(name).map_or("", |declaration| declaration.ty))
    }

    pub fn input(&self) -> VarId {
        self.variables["input"]
    }

    pub fn messages(&self) -> VarId {
        self.variables["messages"]
    }
}

pub(super) fn type_named(name: &str) -> Type {
    match name {
        "str" | "string" => Type::Str,
        "int" | "number" => Type::Int,
        "float" => Type::Float,
        "bool" => Type::Bool,
        "list" => Type::list(Type::Any),
        "dict" => Type::Record(Vec::new()),
        _ => Type::Any,
    }
}

/// What a variable of this type holds if it has no `value`.
pub(super) fn empty_value(ty: &str) -> Value {
    match ty {
        "str" => "".into(),
        "int" => 0.into(),
        "float" => 0.0.into(),
        "bool" => false.into(),
        "list" => Value::list([]),
        "dict" => Record::default().into(),
        _ => Value::Null,
    }
}
