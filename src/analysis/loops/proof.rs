//! Finds the laps that both test a measure and lower it.

use rustc_hash::FxHashMap;

use super::laps::{Laps, Least};
use super::measure::Floor;
use crate::analysis::flow::MoveId;
use crate::analysis::possible::Ints;

/// Stands for a fall that may be any rise, and for no floor. Sums of it stay far below any real number.
pub const NONE: i128 = -(1 << 90);

/// How the moves of a cycle bear on a measure.
pub struct Progress {
    pub changes: Vec<(MoveId, Ints)>,
    pub floors: Vec<(MoveId, Floor)>,
    /// The least by which each move lowers it.
    pub falls: FxHashMap<MoveId, i128>,
}

/// A move after which the measure is at least so much.
pub struct Guard {
    pub id: MoveId,
    pub least: i64,
    /// See [`Floor::AfterFirstLap`].
    pub spares_first_lap: bool,
}

/// What holds for each lap of a group.
pub struct Proof {
    pub moves: Vec<MoveId>,
    /// The measure is at least this as the lap starts.
    pub floor: i64,
    pub fall: i64,
    pub spares_first_lap: bool,
}

impl Progress {
    pub fn fall(&self, id: MoveId) -> i128 {
        self.falls.get(&id).copied().unwrap_or(0)
    }

    pub fn falls(&self, laps: &Laps) -> Least {
        laps.least_both_ways(0, |id, so_far| so_far + self.fall(id))
    }
}

fn is_some(number: i128) -> bool {
    number > NONE / 2
}

/// For each move with a floor, the floor that this puts under the start of the lap.
pub fn floors_at_start(
    laps: &Laps,
    falls: &Least,
    progress: &Progress,
    guards: &[Guard],
) -> FxHashMap<MoveId, i128> {
    let at_start = |&Guard { id, least, .. }: &Guard| {
        let leg = &laps.legs[laps.legs.binary_search_by_key(&id, |leg| leg.id).ok()?];
        Some((id, i128::from(least) + falls.before_leg(leg)? + progress.fall(id)))
    };
    guards.iter().filter_map(at_start).collect()
}

pub fn prove(laps: &Laps, progress: &Progress, guards: &[Guard]) -> Option<Proof> {
    let falls = progress.falls(laps);
    falls.whole().filter(|fall| *fall >= 0)?;
    let at_start = floors_at_start(laps, &falls, progress, guards);
    let floor_of = |id| at_start.get(&id).copied().unwrap_or(NONE);
    let floors = laps.least_both_ways(NONE, |id, so_far| so_far.max(floor_of(id)));
    let (mut moves, mut floor, mut fall) = (Vec::new(), i128::MAX, i128::MAX);
    for legs in laps.legs.chunk_by(|a, b| a.id == b.id).filter(|legs| !legs[0].is_inner) {
        let id = legs[0].id;
        let own_fall = legs
            .iter()
            .filter_map(|leg| falls.around(leg))
            .map(|(before, after)| before + progress.fall(id) + after)
            .min();
        let own_floor = legs
            .iter()
            .filter_map(|leg| floors.around(leg))
            .map(|(before, after)| before.max(floor_of(id)).max(after))
            .min();
        if let (Some(own_fall @ 1..), Some(own_floor)) = (own_fall, own_floor.filter(|floor| is_some(*floor)))
        {
            moves.push(id);
            (floor, fall) = (floor.min(own_floor), fall.min(own_fall));
        }
    }
    let spares_first_lap = guards.iter().any(|guard| guard.spares_first_lap);
    Some(Proof { moves, floor: floor.try_into().ok()?, fall: fall.try_into().ok()?, spares_first_lap })
}
