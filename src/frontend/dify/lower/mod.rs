//! What the lowering of every kind of node shares.

mod builder;
pub mod condition;
mod inference;
mod inputs;
mod missing;
pub mod outputs;
mod path;
mod reads;
mod resolve;
pub mod template;
pub mod value_type;

pub use builder::{Builder, Leaves, Lowered, Owner, Reading, Route, canvas_op, failure, is};
pub use missing::Missing;
pub use reads::Read;
