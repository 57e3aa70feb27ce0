//! `unmapped-parameter`: a required parameter that gets no value.

use super::Subject;
use super::arguments::{Breach, breaches, rename};
use crate::diagnostic::{Finding, Rule, words};
use crate::ir::Parameter;

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for breach in breaches(subject) {
        for &(argument, meant) in &breach.strays {
            let Some(parameter) = meant.filter(|parameter| parameter.required) else { continue };
            let finding = lacking(subject, &breach, &[parameter])
                .label("no parameter has this name")
                .help(format!("did you mean `{}`?", parameter.name))
                .fix(rename(subject, argument, parameter));
            findings.push(Finding { span: argument.span, ..finding });
        }
        if !breach.missing.is_empty() {
            let names = words::names(breach.missing.iter().map(|parameter| &parameter.name), "and");
            let finding = lacking(subject, &breach, &breach.missing).label(format!("requires {names}"));
            findings.push(finding.help(format!("add {names} to {}", breach.contract.written_in)));
        }
    }
}

fn lacking(subject: &Subject, Breach { node, contract, .. }: &Breach, parameters: &[&Parameter]) -> Finding {
    let names = words::names(parameters.iter().map(|parameter| &parameter.name), "and");
    let message =
        format!("`{}` is called without {names}, so {}", contract.signature.name, contract.if_missing);
    let finding = subject.workflow.finding(*node, Rule::UnmappedParameter, contract.span, message);
    let declarations = parameters.iter().filter_map(|parameter| parameter.span);
    declarations.fold(finding, |finding, span| finding.related(span, "declared with no default"))
}
