//! `unknown-parameter`: an argument that the tool does not take.

use super::Subject;
use super::arguments::{Breach, breaches, rename};
use crate::diagnostic::{Finding, Rule, words};

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for Breach { node, contract, strays, .. } in breaches(subject) {
        let signature = &contract.signature;
        // A slip for a required parameter is the cause of an `unmapped-parameter`, and is told there.
        for (argument, meant) in
            strays.into_iter().filter(|(_, meant)| meant.is_none_or(|meant| !meant.required))
        {
            let message = format!(
                "`{}` has no parameter `{}`, so {}",
                signature.name, argument.name, contract.if_unknown
            );
            let help = match (meant, &signature.parameters[..]) {
                (Some(parameter), _) => format!("did you mean `{}`?", parameter.name),
                (None, []) => "remove it; the tool takes no arguments".into(),
                (None, all) => {
                    format!("the tool takes {}", words::names(all.iter().map(|each| &each.name), "and"))
                }
            };
            let finding = subject.workflow.finding(node, Rule::UnknownParameter, argument.span, message);
            findings.push(
                finding.help(help).fix(meant.and_then(|parameter| rename(subject, argument, parameter))),
            );
        }
    }
}
