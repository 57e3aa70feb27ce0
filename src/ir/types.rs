//! Declared types: of inputs, structured replies and tool parameters.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Kinds, Value};
use crate::diagnostic::words;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    #[default]
    Any,
    Null,
    Bool,
    Int,
    /// Any number.
    Float,
    Str,
    /// One of these strings.
    Choice(Vec<String>),
    List(Box<Type>),
    /// A record with at least these fields. One of an optional type may be left out, and is then null.
    Record(Vec<(String, Type)>),
    Optional(Box<Type>),
}

/// Where and how a value is not of its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// Such as `.items[2].url`; empty for the value itself.
    pub path: String,
    pub problem: String,
}

impl Mismatch {
    /// The mismatch as a sentence about the value called `name`.
    pub fn of(&self, name: &str) -> String {
        format!("`{name}{}` {}", self.path, self.problem)
    }

    fn under(self, step: impl fmt::Display) -> Self {
        Self { path: format!("{step}{}", self.path), ..self }
    }
}

impl Type {
    pub fn list(item: Type) -> Self {
        Self::List(Box::new(item))
    }

    pub fn optional(self) -> Self {
        match self {
            Self::Any | Self::Null | Self::Optional(_) => self,
            required => Self::Optional(Box::new(required)),
        }
    }

    pub fn is_any(&self) -> bool {
        matches!(self, Self::Any)
    }

    pub fn kinds(&self) -> Kinds {
        match self {
            Self::Any => Kinds::SET,
            Self::Null => Kinds::NULL,
            Self::Bool => Kinds::BOOL,
            Self::Int => Kinds::INT,
            Self::Float => Kinds::NUMBER,
            Self::Str | Self::Choice(_) => Kinds::STR,
            Self::List(_) => Kinds::LIST,
            Self::Record(_) => Kinds::RECORD,
            Self::Optional(inner) => inner.kinds() | Kinds::NULL,
        }
    }

    /// Verifies a value from outside. Where the type is not text, text that holds JSON counts as that JSON.
    pub fn admit(&self, value: Value) -> Result<Value, Mismatch> {
        if self.is_any() {
            return Ok(value);
        }
        self.conform(&value).or_else(|mismatch| match value.as_str().map(Value::from_json) {
            Some(Ok(parsed)) if parsed.kind().meets(self.kinds()) => self.conform(&parsed),
            _ => Err(mismatch),
        })
    }

    /// Whether the value is of this type as it stands.
    pub fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Optional(inner), _) => *value == Value::Null || inner.holds(value),
            (Self::Choice(choices), Value::Str(text)) => choices.contains(text),
            (Self::List(item), Value::List(items)) => {
                item.is_any() || items.iter().all(|each| item.holds(each))
            }
            (Self::Record(fields), Value::Record(given)) => {
                fields.iter().all(|(name, field)| given.get(name).is_some_and(|value| field.holds(value)))
            }
            _ => self.kinds().meets(value.kind()),
        }
    }

    /// The value as one of this type: `3.0` is the integer 3, and an optional field left out is null.
    pub fn conform(&self, value: &Value) -> Result<Value, Mismatch> {
        let wrong = |problem| Mismatch { path: String::new(), problem };
        match (self, value) {
            _ if self.holds(value) => Ok(value.clone()),
            (Self::Optional(_), Value::Unset) => Ok(Value::Null),
            (Self::Optional(inner), _) => inner.conform(value),
            (Self::Int, Value::Float(number)) if number.fract() == 0.0 && number.abs() < 9e15 => {
                Ok(Value::Int(*number as i64))
            }
            (Self::Choice(choices), Value::Str(_)) => {
                Err(wrong(format!("is {}, which is not {}", brief(value), words::names(choices, "or"))))
            }
            (Self::List(item), Value::List(items)) => {
                let conform =
                    |(index, each)| item.conform(each).map_err(|wrong| wrong.under(format!("[{index}]")));
                Ok(items.iter().enumerate().map(conform).collect::<Result<Vec<_>, _>>()?.into())
            }
            (Self::Record(fields), Value::Record(given)) => {
                let mut record = (**given).clone();
                for (name, field) in fields {
                    let conformed = field.conform(given.get(name).unwrap_or(&Value::Unset));
                    record.insert(name.clone(), conformed.map_err(|wrong| wrong.under(format!(".{name}")))?);
                }
                Ok(record.into())
            }
            (_, Value::Unset) => Err(wrong("is missing".into())),
            _ => Err(wrong(format!("is {}, which is not of type `{self}`", brief(value)))),
        }
    }

    /// A schema that asks a model for exactly this type.
    pub fn to_json_schema(&self) -> serde_json::Value {
        match self {
            Self::Any => json!({}),
            Self::Null => json!({"type": "null"}),
            Self::Bool => json!({"type": "boolean"}),
            Self::Int => json!({"type": "integer"}),
            Self::Float => json!({"type": "number"}),
            Self::Str => json!({"type": "string"}),
            Self::Choice(choices) => json!({"type": "string", "enum": choices}),
            Self::List(item) => json!({"type": "array", "items": item.to_json_schema()}),
            Self::Record(fields) if fields.is_empty() => json!({"type": "object"}),
            Self::Record(fields) => {
                let properties: serde_json::Map<_, _> =
                    fields.iter().map(|(name, field)| (name.clone(), field.to_json_schema())).collect();
                let required: Vec<_> = fields.iter().map(|(name, _)| name).collect();
                json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
            }
            Self::Optional(inner) => json!({"anyOf": [inner.to_json_schema(), {"type": "null"}]}),
        }
    }

    /// The narrowest type that holds all that a JSON Schema allows.
    pub fn from_json_schema(schema: &Value) -> Self {
        let list = |key| schema.get(key).and_then(Value::as_list);
        let alternatives: Vec<_> = match (list("anyOf").or(list("oneOf")), schema.get("type")) {
            (Some(schemas), _) => schemas.iter().map(Self::from_json_schema).collect(),
            (None, Some(Value::List(names))) => names.iter().map(|name| Self::named(name, schema)).collect(),
            (None, name) => return name.map_or(Self::Any, |name| Self::named(name, schema)),
        };
        match &alternatives[..] {
            [only] => only.clone(),
            [Self::Null, other] | [other, Self::Null] => other.clone().optional(),
            _ => Self::Any,
        }
    }

    fn named(name: &Value, schema: &Value) -> Self {
        let texts = |key| Some(schema.get(key)?.as_list()?.iter().filter_map(Value::as_str));
        match name.as_str().unwrap_or("") {
            "null" => Self::Null,
            "boolean" => Self::Bool,
            "integer" => Self::Int,
            "number" => Self::Float,
            "string" => {
                texts("enum").map_or(Self::Str, |texts| Self::Choice(texts.map(String::from).collect()))
            }
            "array" => Self::list(schema.get("items").map_or(Self::Any, Self::from_json_schema)),
            "object" => {
                let field = |(name, schema): (&String, _)| {
                    let required = texts("required").is_some_and(|mut names| names.any(|each| each == name));
                    let field = Self::from_json_schema(schema);
                    // `any` holds null already, but only an optional field may be left out.
                    let field = if required || matches!(field, Self::Optional(_)) {
                        field
                    } else {
                        Self::Optional(Box::new(field))
                    };
                    (name.clone(), field)
                };
                let properties = schema.get("properties").and_then(Value::as_record);
                Self::Record(properties.into_iter().flatten().map(field).collect())
            }
            _ => Self::Any,
        }
    }
}

fn brief(value: &Value) -> String {
    let json = value.to_json();
    match json.char_indices().nth(60) {
        Some((cut, _)) => format!("{}…", &json[..cut]),
        None => json,
    }
}

/// The type as `.wf` writes it.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => out.write_str("any"),
            Self::Null => out.write_str("null"),
            Self::Bool => out.write_str("bool"),
            Self::Int => out.write_str("int"),
            Self::Float => out.write_str("float"),
            Self::Str => out.write_str("str"),
            Self::Choice(choices) => {
                let quoted: Vec<_> = choices.iter().map(|choice| json!(choice).to_string()).collect();
                out.write_str(&quoted.join(" | "))
            }
            Self::List(item) => write!(out, "list[{item}]"),
            Self::Record(fields) => {
                let fields: Vec<_> = fields.iter().map(|(name, field)| format!("{name}: {field}")).collect();
                write!(out, "{{{}}}", fields.join(", "))
            }
            Self::Optional(inner) => write!(out, "{inner}?"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mismatch_gives_the_path_of_the_wrong_field() {
        let files = Type::list(Type::Record(vec![("size".into(), Type::Int)]));
        let mismatch = files.admit(r#"[{"size": 3.0}, {"size": "big"}]"#.into()).unwrap_err();
        assert_eq!(mismatch.of("reply"), "`reply[1].size` is \"big\", which is not of type `int`");
    }

    #[test]
    fn a_type_survives_its_schema() {
        let fields =
            vec![("kind".into(), Type::Choice(vec!["a".into()])), ("n".into(), Type::Int.optional())];
        let declared = Type::list(Type::Record(fields));
        let schema = Value::from_json(&declared.to_json_schema().to_string()).unwrap();
        assert_eq!(Type::from_json_schema(&schema), declared);
    }
}
