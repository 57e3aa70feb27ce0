//! What the lowering of every kind of node shares.

mod builder;
pub mod condition;
mod inference;
mod inputs;
pub mod outputs;
mod reads;
pub mod template;
pub mod value_type;

pub use builder::{Builder, Leaves, Lowered, Owner, Route, canvas_op, failure, is};
pub use reads::{Missing, Read};
