//! Dead routes, loop verdicts and costs.

mod findings;
mod random;
mod scale;
mod soundness;
