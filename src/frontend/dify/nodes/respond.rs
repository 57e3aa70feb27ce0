//! End and answer nodes, which add to the run's result.

use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::dify::lower::template::Part;
use crate::frontend::dify::lower::{Builder, Lowered, Missing, canvas_op};
use crate::frontend::request::joined;
use crate::frontend::tree::Node;
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Action, Exit, Expr, Kinds, Statement, Value, VarId};

pub fn end<'a>(builder: &mut Builder<'a>, responses: VarId) -> Lowered<'a> {
    let rows = builder.data().at("outputs");
    let missing = if gathers_several(builder, rows) { Missing::NULL.tolerated() } else { Missing::NULL };
    let (mut statements, mut fields) = (Vec::new(), Vec::new());
    for row in rows.items() {
        let (name, selector) = (row.at("variable").text(), row.at("value_selector"));
        let value = if name.is_empty() && !selector.is_truthy() {
            let message = "this output has no name and no variable, so the run returns only a nameless null";
            let finding = Finding::new(Rule::LostOutput, builder.span_of(selector), message);
            builder.report(finding.help("name the output and choose its variable, or delete the row"));
            Expr::constant(Value::Null)
        } else {
            builder.read(selector, missing).or_missing()
        };
        fields.push((name, value));
    }
    // Only a node that follows an end node can read its outputs.
    if !builder.card().wires.is_empty() {
        statements.extend(fields.iter().map(|(name, value)| builder.set_output(name, value.clone())));
    }
    statements.push(respond(responses, Expr::record(fields)));
    builder.just(statements)
}

/// One end node for several routes gives null for those not taken, and its author knows.
fn gathers_several(builder: &Builder, rows: Node) -> bool {
    let heads =
        rows.items().filter_map(|row| builder.canvas.find(row.at("value_selector").items().next()?.text()));
    let mut sources = heads.filter(|&card| builder.canvas.cards[card].kind != Kind::Start);
    sources.next().is_some_and(|first| sources.any(|other| other != first))
}

pub fn answer<'a>(builder: &mut Builder<'a>, responses: VarId) -> Lowered<'a> {
    let mut holders = Vec::new();
    let parts = builder.parts(builder.data().at("answer"), Missing::PRINTED);
    let text = joined(parts.into_iter().map(|part| match part {
        Part::Text(text) => Expr::constant(text),
        Part::Value(read) => {
            if read.ty.kinds().meets(Kinds::LIST | Kinds::RECORD) {
                holders.push(read.value.clone());
            }
            canvas_op(CanvasOp::Markdown, read.or_missing())
        }
    }));
    let [answer, files] = ["answer", "files"].map(|name| builder.variable(builder.current, name));
    let first = builder.add(Action::Assign(vec![
        Statement::Set(answer, text),
        Statement::Set(files, Expr::op(CanvasOp::Files, holders)),
        respond(responses, Expr::record([("answer", answer.into()), ("files", files.into())])),
    ]));
    Lowered::plain(first, builder.add_after(first, Exit::Next, Action::Say(answer.into())))
}

pub fn respond(responses: VarId, more: Expr) -> Statement {
    Statement::Set(responses, Expr::op(CanvasOp::Respond, [responses.into(), more]))
}
