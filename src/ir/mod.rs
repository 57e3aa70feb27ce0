//! The one form into which every format lowers: a graph of actions over variables.
//!
//! Whatever a platform does oddly is spelled out here by its front end, so that no analysis, rule
//! or machine asks where a workflow came from.

mod call;
mod catalog;
mod eval;
mod expr;
mod node;
pub mod op;
mod types;
pub mod value;
mod workflow;

pub use call::{
    Argument, BoundTools, Call, Callee, Code, CodeForm, Contract, Language, Listing, Model, Retry, Tool,
};
pub use catalog::{Catalog, Parameter, Signature, Toolkit};
pub use eval::{Evaluated, Evaluator};
pub use expr::{Comprehension, Expr, ExprKind, LocalId, MAX_EXPR_DEPTH, Unknown};
pub use node::{Action, Case, Edge, Exit, ForEach, Join, Need, Node, OnError, Purpose, Statement};
pub use op::Op;
pub use types::{Mismatch, Type};
pub use value::{Kinds, List, Record, Value};
pub use workflow::{
    EdgeId, Habits, Input, Link, NodeId, Site, SiteId, VarId, Variable, Workflow, WrittenLoop,
};

/// Keeps defaults out of a compiled machine.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
