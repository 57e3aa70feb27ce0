//! The functions of `.wf`.

use percent_encoding::utf8_percent_encode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json_path::JsonPath;

use super::text::{RESERVED, texts};
use super::{add_in_place, cannot_apply};
use crate::ir::{Evaluated, Kinds, Value};

/// The parser of queries takes time exponential in their nesting, and recurses on their length.
const MAX_QUERY_DEPTH: usize = 6;
const MAX_QUERY_BYTES: usize = 1000;
/// Each list of selectors multiplies how often one value can match, and each `..` is taken to do so by 10.
const MAX_QUERY_REPEATS: u32 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LibraryOp {
    /// `(list, size)`: lists of at most `size` items each.
    Chunks,
    /// `(text, separator)`; with no separator, the words.
    Split,
    Sum,
    Any,
    All,
    /// Text as it is, and any other value as JSON.
    Text,
    ToJson,
    /// As `Text`, percent-encoded.
    UrlEncode,
    /// As `UrlEncode`, but fails on `.` and `..`, which no encoding keeps from changing a path.
    UrlSegment,
    /// `(value, query)`: the matches of an RFC 9535 query. Text that holds a JSON array or object counts as that.
    Path,
    /// The body of `{status, body}`, parsed if it is JSON. Fails on a status of 400 or more.
    HttpBody,
}

impl LibraryOp {
    pub fn apply(&self, operands: &[Value]) -> Evaluated {
        match (self, operands) {
            (Self::Chunks, [Value::List(items), Value::Int(size)]) => {
                let size = usize::try_from(*size)
                    .ok()
                    .filter(|size| *size > 0)
                    .ok_or("a chunk holds at least 1 item")?;
                Ok(Value::list(items.chunks(size).map(|chunk| chunk.to_vec().into())))
            }
            (Self::Split, [Value::Str(text)]) => texts(text.split_whitespace()),
            (Self::Split, [Value::Str(_), Value::Str(separator)]) if separator.is_empty() => {
                Err("`split` needs a separator that is not empty".into())
            }
            (Self::Split, [Value::Str(text), Value::Str(separator)]) => texts(text.split(separator.as_str())),
            (Self::Sum, [Value::List(items)]) => {
                let mut sum = Value::Int(0);
                items.iter().try_for_each(|item| add_in_place(&mut sum, item))?;
                Ok(sum)
            }
            (Self::Any, [Value::List(items)]) => Ok(items.iter().any(Value::is_truthy).into()),
            (Self::All, [Value::List(items)]) => Ok(items.iter().all(Value::is_truthy).into()),
            (Self::Text, [text @ Value::Str(_)]) => Ok(text.clone()),
            (Self::Text | Self::ToJson, [value]) => Ok(value.to_json().into()),
            (Self::UrlSegment, [Value::Str(text)]) if matches!(text.as_str(), "." | "..") => {
                Err(format!("`{text}` cannot be inserted in the path of a URL"))
            }
            (Self::UrlEncode | Self::UrlSegment, [value]) => {
                Ok(utf8_percent_encode(&value.text_or_json(), RESERVED).to_string().into())
            }
            (Self::Path, [value, Value::Str(query)]) => path(value, query),
            (Self::HttpBody, [response]) => http_body(response),
            _ => Err(cannot_apply(self, operands)),
        }
    }

    pub fn returns(&self) -> Kinds {
        match self {
            Self::Chunks | Self::Split | Self::Path => Kinds::LIST,
            Self::Sum => Kinds::NUMBER,
            Self::Any | Self::All => Kinds::BOOL,
            Self::Text | Self::ToJson | Self::UrlEncode | Self::UrlSegment => Kinds::STR,
            Self::HttpBody => Kinds::SET,
        }
    }
}

pub fn parse_path(query: &str) -> Result<JsonPath, String> {
    let (mut depth, mut deepest, mut selectors) = (0_usize, 0, 1_u32);
    let mut repeats = 10_u32.saturating_pow(query.matches("..").count() as u32);
    for byte in query.bytes() {
        match byte {
            b'[' | b'(' => depth += 1,
            b']' | b')' => depth = depth.saturating_sub(1),
            b',' => selectors += 1,
            _ => {}
        }
        if byte == b']' {
            repeats = repeats.saturating_mul(std::mem::replace(&mut selectors, 1));
        }
        deepest = deepest.max(depth);
    }
    if query.len() > MAX_QUERY_BYTES || deepest > MAX_QUERY_DEPTH {
        return Err(format!(
            "a query has at most {MAX_QUERY_BYTES} bytes and {MAX_QUERY_DEPTH} levels of brackets"
        ));
    }
    if repeats > MAX_QUERY_REPEATS {
        return Err("this query has so many `..` and `,` that its matches could not be listed".into());
    }
    JsonPath::parse(query).map_err(|why| match why.message() {
        "parser error" => "this is no JSONPath query".into(),
        reason => format!("this is no JSONPath query: {reason}"),
    })
}

fn path(value: &Value, query: &str) -> Evaluated {
    let held = value.as_str().and_then(|text| Value::from_json(text).ok());
    let root = held.as_ref().filter(|held| held.kind().meets(Kinds::LIST | Kinds::RECORD)).unwrap_or(value);
    let root = serde_json::to_value(root).map_err(|why| why.to_string())?;
    let matches = parse_path(query)?.query(&root).into_iter().map(Value::deserialize);
    matches.collect::<Result<Vec<_>, _>>().map(Value::from).map_err(|why| why.to_string())
}

fn http_body(response: &Value) -> Evaluated {
    let body = response.get("body").and_then(Value::as_str).unwrap_or("");
    match response.get("status").and_then(Value::as_int) {
        Some(status @ 400..) => {
            let shown = body[..body.floor_char_boundary(200)].trim();
            Err(format!(
                "the server answered with status {status}{}{shown}",
                if shown.is_empty() { "" } else { ": " }
            ))
        }
        _ => Ok(Value::from_json(body).unwrap_or_else(|_| body.into())),
    }
}
