//! Templates and code, held against Jinja2 and CPython.

mod code;
mod jinja;
#[path = "../../suite/embedded/programs.rs"]
mod programs;
#[path = "../../suite/embedded/soundness.rs"]
mod soundness;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value as Json;

use crate::corpus::tool;
use crate::support::in_checkout;

/// Gives `cases` to a script beside this file, and reads its answer to each.
fn ask_python(script: &str, cases: &Json) -> Vec<Json> {
    let mut command = Command::new(tool("elitea/bin/python"));
    command.arg(in_checkout("tests/outside/embedded").join(script));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(cases.to_string().as_bytes()).unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}
