//! Bourdoncle's weak topological order ("Efficient chaotic iteration strategies with widenings",
//! 1993): a cycle is its head, and then the same order of what is left without the head.

use std::ops::Range;

use super::STOP;
use super::moves::Unordered;

/// Each level of nesting walks its points once more, so deeper cycles are not taken apart.
const MAX_CYCLE_DEPTH: usize = 64;

const UNSEEN: usize = 0;
const PLACED: usize = usize::MAX;

#[derive(Default)]
pub struct Order {
    /// The places that the start leads to.
    pub places: Vec<usize>,
    /// Ranges of `places`, an outer one before those inside it.
    pub cycles: Vec<Range<usize>>,
    pub scopes: Vec<Range<usize>>,
    pub is_tangled: bool,
}

/// Builds the order from its end.
struct Search<'a> {
    graph: &'a Unordered<'a>,
    numbers: Vec<usize>,
    count: usize,
    stack: Vec<usize>,
    order: Order,
}

pub fn order(graph: &Unordered) -> Order {
    let numbers = vec![UNSEEN; graph.len()];
    let mut search = Search { graph, numbers, count: 0, stack: Vec::new(), order: Order::default() };
    search.visit(graph.start(), 0);
    let mut order = search.order;
    order.places.reverse();
    let length = order.places.len();
    for ranges in [&mut order.cycles, &mut order.scopes] {
        ranges.reverse();
        ranges.iter_mut().for_each(|range| *range = length - range.end..length - range.start);
    }
    order
}

impl<'a> Search<'a> {
    /// Last first, so that the cases of a branch keep their order.
    fn successors(&self, place: usize) -> impl Iterator<Item = usize> + use<'a> {
        let body = self.graph.body(place);
        self.graph
            .moves(place)
            .iter()
            .rev()
            .map(|each| each.to)
            .filter(move |&to| to != STOP && Some(to) != body)
    }

    /// Gives the lowest number on the stack that the place leads to.
    fn visit(&mut self, place: usize, depth: usize) -> usize {
        self.count += 1;
        let own = self.count;
        self.numbers[place] = own;
        let below = self.stack.len();
        self.stack.push(place);
        let mut lowest = PLACED;
        for next in self.successors(place) {
            lowest = lowest.min(if self.numbers[next] == UNSEEN {
                self.visit(next, depth)
            } else {
                self.numbers[next]
            });
        }
        if lowest < own {
            return lowest;
        }
        let others = self.stack.split_off(below + 1);
        self.stack.pop();
        self.numbers[place] = PLACED;
        if lowest == own {
            self.cycle(place, others, depth + 1);
        } else {
            self.place(place, depth);
        }
        PLACED
    }

    fn cycle(&mut self, head: usize, others: Vec<usize>, depth: usize) {
        let start = self.order.places.len();
        if depth > MAX_CYCLE_DEPTH {
            self.order.is_tangled = true;
            others.into_iter().rev().for_each(|place| self.place(place, depth));
        } else {
            others.into_iter().for_each(|place| self.numbers[place] = UNSEEN);
            for next in self.successors(head) {
                if self.numbers[next] == UNSEEN {
                    self.visit(next, depth);
                }
            }
        }
        self.place(head, depth);
        self.order.cycles.push(start..self.order.places.len());
    }

    fn place(&mut self, place: usize, depth: usize) {
        self.numbers[place] = PLACED;
        if let Some(body) = self.graph.body(place) {
            let start = self.order.places.len();
            self.visit(body, depth);
            self.order.scopes.push(start..self.order.places.len());
        }
        self.order.places.push(place);
    }
}
