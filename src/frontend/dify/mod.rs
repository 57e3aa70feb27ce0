//! Dify exports.

use super::{Context, Document};
use crate::source::Source;

pub fn read(_source: &Source, _context: &Context) -> Option<Document> {
    None
}
