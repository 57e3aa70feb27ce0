//! The YAML and JSON reader.

mod edits;
mod places;
