//! The Loop node: a counted jump back.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::routes::Exits;
use super::shape::{is_decision, jump_id};
use super::state;
use crate::diagnostic::{Finding, Fix, Rule, Severity};
use crate::frontend::flowise::canvas::{Card, suggest};
use crate::frontend::tree::Node;
use crate::ir::{Action, Case, Exit, Expr, Op, Statement};
use crate::source::Span;

const DEFAULT_CAP: i64 = 5;
/// What the server uses where the node gives it 0 or no number.
const SERVER_CAP: i64 = 10;

/// What a Loop says while it goes back.
pub fn announce(flow: &mut Flow) {
    let card = flow.builder.card();
    let label = card.input("loopBackToNode").text().split('-').nth(1).unwrap_or("undefined");
    flow.say(Expr::constant(format!("Loop back to {label} ({})", jump_id(card))));
}

pub fn jump(flow: &mut Flow) -> Exits {
    let (card, own) = (flow.builder.card(), flow.builder.current);
    match flow.shape.jump[own] {
        Some(target) => flow.builder.names.id_in(target, card.input("loopBackToNode")),
        None if card.input("loopBackToNode").is_truthy() => flow.builder.report(no_target(flow, card)),
        None => {}
    }
    let cap = cap(flow, card.input("maxLoopCount"));
    let (counter, scope, content) = (flow.counters[&own], flow.scope(), flow.own_results().content);
    let at_cap = format!("Loop completed after reaching maximum iteration count of {cap}.");
    let fallback = Expr::or([flow.input("fallbackMessage"), Expr::constant(at_cap)]);
    let before = flow.builder.push(Action::set(scope.loop_count, counter.into()));
    let has_room = Expr::op(Op::Lt, [counter.into(), Expr::constant(cap - 1)]);
    let branch = flow.builder.push(Action::Branch(vec![Case::internal(has_room)]));
    let back = flow.builder.aside(Action::Assign(vec![
        Statement::Set(counter, Expr::op(Op::Add, [counter.into(), Expr::constant(1)])),
        Statement::Set(scope.loop_count, counter.into()),
    ]));
    flow.builder.workflow.connect(branch, Exit::Case(0), back);
    flow.builder.set(content, fallback);
    flow.builder.set(scope.last, content.into());
    Exits::Jump { before, back }
}

fn no_target(flow: &Flow, card: &Card) -> Finding {
    let (canvas, written) = (flow.builder.canvas, card.input("loopBackToNode"));
    let (id, label) = written.text().split_once('-').unwrap_or((written.text(), written.text()));
    let finding = |why: String| {
        Finding::new(
            Rule::UnknownTarget,
            written.inner_span(),
            format!("`{}` never goes back: {why}", card.name()),
        )
    };
    if canvas.find(id).is_some() {
        return finding(format!("the edge of an Iteration lies between it and `{id}`"))
            .help("name a node beside the Loop");
    }
    let finding = finding(format!("no node has the id `{id}`"));
    let is_cut = |other: &&Card| other.id.contains('-') && written.text().starts_with(other.id);
    match (canvas.cards.iter().take(500).find(is_cut), canvas.meant(label).or_else(|| canvas.meant(id))) {
        (Some(other), _) => {
            finding.help(format!("the name is cut at its first `-`; give `{}` an id without one", other.id))
        }
        (None, Some(meant)) if meant.id != card.id => {
            suggest(finding, &format!("{}-{}", meant.id, meant.name()), written)
        }
        _ => finding.help("write the id of an earlier node, a `-` and its label"),
    }
}

/// How many passes the Loop allows.
fn cap(flow: &mut Flow, written: Node) -> i64 {
    let text = written.text().trim();
    let digits = text
        .bytes()
        .enumerate()
        .take_while(|&(at, byte)| byte.is_ascii_digit() || at == 0 && byte == b'-')
        .count();
    let (cap, then) = match text[..digits].parse::<i64>() {
        _ if written.is_null() || text.is_empty() => return DEFAULT_CAP,
        _ if !written.is_truthy() => (DEFAULT_CAP, format!("makes {DEFAULT_CAP} passes")),
        Ok(cap @ 2..) => return cap,
        Ok(0) | Err(_) => (SERVER_CAP, format!("makes {SERVER_CAP} passes")),
        Ok(_) => (1, "never goes back".into()),
    };
    let message = format!("with a `maxLoopCount` of `{text}`, `{}` {then}", flow.builder.card().name());
    let finding = Finding::new(Rule::SurprisingValue, written.span(), message);
    flow.builder.report(match cap {
        1 => finding
            .help("the count includes the first pass; write 2 for one repeat")
            .fix(Fix::of_edits("write 2", [written.replace_source("2")])),
        _ => {
            let fix = Fix::of_edits(format!("write {cap}"), [written.replace_source(&cap.to_string())]);
            finding
                .help("write the number of passes, at least 2")
                .fix(fix.map(|fix| Fix { safe: true, ..fix }))
        }
    });
    cap
}

/// What shows only in a Loop's whole round.
pub fn check(flow: &mut Flow) {
    let (shape, cards) = (flow.shape, &flow.builder.canvas.cards);
    let rounds: FxHashMap<_, _> =
        flow.counters.keys().filter_map(|&own| Some((own, shape.round(own, |_| false)?))).collect();
    let mut loops_to = FxHashMap::<_, Vec<_>>::default();
    rounds.keys().for_each(|&own| loops_to.entry(shape.jump[own]).or_default().push(own));
    let mut nested = FxHashSet::default();
    for (&own, round) in flow.counters.keys().filter_map(|own| rounds.get_key_value(own)) {
        let (card, findings) = (&cards[own], &mut flow.builder.findings);
        let is_person = |card: usize| cards[card].kind == "humanInputAgentflow";
        let person = round.iter().copied().filter(|&card| is_person(card)).min();
        if let Some(person) =
            person.filter(|_| shape.round(own, is_person).is_none() && shape.is_searchable())
        {
            findings.push(never_counted(card, &cards[person]));
            nested.insert(own);
        }
        if !round.iter().any(|&card| is_decision(&cards[card]))
            && !card.input("fallbackMessage").is_truthy()
            && !shape.has_fork
        {
            findings.push(always_capped(card));
        }
        let inside = round
            .iter()
            .filter(|&&card| Some(card) != shape.jump[own])
            .filter_map(|&card| loops_to.get(&Some(card)));
        for &inner in inside
            .flatten()
            .filter(|&inner| shape.jump[own].is_some_and(|target| !rounds[inner].contains(&target)))
        {
            findings
                .extend((person.is_none() && nested.insert(inner)).then(|| never_reset(&cards[inner], card)));
        }
        let writer = round
            .iter()
            .copied()
            .filter(|&card| state::updates(&cards[card]).is_some_and(|(_, rows)| rows.items().len() > 0))
            .min();
        let persists =
            shape.start.is_some_and(|start| cards[start].input("startPersistState").bool() == Some(true));
        if let Some(writer) = writer.filter(|_| shape.jump[own] == shape.start && !persists) {
            findings.push(restarts(card, &cards[writer]));
        }
    }
}

fn cap_span(card: &Card) -> Span {
    card.inputs.entry("maxLoopCount").map_or(card.span(), |(key, value)| key.span().to(value.span()))
}

fn never_counted(card: &Card, person: &Card) -> Finding {
    let message = format!(
        "the cap of `{}` never trips: each answer to `{}` resets its count",
        card.name(),
        person.name()
    );
    card.finding(Rule::IgnoredKey, cap_span(card), message)
        .severity(Severity::Note)
        .related(person.span(), "the run stops and resumes here")
        .help("to limit the rounds, count them in the flow state and test that in a Condition")
}

fn always_capped(card: &Card) -> Finding {
    let message = format!(
        "nothing but its cap ends `{}`, so the reply is always \"Loop completed after reaching…\"",
        card.name()
    );
    card.finding(Rule::LostOutput, card.span(), message)
        .severity(Severity::Note)
        .help("leave the loop through a Condition, or put the result in `fallbackMessage`")
}

fn never_reset(inner: &Card, outer: &Card) -> Finding {
    let message = format!(
        "`{}` counts across all rounds of `{}`, so later rounds get only the passes that are left",
        inner.name(),
        outer.name()
    );
    inner
        .finding(Rule::SurprisingValue, cap_span(inner), message)
        .severity(Severity::Note)
        .related(outer.span(), "does not reset it")
        .help("set the cap to the total for all rounds, or count in the flow state")
}

fn restarts(card: &Card, writer: &Card) -> Finding {
    let message = format!(
        "going back to the Start resets the flow state, so what `{}` wrote is lost each round",
        writer.name()
    );
    card.finding(Rule::LostOutput, card.input("loopBackToNode").inner_span(), message)
        .related(writer.span(), "updates the state")
        .help("loop back to the node after the Start")
}
