//! The second try at a bound, for a cycle that its moves alone do not bound.
//!
//! One node of code may advance either of two counters, or cut a step short with `min`. So the laps
//! are listed as *courses*, each with every choice made one way, and ranked as `rank` ranks moves.

mod course;
mod fields;
mod walk;

use super::count::{Counter, Place};
use super::linear::{Atom, Linear};
use super::measure::Gauge;
use crate::analysis::bound::Bound;
use crate::analysis::cost::Group;
use crate::analysis::possible::Ints;
use crate::analysis::program::TermId;
use crate::analysis::values::Knowledge;
use crate::ir::{Kinds, VarId};
use course::Course;
use fields::Field;
use walk::{Courses, Lap};

/// How many measures are tried.
const MOST_MEASURES: usize = 12;

pub struct Proved {
    /// All the laps. It is unbounded if some of them wait for a person.
    pub group: Group,
    /// The inputs that it takes to keep their default.
    pub kept_defaults: Vec<VarId>,
}

/// A sum of terms that a lap starts with.
struct Measure {
    sum: Linear,
    /// For each lap.
    effects: Vec<Effect>,
}

struct Effect {
    floor: Option<i64>,
    next: Option<Linear>,
    change: Ints,
}

/// Laps that are bounded together.
struct Stage<'m> {
    members: Vec<usize>,
    laps: Bound,
    /// Measures with their floors. Where a lap starts above them all, `laps` has room for one more.
    guards: Vec<(&'m Measure, i64)>,
}

struct Ranker<'r, 's, 'a> {
    gauge: &'r mut Gauge<'s, 'a>,
    counter: &'r Counter,
    courses: &'r Courses,
    fields: &'r [Field],
}

pub fn prove(gauge: &mut Gauge, counter: &Counter) -> Option<Proved> {
    let (flow, cycle) = (gauge.solved.flow, gauge.cycle);
    let is_odd = |point| {
        gauge.values().always_fails(point)
            || flow.headed_by(point).is_some_and(|own| flow.has_side_entry(own))
    };
    if flow.scopes[flow.points[cycle.head()].scope].forks || cycle.points.clone().any(is_odd) {
        return None;
    }
    let (courses, fields) = fields::walk_with_fields(gauge)?;
    let group = Ranker { gauge, counter, courses: &courses, fields: &fields }.group()?;
    Some(Proved { group, kept_defaults: fields::inputs(&fields).collect() })
}

impl Ranker<'_, '_, '_> {
    fn group(&mut self) -> Option<Group> {
        let Courses { laps, arriving } = self.courses;
        // A lap that sets a flag to stop still goes round, to the test of that flag.
        let (last, repeating): (Vec<_>, Vec<_>) = (0..laps.len())
            .partition(|&index| !laps.iter().any(|later| self.can_follow(&laps[index], &later.course)));
        let measures = self.measures();
        let stages = self.stages(&measures, repeating)?;
        let total =
            stages.iter().fold(u64::from(!last.is_empty()).into(), |sum: Bound, own| sum.plus(&own.laps));
        let mut is_guarded = |courses: &[Course]| match last[..] {
            [] => courses.iter().all(|course| stages.iter().any(|stage| self.has_room(stage, course))),
            _ => {
                !last.iter().any(|&index| courses.iter().any(|course| self.can_follow(&laps[index], course)))
            }
        };
        let guarded =
            arriving.iter().filter(|(_, courses)| is_guarded(courses)).map(|(&point, _)| point).collect();
        Some(Group { laps: total, guarded, ..Group::unbounded(self.gauge.cycle.returns.clone()) })
    }

    fn stages<'m>(&mut self, measures: &'m [Measure], mut left: Vec<usize>) -> Option<Vec<Stage<'m>>> {
        let mut stages = Vec::new();
        while !left.is_empty() {
            let rivals = measures.iter().filter_map(|measure| self.stage(measure, &left, &stages));
            let best =
                rivals.min_by_key(|own| (left.len() - own.members.len(), own.laps.max().unwrap_or(u64::MAX)));
            let stage = best.or_else(|| self.waiting(&left))?;
            left.retain(|index| !stage.members.contains(index));
            stages.push(stage);
        }
        Some(stages)
    }

    /// The laps that wait for a person, which need no bound.
    fn waiting<'m>(&self, left: &[usize]) -> Option<Stage<'m>> {
        let asks = |index: &usize| self.courses.laps[*index].course.asks_a_person;
        let members: Vec<_> = left.iter().copied().filter(asks).collect();
        (!members.is_empty()).then_some(Stage { members, laps: Bound::UNBOUNDED, guards: Vec::new() })
    }

    /// The laps that lower a measure above a floor, if none that is left raises it.
    fn stage<'m>(
        &mut self,
        measure: &'m Measure,
        left: &[usize],
        earlier: &[Stage<'m>],
    ) -> Option<Stage<'m>> {
        let effects = &measure.effects;
        left.iter().all(|&index| effects[index].change.hi <= 0).then_some(())?;
        let lowers = |index: &usize| effects[*index].change.hi < 0 && effects[*index].floor.is_some();
        let members: Vec<_> = left.iter().copied().filter(lowers).collect();
        let floor = members.iter().filter_map(|&index| effects[index].floor).min()?;
        let fall = members.iter().map(|&index| effects[index].change.hi.saturating_neg()).min()?;
        let mut first = Bound::default();
        for &entry in &self.gauge.cycle.entries {
            let Some(knowledge) = self.gauge.values().after(entry).cloned() else { continue };
            let start = self.gauge.after(&measure.sum, entry)?;
            first = first.or(&self.laps_from(
                &start,
                &fields::with_defaults(self.fields, knowledge),
                floor,
                fall,
            )?);
        }
        let mut resets = Vec::new();
        for stage in earlier {
            let mut most = None::<Bound>;
            for &index in stage.members.iter().filter(|&&index| effects[index].change.hi > 0) {
                let knowledge = &self.courses.laps[index].course.knowledge;
                let laps = self.laps_from(effects[index].next.as_ref()?, knowledge, floor, fall)?;
                most = Some(most.unwrap_or_default().or(&laps));
            }
            resets.extend(most.map(|most| (stage, most)));
        }
        let is_within =
            |stage| members.iter().all(|&index| self.has_room(stage, &self.courses.laps[index].course));
        let mut guards = vec![(measure, floor)];
        let laps = match &resets[..] {
            // No lap of these follows the last reset.
            [(stage, most)] if is_within(stage) => {
                guards.extend(&stage.guards);
                stage.laps.times(&first.or(most))
            }
            _ => resets.iter().fold(first, |sum, (stage, most)| sum.plus(&stage.laps.times(most))),
        };
        Some(Stage { members, laps, guards })
    }

    fn laps_from(&self, start: &Linear, knowledge: &Knowledge, floor: i64, fall: i64) -> Option<Bound> {
        let (gauge, room) = (&*self.gauge, start.plus(-1, &floor.into()).plus(1, &1.into()));
        // A counter that starts as null allows no lap until another lap has set it.
        let is_null =
            |atom: Atom| !atom.is_length && gauge.reader().value(atom.term, knowledge).is(Kinds::NULL);
        if start.parts.iter().any(|part| is_null(part.0)) {
            return Some(0.into());
        }
        let place =
            Place { solved: gauge.solved, callers: gauge.callers, point: gauge.cycle.head(), knowledge };
        Some(self.counter.steps(&place, &room, fall, false)).filter(|laps| !laps.is_unbounded())
    }

    fn measures(&mut self) -> Vec<Measure> {
        let (laps, head, mut sums) = (&self.courses.laps, self.gauge.cycle.head(), Vec::new());
        for floor in laps.iter().flat_map(|lap| &lap.course.floors) {
            let mut sum = Linear { parts: floor.parts.clone(), ..0.into() };
            sum.parts.retain(|(atom, _)| self.is_known_at_the_head(atom.term));
            let changes =
                sum.parts.iter().any(|(atom, _)| self.gauge.solved.program.terms.birth(atom.term) >= head);
            if changes && !sums.contains(&sum) && sums.len() < MOST_MEASURES {
                sums.push(sum);
            }
        }
        let measure = |sum| Measure { effects: laps.iter().map(|lap| self.effect(&sum, lap)).collect(), sum };
        sums.into_iter().map(measure).collect()
    }

    fn effect(&mut self, sum: &Linear, Lap { course, next }: &Lap) -> Effect {
        let next = self.gauge.on(sum, next);
        let change =
            next.as_ref().map_or(Ints::ALL, |next| self.gauge.gap(sum, next, &course.knowledge, false));
        Effect { floor: self.floor(sum, course), next, change }
    }

    /// The least that a sum is as a course starts.
    fn floor(&self, sum: &Linear, course: &Course) -> Option<i64> {
        let range = |sum: &Linear| sum.range(&self.gauge.reader(), &course.knowledge);
        let is_part = |floor: &&Linear| sum.parts.iter().all(|part| floor.parts.contains(part));
        let by_test = |floor: &Linear| range(&floor.plus(-1, sum)).most()?.checked_neg();
        let exists =
            |&(atom, _): &(Atom, i64)| atom.exists(&self.gauge.reader().value(atom.term, &course.knowledge));
        let by_range = range(sum).least().filter(|_| sum.parts.iter().all(exists));
        course.floors.iter().filter(is_part).filter_map(by_test).chain(by_range).max()
    }

    /// Whether a stage could make one more lap as this course starts.
    fn has_room(&self, stage: &Stage, course: &Course) -> bool {
        let is_above = |&(measure, floor): &(&Measure, i64)| self.floor(&measure.sum, course) >= Some(floor);
        !stage.guards.is_empty() && stage.guards.iter().all(is_above)
    }

    fn is_known_at_the_head(&mut self, term: TermId) -> bool {
        let (program, head) = (&mut self.gauge.solved.program, self.gauge.cycle.head());
        let store = program.points[head].store.clone();
        program.fill(term, head, &store) == Some(term)
    }

    fn can_follow(&mut self, lap: &Lap, later: &Course) -> bool {
        let head = self.gauge.cycle.head();
        later.outcomes.iter().all(|&(test, truth)| {
            let next = self
                .is_known_at_the_head(test)
                .then(|| self.gauge.solved.program.fill(test, head, &lap.next));
            next.flatten()
                .is_none_or(|next| self.gauge.reader().value(next, &lap.course.knowledge).can_be(truth))
        })
    }
}
