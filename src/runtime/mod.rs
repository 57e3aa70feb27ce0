//! Drives a machine.

pub mod sandbox;
