//! Model nodes for fixtures, and the verdict on one: holds a flow to its findings, and each of their fixes to its promise.

use serde_json::json;
use wfc::check::{Checked, Options};
use wfc::diagnostic::{Finding, Severity};
use wfc::ir::{Catalog, Value};
use wfc::project::fixes;

use super::flow::{Flow, rows};
use crate::support::{Folder, check};

pub fn options() -> Options {
    let schema = json!({"properties": {"text": {"type": "string"}, "limit": {"type": "integer"}}, "required": ["text"]});
    let catalog =
        Value::from_json(&json!({"tools": [{"name": "post", "inputSchema": schema}]}).to_string()).unwrap();
    let mut options = Options::default();
    options.context.catalog = Catalog::from_value(&catalog).unwrap();
    options
}

/// Such as `error unknown-target in again`.
pub fn summaries(checked: &Checked) -> Vec<String> {
    let summary = |finding: &Finding| {
        format!(
            "{} {} in {}",
            finding.severity.name(),
            finding.rule.name(),
            finding.node.as_deref().unwrap_or("-")
        )
    };
    checked.findings.iter().map(summary).collect()
}

impl Flow {
    pub fn llm(self, id: &str, prompt: &str) -> Self {
        let messages = json!([{"role": "user", "content": prompt}]);
        self.node(
            id,
            "llmAgentflow",
            json!({"llmModel": "chatOpenAI", "llmModelConfig": {}, "llmMessages": messages}),
        )
    }

    /// Makes the last LLM node update the state.
    pub fn writes(self, updates: &[(&str, &str)]) -> Self {
        self.input("llmUpdateState", rows(updates))
    }

    #[track_caller]
    pub fn finds(&self, expected: &[&str]) {
        let (source, checked) = check("flow.json", &self.text(), &options());
        let messages: Vec<_> = checked.findings.iter().map(|finding| &finding.message).collect();
        assert_eq!(summaries(&checked), expected, "{messages:#?}");
        let errors =
            |checked: &Checked| checked.findings.iter().filter(|own| own.severity == Severity::Error).count();
        for finding in &checked.findings {
            assert_eq!(finding.title, finding.node.as_ref().map(|id| id.to_uppercase()));
            let Some(fix) = &finding.fix else { continue };
            let (_, after) = check("flow.json", fixes::apply(&source, [fix]).0.text(), &options());
            assert!(
                after.findings.iter().all(|own| own.message != finding.message),
                "{fix:?} leaves its finding"
            );
            assert!(errors(&after) <= errors(&checked), "{fix:?} gives {:#?}", after.findings);
        }
    }

    /// As [`Self::finds`] of one finding, whose fix leaves none.
    #[track_caller]
    pub fn fixes(&self, expected: &str) {
        self.finds(&[expected]);
        let (source, checked) = check("flow.json", &self.text(), &options());
        let fix = checked.findings[0].fix.as_ref().expect("a fix");
        let (_, after) = check("flow.json", fixes::apply(&source, [fix]).0.text(), &options());
        assert_eq!(after.findings, []);
    }

    pub fn wfc(&self, command: &str, replies: serde_json::Value, more: &[&str]) -> serde_json::Value {
        let folder = Folder::with(&[("flow.json", &self.text()), ("replies.json", &replies.to_string())]);
        folder.wfc(&[&[command, "flow.json", "--format", "json"], more].concat()).json()
    }

    pub fn run(&self, question: &str, replies: serde_json::Value) -> serde_json::Value {
        let input = json!({"question": question}).to_string();
        self.wfc("run", replies, &["--replies", "replies.json", "--input", &input])
    }

    pub fn cost(&self) -> serde_json::Value {
        self.wfc("cost", json!({}), &[])
    }
}
