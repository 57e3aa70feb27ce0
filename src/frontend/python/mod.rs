//! Python, parsed and summarised.
