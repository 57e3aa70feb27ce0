//! The proofs against the real ELITEA engine, and on public workflows.

#[path = "../../suite/analysis/random/chance.rs"]
mod chance;
mod engine;
mod mutations;
#[path = "../../suite/analysis/random/pipeline.rs"]
mod pipeline;
mod verdicts;
