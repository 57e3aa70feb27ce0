//! The tests that need nothing but this checkout.

mod analysis;
mod cli;
mod dify;
mod docs;
mod elitea;
mod embedded;
mod flowise;
mod graph;
mod language;
mod layers;
mod limits;
mod lsp;
mod machine;
mod markdown;
mod rule_pages;
mod runtime;
pub mod support;
mod target;
mod tree;
