//! Fingerprints of values. Checkpoints store them, so the hash must never change.

use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use crate::ir::Value;

/// Values that read the same as JSON have one digest, whatever the order of their fields.
pub fn of(value: &Value) -> u64 {
    match value {
        Value::Bool(value) => pair(1, u64::from(*value)),
        Value::Int(number) => pair(2, *number as u64),
        Value::Float(number) if *number as i64 as f64 == *number => of(&Value::Int(*number as i64)),
        Value::Float(number) if number.is_finite() => pair(3, number.to_bits()),
        Value::Unset | Value::Null | Value::Float(_) => 0,
        Value::Str(text) => hash(text.as_bytes(), 4),
        Value::List(items) => items.iter().map(of).fold(5, pair),
        Value::Record(fields) => {
            pair(6, fields.iter().map(|(name, value)| named(name, of(value))).fold(0, u64::wrapping_add))
        }
    }
}

pub fn pair(first: u64, second: u64) -> u64 {
    hash(&second.to_le_bytes(), first)
}

pub fn named(name: &str, digest: u64) -> u64 {
    hash(name.as_bytes(), digest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_json(text: &str) -> u64 {
        of(&Value::from_json(text).unwrap())
    }

    #[test]
    fn only_what_a_value_says_counts() {
        assert_eq!(of_json(r#"{"a": 1, "b": [2.0]}"#), of_json(r#"{"b": [2], "a": 1}"#));
        assert_ne!(of_json(r#"{"a": 1, "b": 2}"#), of_json(r#"{"a": 2, "b": 1}"#));
        assert_ne!(of_json("[1, 2]"), of_json("[2, 1]"));
        assert_ne!(of_json("[[], [1]]"), of_json("[[1], []]"));
        assert_ne!(of_json("1"), of_json("true"));
    }
}
