//! Nodes that only the platform, or a person, can serve.

use indexmap::IndexSet;

use super::call::{self, Calling, Choice};
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::{Builder, Missing, failure, is};
use crate::ir::{Argument, Call, Callee, Expr, Kinds, Op, Value};

const TIMEOUT: &str = "__timeout";

pub fn service<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let (name, read) = match builder.card().kind {
        // A retrieval may go by attachments alone.
        Kind::Retrieval if data.at("query_attachment_selector").is_truthy() => {
            builder.read(data.at("query_attachment_selector"), Missing::FAILS);
            ("query", builder.read_chosen(data.at("query_variable_selector"), Missing::FAILS))
        }
        Kind::Retrieval => {
            ("query", Some(builder.read_required(data, "query_variable_selector", Missing::FAILS)))
        }
        Kind::DocumentExtractor => {
            ("file", Some(builder.read_required(data, "variable_selector", Missing::FAILS)))
        }
        _ => ("chunks", builder.read_chosen(data.at("index_chunk_variable_selector"), Missing::FAILS)),
    };
    let filters = data.at("metadata_filtering_conditions").at("conditions").items();
    for filter in filters.filter(|_| data.at("metadata_filtering_mode").text() == "manual") {
        builder.parts(filter.at("value"), Missing::PRINTED);
    }
    let arguments = read.map(|read| Argument::new(name, read.or_missing())).into_iter().collect();
    let call = platform_call(builder, arguments);
    let unscripted = (builder.card().kind == Kind::Trigger).then(|| Value::record::<&str>([]));
    Call { unscripted, ..call }.into()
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
    builder.report(finding);
}

fn platform_call(builder: &mut Builder, arguments: Vec<Argument>) -> Call {
    let service = builder.data().at("type").text().into();
    call::new(builder, Callee::Platform { service }, arguments)
}
