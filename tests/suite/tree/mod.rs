//! The YAML and JSON reader.

mod damage;
mod edits;
pub mod mutation;
mod places;
