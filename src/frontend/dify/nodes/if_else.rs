//! If-else nodes.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::canvas::{CardId, Kind};

use crate::frontend::dify::lower::condition::{combine, needs_all};
use crate::frontend::dify::lower::{Builder, Leaves, Lowered, Missing, Route};
use crate::frontend::tree::Node;
use crate::ir::{Action, Case, Exit, Expr, Purpose};

pub fn lower<'a>(builder: &mut Builder<'a>) -> Lowered<'a> {
    let data = builder.data();
    // In old files the node itself is its one case.
    let written: Vec<_> =
        if data.at("cases").is_null() { vec![data] } else { data.at("cases").items().collect() };
    let wired: FxHashSet<_> = builder.card().wires.iter().map(|wire| wire.handle).collect();
    let (mut cases, mut handles) = (Vec::new(), Vec::new());
    let mut missing = Missing::FAILS;
    let mut is_settled = false;
    for (place, &case) in written.iter().enumerate() {
        let id = case.at("case_id");
        builder.require_text(id);
        let handle = if id.is_null() { "true" } else { id.text() };
        let conditions = case.at("conditions").items().map(|condition| {
            // What is tested first may well say whether the rest can be read.
            builder.condition(condition, std::mem::replace(&mut missing, Missing::FAILS.tolerated()))
        });
        let conditions: Vec<_> = conditions.collect();
        let name = if place == 0 { "IF".into() } else { format!("ELIF {place}") };
        let span = conditions.first().map_or(builder.span_of(case.at("conditions")), |first| first.span);
        let is_empty = conditions.is_empty();
        if is_empty && !is_settled {
            report_empty(builder, case, &name);
        }
        let is_told = is_empty || is_settled || !wired.contains(handle);
        is_settled |= is_empty && needs_all(case);
        let purpose = if is_told { Purpose::Internal } else { Purpose::Route };
        handles.push((handle, name.clone(), if id.is_null() { span } else { id.span() }));
        cases.push(Case { when: combine(case, conditions), name, span, purpose });
    }
    let from = builder.add(Action::Branch(cases));
    let exits =
        (0..).map(Exit::Case).zip(handles).chain([(Exit::Next, ("false", "ELSE".into(), builder.span()))]);
    let routes = exits.map(|(exit, (handle, name, span))| Route { handle, name, span, from, exit });
    Lowered { first: from, leaves: Leaves::Routed(routes.collect()) }
}

fn report_empty(builder: &mut Builder, case: Node, name: &str) {
    let (rule, when) = if needs_all(case) {
        (Rule::UnconditionalRoute, "always")
    } else {
        (Rule::UnreachableRoute, "never")
    };
    let message =
        format!("the `{name}` case of `{}` has no condition, so it is {when} taken", builder.card().name());
    let finding = Finding::new(rule, builder.span_of(case.at("conditions")), message);
    builder.report(finding.help("add a condition, or delete the case"));
}

/// Writes the outputs of an if-else node on each route, in the rare file that reads them.
pub fn record_choice<'a>(builder: &mut Builder<'a>, card: CardId, own: &mut Lowered<'a>) {
    let Leaves::Routed(routes) = &mut own.leaves else { return };
    if builder.canvas.cards[card].kind != Kind::IfElse || !builder.outputs[card].is_read() {
        return;
    }
    (builder.current, builder.parent) = (card, builder.workflow.graph[own.first].parent);
    for route in routes.iter_mut().filter(|route| route.from == own.first) {
        let statements = vec![
            builder.set_output("result", Expr::constant(route.exit != Exit::Next)),
            builder.set_output("selected_case_id", Expr::constant(route.handle)),
        ];
        route.from = builder.add_after(route.from, route.exit, Action::Assign(statements));
        route.exit = Exit::Next;
    }
}
