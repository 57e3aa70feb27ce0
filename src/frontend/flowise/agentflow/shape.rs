//! What the engine works out from the edges: scopes, roots, the groups of a join, and jumps.

use std::cell::Cell;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use crate::frontend::flowise::canvas::{Canvas, Card, Wire};

/// How many cards all searches of one flow may visit, so that a huge flow takes linear time.
const SEARCH_BUDGET: usize = 2_000_000;

pub struct Shape<'a> {
    canvas: &'a Canvas<'a>,
    /// The Iteration that each card is in.
    pub scope: Vec<Option<usize>>,
    pub start: Option<usize>,
    /// The edge by which each card hangs on its nearest decision, going by first incoming edges.
    pub route: Vec<Option<Wire<'a>>>,
    /// How many groups each card waits for.
    pub groups: Vec<usize>,
    /// Where each Loop goes back to.
    pub jump: Vec<Option<usize>>,
    jumps_to: Vec<Vec<usize>>,
    /// The same number for cards that lead to each other.
    pub component: Vec<usize>,
    pub has_fork: bool,
    budget: Cell<usize>,
}

pub fn is_decision(card: &Card) -> bool {
    matches!(card.kind, "conditionAgentflow" | "conditionAgentAgentflow" | "humanInputAgentflow")
}

/// The id in a Loop's `<id>-<label>`.
pub fn jump_id<'a>(card: &Card<'a>) -> &'a str {
    card.input("loopBackToNode").text().split('-').next().unwrap_or_default()
}

impl<'a> Shape<'a> {
    pub fn of(canvas: &'a Canvas<'a>) -> Self {
        let cards = &canvas.cards;
        let parent = |card: &Card| canvas.find(card.node.at("parentNode").text());
        // An Iteration inside another is reported, and lowered beside it.
        let scope_of = |card: &Card| {
            parent(card)
                .filter(|&own| cards[own].kind == "iterationAgentflow" && card.kind != "iterationAgentflow")
        };
        let mut shape = Self {
            canvas,
            scope: cards.iter().map(scope_of).collect(),
            start: None,
            route: Vec::new(),
            groups: Vec::new(),
            jump: vec![None; cards.len()],
            jumps_to: vec![Vec::new(); cards.len()],
            component: (0..cards.len()).collect(),
            has_fork: false,
            budget: Cell::new(SEARCH_BUDGET),
        };
        shape.start = canvas.of_kind("startAgentflow").find(|&card| shape.scope[card].is_none());
        for card in canvas.of_kind("loopAgentflow") {
            let is_beside =
                |&target: &usize| shape.scope[target] == shape.scope[card] && !cards[target].is_note();
            shape.jump[card] = canvas.find(jump_id(&cards[card])).filter(is_beside);
            if let Some(target) = shape.jump[card] {
                shape.jumps_to[target].push(card);
            }
        }
        shape.has_fork = (0..cards.len()).any(|card| shape.forks(card));
        shape.route = shape.routes();
        shape.groups = (0..cards.len()).map(|card| shape.count_groups(card)).collect();
        if shape.jump.iter().any(Option::is_some) {
            shape.number_components();
        }
        shape
    }

    /// Whether the engine follows it: a body runs as a flow of its own.
    pub fn follows(&self, wire: &Wire) -> bool {
        let cards = &self.canvas.cards;
        self.scope[wire.source] == self.scope[wire.target]
            && !cards[wire.source].is_note()
            && !cards[wire.target].is_note()
    }

    pub fn outgoing(&self, card: usize) -> impl Iterator<Item = Wire<'a>> + Clone {
        self.canvas.outgoing(card).filter(|wire| self.follows(wire))
    }

    pub fn incoming(&self, card: usize) -> impl Iterator<Item = Wire<'a>> + Clone {
        self.canvas.incoming(card).filter(|wire| self.follows(wire))
    }

    /// A join needs one edge of each group: of all that hang on one decision, or of a source that hangs on none.
    pub fn group(&self, source: usize) -> usize {
        match self.route[source] {
            Some(route) if !is_decision(&self.canvas.cards[source]) => route.source,
            _ => source,
        }
    }

    fn count_groups(&self, card: usize) -> usize {
        match self.incoming(card).count() {
            edges @ ..2 => edges,
            _ => self.incoming(card).map(|wire| self.group(wire.source)).collect::<FxHashSet<_>>().len(),
        }
    }

    fn forks(&self, card: usize) -> bool {
        let edges = self.outgoing(card).count();
        match is_decision(&self.canvas.cards[card]) {
            true => {
                self.outgoing(card).filter_map(|wire| self.output_of(&wire)).collect::<FxHashSet<_>>().len()
                    < edges
            }
            false => edges + usize::from(self.jump[card].is_some()) > 1,
        }
    }

    /// The number in a handle `<id>-output-<number>`.
    pub fn output_of(&self, wire: &Wire) -> Option<usize> {
        let digits =
            wire.handle().text().strip_prefix(self.canvas.cards[wire.source].id)?.strip_prefix("-output-")?;
        digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with(['0', '+']))
    }

    fn routes(&self) -> Vec<Option<Wire<'a>>> {
        let count = self.canvas.cards.len();
        let (mut routes, mut is_seen) = (vec![None; count], vec![false; count]);
        for mut card in 0..count {
            let mut walked = Vec::new();
            let route = loop {
                if std::mem::replace(&mut is_seen[card], true) {
                    break routes[card];
                }
                walked.push(card);
                match self.incoming(card).next() {
                    Some(wire) if !is_decision(&self.canvas.cards[wire.source]) => card = wire.source,
                    route => break route,
                }
            };
            walked.into_iter().for_each(|card| routes[card] = route);
        }
        routes
    }

    fn number_components(&mut self) {
        let count = self.canvas.cards.len();
        let edges =
            (0..count).flat_map(|card| self.before(card).map(move |source| (source as u32, card as u32)));
        for members in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)) {
            members.iter().for_each(|member| self.component[member.index()] = members[0].index());
        }
    }

    fn before(&self, card: usize) -> impl Iterator<Item = usize> {
        self.incoming(card).map(|wire| wire.source).chain(self.jumps_to[card].iter().copied())
    }

    /// Whether some of its edges stay in a loop and others leave it.
    pub fn ends_a_loop(&self, card: usize) -> bool {
        let stays = |wire: Wire| self.component[wire.target] == self.component[card];
        self.outgoing(card).any(stays) && !self.outgoing(card).all(stays)
    }

    /// Whether edges and jumps lead from one card to another. `None` once the budget is spent.
    pub fn leads(&self, from: usize, to: usize) -> Option<bool> {
        let (mut stack, mut seen) = (vec![to], FxHashSet::default());
        while let Some(card) = stack.pop() {
            for source in self.before(card) {
                self.budget.set(self.budget.get().checked_sub(1)?);
                if source == from {
                    return Some(true);
                }
                stack.extend(seen.insert(source).then_some(source));
            }
        }
        Some(false)
    }

    /// Whether `card` is `first`, or the end of a short chain from it that nothing else enters.
    pub fn hangs_on(&self, card: usize, first: usize) -> bool {
        let only_source = |&card: &usize| {
            self.incoming(card).next().map(|wire| wire.source).filter(|_| self.before(card).nth(1).is_none())
        };
        std::iter::successors(Some(card), only_source).take(100).any(|card| card == first)
    }

    /// The cards of a Loop's rounds, found backwards without passing one that `blocks`.
    /// `None` if that does not reach its target.
    pub fn round(&self, of_loop: usize, blocks: impl Fn(usize) -> bool) -> Option<FxHashSet<usize>> {
        let target = self.jump[of_loop]?;
        let (mut stack, mut seen) = (vec![of_loop], FxHashSet::from_iter([of_loop]));
        while let Some(card) = stack.pop() {
            let sources = self.incoming(card).map(|wire| wire.source).filter(|_| card != target);
            for source in
                sources.filter(|&source| self.component[source] == self.component[of_loop] && !blocks(source))
            {
                self.budget.set(self.budget.get().checked_sub(1)?);
                stack.extend(seen.insert(source).then_some(source));
            }
        }
        seen.contains(&target).then_some(seen)
    }

    pub fn is_searchable(&self) -> bool {
        self.budget.get() > 0
    }
}
