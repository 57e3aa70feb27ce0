//! What Python and JavaScript share: one small syntax tree, and what is learnt from it.

mod program;

pub use program::{KeyRead, Main, Name, Parameter, Program, ResultKey, Shape};
