//! What came nearest to being a loop's guard.

use crate::analysis::flow::MoveId;
use crate::analysis::solved::Solved;
use crate::ir::{NodeId, VarId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Miss {
    pub variable: VarId,
    pub flaw: Flaw,
    /// The write or route at fault.
    pub span: Option<Span>,
}

/// The first explains most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Reset,
    /// Its one write gives it the same number in each lap.
    Constant,
    /// This call writes the counter or its limit.
    Rewritten(NodeId),
    /// It changes in a way that is not followed.
    Unfollowed,
    WrongWay,
    StepsOver,
    /// A lap does not advance it.
    Skipped,
    /// A lap does not test it.
    Untested,
    JoinedByOr,
    NeverAdvanced,
    /// The loop changes nothing that its tests read.
    Unchanged,
}

/// Where the write that a move makes is written.
pub fn write_span(solved: &Solved, id: MoveId, variable: VarId) -> Option<Span> {
    Some(solved.program.after[id].get(variable.0)?.writer?.1)
}
