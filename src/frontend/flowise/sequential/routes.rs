//! Conditions: a table or a function gives the name of a route, which must have an edge.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::graph::{Graph, Link, has_tab};
use super::prompt;
use super::state::State;
use super::table::{self, Gap, Row};
use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::flowise::builder::{Builder, opaque};
use crate::frontend::flowise::canvas::{MOST_SEARCHED, Wire};
use crate::frontend::flowise::model;
use crate::frontend::jinja;
use crate::frontend::tree::{Node, suggest};
use crate::ir::{Action, Case, Exit, Expr, ExprKind, NodeId, Op, Purpose, Value};
use crate::source::Span;

/// The edge of each route, by its name.
type Routes<'a> = IndexMap<&'a str, Wire<'a>, FxBuildHasher>;

pub fn lower<'a>(builder: &mut Builder<'a>, graph: &Graph, state: &mut State) -> Vec<Link> {
    let (card, own) = (builder.card(), builder.current);
    let routes = routes(builder, graph);
    let output = (card.kind == "seqConditionAgent").then(|| {
        let (schema, outputs) = (state.schemas[own].clone(), builder.temporary("output"));
        let call = prompt::request(builder, graph, state, &schema).call(card, outputs);
        builder.call(call);
        model::whole(outputs)
    });
    let (cases, default) = match has_tab(card, "selectedConditionFunctionTab", "conditionFunction") {
        true => (from_function(builder, state, &routes, output), None),
        false => {
            let read = |builder: &mut Builder<'a>, rows: Node| {
                from_table(builder, graph, state, &routes, rows, output.as_ref())
            };
            (builder.with_json(card.input("conditionUI"), read), routes.get("End"))
        }
    };
    let mut exits: Vec<_> =
        (0..).zip(&cases).map(|(index, case)| (Exit::Case(index), routes.get(&*case.name))).collect();
    exits.push((Exit::Next, default));
    let branch = builder.push(Action::Branch(cases));
    let mut links = Vec::new();
    for (exit, wire) in exits {
        match wire {
            Some(wire) => links.push(graph.link(own, branch, exit, wire.target)),
            None => fail(builder, branch, exit),
        }
    }
    links
}

fn fail(builder: &mut Builder, branch: NodeId, exit: Exit) {
    let failure = builder.aside(Action::Fail(Expr::constant("the condition gave a route that has no edge")));
    builder.workflow.connect(branch, exit, failure);
}

fn routes<'a>(builder: &mut Builder<'a>, graph: &Graph) -> Routes<'a> {
    let (canvas, card) = (builder.canvas, builder.card());
    let options =
        card.data.at("outputAnchors").items().take(1).flat_map(|anchor| anchor.at("options").items());
    let labels: IndexMap<_, _, FxBuildHasher> =
        options.map(|option| (option.at("id").text(), option.at("label").text())).collect();
    let mut routes = Routes::default();
    for wire in canvas.outgoing(builder.current).filter(|wire| graph.roles[wire.target].is_some()) {
        let target = &canvas.cards[wire.target];
        let Some(&label) = labels.get(wire.handle().text()) else {
            let message = format!(
                "`{}` is never chosen: this edge is on no output of `{}`",
                target.name(),
                card.name()
            );
            let finding = target.finding(Rule::UnreachableRoute, wire.handle().inner_span(), message);
            builder.findings.push(match words::closest(wire.handle().text(), labels.keys().copied()) {
                Some(meant) => suggest(finding, wire.handle(), meant),
                None => finding.help("draw the edge again from one of the Condition's outputs"),
            });
            builder.workflow.is_incomplete = true;
            continue;
        };
        if let Some(lost) = routes.insert(label, wire).filter(|lost| lost.target != wire.target) {
            let dropped = &canvas.cards[lost.target];
            let message = format!(
                "route `{label}` keeps one target, so `{}` and `{}` do not both run",
                dropped.name(),
                target.name()
            );
            let finding = dropped
                .finding(Rule::UnreachableRoute, lost.span(), message)
                .related(wire.span(), "the other edge");
            builder.findings.push(finding.help("lead the route to one node, and fork after it"));
        }
    }
    routes
}

fn from_table(
    builder: &mut Builder,
    graph: &Graph,
    state: &mut State,
    routes: &Routes,
    rows: Node,
    output: Option<&Expr>,
) -> Vec<Case> {
    let (mut cases, mut tests) = (Vec::new(), Vec::new());
    let before = builder.findings.len();
    for cells in rows.items() {
        let (variable, operation, route) = (cells.at("variable"), cells.at("operation"), cells.at("output"));
        let row =
            Row { variable: variable.text(), operation: operation.text(), value: cells.at("value").text() };
        let reported = builder.findings.len();
        let input = state.read(builder, variable, output);
        if let Some(finding) = bad_row(builder, graph, state, cells, &row, input.is_some()) {
            builder.report(finding);
        }
        if !routes.contains_key(route.text()) {
            no_edge(builder, routes, route, route.text(), route.inner_span());
        }
        let case = Case::route(
            row.test(&input.unwrap_or_else(|| Expr::constant(Value::Unset))),
            route.text(),
            route.inner_span(),
        );
        let is_sound = builder.findings.len() == reported;
        cases.push(if is_sound {
            case
        } else {
            Case { when: opaque(case.when), purpose: Purpose::Internal, ..case }
        });
        tests.push(row);
    }
    if builder.findings.len() == before && !routes.contains_key("End") && !builder.workflow.is_incomplete {
        let ty = state.type_of(builder.current, tests.first().map_or("", |row| row.variable));
        no_default(builder, table::gap(&tests, ty));
    }
    let named: FxHashSet<_> = rows.items().map(|cells| cells.at("output").text()).collect();
    let is_clear = builder.findings.len() == before;
    for (label, wire) in routes.iter().filter(|&(label, _)| *label != "End" && !named.contains(label)) {
        let message = format!("route `{label}` is never taken: no row of the table names it");
        let finding = Finding::new(Rule::UnreachableRoute, wire.span(), message)
            .help("add a row for it, or delete the edge");
        if is_clear {
            builder.report(finding);
        }
        cases.push(Case { name: (*label).into(), ..Case::internal(opaque(Expr::constant(false))) });
    }
    cases
}

fn bad_row(
    builder: &Builder,
    graph: &Graph,
    state: &State,
    cells: Node,
    row: &Row,
    is_path: bool,
) -> Option<Finding> {
    let never = |cell: Node, why: String| {
        Finding::new(Rule::UnreachableRoute, cell.inner_span(), format!("this row never holds: {why}"))
    };
    if !is_path {
        let finding = never(cells.at("variable"), format!("`{}` names no value", row.variable));
        return Some(finding.help("write `$flow.state.key`, or `$` and the id of a node"));
    }
    if !table::operations().any(|known| known == row.operation) {
        let finding = never(cells.at("operation"), format!("there is no operation `{}`", row.operation));
        return Some(match words::closest(row.operation, table::operations()) {
            Some(meant) => suggest(finding, cells.at("operation"), meant),
            None => finding.help(format!("write {}", words::names(table::operations(), "or"))),
        });
    }
    (row.misses_zero() && can_be_zero(builder, graph, state, row)).then(|| {
        let message = format!(
            "this row does not hold when `{}` is 0: a table takes 0 for an empty value",
            row.variable
        );
        Finding::new(Rule::SurprisingValue, cells.at("operation").inner_span(), message)
            .help("test for `Is Empty` too, or use a condition function")
    })
}

/// Whether the row is meant for 0, or its key still has a default of 0 when it is first tested.
fn can_be_zero(builder: &Builder, graph: &Graph, state: &State, row: &Row) -> bool {
    let Some(key) = row.variable.strip_prefix("$flow.state.").and_then(|name| state.keys.get(name)) else {
        return row.variable.ends_with(".length") && row.operation == "Equal To";
    };
    let writers: FxHashSet<_> = key.writers.iter().map(|&(card, _)| card).collect();
    let (mut stack, mut seen) = (vec![builder.current], FxHashSet::default());
    while let Some(card) = stack.pop().filter(|_| seen.len() < MOST_SEARCHED) {
        stack.extend(graph.before[card].iter().filter(|&card| !writers.contains(card) && seen.insert(*card)));
    }
    builder.workflow.variable(key.variable).initial == Value::Int(0)
        && graph.start.is_some_and(|start| seen.contains(&start))
}

fn no_edge(builder: &mut Builder, routes: &Routes, within: Node, name: &str, span: Span) {
    if builder.workflow.is_incomplete {
        return;
    }
    let finding = Finding::new(
        Rule::UndeclaredRoute,
        span,
        format!("the run fails when this gives `{name}`: no edge has that route"),
    );
    builder.report(match words::closest(name, routes.keys().copied()) {
        Some(meant) => {
            let is_plain = !meant.contains(['"', '\'', '\\', '`']);
            finding.did_you_mean(meant, within.splice(span, meant).filter(|_| is_plain))
        }
        None => finding.help(format!("connect the output `{name}`, to an End node if nothing is left to do")),
    });
}

fn no_default(builder: &mut Builder, gap: Gap) {
    let (when, severity) = match gap {
        Gap::None => return,
        Gap::Certain(when) => (when, Severity::Error),
        Gap::Possible => ("no row holds".into(), Severity::Note),
    };
    let card = builder.card();
    let span = card.inputs.entry("conditionUI").map_or(card.span(), |(key, _)| key.span());
    let finding = Finding::new(
        Rule::UndeclaredRoute,
        span,
        format!("the run fails when {when}: the route `End` has no edge"),
    );
    builder.report(
        finding.severity(severity).help("connect the output `End`, to an End node if nothing is left to do"),
    );
}

fn from_function(builder: &mut Builder, state: &State, routes: &Routes, output: Option<Expr>) -> Vec<Case> {
    let code = builder.card().input("conditionFunction");
    let before = builder.findings.len();
    let script = state.script(builder, code, output, Vec::new());
    let chosen = builder.temporary("route");
    builder.call(script.call(format!("{}.condition", builder.card().id), chosen));
    let mut summary = &script.program.summary;
    while let ExprKind::Let(_, body) = &summary.kind {
        summary = body;
    }
    let mut seen = FxHashSet::default();
    for outcome in jinja::outcomes(summary) {
        let Some(name) = outcome.text.as_constant().and_then(Value::as_str) else { continue };
        if !routes.contains_key(name) && seen.insert(name.to_owned()) {
            no_edge(builder, routes, code, name, name_span(code, name, outcome.text.span));
        }
    }
    let is_clear = builder.findings.len() == before;
    let case = |(&label, wire): (&&str, &Wire)| {
        let when = Expr::op(Op::Eq, [chosen.into(), Expr::constant(label)]);
        // `End` is always there, whether or not the function has a use for it.
        let purpose = if is_clear && label != "End" { Purpose::Route } else { Purpose::Internal };
        Case {
            when: if is_clear { when } else { opaque(when) },
            name: label.into(),
            span: wire.span(),
            purpose,
        }
    };
    routes.iter().map(case).collect()
}

/// The place of `name`, without quotes, within `span` of some code.
fn name_span(code: Node, name: &str, span: Span) -> Span {
    let snippet = code.snippet();
    let mut places = code.text().match_indices(name).map(|(at, _)| snippet.span(at..at + name.len()));
    places.find(|&place| span.is_empty() || span.covers(place)).unwrap_or_else(|| code.inner_span())
}
