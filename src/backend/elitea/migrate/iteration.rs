//! `loop` and `loop_from_tool` as a router loop over an index.

use super::arguments;
use super::chain::{Callable, Chain};
use crate::backend::elitea::nodes::{self, LAST_MESSAGE, TOOL_FAILURE, TOOL_SUCCEEDED, mapped, quoted};
use crate::backend::elitea::{helpers, refusal, remark};
use crate::frontend::tree::Node;
use crate::ir::op::format::{Field, Piece, pieces};
use crate::ir::{Record, Value};

/// Where an argument of each item's call comes from.
enum Origin {
    /// Python over `item`.
    Item(String),
    /// An entry of `input_mapping`.
    State(Value),
}

pub(super) fn model_loop(chain: &mut Chain) {
    let callable = chain.callable("tool");
    let Some(parameters) = arguments::parameters(chain, &callable) else {
        let message = format!(
            "a current node must name its arguments, and the parameters of `{}` are not known",
            callable.name
        );
        return chain.report(refusal(callable.span, message).help("give them with `--tools`"));
    };
    let keys =
        Vec::from_iter(parameters.iter().map(|each| format!("`{}` ({})", each.name, each.ty))).join(", ");
    let instructions =
        format!("List the calls to make of `{}`.\n{}", callable.name, chain.node.at("task").text());
    let request = "Answer with nothing but a JSON list that has one object for each call, with the keys";
    let task =
        format!("{request} {}.{}", keys.replace('{', "(").replace('}', ")"), arguments::context(chain));
    let [answer, items, failure] = [("answer", "str"), ("items", "list"), ("failure", "str")]
        .map(|(name, kind)| chain.variable(name, kind));
    let kept = chain.variable("kept", "list");
    let question = arguments::ask(chain, &instructions, &task, &[&answer]);
    chain.then(question, "answered");
    chain.require(
        (&nodes::answered(&answer), &["messages", &answer]),
        (LAST_MESSAGE, &["messages"]),
        "keep answer",
    );
    chain.then(nodes::keep(&[&answer], &kept), "parse");
    let program = format!(
        r#"try:
    calls = loaded(elitea_state["{kept}"][0])
    changes = {{"{items}": [dict(call) for call in ([calls] if isinstance(calls, dict) else calls)], "{failure}": ""}}
except Exception as problem:
    changes = {{"{failure}": f"the model gave no list of calls: {{problem}}"}}
changes
"#
    );
    chain.then(nodes::code(&helpers::complete(&program), &[&kept], &[&failure]), "parsed");
    chain.require((&format!("not {failure}"), &[&failure]), (&failure, &[&failure]), "start");
    let origins = parameters
        .into_iter()
        .map(|each| (Origin::Item(format!("item.get({})", quoted(&each.name))), each.name));
    go_through(chain, &callable, &items, origins.map(|(origin, name)| (name, origin)).collect(), &kept, true);
}

pub(super) fn tool_loop(chain: &mut Chain) {
    let (lister, each) = (chain.callable("tool"), chain.callable("loop_tool"));
    let [listed, items, kept] = [("listed", "dict"), ("items", "list"), ("kept", "list")]
        .map(|(name, kind)| chain.variable(name, kind));
    let node = arguments::call_once(chain, &lister, &[&listed]);
    chain.then(node, "gave objects");
    // An agent answers with text.
    let result = if lister.is_agent { format!("({listed}|json_loads)") } else { listed.clone() };
    let are_objects =
        format!("{result} is mapping or {result} is not string and {result}|reject(\"mapping\")|list == []");
    let message = format!("{} ~ {listed}", quoted(&format!("`{}` gave no list of objects: ", lister.name)));
    chain.require((&are_objects, &[&listed]), (&message, &[&listed]), "take items");
    let result = result.replace("json_loads", "from_json");
    let template = format!("{{{{ ([{result}] if {result} is mapping else {result})|tojson }}}}");
    chain.then(nodes::modifier(&template, &[&listed], &[&items]), "start");
    let origins =
        chain.node.at("variables_mapping").entries().map(|(key, entry)| origin(chain, key, entry)).collect();
    let tells = chain.node.at("output").items().next().is_some_and(|first| first.text() == "messages");
    go_through(chain, &each, &items, origins, &kept, tells);
}

fn origin(chain: &mut Chain, key: Node, entry: Node) -> (String, Origin) {
    let field = |name: Node| Origin::Item(format!("item.get({}, \"\")", quoted(name.text())));
    let value = entry.at("value");
    let origin = match (entry.at("source").text(), entry.at("type").text()) {
        // The short form is `field: parameter`.
        _ if entry.str().is_some() => return (entry.text().into(), field(key)),
        ("tool", "fixed") => Origin::State(mapped("fixed", value.to_value())),
        ("tool", "fstring") => Origin::Item(formatted(chain, value)),
        ("tool", _) => field(value),
        _ => Origin::State(entry.to_value()),
    };
    (key.text().into(), origin)
}

/// An `fstring` over the item's fields. A field that the item lacks stays as typed.
fn formatted(chain: &mut Chain, text: Node) -> String {
    let mut fields = Vec::new();
    for (_, piece) in pieces(text.text()) {
        let Piece::Field(field) = piece else { continue };
        let name = Field::new(field).name;
        if chain.migration.pipeline.root.at("state").get(name).is_some() {
            let finding = remark(
                text.span(),
                format!("`{{{name}}}` now reads only the item, never the variable of that name"),
            );
            chain.report(finding.help("give the variable a parameter of its own"));
        }
        fields.push(format!("{0}: item.get({0}, {1})", quoted(name), quoted(&format!("{{{name}}}"))));
    }
    format!("{}.format(**{{{}}})", quoted(text.text()), fields.join(", "))
}

/// Calls once for each of `items`, and joins the results as the old node does. `tells` adds them to `messages` too.
fn go_through(
    chain: &mut Chain,
    callable: &Callable,
    items: &str,
    origins: Vec<(String, Origin)>,
    kept: &str,
    tells: bool,
) {
    let [index, result, results] = [("index", "int"), ("result", "str"), ("results", "str")]
        .map(|(name, kind)| chain.variable(name, kind));
    let mut start = nodes::modifier("0", &[], &[&index]);
    start.push(("variables_to_clean", nodes::names([results.as_str()])));
    chain.then(start, "each");
    let (first, done) = (chain.name("item"), chain.name("keep results"));
    let router = nodes::router(&[(&format!("{index} < {items}|length"), &first)], &done, &[&index, items]);
    let router = chain.add(router, None, first);

    let (mut mapping, mut taken) = (Record::default(), Vec::new());
    let has_state = origins.iter().any(|(_, origin)| matches!(origin, Origin::State(_)));
    for (parameter, origin) in origins {
        let entry = match origin {
            Origin::State(entry) => entry,
            Origin::Item(python) => {
                taken.push((chain.variable(&parameter, "str"), python));
                mapped("variable", taken[taken.len() - 1].0.as_str())
            }
        };
        mapping.insert(parameter, entry);
    }
    let mut inputs = Vec::from_iter(taken.iter().map(|(variable, _)| variable.as_str()));
    if !taken.is_empty() {
        let entries = String::from_iter(
            taken.iter().map(|(variable, python)| format!("    \"{variable}\": {python},\n")),
        );
        let program =
            format!("item = elitea_state[\"{items}\"][elitea_state[\"{index}\"]]\n{{\n{entries}}}\n");
        chain.then(nodes::code(&program, &[items, &index], &inputs), "call");
    }
    inputs.extend(chain.inputs().into_iter().filter(|_| has_state));
    chain.then(callable.node(mapping, &inputs, &[&result]), "collect");

    let mut read = vec![results.as_str(), &result];
    let text = if callable.is_agent {
        let finding = remark(
            callable.span,
            "the agent is now given every variable, and each answer is added to `messages`",
        );
        chain.report(finding.help("an `agent` node always does that"));
        read.push("last_tool_outcome");
        format!("{result} if {TOOL_SUCCEEDED} else {TOOL_FAILURE}")
    } else {
        result.clone()
    };
    chain.then(
        nodes::modifier(
            &format!("{{{{ {results} }}}}{{{{ {text} }}}}{{{{ \"\\n\\n\" }}}}"),
            &read,
            &[&results],
        ),
        "advance",
    );
    chain.add(nodes::modifier(&format!("{{{{ {index} + 1 }}}}"), &[&index], &[&index]), Some(&router), done);
    store(chain, &results, kept, tells);
}

/// Code writes the output, since a `state_modifier` would convert the text to the output's type.
fn store(chain: &mut Chain, results: &str, kept: &str, tells: bool) {
    let output = chain.node.at("output").items().next().map(Node::text).filter(|name| *name != "messages");
    let message = tells.then(|| r#""messages": [{"role": "assistant", "content": results}]"#.to_owned());
    let entries =
        Vec::from_iter(output.map(|name| format!("{}: results", quoted(name))).into_iter().chain(message));
    if entries.is_empty() {
        return chain.end(nodes::modifier("", &[], &[]));
    }
    chain.then(nodes::keep(&[results], kept), "done");
    let program = format!("results = elitea_state[\"{kept}\"][0]\n{{{}}}\n", entries.join(", "));
    chain.end(nodes::code(&program, &[kept], output.as_slice()));
}
