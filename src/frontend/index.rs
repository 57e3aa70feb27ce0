//! The names in a file, for an editor.

use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Index {
    pub symbols: Vec<Symbol>,
    pub offers: Vec<Offer>,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// Such as its type or title.
    pub detail: String,
    /// The name where it is declared, without quotes.
    pub definition: Span,
    /// The whole declaration, for the outline.
    pub extent: Span,
    /// Where it can be named, if not everywhere.
    pub scope: Option<Span>,
    /// Each other place that names it: the name alone, so that a rename may replace it.
    pub references: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Node,
    Variable,
    Workflow,
    Tool,
    Type,
}

/// Words that may be typed within `span`, beside the symbols in scope.
#[derive(Clone, Debug)]
pub struct Offer {
    pub span: Span,
    pub kind: OfferKind,
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfferKind {
    /// The keys of a node.
    Key,
    /// The parameters of a tool.
    Parameter,
    /// Keywords, functions and fields.
    Word,
}
