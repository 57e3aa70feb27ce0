//! Runs Python on monty, which has a part of the language and of its library.

mod gaps;
mod host;
mod prepare;
mod values;

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use monty::MontyRun;
use monty_types::{AssertMessageAnnotations, CompileOptions, ExcType};

use super::protocol::{Ending, Request, Response};
use crate::ir::{CodeForm, Value};

/// Code that a workflow computes may be new each time.
const MAX_KEPT: usize = 1000;

/// Compiled programs, by their text, form and the names that they are given.
#[derive(Default)]
pub(super) struct Programs(HashMap<(String, CodeForm, Vec<String>), Result<MontyRun, Ending>>);

impl Programs {
    pub fn run(&mut self, request: Request) -> Response {
        let (names, inputs) = match request.form {
            CodeForm::Main => {
                (vec![prepare::ARGUMENTS.into()], vec![values::give(&Value::from(request.arguments))])
            }
            _ => request.arguments.into_iter().map(|(name, value)| (name, values::give(&value))).unzip(),
        };
        if self.0.len() == MAX_KEPT {
            self.0.clear();
        }
        let key = (request.source.clone(), request.form, names);
        match self.0.entry(key).or_insert_with_key(|(source, form, names)| compile(source, *form, names)) {
            Ok(program) => host::run(program.clone(), inputs, &request.source),
            Err(ending) => Response { ending: ending.clone(), printed: String::new(), slept_ms: 0 },
        }
    }
}

fn compile(source: &str, form: CodeForm, names: &[String]) -> Result<MontyRun, Ending> {
    // With no allocator of its own, monty still refuses any one value that is over the limit.
    monty_types::BASELINE_MEMORY.store(0, Ordering::Relaxed);
    let options = CompileOptions { assert_message_annotations: AssertMessageAnnotations::Off };
    MontyRun::new(prepare::prepare(source, form)?, "code.py", names.to_vec(), options).map_err(|error| {
        let message = error.message().unwrap_or("its syntax");
        match (error.exc_type(), message.split_once("does not yet support ")) {
            (ExcType::NotImplementedError, Some((_, feature))) => Ending::lacking(feature),
            _ => Ending::Cannot(format!("the sandbox cannot compile the code: {message}")),
        }
    })
}
