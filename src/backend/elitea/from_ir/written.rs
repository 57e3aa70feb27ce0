//! The expression syntax that Python and Jinja share, with no more brackets than it needs.

use crate::ir::Op;

/// Source text, and how tightly it holds together.
#[derive(Clone)]
pub(super) struct Written {
    pub text: String,
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Loose,
    Comparison,
    Arithmetic,
    Filter,
    Atom,
}

impl Written {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), binding: Binding::Atom }
    }

    pub fn filtered(text: String) -> Self {
        Self { text, binding: Binding::Filter }
    }

    pub fn compound(text: String) -> Self {
        Self { text, binding: Binding::Loose }
    }

    /// A number takes no method or index without brackets.
    pub fn constant(text: String) -> Self {
        let is_number = text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
        if is_number { Self::filtered(text) } else { Self::atom(text) }
    }

    pub fn operand(&self) -> String {
        self.above(Binding::Filter)
    }

    fn above(&self, binding: Binding) -> String {
        if self.binding > binding { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn listed(items: &[Self]) -> String {
        Vec::from_iter(items.iter().map(|item| item.text.as_str())).join(", ")
    }

    pub fn infix(operands: &[Self], sign: &str) -> Self {
        let binding = match sign {
            "and" | "or" => Binding::Loose,
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" => Binding::Comparison,
            _ => Binding::Arithmetic,
        };
        let text =
            Vec::from_iter(operands.iter().map(|operand| operand.above(binding))).join(&format!(" {sign} "));
        Self { text, binding }
    }

    /// The operators that Python and Jinja write alike.
    pub fn operator(op: &Op, operands: &[Self]) -> Option<Self> {
        let sign = match (op, operands) {
            (Op::Not, [operand]) => {
                return Some(Self::compound(format!("not {}", operand.above(Binding::Arithmetic))));
            }
            (Op::Neg, [operand]) => return Some(Self::compound(format!("-{}", operand.operand()))),
            (Op::Index, [whole, key]) => {
                return Some(Self::atom(format!("{}[{}]", whole.operand(), key.text)));
            }
            (Op::Add, _) => "+",
            (Op::Sub, _) => "-",
            (Op::Mul, _) => "*",
            (Op::Div, _) => "/",
            (Op::FloorDiv, _) => "//",
            (Op::Mod, _) => "%",
            (Op::Eq, _) => "==",
            (Op::Ne, _) => "!=",
            (Op::Lt, _) => "<",
            (Op::Le, _) => "<=",
            (Op::Gt, _) => ">",
            (Op::Ge, _) => ">=",
            (Op::In, _) => "in",
            _ => return None,
        };
        Some(Self::infix(operands, sign))
    }
}
