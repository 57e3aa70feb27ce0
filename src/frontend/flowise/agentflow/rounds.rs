//! The faults that show only in a Loop's whole round.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::shape::is_decision;
use super::state;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::flowise::canvas::Card;
use crate::source::Span;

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
