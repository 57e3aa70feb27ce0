//! The tests that need `../shared`, or a real engine or server from `.ci/tools`.

mod analysis;
pub mod corpus;
mod dify;
mod elitea;
mod embedded;
mod flowise;
pub mod runtime;
#[path = "../suite/support.rs"]
pub mod support;
pub mod target;
mod tooling;
mod tree;
