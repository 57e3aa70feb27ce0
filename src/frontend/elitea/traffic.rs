//! What a step needs of `messages`, and leaves in it.

use crate::source::Span;

/// A set of the states in which a node may leave `messages`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Left(u8);

impl Left {
    pub const NOTHING: Self = Self(1);
    /// Message objects, which end in the model's answer.
    pub const ANSWER: Self = Self(2);
    /// Plain dicts. LangGraph turns them into objects only where `messages` is declared.
    pub const PLAIN: Self = Self(4);
    /// Whatever the pipeline computes, perhaps a message of the user's.
    pub const ANY: Self = Self(8);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What one step does with `messages` when all goes well.
#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    pub leaves: Left,
    /// Where it reads the last message.
    pub needs_some: Option<Span>,
    /// The same, in an inline condition.
    pub needs_some_after: Option<Span>,
    /// Where it reads the content of each message.
    pub needs_objects: Option<Span>,
    /// Where it is an llm node that sends `messages` as they are.
    pub needs_question: Option<Span>,
}
