//! Random workflows, and random runs of them that are held against what the analysis claims.

pub mod canvas;
mod chance;
pub mod counted;
pub mod graph;
pub mod language;
pub mod pipeline;
pub mod trial;
