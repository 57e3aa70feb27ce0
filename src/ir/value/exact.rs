//! Values as JSON that reads back the same, for what `wfc` stores: `#[serde(with = "exact")]`.
//!
//! What JSON lacks is written as `{"$wfc": …}`: `"unset"`, `"inf"`, `"-inf"` or `"NaN"`. A record
//! that has that key itself is written as `{"$wfc": {…}}`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Record, Value};

const TAG: &str = "$wfc";

pub fn serialize<S: Serializer>(value: &Value, out: S) -> Result<S::Ok, S::Error> {
    encode(value).serialize(out)
}

pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
    Value::deserialize(input).map(|value| decode(&value))
}

/// The same for a vector of values.
pub mod each {
    use super::*;

    pub fn serialize<S: Serializer>(values: &[Value], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(values.iter().map(encode))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Value>, D::Error> {
        Ok(Vec::<Value>::deserialize(input)?.iter().map(decode).collect())
    }
}

fn map_fields(fields: &Record, convert: fn(&Value) -> Value) -> Value {
    Value::record(fields.iter().map(|(key, value)| (key, convert(value))))
}

fn encode(value: &Value) -> Value {
    let tagged = |inner| Value::record([(TAG, inner)]);
    match value {
        Value::Unset => tagged("unset".into()),
        Value::Float(number) if !number.is_finite() => tagged(number.to_string().into()),
        Value::List(items) => Value::list(items.iter().map(encode)),
        Value::Record(fields) if fields.contains_key(TAG) => tagged(map_fields(fields, encode)),
        Value::Record(fields) => map_fields(fields, encode),
        plain => plain.clone(),
    }
}

fn decode(value: &Value) -> Value {
    match (value, value.get(TAG)) {
        (_, Some(Value::Str(word))) => word.parse().map_or(Value::Unset, Value::Float),
        (_, Some(Value::Record(fields))) | (Value::Record(fields), _) => map_fields(fields, decode),
        (Value::List(items), _) => Value::list(items.iter().map(decode)),
        (plain, _) => plain.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_json_lacks_reads_back_the_same() {
        let value = Value::list([
            Value::Unset,
            Value::Float(f64::NEG_INFINITY),
            Value::Float(1.0),
            Value::record([(TAG, "unset".into())]),
        ]);
        assert_eq!(decode(&Value::from_json(&encode(&value).to_json()).unwrap()), value);
    }
}
