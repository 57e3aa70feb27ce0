//! A workflow as a picture: one diagram, written as SVG, Mermaid or DOT.

mod arrows;
mod caption;
mod diagram;
mod dot;
mod layout;
mod mermaid;
mod svg;

pub use diagram::Diagram;
pub use dot::dot;
pub use mermaid::mermaid;
pub use svg::svg;
