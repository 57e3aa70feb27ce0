//! The Condition node: rows that compare two values, of which the first that holds wins.

use super::flow::Flow;
use super::routes::{Exits, Output};
use super::template::Template;
use super::text::Part;
use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::flowise::builder::opaque;
use crate::frontend::request::joined;
use crate::frontend::tree::{Node, suggest};
use crate::ir::op::flow::FlowOp;
use crate::ir::{Expr, Op, Purpose, Type};

const KEY: &str = "conditions";
const OPERATIONS: [&str; 13] = [
    "equal",
    "notEqual",
    "contains",
    "notContains",
    "startsWith",
    "endsWith",
    "regex",
    "isEmpty",
    "notEmpty",
    "larger",
    "largerEqual",
    "smaller",
    "smallerEqual",
];

pub fn lower(flow: &mut Flow) -> Exits {
    let card = flow.builder.card();
    let rows = card.input(KEY);
    flow.say_nothing();
    let mut outputs: Vec<_> = rows.items().map(|row| output(flow, row)).collect();
    if rows.str().is_some() {
        let refusal =
            Expr::op(Op::Fail, [Expr::constant("wfc runs only `conditions` that are saved as a list")]);
        let outputs = flow.own_results().outputs;
        flow.builder.set(outputs, opaque(refusal));
        flow.builder.workflow.is_incomplete = true;
    }
    let span = card.inputs.entry(KEY).map_or(card.span(), |(key, _)| key.span());
    outputs.push(Output {
        when: Expr::constant(true),
        name: "Else".into(),
        span,
        purpose: Purpose::Internal,
    });
    note_fixed_state(flow, rows);
    let can_be_else = !covers_a_choice(flow, rows);
    Exits::branch(flow, outputs, can_be_else)
}

fn output<'a>(flow: &mut Flow<'_, 'a>, row: Node<'a>) -> Output {
    let operation = row.at("operation");
    let [left, right] = ["value1", "value2"].map(|key| flow.template(KEY, row.at(key)));
    let shown = left.only_path().unwrap_or(&left.text);
    let name = match operation.text() {
        "isEmpty" | "notEmpty" => format!("{shown} {}", operation.text()),
        other => format!("{shown} {other} {}", right.only_path().unwrap_or(&right.text)),
    };
    let fault = fault(flow, row, &left, &right);
    let span = operation.inner_span();
    let when = test(flow, row, &left, &right).at(span);
    let Some(fault) = fault else { return Output { when, name, span, purpose: Purpose::Route } };
    flow.builder.report(fault);
    Output { when: opaque(when), name, span, purpose: Purpose::Internal }
}

fn test<'a>(flow: &mut Flow<'_, 'a>, row: Node<'a>, left: &Template<'a>, right: &Template<'a>) -> Expr {
    let (ty, operation) = (row.at("type").text(), row.at("operation").text());
    let left = operand(flow, ty, left);
    if matches!(operation, "isEmpty" | "notEmpty") {
        return Expr::op(if operation == "isEmpty" { Op::Eq } else { Op::Ne }, [left, Expr::constant("")]);
    }
    let right = operand(flow, ty, right);
    let number = |value| if ty == "number" { value } else { Expr::op(FlowOp::Number, [value]) };
    let text =
        |value| if matches!(ty, "number" | "boolean") { Expr::op(FlowOp::Text, [value]) } else { value };
    match operation {
        "equal" => Expr::op(Op::Eq, [left, right]),
        "notEqual" => Expr::op(Op::Ne, [left, right]),
        "larger" => Expr::op(Op::Gt, [left, right].map(number)),
        "largerEqual" => Expr::op(Op::Ge, [left, right].map(number)),
        "smaller" => Expr::op(Op::Lt, [left, right].map(number)),
        "smallerEqual" => Expr::op(Op::Le, [left, right].map(number)),
        "contains" => Expr::op(Op::In, [right, left].map(text)),
        "notContains" => Expr::op(Op::Not, [Expr::op(Op::In, [right, left].map(text))]),
        "startsWith" => Expr::op(Op::StartsWith, [left, right]),
        "endsWith" => Expr::op(Op::EndsWith, [left, right]),
        "regex" => Expr::op(FlowOp::Matches, [left, right].map(text)),
        _ => Expr::op(Op::Fail, [Expr::constant(format!("there is no operation `{operation}`"))]),
    }
}

fn operand<'a>(flow: &mut Flow<'_, 'a>, ty: &str, template: &Template<'a>) -> Expr {
    if ty == "boolean" {
        return flow.value(KEY, template.node);
    }
    let op = if ty == "number" { FlowOp::Number } else { FlowOp::Plain };
    let value = match <[Part; 1]>::try_from(flow.parts(KEY, template, false)) {
        // A number need not go through text, and so stays a counter for the analysis.
        Ok([Part::Value(value, _)]) if ty == "number" => value,
        Ok([only]) => only.shown(),
        Err(parts) => joined(parts.into_iter().map(Part::shown)),
    };
    match value.as_constant().and_then(|known| op.apply(std::slice::from_ref(known)).ok()) {
        Some(known) => Expr::constant(known),
        None => Expr::op(op, [value]),
    }
}

fn fault(flow: &Flow, row: Node, left: &Template, right: &Template) -> Option<Finding> {
    let (ty, operation) = (row.at("type"), row.at("operation"));
    let name = operation.text();
    if !OPERATIONS.contains(&name) {
        let message = format!("the run fails here: a Condition has no operation `{name}`");
        let finding = Finding::new(Rule::InvalidNode, operation.inner_span(), message);
        return Some(match meant_operation(name) {
            Some(meant) => suggest(finding, operation, meant),
            None => finding.help(format!("set `operation` to {}", words::names(OPERATIONS, "or"))),
        });
    }
    let dead = |why: &str| {
        Finding::new(
            Rule::UnreachableRoute,
            operation.inner_span(),
            format!("this route is never taken: {why}"),
        )
    };
    let always = |why: &str| {
        Finding::new(
            Rule::UnconditionalRoute,
            operation.inner_span(),
            format!("this route is always taken: {why}"),
        )
    };
    let field = left.only_path().filter(|path| path.contains(".output.") && left.is_resolved);
    let declared = field.map(|path| flow.type_of(path));
    match (ty.text(), name) {
        ("number", "isEmpty" | "notEmpty") => {
            let why = "an empty value is 0 as a number";
            Some(
                if name == "isEmpty" { dead(why) } else { always(why) }
                    .help("set the row's type to `string`"),
            )
        }
        ("boolean", "equal" | "notEqual")
            if field.is_none() && !left.is_literal() && right.node.bool().is_some() =>
        {
            let why = "a reference gives text, which never equals a boolean";
            let help = format!("set the row's type to `string`, and compare with the text `{}`", right.text);
            Some(if name == "equal" { dead(why) } else { always(why) }.help(help))
        }
        ("number" | "boolean", _) => None,
        _ if matches!(declared, Some(Type::Float | Type::Bool)) || right.node.bool() == Some(true) => {
            let meant = if declared == Some(&Type::Float) { "number" } else { "boolean" };
            let message = format!("the run fails here: a row of type `string` is given a {meant}");
            Some(
                Finding::new(Rule::TypeMismatch, ty.inner_span(), message)
                    .help(format!("set the row's type to `{meant}`")),
            )
        }
        _ => None,
    }
}

/// Where such a row is the exit of a loop, the analysis reports it.
fn note_fixed_state<'a>(flow: &mut Flow<'_, 'a>, rows: Node<'a>) {
    if flow.has_open_state || flow.shape.ends_a_loop(flow.builder.current) {
        return;
    }
    let is_fixed = |name: &&str| flow.state.get(*name).is_some_and(|key| !key.is_updated);
    let finding = rows.items().find_map(|row| {
        let [left, right] = ["value1", "value2"].map(|key| flow.template(KEY, row.at(key)));
        let name = left.only_state_key().filter(is_fixed)?;
        let message = format!(
            "no node updates `{name}`, so this row always goes one way unless the API overrides `startState`"
        );
        right
            .is_literal()
            .then(|| Finding::new(Rule::UnreachableRoute, row.at("operation").inner_span(), message))
    });
    if let Some(finding) = finding {
        flow.builder.report(
            finding
                .severity(Severity::Note)
                .help("if a node should decide it, add the key to that node's state update"),
        );
    }
}

fn meant_operation(name: &str) -> Option<&'static str> {
    Some(match &*name.to_lowercase().replace(['_', ' '], "").replace("than", "") {
        "==" | "===" | "is" | "eq" => "equal",
        "!=" | "!==" | "isnot" => "notEqual",
        ">" | "greater" | "gt" => "larger",
        ">=" | "greaterorequal" | "greaterequal" | "gte" => "largerEqual",
        "<" | "less" | "lt" => "smaller",
        "<=" | "lessorequal" | "lessequal" | "lte" => "smallerEqual",
        "isnotempty" => "notEmpty",
        _ => return words::closest(name, OPERATIONS),
    })
}

/// Whether the rows test one enum or boolean for each of its values, so that Else needs no edge.
fn covers_a_choice(flow: &Flow, rows: Node) -> bool {
    let tested =
        |row: Node| Template::read(flow.builder.card(), KEY, row.at("value1")).only_path().map(String::from);
    let Some(path) = rows.items().next().and_then(tested) else { return false };
    let is_match = |row: &Node| {
        matches!(row.at("operation").text(), "equal" | "contains") && tested(*row).as_ref() == Some(&path)
    };
    let named: Vec<_> = rows
        .items()
        .filter(is_match)
        .map(|row| Template::read(flow.builder.card(), KEY, row.at("value2")).text)
        .collect();
    let is_named = |value: &str| named.iter().any(|name| name == value);
    match flow.type_of(&path) {
        Type::Choice(choices) => choices.iter().all(|choice| is_named(choice)),
        Type::Bool => is_named("true") && is_named("false"),
        _ => false,
    }
}
