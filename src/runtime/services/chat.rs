//! The messages of the OpenAI-compatible chat API.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::ir::{Record, Type, Value};
use crate::runtime::world::{Reply, Tokens};

/// The API asks only for objects, so any other type is asked for as this field of one.
const WRAPPER: &str = "value";
const LONGEST_TOOL_NAME: usize = 64;
const LONGEST_COMPLAINT: usize = 500;

pub struct Chat<'a> {
    pub schema: Option<&'a Type>,
    pub tools: Vec<rmcp::model::Tool>,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    tool_calls: Option<Vec<ToolCall>>,
}

#[derive(Deserialize)]
struct ToolCall {
    id: Option<String>,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

#[derive(Default, Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

impl Chat<'_> {
    pub fn request(&self, model: Option<&str>, messages: &[Value], options: &Record) -> Json {
        let mut body = json!(options);
        if let Some(model) = model {
            body["model"] = model.into();
        }
        body["messages"] = messages.iter().filter_map(message).collect();
        if let Some(ty) = self.schema {
            let asked =
                if is_wrapped(ty) { Type::Record(vec![(WRAPPER.into(), ty.clone())]) } else { ty.clone() };
            let schema = json!({"name": "reply", "strict": is_closed(ty), "schema": asked.to_json_schema()});
            body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
        }
        if !self.tools.is_empty() {
            let function = |tool: &rmcp::model::Tool| {
                let (name, description) = (tool_name(&tool.name), tool.description.as_deref().unwrap_or(""));
                let function =
                    json!({"name": name, "description": description, "parameters": tool.input_schema});
                json!({"type": "function", "function": function})
            };
            body["tools"] = self.tools.iter().map(function).collect();
        }
        body
    }

    pub fn reply(&self, body: &str) -> Reply {
        match serde_json::from_str(body) {
            Ok(Completion { choices, usage }) => {
                let Usage { prompt_tokens, completion_tokens } = usage.unwrap_or_default();
                let tokens =
                    Tokens { input: prompt_tokens.unwrap_or(0), output: completion_tokens.unwrap_or(0) };
                let choice = choices.into_iter().next().ok_or_else(|| "its reply has no choices".into());
                Reply { tokens, ..choice.and_then(|choice| self.answer(choice)).into() }
            }
            Err(why) if why.is_data() => {
                Err(said(body).unwrap_or_else(|| format!("its reply is not a chat completion: {why}"))).into()
            }
            Err(why) => Err(format!("its reply is not JSON: {why}")).into(),
        }
    }

    fn answer(&self, Choice { message, finish_reason }: Choice) -> Result<Value, String> {
        if let Some(refusal) = message.refusal.filter(|refusal| !refusal.is_empty()) {
            return Err(format!("it refused: {refusal}"));
        }
        if let Some(calls) = message.tool_calls.filter(|calls| !calls.is_empty() && !self.tools.is_empty()) {
            let calls = Value::list(calls.into_iter().map(|call| self.tool_call(call)));
            return Ok(Value::record([("$tool_calls", calls)]));
        }
        let text = match &message.content {
            Value::List(parts) => Some(parts.iter().filter_map(|part| part.get("text")?.as_str()).collect()),
            content => content.as_str().map(String::from),
        };
        let parsed = self.schema.zip(text.as_deref()).and_then(|(ty, text)| structured(ty, text));
        let is_useless = self.schema.is_some() || text.as_deref().is_none_or(str::is_empty);
        match (parsed, finish_reason.as_deref()) {
            (Some(value), _) => Ok(value),
            (None, Some("length")) if is_useless => {
                Err("its answer was cut off at the limit of tokens".into())
            }
            (None, Some("content_filter")) => Err("its answer was stopped by a content filter".into()),
            (None, _) => text.map(Value::from).ok_or_else(|| "its reply has no text".into()),
        }
    }

    fn tool_call(&self, ToolCall { id, function }: ToolCall) -> Value {
        let known = self.tools.iter().find(|tool| tool_name(&tool.name) == function.name);
        let name = known.map_or(function.name.as_str(), |tool| &tool.name);
        let arguments = match function.arguments.as_str() {
            _ if !function.arguments.is_truthy() => Record::default().into(),
            Some(text) => Value::from_json(text).unwrap_or_else(|_| text.into()),
            None => function.arguments.clone(),
        };
        let id = id.map(|id| ("id", id.into()));
        Value::record([("name", name.into()), ("args", arguments)].into_iter().chain(id))
    }
}

/// What a server says in a refusal, briefly.
pub fn complaint(body: &str) -> String {
    let said = said(body).unwrap_or_else(|| body.split_whitespace().collect::<Vec<_>>().join(" "));
    said.chars().take(LONGEST_COMPLAINT).collect()
}

fn said(body: &str) -> Option<String> {
    let body = Value::from_json(body).ok()?;
    let error = body.get("error")?;
    Some(error.get("message").unwrap_or(error).text_or_json().into_owned())
}

fn message(message: &Value) -> Option<Json> {
    let content = match message.get("content").unwrap_or(message) {
        parts @ Value::List(each) if !each.is_empty() && each.iter().all(is_part) => json!(parts),
        other => json!(other.text_or_json()),
    };
    let role = message.get("role").and_then(Value::as_str).unwrap_or("user");
    Some(match (role, message.get("tool_calls").and_then(Value::as_list), message.get("tool_call_id")) {
        (_, Some(calls), _) => json!({"role": role, "content": content, "tool_calls": sent_calls(calls)}),
        (_, None, Some(id)) => json!({"role": role, "content": content, "tool_call_id": id}),
        // A workflow's history keeps an earlier exchange without its ids, which the API would refuse.
        ("assistant", None, None) if content == "" => return None,
        ("tool", None, None) => json!({"role": "user", "content": content}),
        _ => json!({"role": role, "content": content}),
    })
}

fn is_part(part: &Value) -> bool {
    part.get("type").and_then(Value::as_str).is_some_and(|kind| part.get(kind).is_some())
}

fn sent_calls(calls: &[Value]) -> Json {
    let sent = |call: &Value| {
        let name = tool_name(call.get("name").and_then(Value::as_str).unwrap_or(""));
        let function = json!({"name": name, "arguments": call.get("args").map(Value::to_json)});
        json!({"id": call.get("id"), "type": "function", "function": function})
    };
    calls.iter().map(sent).collect()
}

/// The API allows fewer characters in a name than MCP does.
fn tool_name(name: &str) -> String {
    let allowed = |letter: char| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' };
    name.chars().map(allowed).take(LONGEST_TOOL_NAME).collect()
}

fn is_wrapped(ty: &Type) -> bool {
    !matches!(ty, Type::Record(_))
}

/// Whether the API's strict mode can express the type.
fn is_closed(ty: &Type) -> bool {
    match ty {
        Type::Any => false,
        Type::List(inner) | Type::Optional(inner) => is_closed(inner),
        Type::Record(fields) => !fields.is_empty() && fields.iter().all(|(_, field)| is_closed(field)),
        _ => true,
    }
}

/// A server that does not enforce schemas may fence the JSON, or leave the wrapper out.
fn structured(ty: &Type, text: &str) -> Option<Value> {
    let fenced = text.trim().strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    let value = Value::from_json(fenced.map_or(text, |text| text.trim_start_matches("json"))).ok()?;
    Some(value.get(WRAPPER).filter(|_| is_wrapped(ty)).unwrap_or(&value).clone())
}
