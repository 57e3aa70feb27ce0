//! A caller's inputs, verified before the first step.

use rustc_hash::FxHashSet;

use super::loaded::Machine;
use crate::diagnostic::words;
use crate::ir::{Kinds, Record, Value, Variable};

/// The value of each variable at the start.
pub(super) fn initial_values(machine: &Machine, given: &Record) -> Result<Vec<Value>, String> {
    if !machine.habits.drops_unknown_inputs {
        refuse_unknown(machine, given)?;
    }
    machine.variables.iter().map(|variable| initial_value(machine, variable, given)).collect()
}

fn initial_value(machine: &Machine, variable: &Variable, given: &Record) -> Result<Value, String> {
    let Variable { name, initial, input: Some(input), .. } = variable else {
        return Ok(variable.initial.clone());
    };
    let is_empty = |value: &Value| !value.is_truthy() && !value.kind().meets(Kinds::NUMBER | Kinds::BOOL);
    let is_absent = |value| machine.habits.empty_input_is_absent && initial.is_set() && is_empty(value);
    match given.get(name).filter(|value| !is_absent(value)) {
        Some(value) => {
            input.ty.admit(value.clone()).map_err(|mismatch| format!("input {}", mismatch.of(name)))
        }
        None if input.required => Err(format!("input `{name}` of type `{}` is missing", input.ty)),
        None => Ok(initial.clone()),
    }
}

fn refuse_unknown(machine: &Machine, given: &Record) -> Result<(), String> {
    let inputs = machine.variables.iter().filter(|variable| variable.input.is_some());
    let names: Vec<_> = inputs.map(|variable| variable.name.as_str()).collect();
    let known: FxHashSet<_> = names.iter().copied().collect();
    let Some(unknown) = given.keys().find(|name| !known.contains(name.as_str())) else { return Ok(()) };
    Err(match words::closest(unknown, names.iter().copied()) {
        Some(close) => format!("there is no input `{unknown}`; did you mean `{close}`?"),
        None if names.is_empty() => format!("there is no input `{unknown}`; the workflow takes none"),
        None => format!("there is no input `{unknown}`; the workflow takes {}", words::names(names, "and")),
    })
}
