//! HTTP request nodes. Unlike in Dify, a value cannot change the request's shape.

use super::call::{self, Calling};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::lower::template::{Part, render, text_of};
use crate::frontend::dify::lower::{Builder, Missing, canvas_op};
use crate::frontend::request::{Quotes, form, joined, with_query};
use crate::frontend::tree::Node;
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Argument, Call, Callee, Expr, Listing, Op};

pub fn lower<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let url = url(builder);
    let body = body(builder);
    let content_type = body.iter().map(|(media, _)| joined([Expr::constant("Content-Type:"), media.clone()]));
    let is_multipart = data.at("body").at("type").text() == "form-data";
    let names_type = data.at("headers").text().to_lowercase().contains("content-type");
    let mut headers: Vec<_> = lines(builder, data.at("headers")).into_iter().map(render).collect();
    headers.extend(content_type.filter(|_| is_multipart || !names_type));
    let authorization = authorization(builder);
    let is_authorized = authorization.is_some();
    headers.extend(authorization);
    let mut arguments = vec![
        Argument::new("method", Expr::constant(data.at("method").str().unwrap_or("get").to_uppercase())),
        Argument::new("url", url),
        Argument::new("headers", Expr::op(CanvasOp::Headers, headers)),
    ];
    arguments.extend(body.map(|(_, text)| Argument::new("body", text)));
    // Only the platform has the bytes of a file.
    let callee =
        if read_files(builder) { Callee::Platform { service: "http-request".into() } } else { Callee::Http };
    let mut call = call::new(builder, callee, arguments);
    call.adapt = Some(outputs(call.retry.times > 0 || builder.card().error_strategy().is_some()));
    if is_authorized {
        call.listing = Listing::WithoutArguments;
    }
    call.into()
}

/// A status outside 2xx is a failure only for a node that says what to do about one.
fn outputs(fails_by_status: bool) -> Expr {
    let field = |name| Expr::from(Call::RAW).lookup(name);
    let outputs = Expr::record([
        ("status_code", field("status")),
        ("body", field("body")),
        ("headers", field("headers")),
        ("files", Expr::list([])),
    ]);
    if !fails_by_status {
        return outputs;
    }
    let class = Expr::op(Op::FloorDiv, [field("status"), Expr::constant(100)]);
    let message = Expr::op(Op::Text, [Expr::constant("Request failed with status code "), field("status")]);
    Expr::choose(Expr::op(Op::Eq, [class, Expr::constant(2)]), outputs, Expr::op(Op::Fail, [message]))
}

fn url(builder: &mut Builder) -> Expr {
    let written = builder.data().at("url");
    if !["http://", "https://", "{{#"].iter().any(|start| written.text().starts_with(start)) {
        let message = "the URL does not start with `http://` or `https://`, so the node fails";
        builder.report(
            Finding::new(Rule::InvalidNode, builder.span_of(written), message).help("write the whole URL"),
        );
    }
    let mut is_past_host = false;
    let parts = builder.parts(written, Missing::PRINTED).into_iter().map(|part| match part {
        Part::Text(text) => {
            is_past_host |= text.replacen("://", "", 1).contains(['/', '?']);
            Expr::constant(text)
        }
        Part::Value(read) if is_past_host => canvas_op(CanvasOp::UrlPart, text_of(*read)),
        Part::Value(read) => text_of(*read),
    });
    let address = joined(parts.collect::<Vec<_>>());
    let pairs = lines(builder, builder.data().at("params")).into_iter().filter_map(name_and_value);
    with_query(address, CanvasOp::UrlPart, pairs.collect())
}

/// Splits at the line breaks that the author wrote, so that a value adds none.
fn lines<'a>(builder: &mut Builder<'a>, text: Node<'a>) -> Vec<Vec<Part<'a>>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for part in builder.parts(text, Missing::PRINTED) {
        let Part::Text(text) = part else {
            line.push(part);
            continue;
        };
        for (place, piece) in text.split('\n').enumerate() {
            lines.extend((place > 0).then(|| std::mem::take(&mut line)));
            line.push(Part::Text(piece));
        }
    }
    lines.push(line);
    lines
}

fn name_and_value(line: Vec<Part>) -> Option<[Expr; 2]> {
    let (mut halves, mut half) = ([Vec::new(), Vec::new()], 0);
    for part in line {
        match part {
            Part::Text(text) if half == 0 && text.contains(':') => {
                let (name, value) = text.split_once(':')?;
                halves[0].push(Part::Text(name));
                halves[1].push(Part::Text(value));
                half = 1;
            }
            part => halves[half].push(part),
        }
    }
    let [name, value] = halves.map(trimmed);
    (!name.is_empty()).then(|| [name, value].map(render))
}

fn trimmed(mut parts: Vec<Part>) -> Vec<Part> {
    if let Some(Part::Text(text)) = parts.first_mut() {
        *text = text.trim_start();
    }
    if let Some(Part::Text(text)) = parts.last_mut() {
        *text = text.trim_end();
    }
    parts.retain(|part| !matches!(part, Part::Text("")));
    parts
}

fn authorization(builder: &mut Builder) -> Option<Expr> {
    let settings = builder.data().at("authorization");
    let config = settings.get("config").filter(|_| settings.at("type").text() == "api-key")?;
    let name = config.at("header").str().filter(|name| !name.is_empty()).unwrap_or("Authorization");
    let key = builder.template(config.at("api_key"), Missing::PRINTED);
    let (scheme, key) = match config.at("type").text() {
        "bearer" => ("Bearer ", key),
        "basic" => ("Basic ", canvas_op(CanvasOp::BasicCredentials, key)),
        _ => ("", key),
    };
    Some(joined([Expr::constant(format!("{name}:{scheme}")), key]))
}

/// Its media type and its text.
fn body(builder: &mut Builder) -> Option<(Expr, Expr)> {
    let body = builder.data().at("body");
    let items = body.at("data");
    // In old files the data is one string.
    let only = items.items().next().map_or(items, |item| item.at("value"));
    let mut fields = || {
        let texts =
            items.items().filter(|item| item.at("type").text() != "file" && item.at("key").is_truthy());
        let mut pairs: Vec<_> = texts
            .map(|item| ["key", "value"].map(|key| builder.template(item.at(key), Missing::PRINTED)))
            .collect();
        pairs.extend(lines(builder, items).into_iter().filter_map(name_and_value));
        pairs
    };
    let (media, text) = match body.at("type").text() {
        "x-www-form-urlencoded" => ("application/x-www-form-urlencoded", form(CanvasOp::UrlPart, fields())),
        "form-data" => {
            let whole = Expr::op(CanvasOp::Multipart, fields().into_iter().flatten());
            return Some((whole.clone().lookup("type"), whole.lookup("body")));
        }
        "raw-text" => ("text/plain", builder.template(only, Missing::PRINTED)),
        "json" => ("application/json", json(builder.parts(only, Missing::PRINTED))),
        _ => return None,
    };
    Some((Expr::constant(media), text))
}

fn json(parts: Vec<Part>) -> Expr {
    let mut quotes = Quotes::default();
    joined(parts.into_iter().map(|part| match part {
        Part::Text(text) => {
            quotes.pass(text);
            Expr::constant(text)
        }
        Part::Value(read) => canvas_op(CanvasOp::JsonPart { is_quoted: quotes.are_open }, read.or_missing()),
    }))
}

/// Reads the files that the body sends, and says whether there are any.
fn read_files(builder: &mut Builder) -> bool {
    let body = builder.data().at("body");
    let missing = match body.at("type").text() {
        "binary" => Missing::FAILS,
        "form-data" => Missing::LEFT_OUT,
        _ => return false,
    };
    let files = body.at("data").items().filter(|item| item.at("type").text() == "file");
    files.filter_map(|item| builder.read_chosen(item.at("file"), missing)).count() > 0
}
