//! Joins the lowered nodes by the file's edges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::canvas::{ErrorStrategy, Kind, Wire};
use super::fixes;
use super::lower::{Builder, Leaves, Lowered, Route};
use crate::diagnostic::{Finding, Rule, words};
use crate::ir::{Action, Case, Edge, Exit, Expr, Input, Node, Op, Type, Variable};
use crate::source::Span;

pub fn connect(builder: &mut Builder, lowered: &[Lowered]) {
    connect_roots(builder, lowered);
    for (card, own) in lowered.iter().enumerate() {
        (builder.current, builder.parent) = (card, builder.workflow.graph[own.first].parent);
        match &own.leaves {
            Leaves::Routed(routes) => connect_routes(builder, routes, lowered),
            Leaves::Plain(last) => {
                for wire in &builder.card().wires {
                    builder.workflow.connect(
                        *last,
                        Edge::new(Exit::Next, wire.span()),
                        lowered[wire.target].first,
                    );
                    if wire.handle == "fail-branch" {
                        report_handler_on_success(builder, wire);
                    }
                }
            }
        }
    }
}

/// With several triggers, the input `trigger` names the one that fires; the others are skipped.
fn connect_roots(builder: &mut Builder, lowered: &[Lowered]) {
    let (cards, entry) = (&builder.canvas.cards, builder.workflow.entry);
    let roots: Vec<_> =
        (0..cards.len()).filter(|&card| cards[card].kind.is_root() && cards[card].parent.is_none()).collect();
    let Some(&first) = roots.first() else {
        let finding = Finding::new(
            Rule::InvalidNode,
            builder.workflow.span,
            "the graph has no start node, so nothing runs",
        );
        builder.workflow.is_incomplete = true;
        return builder.findings.push(finding.help("add a node of type `start`"));
    };
    if roots.len() == 1 {
        builder.workflow.connect(entry, Exit::Next, lowered[first].first);
        return;
    }
    let ids = Type::Choice(roots.iter().map(|&root| cards[root].id.into()).collect());
    let trigger = builder.workflow.add_variable(Variable {
        initial: cards[first].id.into(),
        input: Some(Input { ty: ids, ..Input::default() }),
        ..Variable::new("trigger", Span::default())
    });
    let cases = roots
        .iter()
        .map(|&root| Case::internal(Expr::op(Op::Eq, [trigger.into(), Expr::constant(cards[root].id)])));
    let choice =
        builder.workflow.add_node(Node::new(Action::Branch(cases.collect()), None, builder.workflow.span));
    builder.workflow.connect(entry, Exit::Next, choice);
    let start = roots.iter().copied().find(|&root| cards[root].kind == Kind::Start);
    for (case, &root) in (0..).zip(&roots) {
        builder.workflow.connect(choice, Exit::Case(case), lowered[root].first);
        if let Some(start) =
            start.filter(|&start| start != root && cards[root].data.at("type").text() != "datasource")
        {
            builder.current = root;
            let message = format!(
                "`{}` is a second way in beside a start node, which Dify refuses",
                cards[root].name()
            );
            let finding = Finding::new(Rule::InvalidNode, builder.span(), message);
            builder.refuse(
                finding
                    .related(cards[start].entry.at("id").span(), "the start node")
                    .help("keep one of them"),
            );
        }
    }
}

fn connect_routes(builder: &mut Builder, routes: &[Route], lowered: &[Lowered]) {
    let wires = &builder.card().wires;
    let mut by_handle: FxHashMap<_, Vec<_>> = FxHashMap::default();
    routes.iter().for_each(|route| by_handle.entry(route.handle).or_default().push(route));
    let wired: FxHashSet<_> = wires.iter().map(|wire| wire.handle).collect();
    let unwired: Vec<_> = routes.iter().filter(|route| !wired.contains(route.handle)).collect();
    let mut never = None;
    for wire in wires {
        let target = lowered[wire.target].first;
        for route in by_handle.get(wire.handle).into_iter().flatten() {
            builder.workflow.connect(route.from, Edge::new(route.exit, wire.span()), target);
        }
        if !by_handle.contains_key(wire.handle) {
            report_stale_handle(builder, wire, routes, &unwired);
            // The edge is always skipped, which its target must hear of.
            let Some(route) = routes.first() else { continue };
            let branch = || Action::Branch(vec![Case::internal(Expr::constant(false))]);
            let never = *never.get_or_insert_with(|| builder.add_after(route.from, route.exit, branch()));
            builder.workflow.connect(never, Edge::new(Exit::Case(0), wire.span()), target);
        }
    }
    if never.is_none() {
        report_unwired(builder, &unwired);
    }
}

fn report_stale_handle(builder: &mut Builder, wire: &Wire, routes: &[Route], unwired: &[&Route]) {
    let (source, target) = (builder.card().name(), builder.canvas.cards[wire.target].name());
    let message = format!("the edge to `{target}` is never taken: `{source}` has no route `{}`", wire.handle);
    let finding = Finding::new(Rule::UnreachableRoute, wire.span(), message)
        .related(builder.span(), "the edge leaves this node");
    let replace = |handle: &str| wire.entry.at("sourceHandle").replace(handle);
    builder.report(match unwired {
        [only] => finding
            .help(format!(
                "did you mean `{}`, the handle of `{}`, which has no edge?",
                only.handle, only.name
            ))
            .fix(fixes::choosing(format!("write `{}`", only.handle), replace(only.handle))),
        _ => fixes::suggest(finding, wire.handle, routes.iter().map(|route| route.handle), replace),
    });
}

fn report_unwired(builder: &mut Builder, unwired: &[&Route]) {
    // A node that only handles its failure may well be the last.
    let unwired: Vec<_> = unwired.iter().filter(|route| route.handle != "source").collect();
    let Some(first) = unwired.first() else { return };
    let names = words::names(unwired.iter().map(|route| &route.name), "or");
    let message = format!(
        "no edge leaves `{}` by {names}, so that path ends there without a word",
        builder.card().name()
    );
    let finding = Finding::new(Rule::UnwiredRoute, first.span, message);
    builder.report(finding.help("connect it, unless nothing should happen then"));
}

fn report_handler_on_success(builder: &mut Builder, wire: &Wire) {
    let (card, handler) = (builder.card(), builder.canvas.cards[wire.target].name());
    let message =
        format!("`{handler}` runs when `{}` succeeds, as that node has no fail branch", card.name());
    let edit = match card.data.get("error_strategy") {
        Some(strategy) => strategy.replace("fail-branch"),
        None => card.data.insert("error_strategy", &card.data.quote("fail-branch")),
    };
    let edit = edit.filter(|_| card.error_strategy() != Some(ErrorStrategy::DefaultValue));
    let finding = Finding::new(Rule::UnconditionalRoute, wire.span(), message)
        .related(builder.span(), "a node without a fail branch takes all its edges")
        .help("set its `error_strategy` to `fail-branch`, or delete the edge")
        .fix(fixes::choosing("turn on the fail branch", edit));
    builder.report(finding);
}
