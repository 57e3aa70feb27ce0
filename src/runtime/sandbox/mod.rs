//! Runs the code of a workflow with no files, network or environment.

use std::path::PathBuf;

use crate::ir::{CodeForm, Language, Record, Value};

/// The hidden subcommand that calls [`serve`].
pub const SUBCOMMAND: &str = "sandbox";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A real interpreter for Python, which is not confined.
    pub python: Option<PathBuf>,
    /// The `wfc` to start; by default the running one.
    pub executable: Option<PathBuf>,
}

/// A run of a program that came to its own end.
#[derive(Clone, Debug, PartialEq)]
pub struct Ran {
    /// Its result, or its exception as `ValueError: …`.
    pub result: Result<Value, String>,
    pub printed: String,
}

/// A failure of `wfc`, not of the workflow.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{reason}")]
pub struct CannotRun {
    pub reason: String,
    /// The ways on.
    pub help: String,
}

/// Starts no process until it is used.
#[derive(Debug)]
pub struct Sandbox {
    pub options: Options,
}

impl Sandbox {
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    pub async fn run(
        &self,
        _language: Language,
        _form: CodeForm,
        _source: &str,
        _arguments: &Record,
    ) -> Result<Ran, CannotRun> {
        Err(CannotRun { reason: "code cannot run yet".into(), help: "give a reply for this node".into() })
    }
}

/// The child's side: answers requests on standard input until it closes.
pub fn serve() -> std::io::Result<()> {
    Ok(())
}
