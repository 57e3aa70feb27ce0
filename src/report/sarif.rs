//! `--format sarif`: SARIF 2.1.0, with one run whose results are written as they come.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::ruler::Ruler;
use super::text;
use crate::diagnostic::{Finding, Fix, Label, Rule};
use crate::source::Span;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn opening() -> String {
    let rules: Vec<_> = Rule::ALL.iter().copied().map(rule).collect();
    let tool = json!({"driver": {"name": "wfc", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let run = format!(r#"{{"tool":{tool},"columnKind":"unicodeCodePoints","results":["#);
    format!(r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{run}"#)
}

pub fn closing(failures: &[String]) -> String {
    let notifications: Vec<_> =
        failures.iter().map(|failure| json!({"level": "error", "message": message(failure)})).collect();
    let invocation =
        json!({"executionSuccessful": failures.is_empty(), "toolExecutionNotifications": notifications});
    format!("\n],\"invocations\":[{invocation}]}}]}}\n")
}

pub fn result(ruler: &Ruler, finding: &Finding) -> Value {
    let mut place = json!({"physicalLocation": physical_location(ruler, finding.span)});
    if let Some(id) = &finding.node {
        let name = finding.title.as_ref().unwrap_or(id);
        place["logicalLocations"] = json!([{"name": name, "fullyQualifiedName": id}]);
    }
    let mut result = json!({
        "ruleId": finding.rule.name(),
        "ruleIndex": finding.rule as usize,
        "level": finding.severity,
        "message": message(&text::with_help(finding)),
        "locations": [place],
    });
    if !finding.related.is_empty() {
        let numbered = finding.related.iter().enumerate().map(|(id, label)| {
            let mut related = location(ruler, label);
            related["id"] = id.into();
            related
        });
        result["relatedLocations"] = numbered.collect();
    }
    if !finding.path.is_empty() {
        let steps: Value =
            finding.path.iter().map(|step| json!({"location": location(ruler, step)})).collect();
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps}]}]);
    }
    if let Some(offered) = &finding.fix {
        result["fixes"] = json!([fix(ruler, offered)]);
    }
    result
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.name(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.summary()},
        "help": {"text": rule.page(), "markdown": rule.page()},
        "defaultConfiguration": {"level": rule.severity()},
    })
}

fn fix(ruler: &Ruler, fix: &Fix) -> Value {
    let replacements = fix.edits.iter().map(
        |edit| json!({"deletedRegion": region(ruler, edit.span), "insertedContent": {"text": edit.text}}),
    );
    json!({
        "description": message(&fix.title),
        "artifactChanges": [{"artifactLocation": artifact(ruler), "replacements": replacements.collect::<Value>()}],
        "properties": {"safe": fix.safe},
    })
}

fn location(ruler: &Ruler, label: &Label) -> Value {
    json!({"physicalLocation": physical_location(ruler, label.span), "message": message(&label.message)})
}

fn physical_location(ruler: &Ruler, span: Span) -> Value {
    json!({"artifactLocation": artifact(ruler), "region": region(ruler, span)})
}

fn artifact(ruler: &Ruler) -> Value {
    let name = ruler.source.name();
    let relative =
        || utf8_percent_encode(&name.replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED_IN_PATH).to_string();
    json!({"uri": url::Url::from_file_path(name).map_or_else(|()| relative(), String::from)})
}

fn region(ruler: &Ruler, span: Span) -> Value {
    let (start, end) = (ruler.position(span.start), ruler.position(span.end));
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

/// In SARIF's plain text, `[text](target)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let mut escaped = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        escaped = escaped.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": escaped})
}
