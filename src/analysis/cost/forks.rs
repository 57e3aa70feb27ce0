//! Weights where control forks: the threads of a fork add up, and a join that waits counts once.

use std::ops::Range;

use super::tally::{Tally, heaviest};
use crate::analysis::bound::Bound;
use crate::analysis::flow::{CycleId, MoveId, Part, PointId};

/// A part of a scope, by its number in the scope's order.
#[derive(Default)]
struct Stage {
    /// A run takes one of these.
    ways: Vec<Way>,
    /// The stages at which a cycle leaves threads behind, and how many.
    spawns: Vec<(usize, Bound)>,
    total: Bound,
    waits: bool,
    /// The last stage that every path to it passes, and a bit for each of that one's ways that lead here.
    dominator: Option<(usize, u64)>,
    /// The joins that it dominates directly, with those bits.
    joins: Vec<(usize, u64)>,
}

struct Way {
    weight: Bound,
    targets: Vec<usize>,
}

fn bit(way: usize) -> u64 {
    1 << way.min(63)
}

impl Tally<'_> {
    pub(super) fn forking_scope(&mut self, points: Range<PointId>) -> Bound {
        let parts: Vec<_> = self.flow.parts(points).collect();
        let firsts: Vec<_> = parts.iter().map(|&part| self.flow.points_of(part).start).collect();
        let mut stages: Vec<_> = parts.iter().map(|&part| self.stage(part, &firsts)).collect();
        find_dominators(&mut stages);
        let mut onward = vec![Bound::default(); stages.len()];
        for (index, stage) in stages.iter().enumerate().rev() {
            let by_way = |(number, way): (usize, &Way)| {
                let started = way.targets.iter().filter(|&&target| !stages[target].waits);
                let joined =
                    stage.joins.iter().filter(|(_, ways)| ways & bit(number) != 0).map(|(join, _)| join);
                started.chain(joined).fold(way.weight.clone(), |sum, &target| sum.plus(&onward[target]))
            };
            let ways: Vec<_> = stage.ways.iter().enumerate().map(by_way).collect();
            let own = heaviest(ways.iter().chain([&stage.total])).unwrap_or_default();
            onward[index] = stage
                .spawns
                .iter()
                .fold(own, |sum, (target, times)| sum.plus(&times.times(&onward[*target])));
        }
        onward.swap_remove(0)
    }

    fn stage(&mut self, part: Part, firsts: &[PointId]) -> Stage {
        let flow = self.flow;
        let (total, ways) = self.ways_through(part);
        let waits = flow.strands.waits(flow, flow.points_of(part).start);
        let mut stage = Stage { total, waits, ..Stage::default() };
        let mut last_exit = None;
        for (id, weight) in
            ways.into_iter().filter(|&(id, _)| self.plan.is_taken[id] && !flow.moves[id].is_absorbed)
        {
            let each = flow.moves[id];
            let target =
                flow.points.get(each.to).map(|_| firsts.partition_point(|&first| first <= each.to) - 1);
            if let Part::Cycle(cycle) = part
                && self.leaves_a_thread(cycle, id)
            {
                stage.spawns.extend(target.map(|target| (target, self.passes(each.from, cycle))));
                continue;
            }
            if last_exit.replace((each.from, each.exit)) != Some((each.from, each.exit)) {
                stage.ways.push(Way { weight, targets: Vec::new() });
            }
            if let Some(way) = stage.ways.last_mut() {
                way.targets.extend(target);
            }
        }
        stage
    }

    /// Whether a cycle may go on after a thread has taken this exit.
    fn leaves_a_thread(&self, cycle: CycleId, id: MoveId) -> bool {
        let (flow, each) = (self.flow, self.flow.moves[id]);
        let stays = |other: MoveId| {
            flow.moves[other].exit == each.exit && flow.cycles[cycle].points.contains(&flow.moves[other].to)
        };
        flow.onward(each.from).any(stays) || flow.strands.is_crowded(each.from) && flow.forks_in(cycle)
    }

    /// The weight of a cycle whose paths are not told apart.
    pub(super) fn every_point_each_pass(&mut self, cycle: CycleId) -> Bound {
        let flow = self.flow;
        let starts = |point: PointId| {
            flow.points[point].incoming.iter().filter(|&&id| !flow.moves[id].is_absorbed).count()
        };
        let mut repeats = Bound::from(1);
        let mut sum = Bound::default();
        for point in flow.own_points(flow.cycles[cycle].points.clone()) {
            if flow.strands.is_crowded(point) && starts(point) > 1 {
                repeats = Bound::UNBOUNDED;
            }
            sum = sum.plus(&self.point(point).times(&self.passes(point, cycle)));
        }
        sum.times(&repeats)
    }

    /// How often one entry to a cycle can pass a point.
    fn passes(&self, point: PointId, cycle: CycleId) -> Bound {
        let around = self.flow.cycles_around(point).take_while(|&inner| inner >= cycle);
        around.fold(1.into(), |product: Bound, inner| {
            let partial = 1 + u64::from(self.flow.has_side_entry(inner));
            product.times(&self.plan.ranks[inner].laps().plus(&partial.into()))
        })
    }
}

/// Each stage comes after all that lead to it.
fn find_dominators(stages: &mut [Stage]) {
    for index in 0..stages.len() {
        if let (true, Some((dominator, ways))) = (stages[index].waits, stages[index].dominator) {
            stages[dominator].joins.push((index, ways));
        } else if index > 0 && stages[index].dominator.is_none() {
            continue;
        }
        let ways = stages[index].ways.iter().enumerate();
        let mut arrivals: Vec<_> = ways
            .flat_map(|(number, way)| way.targets.iter().map(move |&target| (target, bit(number))))
            .collect();
        arrivals.extend(stages[index].spawns.iter().map(|&(target, _)| (target, u64::MAX)));
        for (target, way) in arrivals {
            let (mut a, mut b) = ((index, way), stages[target].dominator.unwrap_or((index, way)));
            while a.0 != b.0 {
                let later = if a.0 > b.0 { &mut a } else { &mut b };
                *later = stages[later.0].dominator.unwrap_or((0, u64::MAX));
            }
            stages[target].dominator = Some((a.0, a.1 | b.1));
        }
    }
}
