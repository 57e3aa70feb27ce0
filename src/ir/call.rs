//! Calls: all that a workflow asks of the world outside the machine.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Expr, LocalId, Record, Signature, Type, Value, VarId, is_default};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    pub callee: Callee,
    /// The key of its replies in a replies file.
    pub key: String,
    /// An argument whose value is unset is left out.
    pub arguments: Vec<Argument>,
    /// A record of more arguments, whose names only the run knows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_arguments: Option<Expr>,
    /// Takes the reply. A call that fails leaves it alone.
    pub result: VarId,
    /// A reply that this type does not admit fails the call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply: Type,
    /// Turns what a real model, tool, server or person gave ([`Call::RAW`]) into the form that a
    /// scripted reply has. It reads no variable.
    #[serde(default, skip_serializing_if = "is_default")]
    pub adapt: Option<Expr>,
    /// The reply where a replies file has none under `key`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unscripted: Option<Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: Retry,
    #[serde(default, skip_serializing_if = "is_default")]
    pub listing: Listing,
    /// What the arguments are held against, where that is known.
    #[serde(skip)]
    pub contract: Option<Contract>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Argument {
    pub name: String,
    pub value: Expr,
    /// The name as written; empty for an argument that the platform adds.
    #[serde(skip)]
    pub span: Span,
}

/// A callee's signature, with what the platform does about a breach of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Contract {
    pub signature: Arc<Signature>,
    /// Where a missing argument is reported.
    pub span: Span,
    /// Such as "the tool's error text becomes the result".
    pub if_missing: &'static str,
    /// Such as "it is dropped".
    pub if_unknown: &'static str,
    /// Where the author writes arguments, such as "`input_mapping`".
    pub written_in: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Callee {
    /// Takes `messages` (a list of `{role, content}`), or `prompt` and perhaps `system`; and perhaps
    /// `model`. Gives text, or a value of the schema.
    Model(Model),
    Tool(Tool),
    /// A tool that is itself an agent or a workflow, and may ask a model up to `turns` times.
    Agent {
        tool: Tool,
        turns: Option<u32>,
    },
    /// Takes `url`, and perhaps `method`, `headers` (a record) and `body`. Gives
    /// `{status, headers, body}` with the body as text, whatever the status.
    Http,
    Code(Code),
    /// Takes `question`, and perhaps `choices`. Gives the text of the answer.
    Person,
    /// What only the platform can serve, such as knowledge retrieval. Only a reply answers it.
    Platform {
        service: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Model {
    /// The type that a real model is asked for by JSON Schema.
    #[serde(default, skip_serializing_if = "is_default")]
    pub schema: Option<Type>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Option<BoundTools>,
    /// The workflow's sampling settings, as fields of an OpenAI chat request.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub options: Record,
}

/// Tools that a model may call. On a reply `{"$tool_calls": [{name, args, id}]}` the machine calls
/// each, adds the exchange to `messages` and asks again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BoundTools {
    pub tools: Vec<Tool>,
    /// The key of the tools' replies in a replies file.
    pub key: String,
    /// How often the model is asked at most; with none, the run's step limit.
    pub turns: Option<u32>,
    /// Takes the messages of the exchange, without the final answer.
    pub transcript: Option<VarId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    pub toolkit: Option<String>,
    pub name: String,
    /// Its name in a run's list of calls, such as `docs.write`.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Code {
    pub language: Language,
    pub form: CodeForm,
    /// Gives the program's text; nearly always a constant.
    pub source: Expr,
    /// Takes what the program printed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub printed: Option<VarId>,
    /// What the program gives if it does not raise, over the workflow's variables. Only the
    /// analysis reads it, and a failure in it stands for a run in which the program raises.
    #[serde(skip)]
    pub summary: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    JavaScript,
}

/// How a program gets its arguments and gives its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CodeForm {
    /// The arguments are global names; the result is the trailing expression, or null.
    Script,
    /// The arguments are names in scope; the result is what a top-level `return` gives.
    Body,
    /// The program defines `main`, which takes the arguments by name and returns the result.
    Main,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retry {
    /// How many more times a failed call is made.
    pub times: u32,
    pub wait_ms: u64,
}

/// How a call appears in a run's list of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Listing {
    #[default]
    Full,
    WithoutArguments,
    Omitted,
}

impl Call {
    /// In [`Call::adapt`], what the real callee gave.
    pub const RAW: LocalId = LocalId(u32::MAX);

    pub fn new(callee: Callee, key: impl Into<String>, arguments: Vec<Argument>, result: VarId) -> Self {
        Self {
            callee,
            key: key.into(),
            arguments,
            more_arguments: None,
            result,
            reply: Type::Any,
            adapt: None,
            unscripted: None,
            retry: Retry::default(),
            listing: Listing::Full,
            contract: None,
        }
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }
}

impl Argument {
    pub fn new(name: impl Into<String>, value: Expr) -> Self {
        Self { name: name.into(), value, span: Span::default() }
    }

    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }
}

impl Callee {
    /// Its name in a run's list of calls.
    pub fn label(&self) -> &str {
        match self {
            Self::Model(_) => "$llm",
            Self::Tool(tool) | Self::Agent { tool, .. } => &tool.label,
            Self::Http => "$http",
            Self::Code(_) => "$code",
            Self::Person => "$ask",
            Self::Platform { service } => service,
        }
    }

    pub fn bound_tools(&self) -> Option<&BoundTools> {
        if let Self::Model(model) = self { model.tools.as_ref() } else { None }
    }
}
