//! The machine as it is stored. `spec/machine.schema.json` is generated from these types.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ir::{Action, Exit, Expr, Habits, Join, SiteId, VarId, Variable, is_default};

pub const FORMAT: &str = "wfc-machine";
pub const VERSION: u32 = 1;

/// An index into `states`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct StateId(pub u32);

/// A workflow compiled by `wfc`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "wfc machine")]
pub struct Definition {
    #[schemars(extend("const" = FORMAT))]
    pub format: String,
    #[schemars(extend("const" = VERSION))]
    pub version: u32,
    pub name: String,
    pub habits: Habits,
    pub variables: Vec<Variable>,
    /// The author's nodes, in the order of the workflow's own sites.
    pub sites: Vec<SiteName>,
    pub entry: StateId,
    pub states: Vec<State>,
    /// The run's result.
    pub output: Expr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteName {
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    #[serde(default, skip_serializing_if = "is_default")]
    pub site: Option<SiteId>,
    /// Whether starting it adds its site to the run's path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_visit: bool,
    /// Whether starting it counts against the step limit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_step: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub join: Join,
    pub action: Action,
    /// Takes the message of a failure.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<VarId>,
    pub next: Vec<Transition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Transition {
    #[serde(default, skip_serializing_if = "is_default")]
    pub on: Exit,
    pub to: StateId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Option<u32>,
}
