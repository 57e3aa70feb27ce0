//! Gives each cycle its verdict, and makes the plan that costs are added up over.

use super::count::Counter;
use super::doubt::{Doubt, Sources};
use super::laps::Laps;
use super::measure::Gauge;
use super::miss::Flaw;
use super::rank::Ranking;
use super::refine::refine;
use super::{Verdict, courses, overwrites};
use crate::analysis::cost::Plan;
use crate::analysis::flow::{CycleId, Part, PointId};
use crate::analysis::guard::Guards;
use crate::analysis::solved::Solved;
use crate::analysis::values::{Callers, Values};
use crate::ir::{NodeId, Purpose, VarId};

/// What is found of one cycle.
#[derive(Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub doubt: Option<Doubt>,
    pub stale_exit: Option<StaleExit>,
    pub overwrites: Vec<overwrites::Overwrite>,
}

/// The early exit of a capped loop, which can fire in the first round or never.
#[derive(Debug)]
pub struct StaleExit {
    pub node: NodeId,
    pub case: usize,
    /// What it reads, none of which the loop changes.
    pub variables: Vec<VarId>,
}

pub struct Judged {
    pub plan: Plan,
    /// For each cycle that a run can enter.
    pub judgements: Vec<Option<Judgement>>,
    /// For each move, whether a run can make it, whatever a caller gives.
    pub is_taken: Vec<bool>,
    /// The records whose default a bound rests on.
    pub kept_defaults: Vec<VarId>,
}

impl Judgement {
    pub fn new(verdict: Verdict, doubt: Option<Doubt>) -> Self {
        Self { verdict, doubt, stale_exit: None, overwrites: Vec::new() }
    }

    pub fn out_of_budget() -> Self {
        let sources = Sources { is_out_of_budget: true, ..Sources::default() };
        Self::new(Verdict::Unproved, Some(Doubt { sources, ..Doubt::default() }))
    }
}

pub fn judge(solved: &mut Solved) -> Judged {
    let flow = solved.flow;
    let mut is_taken: Vec<_> = (0..flow.moves.len()).map(|id| solved.any.is_taken(id)).collect();
    let mut plan = Plan { is_taken: is_taken.clone(), ..Plan::default() };
    if flow.cycles.is_empty() && flow.scopes.len() == 1 {
        return Judged { plan, judgements: Vec::new(), is_taken, kept_defaults: Vec::new() };
    }
    let counter = Counter::new(solved);
    for (point, place) in flow.points.iter().enumerate() {
        let values = solved.values(solved.callers_at(point));
        place.outgoing.clone().for_each(|id| plan.is_taken[id] = values.is_taken(id) && is_taken[id]);
        plan.items.extend(place.body.and_then(|_| counter.items(solved, point)).map(|items| (point, items)));
    }
    let mut rankings: Vec<_> =
        (0..flow.cycles.len()).map(|cycle| Gauge::new(solved, cycle).rank(&counter)).collect();
    plan.ranks = rankings.iter_mut().map(|ranking| std::mem::take(&mut ranking.rank)).collect();
    refine(solved, &mut plan, &mut is_taken);
    let mut kept_defaults = Vec::new();
    for (cycle, (ranking, rank)) in rankings.iter_mut().zip(&mut plan.ranks).enumerate() {
        if !rank.is_bounded()
            && !ranking.left.legs.is_empty()
            && let Some(proved) = courses::prove(&mut Gauge::new(solved, cycle), &counter)
        {
            ranking.left.legs.clear();
            ranking.waits_for_a_person = proved.group.laps.is_unbounded();
            if !ranking.waits_for_a_person {
                rank.groups = vec![proved.group];
            }
            kept_defaults.extend(proved.kept_defaults);
        }
    }
    kept_defaults.sort_unstable();
    kept_defaults.dedup();
    let judgements = rankings
        .iter()
        .enumerate()
        .map(|(cycle, ranking)| judgement(solved, cycle, ranking, &plan))
        .collect();
    Judged { plan, judgements, is_taken, kept_defaults }
}

fn judgement(solved: &mut Solved, cycle: CycleId, ranking: &Ranking, plan: &Plan) -> Option<Judgement> {
    let (own, rank) = (&solved.flow.cycles[cycle], &plan.ranks[cycle]);
    own.entries.iter().any(|&id| solved.any.is_taken(id)).then_some(())?;
    let goes_round = own.returns.iter().any(|&id| plan.is_taken[id]);
    let mut judgement = if rank.is_bounded() && (goes_round || !is_endless(solved, cycle)) {
        Judgement {
            stale_exit: stale_exit(solved, cycle).filter(|_| goes_round),
            ..Judgement::new(Verdict::Bounded, None)
        }
    } else if ranking.left.legs.is_empty() && ranking.waits_for_a_person {
        Judgement::new(Verdict::Person, None)
    } else {
        unbounded(solved, cycle, ranking)
    };
    if judgement.verdict != Verdict::Endless {
        judgement.overwrites = overwrites::find(solved, cycle, rank);
    }
    Some(judgement)
}

fn unbounded(solved: &mut Solved, cycle: CycleId, ranking: &Ranking) -> Judgement {
    let is_endless = !ranking.waits_for_a_person && is_endless(solved, cycle);
    let mut gauge = Gauge::new(solved, cycle);
    let mut doubt = if ranking.left.legs.is_empty() {
        // It goes round only where a caller replaces a default.
        gauge.callers = Callers::Any;
        let laps = Laps::new(gauge.solved.flow, gauge.values(), cycle).closed();
        gauge.doubt(&laps)
    } else {
        gauge.doubt(&ranking.left)
    };
    let verdict = match doubt.miss.as_ref().map(|miss| miss.flaw) {
        _ if is_endless && !doubt.sources.is_broken => Verdict::Endless,
        _ if !doubt.sources.are_followed() => Verdict::Unproved,
        Some(Flaw::Unfollowed) => Verdict::Unproved,
        None if doubt.sources.outside.is_empty() => Verdict::Unproved,
        _ => Verdict::Unguarded,
    };
    // What was not followed is no cause of what is proved.
    doubt.miss.take_if(|miss| verdict == Verdict::Endless && miss.flaw == Flaw::Unfollowed);
    Judgement::new(verdict, Some(doubt))
}

fn is_endless(solved: &Solved, cycle: CycleId) -> bool {
    let (flow, own) = (solved.flow, &solved.flow.cycles[cycle]);
    // A join may hold a thread for good, which ends the run.
    let may_stall =
        flow.moves[flow.moves_from(&own.points)].iter().any(|each| each.is_absorbed) || flow.forks_in(cycle);
    let is_trapped = |later: Values| {
        own.returns.iter().any(|&id| later.is_taken(id)) && !own.exits.iter().any(|&id| later.is_taken(id))
    };
    !may_stall && solved.solver(Callers::Any).after_a_lap(&solved.any, cycle).is_some_and(is_trapped)
}

fn stale_exit(solved: &Solved, cycle: CycleId) -> Option<StaleExit> {
    let (flow, own) = (solved.flow, &solved.flow.cycles[cycle]);
    let points = flow
        .parts(own.points.clone())
        .filter_map(|part| if let Part::Point(point) = part { Some(point) } else { None });
    let cases = |point: PointId| {
        solved.cases(point).iter().enumerate().map(move |(case, own)| (point, case, own.purpose))
    };
    let exits: Vec<_> =
        points.flat_map(cases).filter(|(.., purpose)| *purpose == Purpose::LoopExit).collect();
    let is_steady = |point: PointId, case: usize| {
        solved.program.terms.birth(solved.program.points[point].tests[case]) < own.head()
    };
    let &(point, case, _) =
        exits.first().filter(|_| exits.iter().all(|&(point, case, _)| is_steady(point, case)))?;
    let laps = Laps::new(flow, &solved.any, cycle);
    let mut guards = Guards::new(solved);
    let test = guards.at(point).tests[case];
    let variables = guards.variables(&[test]);
    let is_on_each_lap = laps.without(|id| flow.moves[id].from == point).legs.is_empty();
    (is_on_each_lap && !variables.is_empty() && solved.is_unchanged(point, &variables)).then(|| StaleExit {
        node: flow.points[point].node,
        case,
        variables,
    })
}
