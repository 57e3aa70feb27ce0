//! Lists the loops of a workflow, each with its rounds and its cost.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::judge::Judgement;
use super::{Loop, Verdict};
use crate::analysis::bound::Bound;
use crate::analysis::cost::{Cost, Plan, Tally, Unit};
use crate::analysis::flow::{CycleId, Flow, MoveId, PointId};
use crate::ir::{Action, Callee, Workflow};

/// Of a loop with no calls, how many sites count as tests and not as work.
const MOST_TESTING_SITES: usize = 16;

struct Listing<'a> {
    workflow: &'a Workflow,
    flow: &'a Flow,
    plan: &'a Plan,
    /// For each cycle, the first written loop whose rounds start directly in it, and where they do.
    written: FxHashMap<CycleId, (PointId, usize)>,
    /// For each `Unit`.
    tallies: [Tally<'a>; 3],
    loops: Vec<Loop>,
    /// Where the loops around the present point end.
    around: Vec<PointId>,
}

/// The loops that a run can enter, an outer one before those inside it.
pub fn list(
    workflow: &Workflow,
    flow: &Flow,
    plan: &Plan,
    mut judgements: Vec<Option<Judgement>>,
) -> Vec<Loop> {
    let weights = [Unit::ModelCalls, Unit::ToolCalls, Unit::Steps].map(|unit| unit.weights(workflow, flow));
    let tallies = weights.each_ref().map(|weights| Tally::new(flow, plan, weights));
    let mut listing = Listing {
        workflow,
        flow,
        plan,
        written: FxHashMap::default(),
        tallies,
        loops: Vec::new(),
        around: Vec::new(),
    };
    for (index, round) in workflow
        .loops
        .iter()
        .enumerate()
        .filter_map(|(index, each)| Some((index, flow.point_of(each.round)?)))
    {
        if let Some(cycle) = flow.cycles_around(round).next() {
            let first = listing.written.entry(cycle).or_insert((round, index));
            *first = (round, index).min(*first);
        }
    }
    if !flow.cycles.is_empty() {
        listing.tallies[Unit::Steps as usize].scope(0);
    }
    for point in 0..flow.points.len() {
        if let Some((cycle, judgement)) =
            flow.headed_by(point).and_then(|cycle| Some((cycle, judgements[cycle].take()?)))
        {
            listing.add_cycle(cycle, judgement);
        }
        if let Some(items) = plan.items.get(&point) {
            let cost = Cost::by_unit(|unit| listing.tallies[unit as usize].point(point));
            let verdict = if items.is_unbounded() { Verdict::Unproved } else { Verdict::Bounded };
            listing.add(point..flow.after(point), None, Judgement::new(verdict, None), items.clone(), cost);
        }
    }
    listing.loops
}

impl Listing<'_> {
    fn add_cycle(&mut self, cycle: CycleId, mut judgement: Judgement) {
        let written = self.written.get(&cycle).copied();
        // Where a loop can be given a cap, and all of it was followed, the lack of one is the fault.
        let can_be_capped = written.is_some_and(|(_, index)| self.workflow.loops[index].add_cap.is_some());
        if can_be_capped
            && judgement.verdict == Verdict::Unproved
            && judgement.doubt.as_ref().is_some_and(|doubt| doubt.sources.are_followed())
        {
            judgement.verdict = Verdict::Unguarded;
        }
        let rounds = if judgement.verdict == Verdict::Bounded {
            self.rounds(cycle, written.map(|(round, _)| round))
        } else {
            Bound::UNBOUNDED
        };
        let cost = Cost::by_unit(|unit| self.tallies[unit as usize].cycle(cycle));
        let before = self.tallies[Unit::Steps as usize].before.get(&cycle).cloned();
        let added = self.add(
            self.flow.cycles[cycle].points.clone(),
            written.map(|(_, index)| index),
            judgement,
            rounds,
            cost,
        );
        added.steps_before = before.filter(|_| added.depth == 1);
    }

    fn add(
        &mut self,
        points: Range<PointId>,
        written: Option<usize>,
        judgement: Judgement,
        rounds: Bound,
        cost: Cost,
    ) -> &mut Loop {
        let (workflow, head) = (self.workflow, self.flow.points[points.start].node);
        let members: Vec<_> = self.flow.points[points.clone()]
            .iter()
            .filter(|point| !point.is_seam)
            .map(|point| point.node)
            .collect();
        let site = members.iter().find_map(|&member| workflow.site_of(member));
        let span = written
            .map(|index| workflow.loops[index].span)
            .or(site.map(|site| site.span))
            .unwrap_or(workflow.graph[head].span);
        self.around.retain(|&end| end > points.start);
        self.around.push(points.end);
        let Judgement { verdict, doubt, stale_exit, overwrites } = judgement;
        let depth = self.around.len() as u32;
        self.loops.push_mut(Loop {
            head,
            members,
            span,
            written,
            depth,
            verdict,
            rounds,
            cost,
            doubt,
            stale_exit,
            overwrites,
            steps_before: None,
        })
    }

    /// A written loop counts the starts of its round. Any other counts its laps, and a last part of
    /// one if that does some of the loop's work.
    fn rounds(&self, cycle: CycleId, round: Option<PointId>) -> Bound {
        let round = round.or_else(|| self.flow.forks_in(cycle).then(|| self.flow.cycles[cycle].head()));
        let weights = |point| u64::from(Some(point) == round).into();
        let tolls = if round.is_some() { Vec::new() } else { self.ends_of_rounds(cycle) };
        let mut tally = Tally::new(self.flow, self.plan, &weights);
        tally.tolls = Some((cycle, &tolls));
        tally.cycle(cycle)
    }

    fn ends_of_rounds(&self, cycle: CycleId) -> Vec<MoveId> {
        let (flow, own) = (self.flow, &self.flow.cycles[cycle]);
        let action = |point: PointId| &self.workflow.graph[flow.points[point].node].action;
        let calls = |point| {
            matches!(action(point), Action::ForEach(_))
                || action(point).as_call().is_some_and(|call| !matches!(call.callee, Callee::Code(_)))
        };
        let site = |point: PointId| self.workflow.graph[flow.points[point].node].site;
        let testing: Vec<_> =
            own.exits.iter().map(|&id| site(flow.moves[id].from)).take(MOST_TESTING_SITES).collect();
        let writes = |point| {
            let mut writes = false;
            action(point).for_each_target(|target| writes |= self.workflow.variable(target).is_named());
            writes
        };
        let has_calls = own.points.clone().any(calls);
        let mut has_worked = vec![false; own.points.len()];
        for point in flow.own_points(own.points.clone()) {
            let sources = flow.points[point]
                .incoming
                .iter()
                .map(|&id| flow.moves[id].from)
                .filter(|from| (own.head()..point).contains(from));
            let works =
                if has_calls { calls(point) } else { !testing.contains(&site(point)) || writes(point) };
            let is_in_inner = flow.points[point].cycle != Some(cycle);
            has_worked[point - own.head()] =
                works || is_in_inner || sources.into_iter().any(|from| has_worked[from - own.head()]);
        }
        let mut moves: Vec<_> = own
            .exits
            .iter()
            .filter(|&&id| has_worked[flow.moves[id].from - own.head()])
            .chain(&own.returns)
            .copied()
            .collect();
        moves.sort_unstable();
        moves
    }
}
