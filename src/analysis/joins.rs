//! Which joins can never be met.
