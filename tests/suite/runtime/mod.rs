//! `wfc run`, `resume` and `tools`, against scripted replies and stand-ins on loopback.

mod checkpoints;
mod damage;
mod http;
mod models;
mod scripted;
mod secrets;
mod stand_in;
#[cfg(unix)]
mod stopping;
mod tools;

use crate::support::{Folder, Output};

/// Runs `main.wf` for its JSON report.
fn run(folder: &Folder, more: &[&str]) -> Output {
    folder.wfc(&[&["run", "main.wf", "--format", "json"], more].concat())
}

fn resume(folder: &Folder, more: &[&str]) -> Output {
    folder.wfc(&[&["resume", "main.checkpoint", "--format", "json"], more].concat())
}

#[track_caller]
fn assert_says(output: &Output, status: i32, text: &str) {
    assert!(
        output.status == status && output.stderr.contains(text),
        "expected {status} and {text:?} in {output:#?}"
    );
}
