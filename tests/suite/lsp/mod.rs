//! The language server, through the binary.

mod actions;
mod client;
mod findings;
mod names;
mod protocol;
