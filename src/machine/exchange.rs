//! A model's calls of its bound tools, from its first such reply to its answer.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::effect::{Request, without_tool_ids};
use crate::ir::value::exact;
use crate::ir::{BoundTools, Record, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Exchange {
    /// How often the model has asked for tools.
    pub turns: u64,
    /// What the model and its tools have said.
    #[serde(with = "exact::each")]
    said: Vec<Value>,
    /// The calls that the model last asked for and that have no result yet, the one under way first.
    asked: VecDeque<Value>,
}

impl Exchange {
    /// The tools that a model's reply asks for, if it is no answer.
    pub fn tool_calls(reply: &Value) -> Option<&[Value]> {
        reply.get("$tool_calls")?.as_list()
    }

    pub fn waits_for_tool(&self) -> bool {
        !self.asked.is_empty()
    }

    pub fn model_asked(&mut self, calls: &[Value]) {
        self.turns += 1;
        let complete = |(index, call): (usize, &Value)| {
            let field = |name, absent: Value| (name, call.get(name).cloned().unwrap_or(absent));
            let id = format!("call_{}_{index}", self.turns);
            Value::record([
                field("id", id.into()),
                field("name", "".into()),
                field("args", Record::default().into()),
            ])
        };
        self.asked = calls.iter().enumerate().map(complete).collect();
        let calls = Value::list(self.asked.iter().cloned());
        self.said.push(Value::record([
            ("role", "assistant".into()),
            ("content", "".into()),
            ("tool_calls", calls),
        ]));
    }

    /// A tool's failure goes to the model as text, so that it can try another way.
    pub fn tool_gave(&mut self, result: Result<Value, String>) {
        let id = self.asked.pop_front().and_then(|call| call.get("id").cloned()).unwrap_or(Value::Null);
        let content = match result {
            Ok(text @ Value::Str(_)) => text,
            Ok(value) => value.python_json(false).into(),
            Err(why) => format!("Error: {why}").into(),
        };
        self.said.push(Value::record([("role", "tool".into()), ("content", content), ("tool_call_id", id)]));
    }

    /// The next tool to call or, when all have answered, the model again.
    pub fn next_request(&mut self, first: &Request, bound: &BoundTools) -> Request {
        while let Some(call) = self.asked.front() {
            let name = call.get("name").and_then(Value::as_str).unwrap_or("");
            let position = bound.tools.iter().position(|tool| tool.name == name);
            match (position, call.get("args").filter(|arguments| arguments.as_record().is_some())) {
                (Some(position), Some(arguments)) => {
                    return Request {
                        bound_tool: Some(position as u32),
                        arguments: arguments.clone(),
                        ..first.clone()
                    };
                }
                (Some(_), None) => self.tool_gave(Err("the arguments are not an object".into())),
                (None, _) => self.tool_gave(Err(format!("there is no tool `{name}`"))),
            }
        }
        let mut arguments = first.arguments.as_record().cloned().unwrap_or_default();
        arguments.insert("messages".into(), [first.messages(), self.said.clone()].concat().into());
        Request { arguments: arguments.into(), ..first.clone() }
    }

    pub fn transcript(&self) -> Value {
        without_tool_ids(&self.said)
    }
}
