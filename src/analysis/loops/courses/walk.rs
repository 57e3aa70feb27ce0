//! Lists the courses of a cycle. An inner cycle is passed once, knowing only the values at its head.

use std::collections::BTreeMap;

use super::course::{Course, Open, Rewriter};
use crate::analysis::flow::{MoveId, PointId};
use crate::analysis::loops::measure::Gauge;
use crate::analysis::program::{Binding, Store, TermId};
use crate::analysis::values::Knowledge;
use crate::ir::{Exit, Kinds, VarId};

/// How many courses may come to one point.
const MOST_COURSES: usize = 64;
/// The work that one walk may take, and the share of what the workflow has left.
const ROOM: usize = 100_000;
const SHARE: usize = 16;

/// A course that comes back to the head.
pub struct Lap {
    pub course: Course,
    /// The variables as the next lap starts.
    pub next: Store,
}

#[derive(Default)]
pub struct Courses {
    pub laps: Vec<Lap>,
    /// The courses that start each point.
    pub arriving: BTreeMap<PointId, Vec<Course>>,
}

struct Walk<'w, 's, 'a> {
    gauge: &'w mut Gauge<'s, 'a>,
    courses: Courses,
    /// It gives up when the budget is down to this.
    reserve: usize,
}

/// Gives `None` where they are too many.
pub fn walk(gauge: &mut Gauge, knowledge: Knowledge) -> Option<Courses> {
    let (flow, cycle, left) = (gauge.solved.flow, gauge.cycle, gauge.solved.budget.left());
    let mut walk = Walk { gauge, courses: Courses::default(), reserve: left - ROOM.min(left / SHARE) };
    walk.courses.arriving.insert(cycle.head(), vec![Course { knowledge, ..Course::default() }]);
    for point in flow.own_points(cycle.points.clone()) {
        for mut course in walk.courses.arriving.get(&point).cloned().unwrap_or_default() {
            course.asks_a_person |= flow.asks_a_person(walk.gauge.solved.workflow, point);
            for (id, course) in walk.leave(point, course)? {
                walk.follow(id, course)?;
            }
        }
    }
    Some(walk.courses)
}

impl Walk<'_, '_, '_> {
    /// Splits a course until `read` finds no choice open on it.
    fn split<T>(
        &mut self,
        course: Course,
        read: impl Fn(&mut Rewriter) -> Result<T, Open>,
    ) -> Option<Vec<(T, Course)>> {
        let (mut pending, mut settled) = (vec![course], Vec::new());
        while let Some(course) = pending.pop() {
            match read(&mut Rewriter::new(self.gauge, &course)) {
                Ok(found) => settled.push((found, course)),
                Err(Open(test)) => pending.extend(
                    [false, true].into_iter().filter_map(|truth| course.assuming(self.gauge, test, truth)),
                ),
            }
            (settled.len() <= MOST_COURSES && self.gauge.solved.budget.left() > self.reserve).then_some(())?;
        }
        Some(settled)
    }

    fn leave(&mut self, point: PointId, course: Course) -> Option<Vec<(MoveId, Course)>> {
        let (flow, own) = (self.gauge.solved.flow, &self.gauge.solved.program.points[point]);
        let (tests, succeeds) = (own.tests[..self.gauge.solved.cases(point).len()].to_vec(), own.succeeds);
        let (failures, others): (Vec<_>, Vec<_>) = flow
            .onward(point)
            .filter(|&id| self.gauge.values().is_taken(id) && !flow.moves[id].is_absorbed)
            .partition(|&id| flow.moves[id].exit == Exit::Error);
        let mut leaving: Vec<_> =
            failures.into_iter().filter_map(|id| Some((id, self.failing(&course, succeeds)?))).collect();
        let exit = |rewriter: &mut Rewriter| {
            for (case, &test) in (0..).zip(&tests) {
                if rewriter.holds(test)? {
                    return Ok(Exit::Case(case));
                }
            }
            Ok(Exit::Next)
        };
        for (exit, course) in self.split(course, exit)? {
            let taken = others.iter().filter(|&&id| tests.is_empty() || flow.moves[id].exit == exit);
            leaving.extend(taken.map(|&id| (id, course.clone())));
        }
        Some(leaving)
    }

    fn failing(&mut self, course: &Course, succeeds: Option<TermId>) -> Option<Course> {
        let Some(succeeds) = succeeds else { return Some(course.clone()) };
        let succeeds = Rewriter::new(self.gauge, course).inlined(succeeds);
        Some(Course {
            knowledge: self.gauge.reader().assume(succeeds, false, &course.knowledge)?,
            ..course.clone()
        })
    }

    fn follow(&mut self, id: MoveId, course: Course) -> Option<()> {
        let each = self.gauge.solved.flow.moves[id];
        if each.to == self.gauge.cycle.head() {
            self.close(id, course)
        } else if (each.from + 1..self.gauge.cycle.points.end).contains(&each.to) {
            self.arrive(id, course)
        } else {
            Some(())
        }
    }

    /// The merges that a move leads to and that are used, each with what the move brings.
    fn brought(&self, id: MoveId) -> Vec<(VarId, TermId, TermId)> {
        let solved = &*self.gauge.solved;
        let merged = solved.program.points[solved.flow.moves[id].to].merged.iter();
        let used = merged.filter(|(_, merge)| solved.uses.last(*merge).is_some());
        used.map(|&(variable, merge)| (variable, merge, solved.written(id, variable))).collect()
    }

    fn arrive(&mut self, id: MoveId, mut course: Course) -> Option<()> {
        let flow = self.gauge.solved.flow;
        let point = flow.moves[id].to;
        for (_, merge, source) in self.brought(id) {
            course
                .knowledge
                .insert(merge.0, self.gauge.reader().value(merge, self.gauge.values().at(point)?));
            if flow.headed_by(point).is_none() {
                let source = Rewriter::new(self.gauge, &course).inlined(source);
                course.merges.push((merge, source));
            }
        }
        let gauge = &*self.gauge;
        let others = self.courses.arriving.entry(point).or_default();
        match others.iter_mut().find(|other| counts_alike(gauge, point, &course, other)) {
            Some(other) => other.join(&course),
            None => others.push(course),
        }
        (others.len() <= MOST_COURSES).then_some(())
    }

    fn close(&mut self, id: MoveId, course: Course) -> Option<()> {
        let (brought, after) = (self.brought(id), self.gauge.solved.program.after[id].clone());
        let next = |rewriter: &mut Rewriter| {
            let mut next = after.clone();
            for &(variable, _, source) in &brought {
                next.insert(variable.0, Binding { term: rewriter.carried(source)?, writer: None });
            }
            Ok(next)
        };
        let laps = self.split(course, next)?;
        self.courses.laps.extend(laps.into_iter().map(|(next, course)| Lap { course, next }));
        (self.courses.laps.len() <= MOST_COURSES).then_some(())
    }
}

/// Whether two courses differ only in text, such as a model's answer. Following those apart would
/// double the courses at each call that may fail.
fn counts_alike(gauge: &Gauge, point: PointId, first: &Course, second: &Course) -> bool {
    let is_shared = |own: &Course, other: &Course| {
        own.merges.iter().filter(|merge| !other.merges.contains(merge)).all(|&(merge, _)| {
            gauge.solved.uses.last(merge) < Some(point)
                || gauge.reader().value(merge, &own.knowledge).kinds().meets(Kinds::STR)
        })
    };
    (first.asks_a_person, &first.floors) == (second.asks_a_person, &second.floors)
        && is_shared(first, second)
        && is_shared(second, first)
}
