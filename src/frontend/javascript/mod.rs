//! JavaScript, parsed and summarised.
