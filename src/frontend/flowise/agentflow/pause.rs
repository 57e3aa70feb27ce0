//! Work that is lost when a Human Input stops the run: a resumed run starts with an empty queue.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{Shape, is_decision};
use crate::diagnostic::Rule;
use crate::frontend::flowise::builder::Builder;

/// Plays the queue from the Start and from each route, as far as no decision is needed.
pub fn check(builder: &mut Builder, shape: &Shape) {
    let canvas = builder.canvas;
    if !shape.has_fork || canvas.of_kind("humanInputAgentflow").next().is_none() {
        return;
    }
    let routes =
        canvas.wires.iter().filter(|wire| is_decision(&canvas.cards[wire.source]) && shape.follows(wire));
    let firsts =
        routes.map(|wire| wire.target).filter(|&card| shape.scope[card].is_none() && shape.groups[card] == 1);
    let mut played = FxHashSet::default();
    for first in shape.start.into_iter().chain(firsts) {
        let Some((person, lost)) = play(builder, shape, first, &mut played) else { continue };
        let (person, lost) = (&canvas.cards[person], &canvas.cards[lost]);
        let message = format!(
            "`{}` never runs: it is still waiting when `{}` stops the run",
            lost.name(),
            person.name()
        );
        let finding = person
            .finding(Rule::ParallelConflict, person.span(), message)
            .related(lost.span(), "forgotten on resume");
        builder.findings.push(finding.help("join the parallel branches before the Human Input"));
    }
}

/// The Human Input that stops the run, and a card that waits then.
fn play(
    builder: &Builder,
    shape: &Shape,
    first: usize,
    played: &mut FxHashSet<usize>,
) -> Option<(usize, usize)> {
    let cards = &builder.canvas.cards;
    let mut queue = VecDeque::from_iter(played.insert(first).then_some(first));
    let mut arrived = FxHashMap::<usize, FxHashSet<usize>>::default();
    while let Some(card) = queue.pop_front() {
        if cards[card].kind == "humanInputAgentflow" {
            // After a route, an earlier part of the run may have met a join half way.
            let half_met = arrived.keys().copied().min().filter(|_| shape.start == Some(first));
            return Some((card, queue.front().copied().or(half_met)?));
        }
        for wire in shape.outgoing(card).filter(|_| !is_decision(&cards[card])) {
            let groups = arrived.entry(wire.target).or_default();
            groups.insert(shape.group(card));
            if groups.len() == shape.groups[wire.target] {
                arrived.remove(&wire.target);
                queue.extend(played.insert(wire.target).then_some(wire.target));
            }
        }
    }
    None
}
