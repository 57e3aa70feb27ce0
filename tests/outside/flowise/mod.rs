//! flowise
