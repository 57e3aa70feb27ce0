//! From the IR to a machine, an ELITEA pipeline or a picture.

pub mod elitea;
pub mod machine;
pub mod picture;
