//! Writes to the state, each through its key's reducer.

use super::state::{State, update_input};
use super::state_code::Reducer;
use crate::diagnostic::Rule;
use crate::frontend::flowise::builder::{Builder, opaque};
use crate::frontend::flowise::code::Script;
use crate::frontend::tree::Node;
use crate::ir::{Expr, Kinds, Op, VarId};
use crate::source::Span;

/// The card's own update, which sees its result as `$flow.output`.
pub fn lower(builder: &mut Builder, state: &mut State, output: Expr) {
    match update_input(builder.card()) {
        (true, code) if code.is_truthy() => {
            let script = state.script(builder, code, Some(output), Vec::new());
            let result = builder.temporary("update");
            builder.call(script.call(format!("{}.state", builder.card().id), result));
            spread(builder, state, &script, code, result.into(), false);
        }
        (true, _) => {}
        (false, table) => builder.with_json(table, |builder, rows| from_table(builder, state, rows, &output)),
    }
}

fn from_table(builder: &mut Builder, state: &mut State, rows: Node, output: &Expr) {
    let mut writes = Vec::new();
    for row in rows.items() {
        let (key, cell) = (row.at("key"), row.at("value"));
        let is_path = cell.text().starts_with("$flow") || cell.text().starts_with("$vars");
        let mut value = is_path
            .then(|| state.read(builder, cell, Some(output)))
            .flatten()
            .unwrap_or_else(|| Expr::constant(cell.text()));
        // Every row reads the state as it was before the update.
        if !writes.is_empty() && cell.text().starts_with("$flow.state") {
            let kept = builder.temporary("before");
            builder.set(kept, value);
            value = kept.into();
        }
        if is_declared(builder, state, key, key.text(), key.inner_span()) && key.text() != "messages" {
            writes.push((
                key.text(),
                value.at(cell.inner_span()),
                if is_path { Kinds::ALL } else { Kinds::STR },
            ));
        }
    }
    for (name, value, kinds) in writes {
        let key = &state.keys[name];
        builder.set(key.variable, reduce(key.reducer, key.variable, value, kinds));
    }
}

fn is_declared(builder: &mut Builder, state: &State, within: Node, key: &str, span: Span) -> bool {
    let is_declared = state.keys.contains_key(key);
    if is_declared {
        builder.names.key_at(key, span);
    } else if !state.is_open {
        builder.report(state.undeclared(Rule::LostOutput, "is dropped", within, key, span));
    }
    is_declared
}

/// Writes the fields of what a script returned. With `echoes`, each other key is written its own value.
pub fn spread(builder: &mut Builder, state: &State, script: &Script, code: Node, result: Expr, echoes: bool) {
    let shape = &script.program.result;
    for key in &shape.keys {
        is_declared(builder, state, code, &key.name.text, key.name.span);
    }
    if !builder.may_copy(state.keys.len()) {
        return;
    }
    for (name, key) in state.keys.iter().filter(|(name, _)| echoes || *name != "messages") {
        let returned = shape.keys.iter().find(|returned| returned.name.text == *name);
        let mut value =
            result.clone().lookup(name).at(returned.map_or_else(Span::default, |key| key.name.span));
        let mut kinds = returned.filter(|key| key.is_certain).map_or(Kinds::ALL, |key| key.kinds);
        match (returned.is_some() || shape.is_open, echoes && key.reducer != Reducer::Replace) {
            (false, false) => continue,
            (false, true) => (value, kinds) = (key.variable.into(), Kinds::LIST),
            (true, true) => value = Expr::op(Op::FirstSet, [value, key.variable.into()]),
            (true, false) => {}
        }
        builder.set(key.variable, reduce(key.reducer, key.variable, value, kinds));
    }
}

/// The key's new value, where what is written is of `kinds`.
fn reduce(reducer: Reducer, variable: VarId, value: Expr, kinds: Kinds) -> Expr {
    let span = value.span;
    let is = |kinds| Expr::op(Op::Is(kinds), [value.clone()]);
    let nothing = if reducer == Reducer::Replace { Kinds::UNSET | Kinds::NULL } else { Kinds::UNSET };
    let reduced = match reducer {
        Reducer::Replace => value.clone(),
        Reducer::Append if kinds == Kinds::LIST => Expr::op(Op::Add, [variable.into(), value.clone()]),
        Reducer::Append => {
            let items = Expr::choose(is(Kinds::LIST), value.clone(), Expr::list([value.clone()]));
            Expr::op(Op::Add, [variable.into(), items])
        }
        Reducer::Add => Expr::op(Op::Add, [variable.into(), value.clone()]),
        Reducer::Other => opaque(value.clone()),
    };
    if kinds.meets(nothing) { Expr::choose(is(nothing), variable.into(), reduced) } else { reduced }.at(span)
}
