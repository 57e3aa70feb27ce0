//! A compiler and static checker for agent workflows.
//!
//! A module imports only from those above it. All down to `backend` are pure: no files, network or clock.

pub mod source;

pub mod diagnostic;

pub mod ir;

pub mod frontend;

pub mod analysis;

pub mod rules;

pub mod check;

pub mod machine;

pub mod backend;

pub mod runtime;

pub mod report;

pub mod project;

pub mod lsp;

pub mod cli;
