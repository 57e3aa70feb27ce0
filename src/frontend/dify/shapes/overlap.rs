//! Nodes that are written as alternatives, and yet run together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Regions;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::dify::canvas::{Canvas, CardId, Kind, Wire};
use crate::frontend::dify::lower::outputs::candidates;
use crate::frontend::dify::lower::{Builder, Leaves, Lowered};
use crate::frontend::tree::Node;
use crate::source::Span;

/// How many edges are followed to see whether two routes meet again.
const MAX_EDGES_SEARCHED: usize = 1000;

pub fn check(builder: &mut Builder, lowered: &[Lowered], regions: &Regions) {
    for (card, own) in lowered.iter().enumerate().filter(|&(card, _)| regions.runs(card)) {
        builder.current = card;
        if builder.card().kind == Kind::Aggregator {
            check_aggregator(builder, regions);
        }
        if let Leaves::Routed(routes) = &own.leaves {
            for wire in builder.card().wires.iter().filter(|wire| regions.runs_with(wire.target, card)) {
                let route =
                    routes.iter().find(|route| route.handle == wire.handle && wire.handle != "source");
                if let Some(route) = route.filter(|_| !may_rejoin(builder.canvas, card, wire)) {
                    report_bypassed(builder, wire, &route.name);
                }
            }
        }
    }
    check_ends(builder, regions);
}

/// Whether another route of `branch` leads to the same node, which is then a plain join.
fn may_rejoin(canvas: &Canvas, branch: CardId, wire: &Wire) -> bool {
    let others = canvas.cards[branch]
        .wires
        .iter()
        .take(MAX_EDGES_SEARCHED)
        .filter(|other| other.handle != wire.handle);
    let mut pending: Vec<_> = others.map(|other| other.target).collect();
    let mut seen = FxHashSet::default();
    for _ in 0..MAX_EDGES_SEARCHED {
        let Some(card) = pending.pop() else { return false };
        if card == wire.target {
            break;
        }
        if seen.insert(card) {
            pending.extend(canvas.cards[card].wires.iter().take(MAX_EDGES_SEARCHED).map(|next| next.target));
        }
    }
    true
}

fn report_bypassed(builder: &mut Builder, wire: &Wire, route: &str) {
    let (branch, target) = (builder.card().name(), &builder.canvas.cards[wire.target]);
    let message = format!("`{}` runs whether or not `{branch}` takes `{route}`", target.name());
    let finding = Finding::new(Rule::UnconditionalRoute, wire.span(), message)
        .related(target.entry.at("id").span(), "another edge always leads here, and one is enough")
        .help(format!("lead the other edge into `{branch}` instead"));
    // An else edge guards nothing by itself, and may only mean "go on".
    let severity = if wire.handle == "false" { Severity::Note } else { Severity::Warning };
    builder.findings.push(target.claim(finding.severity(severity)));
}

fn check_aggregator(builder: &mut Builder, regions: &Regions) {
    let canvas = builder.canvas;
    for (name, selectors) in candidates(builder.data()) {
        let is_read = builder.outputs[builder.current].by_name.get(name).is_some_and(|output| output.is_read);
        let mut surely_there = FxHashMap::default();
        for selector in selectors.items().filter(|_| is_read) {
            let Some(source) = selector.items().next().and_then(|head| canvas.find(head.text())) else {
                continue;
            };
            if let Some(&earlier) = regions.around(source).find_map(|region| surely_there.get(&region)) {
                report_shadowed(builder, (source, selector), earlier);
                break;
            }
            let card = &canvas.cards[source];
            let may_lack_it = matches!(card.kind, Kind::Start | Kind::Aggregator | Kind::Tool | Kind::Agent)
                && selector
                    .items()
                    .nth(1)
                    .is_none_or(|output| output.text() != "text" || card.kind == Kind::Start);
            if selector.items().len() == 2 && card.error_strategy().is_none() && !may_lack_it {
                surely_there.extend(regions.around(source).next().map(|region| (region, (source, selector))));
            }
        }
    }
}

fn report_shadowed(builder: &mut Builder, later: (CardId, Node), earlier: (CardId, Node)) {
    let [lost, kept] = [later, earlier].map(|(card, _)| builder.canvas.cards[card].name());
    let message = format!(
        "`{}` never passes on the value of `{lost}`: `{kept}` runs too and comes first",
        builder.card().name()
    );
    let finding = Finding::new(Rule::LostOutput, later.1.span(), message)
        .related(earlier.1.span(), "the first value that exists is kept, even if it is empty")
        .help("an aggregator picks among routes that exclude each other; combine values in a template or code node");
    builder.report(finding);
}

fn check_ends(builder: &mut Builder, regions: &Regions) {
    let cards = &builder.canvas.cards;
    let mut ends: Vec<_> = (0..cards.len()).filter(|&card| cards[card].kind == Kind::End).collect();
    ends.sort_by_cached_key(|&end| regions.around(end).count());
    let mut written: FxHashMap<_, (CardId, Span)> = FxHashMap::default();
    for end in ends {
        let Some(own) = regions.around(end).next() else { continue };
        builder.current = end;
        for name in
            builder.data().at("outputs").items().map(|row| row.at("variable")).filter(|name| name.is_truthy())
        {
            let other = regions.around(end).find_map(|region| written.get(&(region, name.text())));
            match other.filter(|&&(other, _)| other != end) {
                Some(&(other, span)) => {
                    let effect = if name.text() == "answer" {
                        "they are joined in no set order"
                    } else {
                        "the one that ends last wins"
                    };
                    let names = (cards[end].name(), cards[other].name(), name.text());
                    let message = format!(
                        "`{}` and `{}` both run and give `{}`, so {effect}",
                        names.0, names.1, names.2
                    );
                    let finding = Finding::new(Rule::ParallelConflict, name.span(), message)
                        .related(span, "also given here");
                    builder.report(finding.help("give the outputs different names"));
                }
                None => _ = written.insert((own, name.text()), (end, name.span())),
            }
        }
    }
}
