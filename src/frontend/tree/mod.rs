//! YAML and JSON as one tree with spans.
//!
//! YAML is read as PyYAML's safe loader reads it; `spec/yaml.md` has the details.

mod arena;
mod edit;
mod inside;
mod json;
mod node;
mod pasted;
mod refusals;
mod repairs;
mod typing;
mod wording;
mod yaml;

use crate::source::Snippet;
pub use arena::{MAX_DEPTH, Style};
pub use edit::suggest;
pub use node::{Node, Tree};
pub use typing::Kind;
pub use yaml::{BYTES_PER_VALUE, MAX_ALIASED_BYTES};

impl<'a> Tree<'a> {
    pub fn yaml(text: &'a Snippet<'a>) -> Self {
        Self::read(text, false, |text, arena| {
            let read = yaml::read(text, arena);
            refusals::unprintable(text).and(read).and_then(|()| refusals::tabs(text, arena))
        })
    }

    pub fn json(text: &'a Snippet<'a>) -> Self {
        Self::read(text, true, json::read)
    }

    fn read(text: &'a Snippet<'a>, is_json: bool, reader: repairs::Reader) -> Self {
        let (mut arena, fault) = repairs::read(text.text(), reader);
        let root = arena.finish();
        let error = fault.map(|fault| pasted::explain(fault, text.text(), &arena).finding(text));
        Self { text, arena, root, is_json, error, host: None }
    }
}
