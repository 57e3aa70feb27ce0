//! Which nodes are sure to run when another does.
//!
//! The nodes of a region run together or not at all. Regions form a tree, in which a region runs
//! only if its parent does.

use rustc_hash::FxHashMap;

use crate::frontend::dify::canvas::{Canvas, CardId};
use crate::frontend::dify::lower::{Leaves, Lowered};

/// A region deeper than this starts a tree of its own, which keeps each question quick.
const MAX_DEPTH: u32 = 100;

type Region = usize;

#[derive(Default)]
pub struct Regions {
    /// `None` for a node that never runs.
    of_card: Vec<Option<Region>>,
    /// The parent and depth of each region.
    tree: Vec<(Option<Region>, u32)>,
}

impl Regions {
    pub fn of(canvas: &Canvas, lowered: &[Lowered]) -> Self {
        let cards = &canvas.cards;
        let mut regions = Self { of_card: vec![None; cards.len()], tree: Vec::new() };
        let mut waiting = vec![0_u32; cards.len()];
        cards.iter().flat_map(|card| &card.wires).for_each(|wire| waiting[wire.target] += 1);
        let mut arrived = vec![Vec::new(); cards.len()];
        let mut ready: Vec<_> = (0..cards.len()).filter(|&card| cards[card].kind.is_root()).collect();
        while let Some(card) = ready.pop() {
            if regions.of_card[card].is_some() {
                continue;
            }
            let own = regions.joined(&arrived[card]);
            regions.of_card[card] = Some(own);
            if let Some(start) = cards[card].body_start {
                // A body may not run at all.
                arrived[start].push(regions.add(Some(own)));
                ready.push(start);
            }
            let is_routed = matches!(lowered[card].leaves, Leaves::Routed(_));
            let mut by_handle = FxHashMap::default();
            for wire in &cards[card].wires {
                let mut of_route = || *by_handle.entry(wire.handle).or_insert_with(|| regions.add(Some(own)));
                arrived[wire.target].push(if is_routed { of_route() } else { own });
                waiting[wire.target] -= 1;
                ready.extend((waiting[wire.target] == 0).then_some(wire.target));
            }
        }
        regions
    }

    pub fn runs(&self, card: CardId) -> bool {
        self.of_card[card].is_some()
    }

    /// Whether `sure` runs in every run in which `given` does.
    pub fn runs_with(&self, sure: CardId, given: CardId) -> bool {
        self.around(given).any(|region| Some(region) == self.of_card[sure])
    }

    /// A node's region and those above it.
    pub fn around(&self, card: CardId) -> impl Iterator<Item = Region> {
        std::iter::successors(self.of_card[card], |&region| self.tree[region].0)
    }

    fn add(&mut self, parent: Option<Region>) -> Region {
        let parent = parent.filter(|&parent| self.tree[parent].1 < MAX_DEPTH);
        self.tree.push((parent, parent.map_or(0, |parent| self.tree[parent].1 + 1)));
        self.tree.len() - 1
    }

    /// The region of a node that runs if any of these does.
    fn joined(&mut self, arrived: &[Region]) -> Region {
        let shared =
            arrived.first().and_then(|&first| arrived.iter().try_fold(first, |a, &b| self.meet(a, b)));
        shared.filter(|shared| arrived.contains(shared)).unwrap_or_else(|| self.add(shared))
    }

    fn meet(&self, mut left: Region, mut right: Region) -> Option<Region> {
        while left != right {
            let deeper = if self.tree[left].1 >= self.tree[right].1 { &mut left } else { &mut right };
            *deeper = self.tree[*deeper].0?;
        }
        Some(left)
    }
}
