//! What a run did. Serialised, it is the output of `--format json`.

use std::path::PathBuf;

use serde::Serialize;

use super::secrets::Secrets;
use super::world::Tokens;
use crate::ir::{Record, SiteId, Value};
use crate::machine::{Effect, Machine, Request};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report<'m> {
    pub status: Status,
    pub output: Value,
    pub path: Vec<&'m str>,
    pub calls: Vec<ListedCall<'m>>,
    pub state: Record,
    /// By loop and index, so that the order in which items finish cannot show.
    pub failures: Vec<ItemFailure<'m>>,
    pub error: Option<String>,
    /// The node at which the run failed or reached its limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_node: Option<&'m str>,
    #[serde(skip)]
    pub error_site: Option<SiteId>,
    /// What the items of a failed loop gave before the run ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub finished: Vec<KeptItem<'m>>,
    /// What a paused run waits for; an answer goes to the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question<'m>>,
    pub steps: u64,
    pub tokens: Tokens,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Done,
    StepLimit,
    Paused,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ListedCall<'m> {
    pub node: Option<&'m str>,
    pub tool: &'m str,
    pub args: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ItemFailure<'m> {
    #[serde(skip)]
    site: Option<SiteId>,
    /// The loop.
    pub node: Option<&'m str>,
    pub index: usize,
    pub error: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KeptItem<'m> {
    pub node: Option<&'m str>,
    pub index: usize,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Question<'m> {
    pub node: Option<&'m str>,
    pub question: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
}

pub(super) fn node(machine: &Machine, site: Option<SiteId>) -> Option<&str> {
    site.map(|site| machine.site(site).id.as_str())
}

impl<'m> Report<'m> {
    /// The output stays as it is: that is the workflow's own choice.
    pub(super) fn hide(&mut self, secrets: &Secrets) {
        let arguments = self.calls.iter_mut().map(|call| &mut call.args);
        let kept = self.finished.iter_mut().map(|item| &mut item.value);
        arguments
            .chain(kept)
            .chain(self.state.values_mut())
            .for_each(|value| *value = secrets.hide_in(value));
        let errors = self.failures.iter_mut().map(|failure| &mut failure.error);
        errors.chain(&mut self.error).for_each(|text| secrets.hide_text(text));
        self.questions.iter_mut().for_each(|question| question.hide(secrets));
    }

    /// Adds to `path` and `calls`, the parts that grow with every step.
    pub(super) fn add_history(&mut self, machine: &'m Machine, effect: &Effect) {
        match effect {
            Effect::Visit(site) => self.path.push(&machine.site(*site).id),
            Effect::Call(request) => self.calls.extend(request.listed_arguments(machine).map(|args| {
                ListedCall { node: node(machine, request.site(machine)), tool: request.label(machine), args }
            })),
            _ => {}
        }
    }

    pub(super) fn add_failure(
        &mut self,
        machine: &'m Machine,
        site: Option<SiteId>,
        index: usize,
        error: String,
    ) {
        self.failures.push(ItemFailure { site, node: node(machine, site), index, error });
    }
}

impl<'m> Question<'m> {
    pub(super) fn hide(&mut self, secrets: &Secrets) {
        self.choices.iter_mut().chain([&mut self.question]).for_each(|text| secrets.hide_text(text));
    }

    pub(super) fn of(machine: &'m Machine, request: &Request) -> Self {
        let text = |value: &Value| value.text_or_json().into_owned();
        let choices = request.arguments.get("choices").and_then(Value::as_list).unwrap_or_default();
        Self {
            node: node(machine, request.site(machine)),
            question: request.arguments.get("question").map(text).unwrap_or_default(),
            choices: choices.iter().map(text).collect(),
        }
    }
}
