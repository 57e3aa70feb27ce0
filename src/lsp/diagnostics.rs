//! Findings, as the protocol has them.

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Message,
};

use super::document::View;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::report::text;

pub fn all(view: &View) -> Vec<Diagnostic> {
    view.checked.findings.iter().map(|finding| of(view, finding)).collect()
}

pub fn of(view: &View, finding: &Finding) -> Diagnostic {
    let related = finding.related.iter().map(|label| DiagnosticRelatedInformation {
        location: view.places.location(label.span),
        message: label.message.clone(),
    });
    Diagnostic {
        range: view.places.range(finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Hint,
        }),
        code: Some(Code::String(finding.rule.name().into())),
        code_description: None,
        source: Some("wfc".into()),
        message: Message::String(text::with_help(finding)),
        tags: match finding.rule {
            Rule::UnreachableNode | Rule::UnreachableRoute | Rule::UnusedIgnore => {
                Some(vec![DiagnosticTag::Unnecessary])
            }
            Rule::DeprecatedNode => Some(vec![DiagnosticTag::Deprecated]),
            _ => None,
        },
        related_information: (!finding.related.is_empty()).then(|| related.collect()),
        data: None,
    }
}
