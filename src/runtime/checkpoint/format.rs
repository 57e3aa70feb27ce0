//! The lines of a checkpoint, as `spec/checkpoint.md` describes them.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::ir::value::exact;
use crate::ir::{Value, is_default};
use crate::machine::{CallId, Machine};
use crate::runtime::json;
use crate::runtime::world::Outcome;

const FORMAT: &str = "wfc-checkpoint";
const VERSION: u32 = 1;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// All that a run starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    pub machine: Machine,
    /// A record.
    #[serde(with = "exact")]
    pub inputs: Value,
    /// The content of the replies file, for a scripted run.
    #[serde(default, skip_serializing_if = "is_default", with = "exact")]
    pub replies: Value,
    /// In a file: the secret inputs that it does not hold, each with the tag of its stand-in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withheld: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Entry {
    /// `digest` is that of the call's arguments: the outcome answers no call with others.
    Finished { digest: u64, outcome: Outcome },
    /// These calls failed, and are to be made again.
    Again(Vec<CallId>),
    /// Replaces the machine's limit.
    StepLimit(u64),
    /// Where the outcomes after this one come from; nothing once the run has left Temporal.
    Temporal(Option<Place>),
}

/// Where a run is on Temporal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub address: String,
    pub namespace: String,
    pub task_queue: String,
    pub workflow: String,
}

#[derive(Debug)]
pub struct Contents {
    pub start: Start,
    pub entries: Vec<Entry>,
    /// The length of the file without a torn last line.
    pub whole_bytes: usize,
}

/// Whether a file is meant as a checkpoint, damaged or not.
pub fn is_marked(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    bytes.starts_with(b"{")
        && memchr::memmem::find(&bytes[..bytes.len().min(32)], FORMAT.as_bytes()).is_some()
}

pub fn opening(start: &Start) -> Vec<u8> {
    let mut bytes = Vec::new();
    push_line(&mut bytes, &Header { format: FORMAT.into(), version: VERSION });
    push_line(&mut bytes, start);
    bytes
}

/// Writes a JSON object with one more field, the checksum of all before it.
pub fn push_line(bytes: &mut Vec<u8>, object: &impl Serialize) {
    let start = bytes.len();
    serde_json::to_writer(&mut *bytes, object).expect("every key in a checkpoint is text");
    bytes.pop();
    let ending = ending(&bytes[start..]);
    bytes.extend(ending.bytes().chain([b'\n']));
}

fn ending(body: &[u8]) -> String {
    format!(r#","sum":"{:016x}"}}"#, xxh3_64(body))
}

pub fn read(bytes: &[u8]) -> Result<Contents, String> {
    let mut lines =
        bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).split_inclusive(|&byte| byte == b'\n');
    // The version comes first, since a later one may differ in anything else.
    match lines.next().filter(|_| is_marked(bytes)).and_then(|line| serde_json::from_slice(line).ok()) {
        Some(Header { format, version: VERSION }) if format == FORMAT => {}
        Some(Header { format, version }) if format == FORMAT => {
            return Err(format!(
                "it is of version {version}, and this `wfc` reads version {VERSION}; use a later `wfc`"
            ));
        }
        _ if is_marked(bytes) => return Err("it is damaged: its first line is not whole".into()),
        _ => return Err("it is not a checkpoint, which `wfc run --checkpoint FILE` writes".into()),
    }
    let damaged = |number: usize, why: String| format!("it is damaged at line {number}: {why}");
    let start = parse(lines.next().unwrap_or_default()).map_err(|why| damaged(2, why))?;
    let mut contents = Contents { start, entries: Vec::new(), whole_bytes: bytes.len() };
    for (number, line) in (3..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty()) {
        match parse(line) {
            Ok(entry) => contents.entries.push(entry),
            Err(_) if !line.ends_with(b"\n") => contents.whole_bytes -= line.len(),
            Err(why) => return Err(damaged(number, why)),
        }
    }
    Ok(contents)
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    let line = line.trim_ascii_end();
    let body = memchr::memmem::rfind(line, br#","sum":"#).map(|end| &line[..end]);
    let body = body.filter(|body| line[body.len()..] == *ending(body).as_bytes());
    let body =
        body.and_then(|body| str::from_utf8(body).ok()).ok_or("the line does not match its checksum")?;
    json::parse(&format!("{body}}}"))
}
