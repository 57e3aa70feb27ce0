//! Nodes that only the platform, or a person, can serve.

use indexmap::IndexSet;

use super::call::{self, Calling, Choice};
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::{Builder, Leaves, Lowered, Missing, failure, is};
use crate::ir::{Action, Argument, Call, Callee, Exit, Expr, Kinds, Listing, Model, Op, Value};

const TIMEOUT: &str = "__timeout";

pub fn service<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let (name, read) = match builder.card().kind {
        Kind::DocumentExtractor => {
            ("file", Some(builder.read_required(data, "variable_selector", Missing::FAILS)))
        }
        _ => ("chunks", builder.read_chosen(data.at("index_chunk_variable_selector"), Missing::FAILS)),
    };
    let arguments = read.map(|read| Argument::new(name, read.or_missing())).into_iter().collect();
    let call = platform_call(builder, arguments);
    let unscripted = (builder.card().kind == Kind::Trigger).then(|| Value::record::<&str>([]));
    Call { unscripted, ..call }.into()
}

pub fn retrieval<'a>(builder: &mut Builder<'a>, replies: &mut Vec<call::Reply>) -> Lowered<'a> {
    let data = builder.data();
    // It may go by attachments alone.
    let query = match builder.read_chosen(data.at("query_attachment_selector"), Missing::FAILS) {
        Some(_) => builder.read_chosen(data.at("query_variable_selector"), Missing::FAILS),
        None => Some(builder.read_required(data, "query_variable_selector", Missing::FAILS)),
    };
    let filtering = data.at("metadata_filtering_mode").text();
    if filtering == "manual" {
        for filter in data.at("metadata_filtering_conditions").at("conditions").items() {
            builder.parts(filter.at("value"), Missing::PRINTED);
        }
    }
    let arguments = query.map(|read| Argument::new("query", read.or_missing())).into_iter().collect();
    let call = platform_call(builder, arguments);
    let mut own = call::lower(builder, call.into(), replies);
    // A model picks the knowledge base or writes the filter. That costs, and the node's reply answers it too.
    let asks = [data.at("retrieval_mode").text() == "single", filtering == "automatic"];
    if let Leaves::Plain(last) = &mut own.leaves {
        for _ in asks.into_iter().filter(|&asks| asks) {
            let (key, result) =
                (format!("{}.model", builder.card().id), builder.temporary("choice", Value::Unset));
            let call = Call::new(Callee::Model(Model::default()), key, Vec::new(), result);
            let call = Call { unscripted: Some("".into()), listing: Listing::Omitted, ..call };
            *last = builder.add_after(*last, Exit::Next, Action::call(call));
        }
    }
    own
}

/// A person answers with the id of an action, or with a JSON object of the outputs.
pub fn human_input<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let actions = data.at("user_actions").items().map(|action| {
        let id = action.at("id");
        (id.text(), action.at("title").str().unwrap_or(id.text()).to_owned(), id.span())
    });
    let mut routes: Vec<_> = actions.collect();
    let choices = Expr::list(routes.iter().map(|&(id, ..)| Expr::constant(id)));
    routes.push((TIMEOUT, "timeout".into(), builder.span()));
    let question = builder.template(data.at("form_content"), Missing::PRINTED);
    let mut arguments = vec![Argument::new("question", question.clone())];
    let fields =
        data.at("inputs").items().map(|field| (field.at("output_variable_name").text(), Expr::constant("")));
    arguments.extend((fields.len() == 0).then(|| Argument::new("choices", choices)));
    let parsed = Expr::op(Op::FromJson, [Call::RAW.into()]).or_if_failing(Call::RAW.into());
    let given =
        Expr::choose(is(Kinds::RECORD, &parsed), parsed, Expr::record([("__action_id", Call::RAW.into())]));
    let action = given.clone().lookup("__action_id");
    let refusal = format!("the answer is not {}", words::names(routes.iter().map(|&(id, ..)| id), "or"));
    let is_known = Expr::op(Op::In, [action, Expr::list(routes.iter().map(|&(id, ..)| Expr::constant(id)))]);
    let outputs = Expr::op(Op::Merge, [Expr::record(fields), given]);
    let adapt = Some(Expr::choose(is_known, outputs, failure(refusal)));
    let call = Call { adapt, ..call::new(builder, Callee::Person, arguments) };
    let handle = builder.variable(builder.current, "__action_id");
    let computed = vec![builder.set_output("__rendered_content", question)];
    Calling { call, computed, choice: Some(Choice { handle, routes }) }
}

/// A node of which nothing is known. If its edges have several handles, its reply's `handle` chooses.
pub fn unknown<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    report_unknown(builder);
    let call = platform_call(builder, Vec::new());
    let handles: IndexSet<_> = builder.card().wires.iter().map(|wire| wire.handle).collect();
    if handles.len() < 2 || builder.card().error_strategy().is_some() {
        return call.into();
    }
    let routes = handles.into_iter().map(|handle| (handle, handle.into(), builder.span())).collect();
    Calling {
        call,
        computed: Vec::new(),
        choice: Some(Choice { handle: builder.variable(builder.current, "handle"), routes }),
    }
}

fn report_unknown(builder: &mut Builder) {
    let written = builder.data().at("type");
    let name = written.text();
    let finding = if name.is_empty() {
        Finding::new(Rule::InvalidNode, builder.span(), "Dify refuses a node with no `data.type`")
            .help("say what kind of node it is, such as `llm`")
    } else if words::closest(name, Kind::names()).is_some() {
        let message = format!("there is no node type `{name}`, so Dify refuses the workflow");
        let finding = Finding::new(Rule::InvalidNode, written.span(), message);
        fixes::suggest(finding, name, Kind::names(), |meant| written.replace(meant))
    } else {
        Finding::new(
            Rule::UnknownNodeType,
            written.span(),
            format!("wfc does not know the node type `{name}`"),
        )
        .help("the node is not checked, and may give any output; in a run, a reply answers it")
    };
    builder.refuse(finding);
}

fn platform_call(builder: &mut Builder, arguments: Vec<Argument>) -> Call {
    let service = builder.data().at("type").text().into();
    call::new(builder, Callee::Platform { service }, arguments)
}
