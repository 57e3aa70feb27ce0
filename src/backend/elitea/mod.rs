//! A workflow as an ELITEA pipeline that uses only current node types and does the same on the real runtime.

mod from_ir;
mod helpers;
mod migrate;
mod names;
mod nodes;
mod yaml;

use crate::analysis::Bound;
use crate::check::{self, Checked, Options};
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::{Context, Format};
use crate::source::{Source, Span};

/// The highest step limit that the platform's editor accepts.
const MOST_STEPS: u64 = 999;

pub struct Compiled {
    /// Absent where ELITEA cannot express the workflow; an error among the findings says where.
    pub pipeline: Option<Pipeline>,
    /// What is refused, and what behaves differently.
    pub findings: Vec<Finding>,
}

pub struct Pipeline {
    pub text: String,
    /// The sentence, also at the top of the text, that gives the step limit which it needs.
    pub step_limit: String,
}

/// A pipeline that does not yet state its step limit.
struct Draft {
    yaml: String,
    /// The limit to keep if no bound is known. With none, it gets the highest.
    own_limit: Option<u64>,
}

/// `checked` has at least one workflow, and the first is compiled.
pub fn compile(source: &Source, checked: &Checked, context: &Context) -> Compiled {
    let main = &checked.workflows[0];
    let mut findings = Vec::new();
    let draft = match checked.format {
        Format::Wf => from_ir::draft(main, &mut findings),
        Format::Elitea => migrate::draft(source, &main.workflow, &context.catalog, &mut findings),
        other => {
            let finding = refusal(
                main.workflow.span,
                format!("a {} workflow cannot be compiled for ELITEA", other.name()),
            );
            findings.push(finding.help("`--target elitea` takes a `.wf` file or an ELITEA pipeline"));
            None
        }
    };
    findings.sort_by_key(|finding| finding.span);
    findings.dedup();
    let is_refused = findings.iter().any(|finding| finding.severity == Severity::Error);
    Compiled {
        pipeline: draft.filter(|_| !is_refused).map(|draft| with_step_limit(draft, context)),
        findings,
    }
}

/// The limit comes from the analysis of the pipeline itself, so `wfc check` agrees with it.
fn with_step_limit(Draft { yaml, own_limit }: Draft, context: &Context) -> Pipeline {
    let options = Options { context: context.clone(), step_limit: Some(MOST_STEPS), max_model_calls: None };
    let checked = check::check(&Source::new("pipeline.yaml", yaml.as_str()), &options);
    let steps = checked
        .as_ref()
        .and_then(|checked| checked.workflows.first())
        .map(|main| main.facts.longest_stretch(&main.workflow));
    let (limit, step_limit) = match (steps.as_ref().and_then(Bound::max), own_limit) {
        (Some(most @ ..=MOST_STEPS), _) => {
            // The limit also caps a model's rounds of tool calls, so a pipeline's own is not lowered.
            let limit = most.max(own_limit.unwrap_or(0));
            (limit, format!("needs a step limit of {limit}"))
        }
        (Some(most), _) => (
            most,
            format!("needs a step limit of {most} for its longest run; the editor allows up to {MOST_STEPS}"),
        ),
        (None, Some(own)) if steps.as_ref().is_none_or(Bound::is_unbounded) => {
            (own, format!("keeps its step limit of {own}; no limit is proved to be enough for every run"))
        }
        (None, _) => (
            MOST_STEPS,
            format!(
                "needs a step limit of {MOST_STEPS}, the highest there is; its steps have no fixed bound"
            ),
        ),
    };
    let header = format!(
        "# This pipeline {step_limit}.\n# Set that in its settings: the runtime does not read `step_limit` here.\n"
    );
    Pipeline { text: format!("{header}agent_type: pipeline\nstep_limit: {limit}\n{yaml}"), step_limit }
}

/// What ELITEA cannot express.
fn refusal(span: Span, message: impl Into<String>) -> Finding {
    Finding::new(Rule::PlatformMismatch, span, message)
}

/// What works differently on ELITEA.
fn remark(span: Span, message: impl Into<String>) -> Finding {
    refusal(span, message).severity(Severity::Note)
}
