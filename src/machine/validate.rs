//! Refuses a damaged machine, so that the step function can trust every index in one.

use super::definition::{Definition, FORMAT, State, VERSION};
use crate::ir::{Action, Exit, Expr, MAX_EXPR_DEPTH, VarId};

/// An expression takes up to four levels of JSON, and a front end may wrap one that is at its limit.
const MAX_NESTING: usize = 16 * MAX_EXPR_DEPTH;

pub(super) fn header(format: &str, version: u32) -> Result<(), String> {
    if format != FORMAT {
        Err(format!("its `format` is not `{FORMAT}`"))
    } else if version > VERSION {
        Err(format!(
            "the machine is of format version {version}, and this `wfc` reads up to {VERSION}; upgrade `wfc`"
        ))
    } else if version == 0 {
        Err("the machine is damaged: there is no format version 0".into())
    } else {
        Ok(())
    }
}

/// serde_json's own limit is fixed, and lower than real expressions need.
pub fn nests_too_deep(json: &str) -> bool {
    let (mut depth, mut in_text) = (0_usize, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return true;
        }
    }
    false
}

pub(super) fn references(machine: &Definition) -> Result<(), String> {
    if machine.entry.0 as usize >= machine.states.len() {
        return Err("its entry is no state".into());
    }
    if !reads_resolve(machine, &machine.output) {
        return Err("its output reads a variable that does not exist".into());
    }
    match machine.states.iter().enumerate().find_map(|(index, state)| Some((index, fault(machine, state)?))) {
        Some((index, fault)) => Err(format!("state {index} {fault}")),
        None => Ok(()),
    }
}

fn exists(machine: &Definition, variable: VarId) -> bool {
    variable.index() < machine.variables.len()
}

fn reads_resolve(machine: &Definition, expr: &Expr) -> bool {
    let mut resolve = true;
    expr.for_each_read(|variable, _| resolve &= exists(machine, variable));
    resolve
}

fn fault(machine: &Definition, state: &State) -> Option<&'static str> {
    let mut variables_exist = state.error.is_none_or(|variable| exists(machine, variable));
    state.action.for_each_target(|variable| variables_exist &= exists(machine, variable));
    state.action.for_each_expr(|expr| variables_exist &= reads_resolve(machine, expr));
    let has_exit = |exit| match (exit, &state.action) {
        (Exit::Case(index), Action::Branch(cases)) => (index as usize) < cases.len(),
        (Exit::Body, Action::Block | Action::ForEach(_)) | (Exit::Next | Exit::Error, _) => true,
        _ => false,
    };
    if !variables_exist {
        Some("names a variable that does not exist")
    } else if state.site.is_some_and(|site| site.index() >= machine.sites.len()) {
        Some("names a site that does not exist")
    } else if state.next.iter().any(|transition| transition.to.0 as usize >= machine.states.len()) {
        Some("leads to a state that does not exist")
    } else if !state.next.iter().all(|transition| has_exit(transition.on)) {
        Some("has a transition on an exit that its action lacks")
    } else {
        None
    }
}
