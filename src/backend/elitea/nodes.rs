//! ELITEA's current node types, and users' text as a part of them.

use indexmap::IndexSet;

use crate::ir::{Kinds, Record, Value};

/// The keys of a node between its `id` and its `transition`.
pub(super) type Fields = Vec<(&'static str, Value)>;

pub(super) const LAST_MESSAGE: &str = "messages[-1].content";
pub(super) const TOOL_SUCCEEDED: &str = r#"last_tool_outcome["status"] == "success""#;
pub(super) const TOOL_FAILURE: &str = r#"last_tool_outcome["message"]"#;

pub(super) fn node(id: &str, fields: Fields, transition: Option<&str>) -> Record {
    let all = [("id", id.into())]
        .into_iter()
        .chain(fields)
        .chain(transition.map(|next| ("transition", next.into())));
    all.map(|(key, value)| (key.to_owned(), value)).collect()
}

pub(super) fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> Value {
    Value::list(IndexSet::<_>::from_iter(names).into_iter().map(Value::from))
}

/// An entry of `input_mapping`: `fixed`, `variable` or `fstring`.
pub(super) fn mapped(kind: &str, value: impl Into<Value>) -> Value {
    Value::record([("type", kind.into()), ("value", value.into())])
}

/// The state type that holds just these kinds. A `state_modifier` can write only to such a variable.
pub(super) fn state_type(kinds: Kinds) -> Option<&'static str> {
    let types = [
        (Kinds::STR, "str"),
        (Kinds::INT, "int"),
        (Kinds::BOOL, "bool"),
        (Kinds::LIST, "list"),
        (Kinds::RECORD, "dict"),
    ];
    types.iter().find(|(own, _)| *own == kinds).map(|(_, name)| *name)
}

pub(super) fn declaration(kind: &str) -> Value {
    Value::record([("type", kind.into())])
}

/// An empty `input` would stand for `messages` or for the whole state, so it is left out.
fn reading(mut fields: Fields, inputs: &[&str], outputs: &[&str]) -> Fields {
    let lists = [("input", inputs), ("output", outputs)].into_iter().filter(|(_, list)| !list.is_empty());
    fields.extend(lists.map(|(key, list)| (key, names(list.iter().copied()))));
    fields
}

pub(super) fn modifier(template: &str, inputs: &[&str], outputs: &[&str]) -> Fields {
    reading(vec![("type", "state_modifier".into()), ("template", template.into())], inputs, outputs)
}

/// A node that fails the run with the text of a Jinja expression, since only a template that raises can.
pub(super) fn stop(message: &str, inputs: &[&str]) -> Fields {
    modifier(&format!("{{# Fails the run with this message. #}}{{{{ {{}}.pop({message}) }}}}"), inputs, &[])
}

/// Copies texts into the list `kept`. ELITEA turns backslash-n into a line break in the texts that it
/// hands to code, but not inside a list.
pub(super) fn keep(texts: &[&str], kept: &str) -> Fields {
    modifier(&format!("{{{{ [{}]|tojson }}}}", texts.join(", ")), texts, &[kept])
}

/// A Jinja test that an `llm` node has not failed, which would leave its output alone and add its own message.
pub(super) fn answered(output: &str) -> String {
    format!("{LAST_MESSAGE}|trim == {output}|trim")
}

/// The program's result is a dict, each key of which is written.
pub(super) fn code(program: &str, inputs: &[&str], outputs: &[&str]) -> Fields {
    let mut fields =
        reading(vec![("type", "code".into()), ("code", mapped("fixed", program))], inputs, outputs);
    fields.push(("structured_output", true.into()));
    fields
}

/// Each case is a Jinja condition and its target.
pub(super) fn router(cases: &[(&str, &str)], default: &str, inputs: &[&str]) -> Fields {
    let arm = |(index, (test, target)): (usize, &(_, _))| {
        format!("{{% {} {test} %}}{target}", if index == 0 { "if" } else { "elif" })
    };
    let arms = Vec::from_iter(cases.iter().enumerate().map(arm)).join("\n");
    let condition = format!("{arms}\n{{% else %}}{default}\n{{% endif %}}");
    let mut fields = reading(vec![("type", "router".into()), ("condition", condition.into())], inputs, &[]);
    let routes = names(cases.iter().map(|&(_, target)| target).chain([default]));
    fields.extend([("routes", routes), ("default_output", default.into())]);
    fields
}

/// A node of type `llm`, `toolkit`, `agent` or `printer`. `callee` holds the keys that say what it calls.
pub(super) fn call(kind: &str, callee: Fields, mapping: Record, inputs: &[&str], outputs: &[&str]) -> Fields {
    let fields = [("type", kind.into())].into_iter().chain(callee).chain([("input_mapping", mapping.into())]);
    reading(fields.collect(), inputs, outputs)
}

pub(super) fn tool(toolkit: Option<&str>, name: &str) -> Fields {
    toolkit
        .map(|toolkit| ("toolkit_name", toolkit.into()))
        .into_iter()
        .chain([("tool", name.into())])
        .collect()
}

/// Text as a string of Python or Jinja. `${NAME}` is broken up, since upload scripts replace it.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).python_json(false).replace("${", "\\u0024{")
}

/// Whether neither the platform nor a reader would take a part of this text for a placeholder.
pub(super) fn is_plainly_fixed(text: &str) -> bool {
    !text.split('{').skip(1).any(|after| !after.starts_with(['"', '}']))
}
