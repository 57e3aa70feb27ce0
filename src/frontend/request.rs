//! The parts of a request to a model or server, which the platforms put together alike.

use super::tree::Node;
use crate::ir::{Expr, Kinds, Op, Record, Value};

/// The numbers that steer a model, each by its name in a chat request, which is Dify's too, and by Flowise's.
const SAMPLING: [[&str; 2]; 6] = [
    ["temperature", "temperature"],
    ["top_p", "topP"],
    ["max_tokens", "maxTokens"],
    ["presence_penalty", "presencePenalty"],
    ["frequency_penalty", "frequencyPenalty"],
    ["seed", "seed"],
];

/// Joins expressions that each give text.
pub fn joined(texts: impl IntoIterator<Item = Expr>) -> Expr {
    let mut texts: Vec<_> = texts.into_iter().collect();
    match texts.len() {
        0 => Expr::constant(""),
        1 => texts.remove(0),
        _ => Expr::op(Op::Text, texts),
    }
}

pub fn message(role: &str, content: Expr) -> Expr {
    Expr::record([("role", Expr::constant(role)), ("content", content)])
}

/// Those of a model's settings that a chat request has. Flowise saves a number as text, and an unset one as `""`.
pub fn sampling(settings: Node) -> Record {
    let number = |written: Node| {
        Value::from_json(written.text()).ok().filter(|value| value.kind().is_within(Kinds::NUMBER))
    };
    let numbers = SAMPLING.iter().filter_map(|names| {
        Some((names[0].into(), names.iter().find_map(|name| number(settings.at(name)))?))
    });
    let stop = Some(settings.at("stop")).filter(|stop| stop.is_list() && stop.is_truthy());
    numbers.chain(stop.map(|stop| ("stop".into(), stop.to_value()))).collect()
}

/// Names and values as a query or a form's body, each text put through `encode`.
pub fn form(encode: impl Into<Op>, pairs: impl IntoIterator<Item = [Expr; 2]>) -> Expr {
    let encode = encode.into();
    let pairs = pairs.into_iter().map(|pair| {
        let [name, value] = pair.map(|text| Expr::op(encode.clone(), [text]));
        joined([name, Expr::constant("="), value])
    });
    Expr::op(Op::Join, [Expr::list(pairs), Expr::constant("&")])
}

/// Adds a [`form`] to an address, which may have a query already.
pub fn with_query(address: Expr, encode: impl Into<Op>, pairs: Vec<[Expr; 2]>) -> Expr {
    if pairs.is_empty() {
        return address;
    }
    let has_query = Expr::op(Op::In, [Expr::constant("?"), address.clone()]);
    joined([address, Expr::choose(has_query, Expr::constant("&"), Expr::constant("?")), form(encode, pairs)])
}

/// Follows the text of a JSON template, to tell whether a value is put in between quotes.
#[derive(Default)]
pub struct Quotes {
    pub are_open: bool,
    is_escaped: bool,
}

impl Quotes {
    pub fn pass(&mut self, text: &str) {
        for byte in text.bytes() {
            self.are_open ^= byte == b'"' && !self.is_escaped;
            self.is_escaped = byte == b'\\' && !self.is_escaped;
        }
    }
}
