//! dify
