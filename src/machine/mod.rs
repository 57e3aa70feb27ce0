//! The compiled machine and its step function.
