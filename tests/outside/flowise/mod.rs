//! The Flowise front end against public flows and against Flowise's own engine.

mod engine;
#[path = "../../suite/flowise/flow.rs"]
mod flow;
mod public;
