//! All that a run remembers between two events.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::definition::StateId;
use super::effect::{CallId, Failure, Request};
use super::exchange::Exchange;
use super::variables::Variables;
use crate::ir::Value;
use crate::ir::value::{Extent, exact};

pub(super) type ScopeId = usize;
pub(super) type BatchId = usize;

pub(super) const ROOT: ScopeId = 0;

/// One run of the whole graph, of a block's body or of an item's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Scope {
    pub owner: Owner,
    pub depth: u32,
    pub place: CallId,
    /// The scope that holds the variables which this one works on; often itself.
    pub home: ScopeId,
    pub variables: Variables,
    /// The scope whose `steps` this one's count against.
    pub account: ScopeId,
    pub steps: u64,
    /// How many steps beyond the limit it has.
    pub extra_steps: u64,
    /// The states that may start.
    pub queue: VecDeque<StateId>,
    /// How many of its states have started and wait for a call, a sleep or a body.
    pub waiting: u32,
    /// Whether it is being worked on, or is in line for that.
    pub is_awake: bool,
    pub joins: FxHashMap<StateId, Arrivals>,
    /// How often each state that waits has started, which tells its calls apart.
    pub starts: FxHashMap<StateId, u32>,
    /// Once set, nothing more starts here; the scope ends when nothing in it waits.
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) enum Owner {
    #[default]
    Run,
    Block(Token),
    Item {
        batch: BatchId,
        index: usize,
    },
}

/// A state under way in a scope.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Token {
    pub scope: ScopeId,
    pub state: StateId,
}

/// A join that is partly met.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Arrivals {
    pub edges: u32,
    pub any_taken: bool,
    pub groups: FxHashSet<u32>,
}

/// A for-each under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Batch {
    pub token: Token,
    pub place: CallId,
    #[serde(with = "exact")]
    pub list: Value,
    /// One for each item started; unset until it ends, and where it yields nothing.
    #[serde(with = "exact::each")]
    pub results: Vec<Value>,
    /// That of the results since the run was read, so that a runaway loop stops before its end.
    #[serde(skip)]
    pub extent: Extent,
    pub running: u32,
    /// Whether nothing else can change the variables around it, so that an item's copy serves the next.
    #[serde(skip)]
    pub is_alone: bool,
    /// The failure of the first item by index, so that the order of completion cannot show.
    pub failure: Option<(usize, Failure)>,
}

/// A state that waits for an event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pending {
    pub token: Token,
    /// Absent for a wait.
    pub call: Option<OpenCall>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OpenCall {
    /// As it was first made.
    pub request: Request,
    pub failures: u32,
    pub exchange: Option<Exchange>,
}
