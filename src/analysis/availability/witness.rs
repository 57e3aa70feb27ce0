//! Whether a run can really take a path on which a value is missing.
//!
//! The atoms of a formula are not all independent. Every route that is not dead is taken to be
//! possible alone; but a later test may follow from the very decision that skipped the writer.

use rustc_hash::FxHashMap;

use super::conditions::{Conditions, Test};
use super::formula::{Atom, Formula, Formulas};
use super::{Cause, Decision};
use crate::ir::{Evaluator, Type, Value, VarId};

const MOST_PATHS: usize = 16;
/// A longer path, or more tests of one variable, are not looked into.
const MOST_DECISIONS: usize = 200;
const MOST_TESTS_OF_A_VARIABLE: usize = 32;

/// Each atom on the way through a formula, newest first, with its value.
type Path = Vec<(Atom, bool)>;

/// What decides against `written` on some real path through `missing`.
pub fn skipping(conditions: &Conditions, missing: Formula, written: Formula) -> Option<Cause> {
    let mut pending = vec![(missing, Path::new())];
    let paths = std::iter::from_fn(|| next_path(&conditions.formulas, &mut pending));
    paths.take(MOST_PATHS).find_map(|path| {
        let (atom, holds) = deciding(&conditions.formulas, written, &path)?;
        let test = &conditions.tests[atom as usize];
        let later = path
            .iter()
            .filter(|(other, _)| *other > atom)
            .map(|&(other, _)| &conditions.tests[other as usize]);
        let is_free = |later: &Test| {
            later.expr.is_none()
                || !later.is_opaque && later.reads.iter().all(|&read| conditions.writes.is_free(read))
        };
        let is_real =
            later.filter(|later| later.node != test.node).all(is_free) && is_consistent(conditions, &path);
        let decision = match (test.expr, holds) {
            (Some(_), _) => Decision::Route,
            (None, true) => Decision::Failure,
            (None, false) => Decision::Success,
        };
        is_real.then_some(Cause::Skipped { at: test.node, decision })
    })
}

fn next_path(formulas: &Formulas, pending: &mut Vec<(Formula, Path)>) -> Option<Path> {
    let (mut formula, mut path) = pending.pop()?;
    while let Some(fork) = formulas.fork(formula) {
        if path.len() == MOST_DECISIONS {
            return None;
        }
        let holds = fork.otherwise == Formula::FALSE;
        if !holds && fork.then != Formula::FALSE {
            pending.push((fork.then, [&path[..], &[(fork.atom, true)]].concat()));
        }
        path.push((fork.atom, holds));
        formula = if holds { fork.then } else { fork.otherwise };
    }
    Some(path)
}

/// The decision of `path` that finally makes `written` false.
fn deciding(formulas: &Formulas, mut written: Formula, path: &Path) -> Option<(Atom, bool)> {
    let mut last = None;
    while let Some(fork) = formulas.fork(written) {
        let decided = path.iter().copied().find(|&(atom, _)| atom == fork.atom);
        written = if decided.is_some_and(|(_, holds)| holds) { fork.then } else { fork.otherwise };
        last = decided.or(last);
    }
    last
}

/// Whether each variable that is tested more than once has a value that passes all its tests.
fn is_consistent(conditions: &Conditions, path: &Path) -> bool {
    let mut by_variable: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &(atom, holds) in path {
        let test = &conditions.tests[atom as usize];
        for &read in test.reads.iter().filter(|_| !test.is_opaque) {
            by_variable.entry(read).or_default().push((test, holds));
        }
    }
    by_variable.iter().all(|(&variable, tests)| tests.len() == 1 || has_value(conditions, variable, tests))
}

fn has_value(conditions: &Conditions, variable: VarId, tests: &[(&Test, bool)]) -> bool {
    if tests.len() > MOST_TESTS_OF_A_VARIABLE || tests.iter().any(|(test, _)| test.reads.len() > 1) {
        return false;
    }
    let declared =
        conditions.workflow.variable(variable).input.as_ref().map_or(&Type::Any, |input| &input.ty);
    let mut values = vec![Value::Unset; variable.index() + 1];
    let candidates = match declared {
        Type::Choice(options) => options.iter().map(|option| option.as_str().into()).collect(),
        _ => candidates(tests),
    };
    candidates.into_iter().filter(|value| declared.conform(value).is_ok()).any(|value| {
        values[variable.index()] = value;
        let outcome = |test: &Test| test.expr.and_then(|expr| Evaluator::new(&values, 0).test(expr).ok());
        tests.iter().all(|&(test, holds)| outcome(test) == Some(holds))
    })
}

/// The constants of the tests, their neighbours, and values that are none of them.
fn candidates(tests: &[(&Test, bool)]) -> Vec<Value> {
    let mut candidates =
        vec!["".into(), "?".into(), false.into(), true.into(), Value::list([]), Value::list(["?".into()])];
    let mut wanted = String::new();
    for &(test, holds) in tests {
        test.expr.into_iter().for_each(|expr| {
            expr.walk(&mut |part| {
                let Some(constant) = part.as_constant() else { return };
                let around = constant.as_number().into_iter().flat_map(|number| [number - 1.0, number + 1.0]);
                candidates.extend(around.map(Value::Float).chain([constant.clone()]));
                candidates.extend(constant.as_list().unwrap_or_default().iter().cloned());
                wanted += constant.as_str().filter(|_| holds).unwrap_or("");
            });
        });
    }
    candidates.push(format!("{wanted}?").into());
    candidates
}
