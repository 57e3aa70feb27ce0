//! A verdict and a bound for each loop. `spec/proofs.md` describes the method.
//!
//! `judge` tries three proofs in turn: `rank` by the moves of a cycle, `unroll` by its states, and
//! `courses` by its choices. For a cycle that is left, `doubt` finds what came nearest to a guard.

mod comparison;
mod count;
mod courses;
mod doubt;
mod judge;
mod laps;
mod linear;
mod list;
mod measure;
mod miss;
mod names;
mod overwrites;
mod proof;
mod rank;
mod refine;
mod unmeasured;
mod unroll;

use super::bound::Bound;
use super::cost::Cost;
use crate::ir::{NodeId, Site, Workflow};
use crate::source::Span;
pub use doubt::{Doubt, Sources};
pub use judge::StaleExit;
pub(super) use judge::{Judged, Judgement, judge};
pub(super) use list::list;
pub use miss::{Flaw, Miss};
pub use overwrites::Overwrite;

#[derive(Debug)]
pub struct Loop {
    /// Where a run enters it: a node of the cycle, or the for-each.
    pub head: NodeId,
    /// Its nodes, with those of the loops and bodies inside it.
    pub members: Vec<NodeId>,
    /// Its keyword, or the id of its head.
    pub span: Span,
    /// Its index in [`Workflow::loops`], if the author wrote it as a loop.
    pub written: Option<usize>,
    /// 1 for a loop that is inside no other.
    pub depth: u32,
    pub verdict: Verdict,
    /// How often the body can run on one entry.
    pub rounds: Bound,
    /// The most that one entry takes, all rounds together.
    pub cost: Cost,
    /// Why it is endless, unguarded or unproved; `None` too where the workflow is incomplete.
    pub doubt: Option<Doubt>,
    pub stale_exit: Option<StaleExit>,
    pub overwrites: Vec<Overwrite>,
    /// The most steps that come before it, if it is a cycle in no other loop.
    pub steps_before: Option<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Bounded,
    /// No run leaves it once it has gone round.
    Endless,
    /// Only a model or tool can end it, or its counter is skipped or reset on some path.
    Unguarded,
    /// It waits for a person in each round.
    Person,
    Unproved,
}

impl Loop {
    /// The node or statement that its span is on.
    pub fn site<'a>(&self, workflow: &'a Workflow) -> Option<&'a Site> {
        let mut sites = self.members.iter().filter_map(|&member| workflow.site_of(member));
        sites.find(|site| site.span == self.span).or_else(|| workflow.site_of(self.head))
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bounded => "bounded",
            Self::Endless => "endless",
            Self::Unguarded => "unguarded",
            Self::Person => "person",
            Self::Unproved => "unproved",
        }
    }
}
