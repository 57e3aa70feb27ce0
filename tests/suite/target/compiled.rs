//! Compiles for ELITEA, and holds the result to what the target promises of any output.

use wfc::check::Options;
use wfc::diagnostic::{Rule, Severity};

use crate::support::check;

pub struct Compiled {
    pub text: String,
    pub limit: u64,
}

/// Gives the messages of the refusal where ELITEA cannot express the workflow.
pub fn compile(name: &str, text: &str, options: &Options) -> Result<Compiled, Vec<String>> {
    let (source, checked) = check(name, text, options);
    let compiled = wfc::backend::elitea::compile(&source, &checked, &options.context);
    let Some(pipeline) = compiled.pipeline else {
        return Err(compiled.findings.into_iter().map(|finding| finding.message).collect());
    };
    let (output, again) = check("pipeline.yaml", &pipeline.text, options);
    // A loop over a list of any length fits no limit for sure, and a note says which lists do.
    let is_new = |rule, severity| match rule {
        Rule::PlatformMismatch | Rule::DeprecatedNode => true,
        Rule::StepLimit => severity > Severity::Note,
        _ => !checked.findings.iter().any(|old| old.rule == rule),
    };
    let new = again.findings.iter().filter(|finding| is_new(finding.rule, finding.severity));
    let new: Vec<_> =
        new.map(|finding| (output.line(finding.span.start), finding.rule, &finding.message)).collect();
    assert!(new.is_empty(), "{name} gets new findings {new:#?}\n{text}\n{}", pipeline.text);
    Ok(Compiled { limit: again.workflows[0].workflow.habits.step_limit.unwrap(), text: pipeline.text })
}
