//! Messages on standard input and output.
//!
//! lsp-server's own transport ends at the first malformed message; this one answers it and goes on.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message};
use serde::Serialize;
use serde_json::{Value, json};

/// The bodies of the messages that arrive, until standard input closes.
pub fn listen() -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read_frame(&mut input)).try_for_each(|frame| sender.send(frame))
    })?;
    Ok(receiver)
}

fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // What is left of a broken message may stand before the next header, on its line.
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            (None, _) => {}
        }
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(body)
}

/// The message in a frame, or the answer to one that holds none.
pub fn parse(frame: &[u8]) -> Result<Message, Value> {
    let refusal = |id: &Value, code: ErrorCode, why: String| json!({"id": id, "error": {"code": code as i32, "message": why}});
    let value: Value = serde_json::from_slice(frame)
        .map_err(|why| refusal(&Value::Null, ErrorCode::ParseError, why.to_string()))?;
    let id = value["id"].clone();
    serde_json::from_value(value)
        .map_err(|_| refusal(&id, ErrorCode::InvalidRequest, "this is no JSON-RPC message".into()))
}

pub fn send(message: &impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Envelope<T> {
        jsonrpc: &'static str,
        #[serde(flatten)]
        message: T,
    }
    let body = serde_json::to_string(&Envelope { jsonrpc: "2.0", message })?;
    let mut output = io::stdout().lock();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}
