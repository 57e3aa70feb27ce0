//! Output formats.

pub mod cost;
