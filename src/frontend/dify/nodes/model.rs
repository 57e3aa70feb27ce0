//! Nodes that ask a model: LLM, question classifier and parameter extractor.

use indexmap::IndexMap;

use super::call::{self, Calling, Choice};
use super::data::render_jinja;
use crate::diagnostic::{Finding, Rule, Severity};

use crate::frontend::dify::lower::outputs::structured_output;
use crate::frontend::dify::lower::template::{Part, text_of};
use crate::frontend::dify::lower::{Builder, Missing, canvas_op, value_type};
use crate::frontend::request::{joined, message, sampling};
use crate::frontend::tree::Node;
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Argument, Call, Callee, Expr, Model, Op, Type, Value};

const CONTEXT: &str = "{{#context#}}";
const HISTORIES: &str = "{{#histories#}}";

pub fn llm<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let prompt = data.at("prompt_template");
    let written: Vec<_> = if prompt.is_map() { vec![prompt] } else { prompt.items().collect() };
    let context = context(builder, &written);
    let given = data.at("prompt_config").at("jinja2_variables").items().map(|variable| {
        let value = builder.read(variable.at("value_selector"), Missing::FAILS).or_missing();
        (variable.at("variable").text(), canvas_op(CanvasOp::Passages, value))
    });
    let given: IndexMap<_, _> = given.collect();
    let mut messages = Vec::new();
    for written in written {
        let content = match written.at("edition_type").text() {
            "jinja2" => render_jinja(builder, written.at("jinja2_text"), &given),
            _ => prompt_text(builder, written.at("text"), &context),
        };
        messages.push(message(written.at("role").str().unwrap_or("user"), content));
    }
    messages.extend(query(builder).map(|query| message("user", query)));
    let schema = structured_output(data).map(|schema| Type::from_json_schema(&schema.to_value()));
    let mut outputs = vec![
        ("text", canvas_op(CanvasOp::Text, Call::RAW.into())),
        ("reasoning_content", Expr::constant("")),
        ("finish_reason", Expr::constant("stop")),
        ("usage", Expr::record::<&str>([])),
    ];
    outputs.extend(schema.as_ref().map(|_| ("structured_output", Call::RAW.into())));
    ask(builder, messages, schema, Expr::record(outputs)).into()
}

/// What stands for `{{#context#}}`.
fn context<'a>(builder: &mut Builder<'a>, messages: &[Node<'a>]) -> Expr {
    let settings = builder.data().at("context");
    let is_used = messages.iter().any(|message| message.at("text").text().contains(CONTEXT));
    let missing = if is_used { Missing::LEFT_OUT } else { Missing::LEFT_OUT.harmless() };
    let selector = Some(settings.at("variable_selector")).filter(|_| settings.at("enabled").is_truthy());
    let Some(read) = selector.and_then(|selector| builder.read_chosen(selector, missing)) else {
        return Expr::constant("");
    };
    let head = selector.and_then(|selector| selector.items().next()).map_or("", Node::text);
    if !is_used
        && read.owner.is_some()
        && !messages.iter().any(|message| message.at("text").text().contains(head))
    {
        let message = format!("the prompt has no `{CONTEXT}`, so the model never sees `{}`", read.name);
        let finding = Finding::new(Rule::IgnoredKey, read.value.span, message).severity(Severity::Note);
        builder.report(finding.help(format!("put `{CONTEXT}` into the prompt, or turn the context off")));
    }
    canvas_op(CanvasOp::Passages, read.value)
}

fn prompt_text<'a>(builder: &mut Builder<'a>, text: Node<'a>, context: &Expr) -> Expr {
    let mut texts = Vec::new();
    for part in builder.parts(text, Missing::FAILS) {
        match part {
            Part::Value(read) => texts.push(text_of(*read)),
            Part::Text(text) => {
                for (place, piece) in text.split(CONTEXT).enumerate() {
                    texts.extend((place > 0).then(|| context.clone()));
                    texts.push(Expr::constant(piece.replace(HISTORIES, "")));
                }
            }
        }
    }
    joined(texts)
}

/// With memory on, the user's turn follows the prompt.
fn query(builder: &mut Builder) -> Option<Expr> {
    let memory = builder.data().get("memory").filter(|memory| memory.is_truthy())?;
    let template = memory.at("query_prompt_template");
    if template.is_truthy() {
        return Some(builder.template(template, Missing::FAILS));
    }
    let sys = builder.reserved("sys");
    builder.outputs[sys].by_name.contains_key("query").then(|| builder.variable(sys, "query").into())
}

pub fn classifier<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let query = text_of(builder.read_required(data, "query_variable_selector", Missing::NULL));
    let classes: Vec<_> = data.at("classes").items().collect();
    if classes.is_empty() {
        builder.report_lacking(data.at("classes"), "classes", "add a class for each route");
    }
    let ids: Vec<_> = classes.iter().map(|class| class.at("id").text()).collect();
    let names: Vec<_> =
        classes.iter().map(|class| builder.template(class.at("name"), Missing::PRINTED)).collect();
    let mut task = vec![Expr::constant("Give the id of the one category that fits the user's text best.\n")];
    for (id, name) in ids.iter().zip(&names) {
        task.extend([Expr::constant(format!("\n{id}: ")), name.clone()]);
    }
    task.extend([Expr::constant("\n\n"), builder.template(data.at("instruction"), Missing::PRINTED)]);
    let schema =
        Type::Record(vec![("class_id".into(), Type::Choice(ids.iter().map(|&id| id.into()).collect()))]);
    let outputs =
        Expr::op(Op::Merge, [Call::RAW.into(), Expr::record([("usage", Expr::record::<&str>([]))])]);
    let call =
        ask(builder, vec![message("system", joined(task)), message("user", query)], Some(schema), outputs);

    let handle = builder.variable(builder.current, "class_id");
    let field = |name| Expr::from(call.result).lookup(name);
    let id_by = |key: &str| {
        let pairs = classes.iter().rev().map(|class| (class.at(key).text(), class.at("id").text().into()));
        Expr::constant(Value::record(pairs))
    };
    let [by_id, by_name] = [("id", "class_id"), ("name", "class_name")]
        .map(|(key, given)| Expr::op(Op::Lookup, [id_by(key), Expr::op(Op::Text, [field(given)])]));
    // A reply that names no class selects the first.
    let chosen = Expr::op(Op::FirstSet, [by_id, by_name, Expr::constant(ids.first().copied().unwrap_or(""))]);
    let labels = classes.iter().zip(1..).map(|(class, place)| match class.at("label").str() {
        Some(label) if !label.is_empty() => Expr::constant(label),
        _ => Expr::constant(format!("CLASS {place}")),
    });
    let of_class = |values: Vec<Expr>| {
        Expr::op(Op::Lookup, [Expr::record(ids.iter().copied().zip(values)), handle.into()])
    };
    let computed = vec![
        builder.set_output("class_id", chosen),
        builder.set_output("class_name", Expr::op(Op::FirstSet, [field("class_name"), of_class(names)])),
        builder.set_output("class_label", of_class(labels.collect())),
    ];
    let routes = classes.iter().map(|class| {
        let (id, name) = (class.at("id"), class.at("name").text().trim());
        builder.require_text(id);
        let name = name.lines().next().unwrap_or(id.text());
        (id.text(), name.chars().take(40).collect(), id.span())
    });
    Calling { call, computed, choice: Some(Choice { handle, routes: routes.collect() }) }
}

pub fn extractor<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let query = text_of(builder.read_required(data, "query", Missing::NULL));
    let mut task = String::from("Extract these parameters from the user's text.\n");
    let mut fields = Vec::new();
    let mut outputs = vec![
        ("__is_success", Expr::constant(1)),
        ("__reason", Expr::constant(Value::Null)),
        ("__usage", Expr::record::<&str>([])),
    ];
    for parameter in data.at("parameters").items() {
        let (name, mut ty) = (parameter.at("name").text(), value_type::named(parameter.at("type").text()));
        task += &format!("\n{name}: {}", parameter.at("description").text());
        let empty = Expr::constant(value_type::zero(&ty).unwrap_or(Value::Null));
        outputs.push((name, Expr::or([Expr::from(Call::RAW).lookup(name), empty])));
        if parameter.at("type").text() == "select" && parameter.at("options").is_truthy() {
            ty = Type::Choice(parameter.at("options").items().map(|option| option.text().into()).collect());
        }
        fields.push((name.into(), if parameter.at("required").is_truthy() { ty } else { ty.optional() }));
    }
    let task =
        joined([Expr::constant(task + "\n\n"), builder.template(data.at("instruction"), Missing::PRINTED)]);
    let messages = vec![message("system", task), message("user", query)];
    ask(builder, messages, Some(Type::Record(fields)), Expr::record(outputs)).into()
}

fn ask(builder: &mut Builder, messages: Vec<Expr>, schema: Option<Type>, outputs: Expr) -> Call {
    let data = builder.data();
    let vision = data.at("vision");
    if vision.at("enabled").is_truthy() {
        builder.read_chosen(vision.at("configs").at("variable_selector"), Missing::LEFT_OUT);
    }
    if !data.at("model").is_map() {
        let message = format!("`{}` has no `model`, so Dify refuses the node", builder.card().name());
        let finding = Finding::new(Rule::InvalidNode, builder.span_of(data.at("model")), message);
        builder.refuse(finding.help("choose a model"));
    }
    let mut arguments = vec![Argument::new("messages", Expr::list(messages))];
    let model = data.at("model").at("name").str().filter(|name| !name.is_empty());
    arguments.extend(model.map(|name| Argument::new("model", Expr::constant(name))));
    Call {
        adapt: Some(outputs),
        ..call::new(
            builder,
            Callee::Model(Model {
                schema,
                tools: None,
                options: sampling(data.at("model").at("completion_params")),
            }),
            arguments,
        )
    }
}
