//! The arguments that a deprecated node has its model make up.

use super::chain::{Callable, Chain};
use crate::backend::elitea::nodes::{self, LAST_MESSAGE, declaration, mapped};
use crate::backend::elitea::remark;
use crate::diagnostic::words;
use crate::ir::{Kinds, Parameter, Record, Type};

pub(super) fn tool_node(chain: &mut Chain) {
    let callable = chain.callable("tool");
    let outputs: Vec<_> =
        chain.node.at("output").items().take(1).map(|output| output.text()).chain(["messages"]).collect();
    let node = call_once(chain, &callable, &outputs);
    chain.end(node);
}

/// Adds what makes up the arguments, and gives the node that takes them.
pub(super) fn call_once(chain: &mut Chain, callable: &Callable, outputs: &[&str]) -> nodes::Fields {
    let arguments = match parameters(chain, callable) {
        Some(parameters) => made_up(chain, callable, &parameters),
        None => by_name(chain, callable),
    };
    let mapping: Record = arguments
        .iter()
        .map(|(name, variable)| (name.clone(), mapped("variable", variable.as_str())))
        .collect();
    callable.node(mapping, &Vec::from_iter(arguments.iter().map(|(_, variable)| variable.as_str())), outputs)
}

/// The parameters to ask for, if they are known. A current node passes the same ones each time, so an
/// optional one is left out unless the node names it.
pub(super) fn parameters(chain: &mut Chain, callable: &Callable) -> Option<Vec<Parameter>> {
    let Some(signature) = &callable.signature else {
        return callable
            .is_agent
            .then(|| vec![Parameter { name: "task".into(), ty: Type::Str, required: true, span: None }]);
    };
    let (task, inputs) = (chain.node.at("task").text(), chain.inputs());
    let is_wanted =
        |each: &Parameter| each.required || task.contains(&each.name) || inputs.contains(&each.name.as_str());
    let (wanted, left_out): (Vec<_>, Vec<_>) = signature.parameters.iter().cloned().partition(is_wanted);
    if !left_out.is_empty() {
        let names = words::names(left_out.iter().map(|each| &each.name), "or");
        let message =
            format!("the model is no longer asked for {names}, which `{}` does not require", callable.name);
        chain.report(remark(callable.span, message).help("name a parameter in `task` to have it asked for"));
    }
    Some(wanted)
}

/// The node's `input` as lines of an `fstring`.
pub(super) fn context(chain: &Chain) -> String {
    String::from_iter(
        chain.inputs().iter().filter(|name| **name != "messages").map(|name| format!("\n{name}: {{{name}}}")),
    )
}

/// An `llm` node that sees the conversation if the old node did.
pub(super) fn ask(chain: &mut Chain, instructions: &str, task: &str, outputs: &[&str]) -> nodes::Fields {
    let ((system, read), mut inputs) = (chain.text(instructions), chain.inputs());
    let mut mapping =
        Record::from_iter([("system".into(), system), ("task".into(), mapped("fstring", task))]);
    if inputs.contains(&"messages") {
        mapping.insert("chat_history".into(), mapped("variable", "messages"));
    }
    inputs.extend(read.as_deref());
    let finding =
        remark(chain.node.at("id").span(), "the model's question and answer are now added to `messages`");
    chain.report(finding.help("an `llm` node always does that"));
    nodes::call("llm", Vec::new(), mapping, &inputs, outputs)
}

/// Gives each parameter with the variable that holds its value.
fn made_up(chain: &mut Chain, callable: &Callable, parameters: &[Parameter]) -> Vec<(String, String)> {
    if parameters.is_empty() {
        return Vec::new();
    }
    let declare = |parameter: &Parameter| {
        let variable = chain.migration.names.fresh(&parameter.name);
        chain.migration.state.insert(variable.clone(), declaration(state_type_for(&parameter.ty)));
        (parameter.name.clone(), variable)
    };
    let arguments: Vec<_> = parameters.iter().map(declare).collect();
    let meanings = String::from_iter(
        arguments.iter().map(|(name, variable)| format!("\n- {variable}: its parameter `{name}`")),
    );
    let instructions =
        format!("Make up the arguments for one call of the tool `{}`. Give:{meanings}", callable.name);
    let context = context(chain);
    let task = chain
        .node
        .at("task")
        .str()
        .unwrap_or("Input from user:")
        .replace("{last_message}", "")
        .replace("{user_input}", "{messages}");
    let outputs = Vec::from_iter(arguments.iter().map(|(_, variable)| variable.as_str()));
    let mut node = ask(chain, &instructions, &(task + &context), &outputs);
    node.push(("structured_output", true.into()));
    chain.then(node, "answered");
    let has_answered = format!("not {LAST_MESSAGE}.startswith(\"Error\")");
    chain.require((&has_answered, &["messages"]), (LAST_MESSAGE, &["messages"]), "call");
    arguments
}

fn by_name(chain: &mut Chain, callable: &Callable) -> Vec<(String, String)> {
    let inputs: Vec<_> = chain.inputs().into_iter().filter(|name| *name != "messages").collect();
    let given = if inputs.is_empty() {
        "no arguments".into()
    } else {
        format!("{} by name", words::names(&inputs, "and"))
    };
    let message = format!(
        "the parameters of `{}` are not known, so it is passed {given} and no model is asked",
        callable.name
    );
    chain.report(
        remark(callable.span, message)
            .help("give its parameters with `--tools` to have a model make up the arguments"),
    );
    inputs.into_iter().map(|name| (name.into(), name.into())).collect()
}

fn state_type_for(ty: &Type) -> &'static str {
    match ty.kinds().without(Kinds::NULL) {
        Kinds::NUMBER => "float",
        kinds => nodes::state_type(kinds).unwrap_or("str"),
    }
}
