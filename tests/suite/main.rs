//! The tests that need nothing but this checkout.

mod analysis;
mod cli;
mod dify;
mod elitea;
mod embedded;
mod flowise;
mod language;
mod lsp;
mod runtime;
pub mod support;
mod tree;
