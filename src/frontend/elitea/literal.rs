//! Values that are not what they look like: YAML 1.1's scalars, and Python literals in quotes.

use ruff_python_ast::{Expr, Number, UnaryOp};

use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::tree::{Kind, Node};
use crate::ir::{Op, Record, Value};

/// Keeps the nesting of any literal within the parser's stack.
const MAX_NESTING_SIGNS: usize = 5_000;

/// Python's `ast.literal_eval`.
pub(super) fn evaluate(text: &str) -> Option<Value> {
    if text.bytes().filter(|byte| b"([{+-~".contains(byte)).count() > MAX_NESTING_SIGNS {
        return None;
    }
    convert(ruff_python_parser::parse_expression(text.trim()).ok()?.expr())
}

fn convert(expr: &Expr) -> Option<Value> {
    let list = |items: &[Expr]| items.iter().map(convert).collect::<Option<Vec<_>>>().map(Value::from);
    match expr {
        Expr::NoneLiteral(_) => Some(Value::Null),
        Expr::BooleanLiteral(literal) => Some(literal.value.into()),
        Expr::StringLiteral(literal) => Some(literal.value.to_str().into()),
        Expr::NumberLiteral(literal) => match &literal.value {
            Number::Int(number) => number.as_i64().map(Value::Int),
            Number::Float(number) => Some(Value::Float(*number)),
            Number::Complex { .. } => None,
        },
        Expr::UnaryOp(unary) if unary.operand.is_number_literal_expr() => match unary.op {
            UnaryOp::USub => Op::Neg.apply(&[convert(&unary.operand)?]).ok(),
            UnaryOp::UAdd => convert(&unary.operand),
            _ => None,
        },
        Expr::List(all) => list(&all.elts),
        Expr::Tuple(all) => list(&all.elts),
        Expr::Dict(all) => {
            let fields = all.items.iter().map(|item| {
                Some((convert(item.key.as_ref()?)?.python_text().into_owned(), convert(&item.value)?))
            });
            fields.collect::<Option<Record>>().map(Value::from)
        }
        _ => None,
    }
}

/// A finding if YAML 1.1 reads this unquoted scalar as a value that its author can hardly have meant.
pub(super) fn misread(scalar: Node, wants_text: bool) -> Option<Finding> {
    let written = scalar.text();
    let digits = written.trim_start_matches(['-', '+']);
    let why = match scalar.kind() {
        Kind::Int | Kind::Float if written.contains(':') => "a number in base 60",
        Kind::Int
            if digits.starts_with('0') && digits[1..].starts_with(|next: char| next.is_ascii_digit()) =>
        {
            "an octal number"
        }
        Kind::Bool if wants_text && !["true", "false"].contains(&&*written.to_lowercase()) => "a boolean",
        Kind::Int | Kind::Float if wants_text => "a number",
        _ => return None,
    };
    let value = scalar.to_value();
    let read = value.python_text();
    if read == written || !wants_text && read == written.trim_start_matches('0') {
        return None;
    }
    let finding =
        Finding::new(Rule::SurprisingValue, scalar.span(), format!("`{written}` is read as `{read}`"))
            .label(format!("YAML 1.1 takes this for {why}"));
    Some(match wants_text {
        true => {
            finding.help("put it in quotes").fix(Fix::of_edits("put it in quotes", [scalar.replace(written)]))
        }
        false => finding.help("write the number in plain decimal, or put text in quotes"),
    })
}
