//! The flow state: its keys, and the updates that nodes make to it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Key};
use super::template::{Reference, Template, stays, with_closest};
use super::text::Part;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::flowise::builder::opaque;
use crate::frontend::flowise::canvas::Card;
use crate::frontend::flowise::code::{STATE, Script};
use crate::frontend::flowise::{inputs, kinds, model, path};
use crate::frontend::request::joined;
use crate::frontend::tree::Node;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Expr, Input, Kinds, Op, Type, Value, VarId, Variable};
use crate::source::Span;

/// The input of `{key, value}` rows by which a card updates the state.
pub fn updates<'a>(card: &Card<'a>) -> Option<(&'a str, Node<'a>)> {
    let is_own = |key: &str| kinds::find(card.kind).is_none_or(|kind| kind.inputs().any(|own| own == key));
    let mut inputs = card.inputs.entries().map(|(key, rows)| (key.text(), rows));
    inputs.find(|(key, _)| key.ends_with("UpdateState") && is_own(key))
}

/// Finds every key before any is read, since a write creates its key.
pub fn declare(flow: &mut Flow) {
    let canvas = flow.builder.canvas;
    for row in flow.start_input("startState").items() {
        flow.builder.names.key_at(row.at("key").text(), row.at("key").inner_span());
        key(flow, row.at("key").text(), row.at("key").inner_span());
    }
    for (name, _) in rows_in_string(flow.start_input("startState")) {
        key(flow, &name, flow.start_input("startState").inner_span());
    }
    // The keys under a misspelt `startState` are missing by that one fault.
    flow.has_open_state =
        flow.shape.start.is_some_and(|start| inputs::is_misspelt(&canvas.cards[start], "startState"));
    for (position, card) in canvas.cards.iter().enumerate() {
        let rows =
            updates(card).into_iter().flat_map(|(input, rows)| rows.items().map(move |row| (input, row)));
        for (input, row) in rows {
            let template = Template::read(card, input, row.at("value"));
            let field = template.only_path().and_then(|path| path.strip_prefix("output."));
            let ty = field.map_or(&Type::Any, |field| path::type_at(&flow.schemas[position], field)).clone();
            updated(flow, row.at("key").text(), row.at("key").inner_span(), ty);
        }
        let code = card.input("customFunctionJavascriptFunction");
        if code.text().contains("state") {
            let program = Script::outline(code);
            flow.has_open_state |= program.escapes(STATE);
            for (name, _) in program.keys_under(STATE).filter(|(_, read)| read.is_write) {
                updated(flow, &name.text, name.span, Type::Any);
            }
        }
    }
    if flow.start_input("startPersistState").bool() == Some(true) {
        persist(flow);
    }
}

/// The Start node also takes its rows as JSON in a string.
fn rows_in_string(rows: Node) -> Vec<(String, Value)> {
    let rows = rows.str().and_then(|json| Value::from_json(json).ok()).unwrap_or_default();
    let pair = |row: &Value| Some((row.get("key")?.as_str()?.to_owned(), row.get("value")?.clone()));
    rows.as_list().unwrap_or_default().iter().filter_map(pair).collect()
}

fn key<'f>(flow: &'f mut Flow, name: &str, span: Span) -> &'f mut Key {
    let workflow = &mut flow.builder.workflow;
    flow.state.entry(name.into()).or_insert_with(|| {
        let variable = workflow.add_variable(Variable { is_declared: true, ..Variable::new(name, span) });
        Key { variable, is_updated: false, ty: Type::Any }
    })
}

fn updated(flow: &mut Flow, name: &str, span: Span, ty: Type) {
    flow.builder.names.key_at(name, span);
    let key = key(flow, name, span);
    key.ty = if !key.is_updated || key.ty == ty { ty } else { Type::Any };
    key.is_updated = true;
}

/// An earlier message may have left any value in a key that is updated, so a caller may give one.
fn persist(flow: &mut Flow) {
    for key in flow.state.values().filter(|key| key.is_updated || flow.has_open_state) {
        flow.builder.workflow.variables[key.variable.index()].input = Some(Input::default());
    }
}

/// What the Start node does to the state. Its values are defaults: the API may override `startState`.
pub fn initialise(flow: &mut Flow) {
    let rows = flow.builder.card().input("startState");
    let written =
        rows.items().map(|row| (row.at("key").text().to_owned(), flow.value("startState", row.at("value"))));
    let mut defaults: FxHashMap<_, _> = written.collect();
    defaults.extend(rows_in_string(rows).into_iter().map(|(name, value)| (name, Expr::constant(value))));
    let is_reentered = flow.shape.jump.contains(&Some(flow.builder.current));
    let guards = loop_guards(flow);
    for (name, &Key { variable, .. }) in &flow.state {
        let persists = flow.builder.workflow.variable(variable).input.is_some();
        let value = match defaults.remove(name) {
            Some(default) => match default.as_constant().cloned() {
                Some(initial) if persists => {
                    flow.builder.workflow.variables[variable.index()].initial = initial;
                    continue;
                }
                Some(initial) if !guards.contains(name) => {
                    flow.builder.overridable("startState", name, initial, default.span)
                }
                _ => default,
            },
            None if is_reentered && !persists => Expr::constant(Value::Unset),
            None => continue,
        };
        flow.builder.set(variable, value);
    }
}

/// The keys that decide whether a loop ends. They count as written, since no override mends an exit
/// that the loop never changes.
fn loop_guards(flow: &Flow) -> FxHashSet<String> {
    let canvas = flow.builder.canvas;
    let mut guards = FxHashSet::default();
    for card in canvas.of_kind("conditionAgentflow").filter(|&card| flow.shape.ends_a_loop(card)) {
        let card = &canvas.cards[card];
        for value in card.input("conditions").items().flat_map(|row| [row.at("value1"), row.at("value2")]) {
            let template = Template::read(card, "conditions", value);
            guards.extend(template.only_state_key().map(String::from));
        }
    }
    guards
}

/// The writes to make once the card has run. The engine resolves their references before that.
pub fn prepare_updates(flow: &mut Flow) -> Vec<(VarId, Expr)> {
    let Some((input, rows)) = updates(flow.builder.card()) else { return Vec::new() };
    let (own, scope) = (flow.own_results(), flow.scope());
    let mut changing = FxHashSet::from_iter([own.content, own.outputs, scope.history, scope.answers]);
    let mut writes = Vec::new();
    for row in rows.items() {
        let variable = flow.state[row.at("key").text()].variable;
        let template = flow.template(input, row.at("value"));
        let value = match own_result(flow, &template) {
            Some(value) => value,
            None if row.at("value").str().is_none() => Expr::constant(row.at("value").to_value()),
            None => mixed(flow, input, &template, &changing),
        };
        writes.push((variable, value.at(row.at("value").inner_span())));
        changing.insert(variable);
        note_leak(flow, row.at("key"));
    }
    writes
}

/// The value of a text that the engine replaces as a whole.
fn own_result(flow: &mut Flow, template: &Template) -> Option<Expr> {
    let own = flow.own_results();
    let is_loop = flow.builder.card().kind == "loopAgentflow";
    if matches!(&*template.text, "{{ output }}" | "{{output}}")
        || is_loop && template.text.contains("{{ output }}")
    {
        return Some(own.content.into());
    }
    let snippet = template.text.contains("output.").then(|| template.node.snippet())?;
    let reference = template.references(&snippet).find(|reference| reference.path.starts_with("output."))?;
    let field = &reference.path["output.".len()..];
    let stays_typed = Expr::constant(&*template.text);
    if let Some(finding) = missing_field(flow, &reference, field) {
        flow.builder.report(finding);
        return Some(opaque(stays_typed));
    }
    if template.only_path().is_none() && template.is_resolved {
        let message =
            format!("the text around `{}` is dropped: the key gets that field alone", reference.written);
        let finding = Finding::new(Rule::BadTemplate, reference.span(), message);
        flow.builder.report(finding.help("store the field alone, and add the text where the key is read"));
    }
    let whole = match flow.schemas[flow.builder.current] {
        Type::Any => Expr::op(Op::FromJson, [own.content.into()]).or_if_failing(Expr::constant(Value::Unset)),
        _ => own.outputs.into(),
    };
    let value = path::follow(whole, field);
    let is_missing = Expr::op(Op::Is(Kinds::UNSET | Kinds::NULL), [value.clone()]);
    Some(Expr::choose(is_missing, stays_typed, value))
}

fn missing_field(flow: &Flow, reference: &Reference, field: &str) -> Option<Finding> {
    if !field.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte)) {
        let finding =
            stays(Rule::BadTemplate, reference, "a field of `output` is named by words and dots only");
        return Some(
            finding.help("write an index as `.0`, and compute anything else in a Custom Function node"),
        );
    }
    let (schema, first) = (&flow.schemas[flow.builder.current], path::split(field).0);
    if schema.is_any() || model::fields(schema).any(|own| own == first) {
        return None;
    }
    let finding =
        stays(Rule::UndefinedVariable, reference, format!("the structured output has no `{first}`"));
    Some(*with_closest(
        finding,
        reference,
        first,
        model::fields(schema),
        &format!("add `{first}` to the structured output"),
    ))
}

/// A text of references, in which each `{{ output }}` is then replaced.
fn mixed(flow: &mut Flow, input: &str, template: &Template, changing: &FxHashSet<VarId>) -> Expr {
    let content = flow.own_results().content;
    if template.text.contains("{{output}}") {
        let snippet = template.node.snippet();
        for reference in template.references(&snippet).filter(|reference| reference.written == "{{output}}") {
            let finding =
                stays(Rule::BadTemplate, &reference, "beside other text, only `{{ output }}` is replaced");
            flow.builder.report(finding.help("add the two spaces").fix(reference.add_spaces()));
        }
    }
    let mut pieces = Vec::new();
    for part in flow.parts(input, template, true) {
        let Part::Text(text) = part else {
            pieces.push(before_the_run(flow, part.shown(), changing));
            continue;
        };
        for (index, piece) in text.split("{{ output }}").enumerate() {
            pieces.extend((index > 0).then(|| Expr::op(FlowOp::Text, [content.into()])));
            pieces.push(Expr::constant(piece));
        }
    }
    joined(pieces)
}

fn before_the_run(flow: &mut Flow, value: Expr, changing: &FxHashSet<VarId>) -> Expr {
    let mut is_changing = false;
    value.for_each_read(|variable, _| is_changing |= changing.contains(&variable));
    if !is_changing {
        return value;
    }
    let kept = flow.builder.temporary("before");
    flow.builder.set(kept, value);
    kept.into()
}

fn note_leak(flow: &mut Flow, key: Node) {
    let Some(iteration) = flow.shape.scope[flow.builder.current] else { return };
    let iteration = &flow.builder.canvas.cards[iteration];
    let message = format!(
        "each item of `{}` writes `{}`, and the last value lasts after it",
        iteration.name(),
        key.text()
    );
    let finding = Finding::new(Rule::ScopeLeak, key.inner_span(), message).severity(Severity::Note);
    flow.builder
        .report(finding.help(format!("for the results of all items, read `{{{{ {} }}}}`", iteration.id)));
}
