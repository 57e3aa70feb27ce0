//! The messages that a node sends: its prompts, with `{variables}` filled in, around the conversation.

use rustc_hash::FxHashMap;

use super::graph::{Graph, instance, plugged};
use super::state::State;
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::flowise::builder::Builder;
use crate::frontend::flowise::model::Request;
use crate::frontend::request::message;
use crate::frontend::tree::Node;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Expr, Op, Type, Value};

pub fn request<'a: 'r, 'r>(
    builder: &mut Builder<'a>,
    graph: &Graph,
    state: &mut State,
    schema: &'r Type,
) -> Request<'r> {
    let (canvas, card) = (builder.canvas, builder.card());
    let values = values(builder, state, card.input("promptValues"));
    let mut prompt = |role, key| {
        let text = Some(card.input(key)).filter(|text| text.is_truthy());
        Expr::list(text.map(|text| message(role, filled(builder, text, &values))))
    };
    let (system, human) = (prompt("system", "systemMessagePrompt"), prompt("user", "humanMessagePrompt"));
    let history = match card.input("conversationHistorySelection").text() {
        "user_question" => Expr::list([message("user", builder.question.into())]),
        "last_message" => {
            Expr::op(Op::Slice, [state.messages.into(), Expr::constant(-1), Expr::constant(Value::Null)])
        }
        "empty" => Expr::list([]),
        _ => state.messages.into(),
    };
    let owners = [Some(card), graph.start.map(|start| &canvas.cards[start])];
    let model = owners.into_iter().flatten().find_map(|owner| plugged(canvas, owner.input("model")).next());
    let settings = model.map_or(card.input(""), |(model, _)| canvas.cards[model].inputs);
    Request::new(Expr::op(Op::Add, [Expr::op(Op::Add, [system, history]), human]), settings, schema)
}

/// The variables of a JSON input, each a path, another node's message or text.
pub fn values(builder: &mut Builder, state: &mut State, input: Node) -> FxHashMap<String, Expr> {
    builder.with_json(input, |builder, values| {
        let value = |(name, cell): (Node, Node)| {
            let value = match instance(builder.canvas, cell.text()) {
                Some(card) => {
                    builder.names.id_in(card, cell);
                    state.content(builder, card).into()
                }
                None if cell.text() == "{{question}}" => builder.question.into(),
                None => state.read(builder, cell, None).unwrap_or_else(|| Expr::constant(cell.to_value())),
            };
            (name.text().to_owned(), value)
        };
        values.entries().map(value).collect()
    })
}

fn filled(builder: &mut Builder, prompt: Node, values: &FxHashMap<String, Expr>) -> Expr {
    let text = prompt.text();
    let (mut parts, mut passed) = (Vec::new(), 0);
    let mut snippet = None;
    for (open, _) in text.match_indices('{') {
        let rest = &text[open + 1..];
        let name = &rest[..rest
            .find(|character: char| !character.is_alphanumeric() && character != '_')
            .unwrap_or(rest.len())];
        if name.is_empty() || !rest[name.len()..].starts_with('}') || text[..open].ends_with(['{', '\\']) {
            continue;
        }
        let Some(value) = values.get(name) else {
            let span = snippet.get_or_insert_with(|| prompt.snippet()).span(open + 1..open + 1 + name.len());
            let message = format!("the flow does not compile: the prompt's `{{{name}}}` has no value");
            let help = match words::closest(name, values.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("add `{name}` to the node's `promptValues`"),
            };
            if !builder.workflow.is_incomplete {
                builder.report(Finding::new(Rule::MissingInput, span, message).help(help));
            }
            continue;
        };
        parts.extend([
            Expr::constant(&text[passed..open]),
            Expr::op(FlowOp::Shown, [value.clone(), Expr::constant("")]),
        ]);
        passed = open + name.len() + 2;
    }
    parts.push(Expr::constant(&text[passed..]));
    Expr::op(Op::Text, parts)
}
