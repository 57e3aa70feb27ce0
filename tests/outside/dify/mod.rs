//! Dify: the corpus, and runs beside the real engine.

mod findings;
#[path = "../../suite/dify/generator.rs"]
mod generator;
mod runs;
