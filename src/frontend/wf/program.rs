//! Workflows with their names resolved and their types checked. Control is still nested, not yet a graph.
//!
//! Variables are numbered within each routine.

use crate::ir::{Action, Case, Expr, ForEach, Site, VarId, Variable};
use crate::source::Span;

/// One `workflow` declaration.
#[derive(Debug)]
pub struct Routine {
    pub name: String,
    pub span: Span,
    /// The length of its text.
    pub bytes: usize,
    /// The result, then the parameters, then all others.
    pub variables: Vec<Variable>,
    pub body: Block,
    /// Whether it calls itself, perhaps through others, so that it cannot be inlined.
    pub is_recursive: bool,
}

impl Routine {
    pub const RESULT: VarId = VarId(0);

    pub fn parameter(place: usize) -> VarId {
        VarId(place as u32 + 1)
    }
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub site: Site,
    pub steps: Vec<Step>,
    /// Whether a sum or ordering in it may meet a value of the wrong kind, and fail.
    pub has_loose_operand: bool,
}

#[derive(Debug)]
pub enum Step {
    /// An assignment, a call or a failure.
    Do(Action),
    /// A call of another routine, with an argument for each of its parameters.
    Invoke {
        routine: usize,
        arguments: Vec<Expr>,
        result: VarId,
    },
    /// With no `otherwise`, one of the arms always holds.
    Route {
        arms: Vec<(Case, Block)>,
        otherwise: Option<Block>,
    },
    For(ForEach, Block),
    Repeat(Cycle),
    While(Cycle),
    Retry(Retry),
    Break,
    Continue,
    /// Ends the item of the `for` around it.
    EndItem,
    Return,
}

#[derive(Debug)]
pub struct Cycle {
    /// What ends the loop before its limits do: the condition of `until`, or the opposite of `while`'s.
    pub exit: Option<Case>,
    pub max: Option<u32>,
    pub within: Option<u64>,
    /// Where a clause can be added to the header.
    pub header_end: usize,
    pub body: Block,
    pub otherwise: Block,
}

#[derive(Debug)]
pub struct Retry {
    pub max: u32,
    pub wait: u64,
    /// The variables before this one exist outside the body.
    pub error: VarId,
    pub body: Block,
    pub otherwise: Option<Block>,
}
