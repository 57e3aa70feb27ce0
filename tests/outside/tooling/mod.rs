//! tooling
