//! Expressions as Python, whose operators are the IR's common ones.

use std::sync::LazyLock;

use regex::Regex;

use super::formula::Translator;
use super::written::Written;
use crate::backend::elitea::helpers;
use crate::backend::elitea::nodes::quoted;
use crate::ir::op::library::LibraryOp;
use crate::ir::{Expr, ExprKind, Kinds, Op, Type, Value};

/// Python's keywords, and the other names that generated code uses.
const RESERVED: &str = "as assert async await break class continue def del elif except finally for from global import \
    lambda nonlocal pass raise return try while with yield all any bool chr dict enumerate float int isinstance json len \
    list max min object range set str sum time type repr Exception ValueError elitea_state changes problem";

/// What a variable of the pipeline is called in a program.
pub(super) fn local(name: &str) -> String {
    let is_taken = RESERVED.split_whitespace().any(|word| word == name) || helpers::is_helper(name);
    if is_taken { format!("_{name}") } else { name.into() }
}

pub(super) fn literal(value: &Value) -> String {
    match value {
        Value::Str(text) => quoted(text),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(literal)).join(", ")),
        Value::Record(fields) => dict(fields.iter().map(|(key, field)| (key.as_str(), literal(field)))),
        Value::Unset => "None".into(),
        other => other.python_repr(),
    }
}

pub(super) fn dict<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let entries = fields.into_iter().map(|(key, value)| format!("{}: {value}", quoted(key)));
    format!("{{{}}}", Vec::from_iter(entries).join(", "))
}

/// Python that gives `value` if it is of a type or is text that holds JSON of it, and otherwise raises.
pub(super) fn admitted(value: &str, ty: &Type) -> String {
    let loaded = format!("loaded({value})");
    match ty {
        Type::Any | Type::Str => conformed(value, ty, 0),
        Type::Optional(inner) if **inner == Type::Str => conformed(value, ty, 0),
        Type::Choice(choices) => {
            format!("({value} if {value} in {} else {})", texts(choices), conformed(&loaded, ty, 0))
        }
        Type::Optional(inner) if matches!(**inner, Type::Choice(_)) => {
            format!("(None if {value} in (None, \"null\") else {})", admitted(value, inner))
        }
        // These name their value more than once.
        Type::Record(_) | Type::Optional(_) => {
            format!("[{} for _it in [{loaded}]][0]", conformed("_it", ty, 0))
        }
        _ => conformed(&loaded, ty, 0),
    }
}

/// As `Type::conform`. `depth` keeps the names in nested comprehensions apart.
pub(super) fn conformed(value: &str, ty: &Type, depth: usize) -> String {
    match ty {
        Type::Any => value.into(),
        Type::Null => format!("one_of({value}, [None])"),
        Type::Bool | Type::Str => format!("expect({value}, {ty})"),
        Type::Int => format!("whole({value})"),
        Type::Float => format!("expect({value}, int, float)"),
        Type::Choice(choices) => format!("one_of({value}, {})", texts(choices)),
        Type::List(item) if item.is_any() => format!("expect({value}, list)"),
        Type::List(item) => {
            let each = format!("_it{depth}");
            format!("[{} for {each} in expect({value}, list)]", conformed(&each, item, depth + 1))
        }
        Type::Record(fields) => {
            let field = |(name, ty): &(String, Type)| {
                let key = quoted(name);
                let read = if matches!(ty, Type::Optional(_)) {
                    format!("{value}.get({key})")
                } else {
                    format!("{value}[{key}]")
                };
                format!(", {key}: {}", conformed(&read, ty, depth))
            };
            format!("{{**expect({value}, dict){}}}", String::from_iter(fields.iter().map(field)))
        }
        Type::Optional(inner) => format!("(None if {value} is None else {})", conformed(value, inner, depth)),
    }
}

fn texts(choices: &[String]) -> String {
    literal(&Value::list(choices.iter().map(|choice| choice.as_str().into())))
}

/// The steps of a query made of names, indices and `*`, with `None` for the last.
fn path_steps(query: &str) -> Option<String> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?:\.\*|\[\*\]|\[(-?\d+)\]|\.(\w+)|\['([^'\\]*)'\]|\["([^"\\]*)"\])"#)
            .expect("the pattern is fixed")
    });
    let (mut rest, mut steps) = (query.strip_prefix('$')?, Vec::new());
    while !rest.is_empty() {
        let step = STEP.captures(rest)?;
        let name = (2..=4).find_map(|group| step.get(group)).map(|name| quoted(name.as_str()));
        steps.push(name.unwrap_or_else(|| step.get(1).map_or("None", |index| index.as_str()).into()));
        rest = &rest[step[0].len()..];
    }
    Some(format!("[{}]", steps.join(", ")))
}

impl Translator<'_, '_> {
    /// Gives what has no Python, where there is such a part.
    pub(super) fn python<'e>(&mut self, expr: &'e Expr) -> Result<Written, &'e Expr> {
        let mut each =
            |parts: &'e [Expr]| parts.iter().map(|part| self.python(part)).collect::<Result<Vec<_>, _>>();
        Ok(match &expr.kind {
            ExprKind::Const(value) => Written::constant(literal(value)),
            ExprKind::Var(variable) => Written::atom(local(&self.read(*variable))),
            ExprKind::Local(item) => Written::atom(format!("_each{}", item.0)),
            ExprKind::Now => Written::atom("int(time.time() * 1000)"),
            ExprKind::List(items) => Written::atom(format!("[{}]", Written::listed(&each(items)?))),
            ExprKind::Record(fields) => {
                let fields = fields.iter().map(|(key, field)| Ok((key.as_str(), self.python(field)?.text)));
                Written::atom(dict(fields.collect::<Result<Vec<_>, _>>()?))
            }
            ExprKind::And(parts) => Written::infix(&each(parts)?, "and"),
            ExprKind::Or(parts) => Written::infix(&each(parts)?, "or"),
            ExprKind::Op(op, operands) => {
                let written = each(operands)?;
                self.python_op(op, operands, &written).ok_or(expr)?
            }
            ExprKind::If(arms, otherwise) => {
                let mut text = String::new();
                for (test, value) in arms {
                    text += &format!(
                        "{} if {} else ",
                        self.python(value)?.operand(),
                        self.python(test)?.operand()
                    );
                }
                Written::compound(text + &self.python(otherwise)?.operand())
            }
            ExprKind::Map(map) => {
                let list = self.python(&map.list)?.operand();
                let filter = map.filter.as_ref().map(|filter| self.python(filter)).transpose()?;
                let filter = filter.map_or(String::new(), |filter| format!(" if {}", filter.operand()));
                Written::atom(format!(
                    "[{} for _each{} in {list}{filter}]",
                    self.python(&map.value)?.text,
                    map.item.0
                ))
            }
            ExprKind::Let(..) | ExprKind::Try(_) | ExprKind::Unknown(_) => return Err(expr),
        })
    }

    fn python_op(&self, op: &Op, operands: &[Expr], written: &[Written]) -> Option<Written> {
        let call = |function: &str| Written::atom(format!("{function}({})", Written::listed(written)));
        let method = |name: &str| {
            Written::atom(format!("{}.{name}({})", written[0].operand(), Written::listed(&written[1..])))
        };
        Some(match (op, written) {
            (Op::Slice, [whole, start, stop]) => {
                let end = |end: &Written| if end.text == "None" { String::new() } else { end.text.clone() };
                Written::atom(format!("{}[{}:{}]", whole.operand(), end(start), end(stop)))
            }
            (Op::Text, _) => {
                let as_text = |(part, written): (_, &Written)| match self.is_of(part, Kinds::STR) {
                    true => written.clone(),
                    false => Written::atom(format!("str({})", written.text)),
                };
                Written::infix(&Vec::from_iter(operands.iter().zip(written).map(as_text)), "+")
            }
            (Op::Join, [list, separator]) => Written::atom(format!(
                "{}.join(str(part) for part in {})",
                separator.operand(),
                list.operand()
            )),
            (Op::Admit(ty), [value]) => Written::atom(admitted(&value.operand(), ty)),
            (Op::Range, _) => Written::atom(format!("list({})", call("range").text)),
            (Op::Bool, _) => call("bool"),
            (Op::Len, _) => call("len"),
            (Op::Min, _) => call("min"),
            (Op::Max, _) => call("max"),
            (Op::Int, [_]) => call("int"),
            (Op::Float, [_]) => call("float"),
            (Op::FromJson, _) => call("json.loads"),
            (Op::Lower, [_]) => method("lower"),
            (Op::Upper, [_]) => method("upper"),
            (Op::Trim, [_]) => method("strip"),
            (Op::Library(LibraryOp::Split), [_, ..]) => method("split"),
            (Op::Library(LibraryOp::Chunks), _) => call("chunks"),
            (Op::Library(LibraryOp::Sum), _) => call("sum"),
            (Op::Library(LibraryOp::Any), _) => call("any"),
            (Op::Library(LibraryOp::All), _) => call("all"),
            (Op::Library(LibraryOp::Text), _) => call("as_text"),
            (Op::Library(LibraryOp::ToJson), _) => call("as_json"),
            (Op::Library(LibraryOp::UrlEncode), _) => call("url_encoded"),
            (Op::Library(LibraryOp::Path), [value, _]) => Written::atom(format!(
                "matches({}, {})",
                value.text,
                path_steps(operands[1].as_constant()?.as_str()?)?
            )),
            _ => return Written::operator(op, written),
        })
    }
}
