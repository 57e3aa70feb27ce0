//! The names of a selector or placeholder, each with its place in the file.

use smallvec::SmallVec;

use crate::diagnostic::Edit;
use crate::frontend::tree::Node;
use crate::source::Span;

/// One name of a selector or placeholder.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub text: &'a str,
    pub span: Span,
    /// The string that it is in.
    pub scalar: Node<'a>,
}

pub type Path<'a> = SmallVec<[Step<'a>; 3]>;

impl Step<'_> {
    pub fn replace(self, text: &str) -> Option<Edit> {
        if self.text == self.scalar.text() {
            self.scalar.replace(text)
        } else {
            self.scalar.splice(self.span, text)
        }
    }
}

pub fn dotted(path: &[Step]) -> String {
    path.iter().map(|step| step.text).collect::<Vec<_>>().join(".")
}
