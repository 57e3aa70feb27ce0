//! What a child is asked and answers, as one line of JSON each.

use serde::{Deserialize, Serialize};

use crate::ir::{CodeForm, Language, Record, Value};

pub const MAX_PRINTED_BYTES: usize = 8 << 20;
pub const MAX_RESPONSE_BYTES: u64 = 64 << 20;

/// What the interpreters hold a program to. The process as a whole has a limit of its own.
pub const MAX_MEMORY_BYTES: usize = 512 << 20;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub language: Language,
    pub form: CodeForm,
    pub source: String,
    pub arguments: Record,
}

#[derive(Serialize, Deserialize)]
pub struct Response {
    pub ending: Ending,
    pub printed: String,
    #[serde(default)]
    pub slept_ms: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Result(Value),
    /// The program's own exception.
    Raised(String),
    /// Why `wfc` cannot run it.
    Cannot(String),
}

impl Ending {
    pub fn lacking(what: impl std::fmt::Display) -> Self {
        Self::Cannot(format!("the sandbox does not have {what}"))
    }

    pub fn out_of_memory() -> Self {
        Self::Cannot("the code needs more memory, or prints more, than the sandbox allows".into())
    }
}
