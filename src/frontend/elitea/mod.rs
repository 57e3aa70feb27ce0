//! ELITEA pipelines. `spec/elitea.md` says how they are read, and what the platform does with them.

pub mod catalog;
mod declarations;
mod edges;
mod failures;
mod fstring;
mod history;
mod index;
mod keys;
mod literal;
mod losses;
mod lowering;
mod mapping;
mod mentions;
mod nodes;
mod pauses;
mod pipeline;
mod placeholders;
mod route_names;
mod routing;
mod shapes;
mod state;
mod step;
mod template;
mod tools;
mod traffic;
mod undeclared;
mod variables;
pub mod wrapper;

use super::{Context, Document, Format};
pub use crate::ir::op::pipeline::clean;
use crate::source::Source;

pub fn read(source: &Source, context: &Context) -> Option<Document> {
    let mut document = Document::new(Format::Elitea);
    let faults = wrapper::unwrap(source, &mut |pipeline| {
        lowering::Lowering::new(source, context, pipeline).lower(&mut document);
    })?;
    document.findings.extend(faults);
    Some(document)
}
