//! How ELITEA converts and formats values.

mod answer;
mod convert;
mod model;
mod outcome;
mod routes;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{cannot_apply, format};
use crate::ir::{Evaluated, Kinds, Type, Value};
pub use answer::{PRINTER_DONE, is_internal};
pub use convert::{as_messages, read_as};
pub use model::as_flag;
pub use routes::{Chooser, END, Routes, clean};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PipelineOp {
    /// `(value, current)`: writes `value` as text and reads that back as the kind that `current`
    /// is of, or else keeps the text. So an integer stays as it is where `current` is an integer.
    ReadAs,
    /// The operand as Python's `str.format` writes it for this field, given without its braces.
    Format(String),
    /// Turns backslash-n into a line break, in text and in the fields of records.
    Unescape,
    /// What code printed as the sandbox reports it, with its lines run together.
    Printed,
    /// Python's `json.dumps`.
    Json,
    /// Text as it is, a list or record as JSON, and anything else as Python's `str` writes it.
    Serialize,
    /// The variables that a code node with structured output writes for this result.
    CodeFields,
    /// The operand as a list of `{role, content}`.
    Messages,
    /// `(system, history, task)` or `(messages)`: what an llm node sends. Fails where it sends nothing.
    Prompt,
    /// `(sent, known)`: the messages of a prompt that follow the known ones, but for the system's.
    Unseen,
    /// A model's reply as text.
    Said,
    /// A model's reply as these fields, all null if it does not fit them, and `elitea_response`.
    Structured(Vec<(String, Type)>),
    /// The first JSON object in a model's reply.
    Arguments,
    /// The items of a loop node, from a model's reply.
    Calls,
    /// The items of a loop_from_tool node, from its tool's result. Each must be a record.
    Items,
    /// A list of results as a loop writes it to its output.
    JoinResults,
    /// A list of results as a loop writes it to `messages`.
    JoinMessage,
    /// An agent's reply as the text of its answer.
    AgentAnswer,
    /// The variables that an agent's reply overwrites, for a node with these outputs.
    AgentState(Vec<String>),
    /// `(result, failure)`: how a call of this tool went, where `failure` is its message or null.
    Outcome(String),
    /// A person's answer to a hitl node as `approve`, `reject` or `edit`.
    Action,
    /// What a router or decision node stores in `router_output` for this text.
    Choice(Box<Routes>),
    /// The id of the node to which this text leads.
    Target(Box<Routes>),
    /// `(outputs of the last nodes, printer's text, messages, variables)`: what the user is shown.
    Answer,
}

impl PipelineOp {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        match (self, operands) {
            (Self::ReadAs, [value, current]) => Ok(read_as(value, current)),
            (Self::Format(field), [value]) => format::Field::new(field).render(value).map(Value::from),
            (Self::Unescape, [value]) => Ok(convert::unescape(value)),
            (Self::Printed, [text]) => Ok(text.python_text().replace('\n', "").into()),
            (Self::Json, [value]) => Ok(value.python_json(false).into()),
            (Self::Serialize, [value]) => Ok(convert::serialize(value).into()),
            (Self::CodeFields, [result]) => convert::code_fields(result),
            (Self::Messages, [value]) => as_messages(value),
            (Self::Prompt, [system, history, task]) => model::prompt(system, history, task),
            (Self::Prompt, [Value::List(messages)]) => model::conversation(messages),
            (Self::Unseen, [Value::List(sent), Value::List(known)]) => model::unseen(sent, known.len()),
            (Self::Said, [reply]) => Ok(model::said(reply)),
            (Self::Structured(fields), [reply]) => model::structured(fields, reply),
            (Self::Arguments, [reply]) => model::arguments(reply),
            (Self::Calls, [reply]) => model::calls(reply),
            (Self::Items, [result]) => convert::items(result),
            (Self::JoinResults, [Value::List(results)]) => Ok(convert::join(results, Value::python_text)),
            (Self::JoinMessage, [Value::List(results)]) => Ok(convert::join(results, convert::item_message)),
            (Self::AgentAnswer, [reply]) => Ok(answer::of_agent(reply)),
            (Self::AgentState(outputs), [reply]) => Ok(answer::state_of_agent(reply, outputs)),
            (Self::Outcome(tool), [result, failure]) => Ok(outcome::outcome(tool, result, failure.as_str())),
            (Self::Action, [answer]) => Ok(routes::action(answer).into()),
            (Self::Choice(routes), [Value::Str(text)]) => Ok(routes.choice(text).into()),
            (Self::Target(routes), [Value::Str(text)]) => Ok(routes.target(text).into()),
            (Self::Answer, [Value::List(last), printed, Value::List(messages), Value::List(all)]) => {
                Ok(answer::of_run(last, printed, messages, all).into())
            }
            _ => Err(cannot_apply(self, operands)),
        }
    }

    pub fn returns(&self) -> Kinds {
        match self {
            Self::ReadAs => Kinds::SET,
            Self::Unescape => Kinds::ALL,
            Self::CodeFields | Self::Structured(_) | Self::Arguments | Self::AgentState(_) => Kinds::RECORD,
            Self::Outcome(_) => Kinds::RECORD,
            Self::Messages | Self::Prompt | Self::Unseen | Self::Calls | Self::Items => Kinds::LIST,
            Self::Format(_) | Self::Json | Self::Serialize | Self::Said | Self::JoinResults => Kinds::STR,
            Self::JoinMessage | Self::AgentAnswer | Self::Action | Self::Answer => Kinds::STR,
            Self::Printed | Self::Choice(_) | Self::Target(_) => Kinds::STR,
        }
    }
}
