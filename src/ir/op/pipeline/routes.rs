//! From the text of a condition or of a model's answer to the next node.

use std::borrow::Cow;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ir::Value;

pub const END: &str = "END";

/// LangGraph's own name for the end.
const STOP: &str = "__end__";

/// An id, target or tool name as the platform compares it.
pub fn clean(name: &str) -> Cow<'_, str> {
    let is_kept = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    if name.chars().all(is_kept) {
        return name.into();
    }
    name.chars().map(|each| if each == '.' { '_' } else { each }).filter(|&each| is_kept(each)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Chooser {
    Router,
    InlineCondition,
    Decision,
    InlineDecision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Routes {
    pub chooser: Chooser,
    /// The cleaned `routes` or `conditional_outputs`.
    pub listed: BTreeSet<String>,
    /// A decision's cleaned `nodes`, joined by commas.
    pub offered: String,
    /// `default_output` as written.
    pub default: String,
}

impl Routes {
    /// What the node itself picks, before its edge has a say.
    pub fn choice(&self, text: &str) -> String {
        let name =
            if self.chooser == Chooser::Router && text.contains(END) { END.into() } else { clean(text) };
        match self.chooser {
            Chooser::InlineCondition => text.into(),
            Chooser::Router if self.listed.contains(&*name) => name.into(),
            Chooser::Decision | Chooser::InlineDecision if self.offered.contains(&*name) => name.into(),
            _ => self.default_choice(),
        }
    }

    /// The id to which a text leads. One that no node has ends the run, as `END` does.
    pub fn target(&self, text: &str) -> String {
        self.follow(self.choice(text))
    }

    /// The id to which a text leads that is none of the names.
    pub fn fallback(&self) -> String {
        match self.chooser {
            Chooser::InlineCondition => self.default_choice(),
            _ => self.follow(self.default_choice()),
        }
    }

    /// Whether any text is taken as the id to go to.
    pub fn is_open(&self) -> bool {
        self.chooser == Chooser::InlineCondition && self.listed.is_empty()
    }

    fn default_choice(&self) -> String {
        match self.chooser {
            Chooser::Router | Chooser::InlineCondition => clean(&self.default).into(),
            _ if self.default == END => STOP.into(),
            _ => self.default.clone(),
        }
    }

    fn follow(&self, choice: String) -> String {
        if self.chooser == Chooser::InlineDecision {
            return choice;
        }
        let name = if choice.contains(END) || choice == STOP { END.into() } else { clean(&choice) };
        let is_allowed = self.listed.is_empty() || self.listed.contains(&*name);
        if is_allowed { name } else { clean(&self.default) }.into()
    }
}

/// Any word that is no other action approves.
pub(super) fn action(answer: &Value) -> &'static str {
    match answer.get("action").unwrap_or(answer).python_text().trim().to_lowercase().as_str() {
        "reject" | "block_with_comment" | "reject_with_comment" => "reject",
        "edit" => "edit",
        _ => "approve",
    }
}
