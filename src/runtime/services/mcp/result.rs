//! A tool's result as the value that a workflow expects.

use rmcp::model::{CallToolResult, Tool};
use serde::{Deserialize, Serialize};

use crate::ir::{Type, Value};

/// Structured content must be an object, so the official SDKs put any other value in this field.
const WRAPPER: &str = "result";

/// A result comes in several forms at once. This is the first that `wanted` admits.
pub fn value(tool: &Tool, result: CallToolResult, wanted: &Type) -> Result<Value, String> {
    let block = |block: Value| block.get("text").cloned().unwrap_or(block);
    let blocks: Vec<_> = result.content.iter().map(to_value).map(block).collect();
    let text = blocks.iter().map(Value::text_or_json).collect::<Vec<_>>().join("\n");
    if result.is_error == Some(true) {
        return Err(if text.is_empty() {
            format!("`{}` failed and gave no reason", tool.name)
        } else {
            text
        });
    }
    let structured = result.structured_content.as_ref().map(to_value);
    let unwrapped =
        structured.as_ref().filter(|_| wraps(tool)).and_then(|fields| fields.get(WRAPPER)).cloned();
    let nothing = blocks.is_empty().then_some(Value::Null);
    let is_text = blocks.iter().all(|block| block.as_str().is_some());
    let item = if let Type::List(item) = wanted { item } else { &Type::Any };
    let items = Value::list(blocks.into_iter().map(|block| item.admit(block.clone()).unwrap_or(block)));
    let forms = [unwrapped, structured, nothing, is_text.then(|| text.into()), Some(items)];
    let admitted = forms.iter().flatten().find(|&form| wanted.admit(form.clone()).is_ok());
    Ok(admitted.or(forms.iter().flatten().next()).cloned().unwrap_or_default())
}

fn wraps(tool: &Tool) -> bool {
    let fields = tool.output_schema.as_ref().and_then(|schema| schema.get("properties")?.as_object());
    fields.is_some_and(|fields| fields.keys().eq([WRAPPER]))
}

pub fn to_value(message: &impl Serialize) -> Value {
    Value::deserialize(serde_json::json!(message)).expect("any JSON is a value")
}
