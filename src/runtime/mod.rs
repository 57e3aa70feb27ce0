//! Drives a machine.

pub mod sandbox;
pub mod settings;
