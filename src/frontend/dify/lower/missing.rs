//! What each kind of reader does where a value is missing.

use crate::diagnostic::Severity;

#[derive(Clone, Copy)]
pub struct Missing {
    pub(super) effect: Effect,
    /// See [`crate::ir::Need::severity`].
    pub(super) severity: Severity,
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Fails,
    Null,
    Printed,
    LeftOut,
}

impl Missing {
    pub const FAILS: Self = Self { effect: Effect::Fails, severity: Severity::Error };
    pub const NULL: Self = Self { effect: Effect::Null, severity: Severity::Error };
    pub const PRINTED: Self = Self { effect: Effect::Printed, severity: Severity::Error };
    pub const LEFT_OUT: Self = Self { effect: Effect::LeftOut, severity: Severity::Warning };

    /// For a reader that may well expect the value on some routes only.
    pub fn tolerated(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// For a reader that does as well without the value.
    pub fn harmless(self) -> Self {
        Self { severity: Severity::Note, ..self }
    }

    pub(super) fn wording(self) -> &'static str {
        match self.effect {
            Effect::Fails => "the node fails",
            Effect::Null => "it is read as null",
            Effect::Printed => "its path stands in the text instead",
            Effect::LeftOut => "it is silently left out",
        }
    }
}
