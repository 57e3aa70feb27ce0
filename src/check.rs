//! The one door from a file's text to its findings.

use rustc_hash::FxHashSet;

use crate::analysis::{self, Facts};
use crate::diagnostic::Finding;
use crate::frontend::{self, Context, Format, Index};
use crate::ir::Workflow;
use crate::rules::{self, Subject};
use crate::source::Source;

/// The stack that a thread needs to check any file: parsers and analyses recurse up to their limits.
pub const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub context: Context,
    /// Replaces the file's or platform's own limit.
    pub step_limit: Option<u64>,
    pub max_model_calls: Option<u64>,
}

#[derive(Debug)]
pub struct Checked {
    pub format: Format,
    /// The first is the one that runs. There is none if the file does not parse.
    pub workflows: Vec<Analysed>,
    /// Sorted by place.
    pub findings: Vec<Finding>,
    pub index: Index,
}

#[derive(Debug)]
pub struct Analysed {
    pub workflow: Workflow,
    pub facts: Facts,
}

/// Gives `None` for a file that is no workflow.
pub fn check(source: &Source, options: &Options) -> Option<Checked> {
    let document = frontend::read(source, &options.context)?;
    let (mut workflows, mut found) = (Vec::new(), Vec::new());
    let mut told = FxHashSet::default();
    for mut workflow in document.workflows {
        workflow.habits.step_limit = options.step_limit.or(workflow.habits.step_limit);
        let facts = analysis::analyse(&workflow);
        let mut own = rules::apply(&Subject {
            source,
            workflow: &workflow,
            facts: &facts,
            reported: &document.findings,
            max_model_calls: options.max_model_calls,
        });
        // A workflow that another calls is checked twice, inlined and alone, and the wording may differ.
        own.retain(|finding| !told.contains(&(finding.span, finding.rule)));
        told.extend(own.iter().map(|finding| (finding.span, finding.rule)));
        found.append(&mut own);
        workflows.push(Analysed { workflow, facts });
    }
    let mut findings = document.findings;
    findings.append(&mut found);
    // Within one workflow, two calls of another or a YAML alias show the same fault twice.
    findings.sort_by(|a, b| (a.span, a.rule, &a.message).cmp(&(b.span, b.rule, &b.message)));
    findings.dedup_by(|a, b| (a.span, a.rule, &a.message) == (b.span, b.rule, &b.message));
    Some(Checked { format: document.format, workflows, findings, index: document.index })
}
