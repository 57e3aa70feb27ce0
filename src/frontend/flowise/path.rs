//! Paths into values, such as `items[0].title`.

use crate::ir::{Expr, Op, Type};

pub fn steps(path: &str) -> impl Iterator<Item = &str> {
    // Far below the depth that an expression may have, and far above any real path.
    path.split(['.', '[', ']'])
        .map(|step| step.trim_matches(['"', '\'']))
        .filter(|step| !step.is_empty())
        .take(50)
}

/// The first step, and the path after it.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

/// What is at `path` in `value`, or unset.
pub fn follow(value: Expr, path: &str) -> Expr {
    steps(path).fold(value, |value, step| match step.parse::<i64>() {
        Ok(index) => Expr::op(Op::Lookup, [value, Expr::constant(index)]),
        Err(_) if step == "length" => Expr::op(Op::Len, [value]),
        Err(_) => value.lookup(step),
    })
}

/// The declared type of what is at `path`, where there is one.
pub fn type_at<'t>(ty: &'t Type, path: &str) -> &'t Type {
    steps(path).fold(ty, |ty, step| match ty {
        Type::Record(fields) => fields.iter().find(|(name, _)| name == step).map_or(&Type::Any, |(_, ty)| ty),
        Type::List(item) if step.parse::<i64>().is_ok() => item,
        _ => &Type::Any,
    })
}
