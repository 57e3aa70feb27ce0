//! Counts what a run has done, with what a checkpoint replays.

use crate::diagnostic::words;
use crate::ir::Callee;
use crate::runtime::{Reply, Tokens};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub items: u64,
    pub items_ended: u64,
    pub items_failed: u64,
    /// The questions that were answered in this process.
    pub answers: usize,
    /// Whether any call but code, which costs nothing to run again, gave a result.
    pub has_paid: bool,
    model_calls: u64,
    tool_calls: u64,
    recalled: u64,
    tokens: Tokens,
}

impl Tally {
    pub fn add_call(&mut self, callee: &Callee, reply: &Reply, is_past: bool) {
        match callee {
            Callee::Model(_) => self.model_calls += 1,
            Callee::Person => self.answers += usize::from(!is_past),
            Callee::Code(_) => {}
            _ => self.tool_calls += 1,
        }
        self.has_paid |= reply.error.is_none() && !matches!(callee, Callee::Code(_));
        self.recalled += u64::from(is_past);
        self.tokens += reply.tokens;
    }

    /// Such as "7 steps, 2 model calls, 310 tokens in and 42 out".
    pub fn describe(&self, steps: u64) -> String {
        let counted = |number, noun| (number > 0).then(|| words::count(number, noun));
        let parts = [
            Some(words::count(steps, "step")),
            counted(self.model_calls, "model call"),
            counted(self.tool_calls, "tool call"),
            counted(self.tokens.input, "token")
                .map(|input| format!("{input} in and {} out", self.tokens.output)),
            counted(self.items_failed, "failed item"),
            counted(self.recalled, "result").map(|results| format!("{results} from the checkpoint")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
