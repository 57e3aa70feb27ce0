//! YAML and JSON as one tree with spans.
//!
//! YAML is read as PyYAML's safe loader reads it; `spec/yaml.md` has the details.

mod arena;
mod edit;
mod inside;
mod json;
mod node;
mod typing;
mod wording;
mod yaml;

use crate::diagnostic::Finding;
use crate::source::Snippet;
use arena::Arena;
pub use arena::{Kind, MAX_DEPTH, Style};
pub use node::{Node, Tree};
pub use yaml::MAX_ALIASED_BYTES;

impl<'a> Tree<'a> {
    pub fn yaml(text: &'a Snippet<'a>) -> Self {
        let mut arena = Arena::for_text(text.text());
        let fault = yaml::read(text.text(), &mut arena).err();
        Self::new(text, arena, false, fault.map(|fault| fault.finding(text)))
    }

    pub fn json(text: &'a Snippet<'a>) -> Self {
        let mut arena = Arena::for_text(text.text());
        let fault = json::read(text.text(), &mut arena).err();
        Self::new(text, arena, true, fault.map(|fault| fault.finding(text)))
    }

    fn new(text: &'a Snippet<'a>, mut arena: Arena<'a>, is_json: bool, error: Option<Finding>) -> Self {
        let root = arena.finish();
        Self { text, arena, root, is_json, error, host: None }
    }
}
