//! Some nodes take every variable, or may go to every node. A limit on all those names keeps a file linear.

use crate::diagnostic::{Finding, Rule};
use crate::source::Span;

const MAX_COPIED_NAMES: usize = 500_000;

#[derive(Default)]
pub struct Copies(usize);

impl Copies {
    /// Counts the names that the node at `span` takes. Gives the refusal once, as they pass the limit.
    pub fn add(&mut self, names: usize, span: Span) -> Option<Finding> {
        let did_fit = self.fit();
        self.0 += names;
        (did_fit && !self.fit()).then(|| {
            let message =
                format!("this workflow is too large: its nodes share more than {MAX_COPIED_NAMES} names");
            Finding::new(Rule::Syntax, span, message)
        })
    }

    pub fn fit(&self) -> bool {
        self.0 <= MAX_COPIED_NAMES
    }
}
