//! The rules that rest on the IR, one file each. A rule only phrases facts.
//!
//! The faults that one platform alone has are reported by its front end.

mod arguments;
mod endless_loop;
mod evidence;
mod join_never_fires;
mod loop_depth;
mod loop_findings;
mod over_budget;
mod overwritten_in_loop;
mod reported;
mod skipped_loop;
mod step_limit;
mod type_mismatch;
mod undefined_variable;
mod unguarded_loop;
mod unknown_parameter;
mod unmapped_parameter;
mod unproved_loop;
mod unreachable_node;
mod unreachable_route;

use crate::analysis::Facts;
use crate::diagnostic::Finding;
use crate::ir::Workflow;
use crate::source::Source;

/// What a rule looks at.
pub struct Subject<'a> {
    pub source: &'a Source,
    pub workflow: &'a Workflow,
    pub facts: &'a Facts,
    /// What has been found in reading the file, so that one fault gives one finding.
    pub reported: &'a [Finding],
    pub max_model_calls: Option<u64>,
}

const RULES: &[fn(&Subject, &mut Vec<Finding>)] = &[
    endless_loop::check,
    join_never_fires::check,
    loop_depth::check,
    over_budget::check,
    overwritten_in_loop::check,
    skipped_loop::check,
    step_limit::check,
    type_mismatch::check,
    undefined_variable::check,
    unguarded_loop::check,
    unknown_parameter::check,
    unmapped_parameter::check,
    unproved_loop::check,
    unreachable_node::check,
    unreachable_route::check,
];

pub fn apply(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in RULES {
        rule(subject, &mut findings);
    }
    findings
}
