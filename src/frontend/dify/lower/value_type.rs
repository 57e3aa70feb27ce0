//! The types that a file declares for its values.

use crate::ir::{Kinds, Type, Value};

/// The type that Dify writes as `string`, `array[object]` and so on.
pub fn named(name: &str) -> Type {
    match name {
        "string" | "secret" | "select" => Type::Str,
        "number" | "integer" | "float" => Type::Float,
        "boolean" | "bool" => Type::Bool,
        "object" | "file" => object(),
        _ => match name.strip_prefix("array[").and_then(|rest| rest.strip_suffix(']')) {
            Some(item) if !item.contains('[') => Type::list(named(item)),
            _ => Type::Any,
        },
    }
}

pub fn object() -> Type {
    Type::Record(Vec::new())
}

pub fn item(list: &Type) -> &Type {
    if let Type::List(item) = list { item } else { &Type::Any }
}

/// What `clear` leaves.
pub fn zero(ty: &Type) -> Option<Value> {
    match ty.kinds() {
        Kinds::STR => Some("".into()),
        Kinds::NUMBER => Some(0.into()),
        Kinds::BOOL => Some(false.into()),
        Kinds::LIST => Some(Value::list([])),
        Kinds::RECORD => Some(Value::record::<&str>([])),
        _ => None,
    }
}

/// Whether some value is of both types, an empty list aside.
pub fn overlap(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::List(left), Type::List(right)) => overlap(left, right),
        _ => left.kinds().meets(right.kinds()),
    }
}

/// "a list of texts".
pub fn describe(ty: &Type) -> String {
    let items = match item(ty).kinds() {
        Kinds::STR => "texts",
        Kinds::NUMBER => "numbers",
        Kinds::BOOL => "booleans",
        Kinds::RECORD => "records",
        _ => return ty.kinds().without(Kinds::NULL).to_string(),
    };
    format!("a list of {items}")
}
