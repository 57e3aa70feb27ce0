//! How types relate.

use crate::ir::{Kinds, Type, Value};

/// How many parts a type may have. Names and nesting could otherwise double a type on every line.
pub const MAX_TYPE_PARTS: usize = 1000;

/// The type of the items of `[]`: a choice of no strings has no values.
pub const NOTHING: Type = Type::Choice(Vec::new());

/// Whether the values of one type are of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Never,
    Perhaps,
    Always,
}

fn is_nothing(ty: &Type) -> bool {
    matches!(ty, Type::Choice(choices) if choices.is_empty())
}

pub fn fit(found: &Type, wanted: &Type) -> Fit {
    match (found, wanted) {
        (_, Type::Any) | (Type::Int, Type::Float) | (Type::Null, Type::Optional(_)) => Fit::Always,
        _ if is_nothing(found) => Fit::Always,
        (Type::Any, _) | (Type::Str, Type::Choice(_)) => Fit::Perhaps,
        (Type::Optional(found), Type::Optional(wanted)) | (Type::List(found), Type::List(wanted)) => {
            fit(found, wanted)
        }
        (Type::Optional(found), _) => fit(found, wanted).min(Fit::Perhaps),
        (_, Type::Optional(wanted)) => fit(found, wanted),
        (Type::Choice(_), Type::Str) => Fit::Always,
        (Type::Choice(found), Type::Choice(wanted)) if found != wanted => {
            match found.iter().filter(|choice| wanted.contains(choice)).count() {
                0 => Fit::Never,
                shared if shared == found.len() => Fit::Always,
                _ => Fit::Perhaps,
            }
        }
        (Type::Record(found), Type::Record(wanted)) if found != wanted => {
            let field_fit = |(name, wanted): &(String, Type)| match field(found, name) {
                Some(found) => fit(found, wanted),
                None if found.is_empty() || matches!(wanted, Type::Optional(_)) => Fit::Perhaps,
                None => Fit::Never,
            };
            wanted.iter().map(field_fit).min().unwrap_or(Fit::Always)
        }
        _ if found == wanted => Fit::Always,
        _ => Fit::Never,
    }
}

/// The narrowest type that holds both; none if they have no kind of value in common.
pub fn unify(left: &Type, right: &Type) -> Option<Type> {
    Some(match (left, right) {
        _ if left == right || is_nothing(right) => left.clone(),
        _ if is_nothing(left) => right.clone(),
        (Type::Any, _) | (_, Type::Any) => Type::Any,
        (Type::Null, other) | (other, Type::Null) => other.clone().optional(),
        (Type::Optional(_), _) | (_, Type::Optional(_)) => unify(present(left), present(right))?.optional(),
        (Type::Int | Type::Float, Type::Int | Type::Float) => Type::Float,
        (Type::Str | Type::Choice(_), Type::Str | Type::Choice(_)) => Type::Str,
        (Type::List(left), Type::List(right)) => Type::list(unify(left, right)?),
        (Type::Record(left), Type::Record(right)) => {
            let both = |(name, ty): &(String, Type)| Some((name.clone(), either(ty, field(right, name)?)));
            let fields = (left.len() == right.len()).then(|| left.iter().map(both).collect::<Option<_>>());
            Type::Record(fields.flatten().unwrap_or_default())
        }
        _ => return None,
    })
}

pub fn either(left: &Type, right: &Type) -> Type {
    unify(left, right).unwrap_or(Type::Any)
}

/// The type of a value that is not null.
pub fn present(ty: &Type) -> &Type {
    if let Type::Optional(inner) = ty { inner } else { ty }
}

pub fn field<'t>(fields: &'t [(String, Type)], name: &str) -> Option<&'t Type> {
    fields.iter().find(|(own, _)| own == name).map(|(_, ty)| ty)
}

pub fn item(list: &Type) -> Type {
    match present(list) {
        Type::List(item) if !is_nothing(item) => (**item).clone(),
        _ => Type::Any,
    }
}

pub fn is_always(ty: &Type, kinds: Kinds) -> bool {
    ty.kinds().is_within(kinds)
}

pub fn of_constant(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int,
        Value::Float(_) => Type::Float,
        Value::Str(_) => Type::Str,
        Value::Null => Type::Null,
        _ => Type::Any,
    }
}

pub fn parts(ty: &Type) -> usize {
    1 + match ty {
        Type::List(inner) | Type::Optional(inner) => parts(inner),
        Type::Record(fields) => fields.iter().map(|(_, field)| parts(field)).sum(),
        Type::Choice(choices) => choices.len(),
        _ => 0,
    }
}

/// An inferred type, or `any` if it is too large to keep.
pub fn bounded(ty: Type) -> Type {
    if parts(&ty) > MAX_TYPE_PARTS { Type::Any } else { ty }
}
