//! The HTTP node. Where Flowise pastes a value into a URL or JSON as it is, here it is escaped.

use super::flow::Flow;
use super::text::Part;
use crate::frontend::request::{Quotes, form, joined, with_query};
use crate::ir::op::flow::FlowOp;
use crate::ir::op::library::LibraryOp;
use crate::ir::{Argument, Call, Callee, Expr, Op};

pub fn lower(flow: &mut Flow) {
    let card = flow.builder.card();
    let method = card.input("method").str().filter(|method| !method.is_empty()).unwrap_or("GET");
    let mut headers = pairs(flow, "headers");
    let mut arguments =
        vec![Argument::new("method", Expr::constant(method)), Argument::new("url", url(flow))];
    if method != "GET" && card.input("body").is_truthy() {
        let (media, body) = match card.input("bodyType").text() {
            "json" => (Some("application/json"), Some(json(flow))),
            "raw" => (None, Some(flow.input("body"))),
            "formData" | "xWwwFormUrlencoded" => (
                Some("application/x-www-form-urlencoded"),
                Some(form(LibraryOp::UrlEncode, fields(flow, "body"))),
            ),
            _ => (None, None),
        };
        headers.extend(media.map(|media| ("Content-Type", Expr::constant(media))));
        arguments.extend(body.map(|body| Argument::new("body", body)));
    }
    arguments.extend((!headers.is_empty()).then(|| Argument::new("headers", Expr::record(headers))));
    let raw = |field| Expr::from(Call::RAW).lookup(field);
    let data = match card.input("responseType").text() {
        "" | "json" => Expr::op(Op::FromJson, [raw("body")]).or_if_failing(raw("body")),
        _ => raw("body"),
    };
    let response = Expr::record([("data", data), ("status", raw("status")), ("headers", raw("headers"))]);
    let outputs = flow.own_results();
    let call = card.call(Callee::Http, arguments, outputs.outputs);
    flow.builder.call(Call { adapt: Some(Expr::record([("http", response)])), ..call });
    // A reference to the node gives its data, but it has no content to be the reply.
    let given = || Expr::from(outputs.outputs);
    flow.builder.set(
        outputs.content,
        Expr::op(Op::FirstSet, [given().lookup("content"), given().lookup("http").lookup("data")]),
    );
    flow.say_nothing();
}

fn pairs<'a>(flow: &mut Flow<'_, 'a>, key: &str) -> Vec<(&'a str, Expr)> {
    let rows = flow
        .builder
        .card()
        .input(key)
        .items()
        .filter(|row| row.at("key").is_truthy() && row.at("value").is_truthy());
    rows.map(|row| (row.at("key").text(), flow.text(key, row.at("value")))).collect()
}

fn fields(flow: &mut Flow, key: &str) -> Vec<[Expr; 2]> {
    pairs(flow, key).into_iter().map(|(name, value)| [Expr::constant(name), value]).collect()
}

/// A reference at the start is the address or its base; a later one is a value within it.
fn url(flow: &mut Flow) -> Expr {
    let template = flow.template("url", flow.builder.card().input("url"));
    let piece = |(index, part): (usize, Part)| match part {
        Part::Value(..) if index > 0 => Expr::op(LibraryOp::UrlSegment, [part.shown()]),
        _ => part.shown(),
    };
    let url = joined(flow.parts("url", &template, false).into_iter().enumerate().map(piece));
    with_query(url, LibraryOp::UrlEncode, fields(flow, "queryParams"))
}

/// A reference between quotes stays inside its string.
fn json(flow: &mut Flow) -> Expr {
    let body = flow.builder.card().input("body");
    if body.str().is_none() {
        return Expr::constant(body.to_value().to_json());
    }
    let mut quotes = Quotes::default();
    let piece = |part: Part| match &part {
        Part::Text(text) => {
            quotes.pass(text);
            part.shown()
        }
        Part::Value(..) if quotes.are_open => Expr::op(FlowOp::JsonPart, [part.shown()]),
        Part::Value(..) => part.shown(),
    };
    joined(flow.parts("body", &flow.template("body", body), false).into_iter().map(piece))
}
