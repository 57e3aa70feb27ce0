//! ELITEA's public pipelines, and its real engine.

mod engine;
mod labels;
