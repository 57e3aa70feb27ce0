//! The few expressions that Jinja computes exactly as the IR does. They need no code node.

use super::formula::Translator;
use super::written::Written;
use crate::backend::elitea::nodes::quoted;
use crate::ir::op::library::LibraryOp;
use crate::ir::{Expr, ExprKind, Kinds, Op, Value};

/// What Jinja, Python and JSON write alike.
pub(super) const PRINTS_ALIKE: Kinds = Kinds(Kinds::STR.0 | Kinds::INT.0);

fn literal(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some("none".into()),
        Value::Str(text) => Some(quoted(text)),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => Some(value.to_json()),
        Value::List(items) => {
            Some(format!("[{}]", items.iter().map(literal).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        Value::Record(_) | Value::Unset => None,
    }
}

impl Translator<'_, '_> {
    /// For an expression that cannot fail.
    pub(super) fn jinja(&mut self, expr: &Expr) -> Option<Written> {
        let mut each = |parts: &[Expr]| parts.iter().map(|part| self.jinja(part)).collect::<Option<Vec<_>>>();
        match &expr.kind {
            ExprKind::Const(value) => literal(value).map(Written::constant),
            ExprKind::Var(variable) => Some(Written::atom(self.read(*variable))),
            ExprKind::List(items) => Some(Written::atom(format!("[{}]", Written::listed(&each(items)?)))),
            ExprKind::And(parts) => Some(Written::infix(&each(parts)?, "and")),
            ExprKind::Or(parts) => Some(Written::infix(&each(parts)?, "or")),
            ExprKind::Op(op, operands) => {
                let written = each(operands)?;
                let filter = |name| Some(Written::filtered(format!("{}|{name}", written[0].operand())));
                match op {
                    Op::Len => filter("length"),
                    Op::Lower => filter("lower"),
                    Op::Upper => filter("upper"),
                    Op::Trim => filter("trim"),
                    Op::Text | Op::Library(LibraryOp::Text)
                        if operands.iter().all(|part| self.is_of(part, PRINTS_ALIKE)) =>
                    {
                        if written.len() == 1 {
                            filter("string")
                        } else {
                            Some(Written::infix(&written, "~"))
                        }
                    }
                    _ => Written::operator(op, &written),
                }
            }
            _ => None,
        }
    }

    /// A text that has Jinja, with its constant parts standing as they are.
    pub(super) fn template(&mut self, expr: &Expr) -> Option<String> {
        let parts = match &expr.kind {
            ExprKind::Op(Op::Text | Op::Library(LibraryOp::Text), parts) => parts,
            _ => std::slice::from_ref(expr),
        };
        let mut template = String::new();
        for (index, part) in parts.iter().enumerate() {
            // Jinja drops a last line break and changes the others, and `$` before an insertion would read as `${`.
            let is_last = index + 1 == parts.len();
            let is_literal =
                |text: &&str| !(text.contains(['{', '\r', '$']) || is_last && text.ends_with('\n'));
            match part.as_constant().and_then(Value::as_str).filter(is_literal) {
                Some(text) => template += text,
                None => template += &format!("{{{{ {} }}}}", self.jinja(part)?.text),
            }
        }
        Some(template)
    }
}
