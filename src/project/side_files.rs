//! The files of plain values beside a workflow: inputs, replies and tool catalogs.

use std::cell::Cell;
use std::path::Path;

use granit_parser::ErrorKind;
use miette::{IntoDiagnostic, Result, WrapErr, ensure};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

use super::files;
use crate::frontend::tree::MAX_ALIASED_BYTES;
use crate::ir::{Record, Value};

/// What a value counts for beside its text.
const BYTES_PER_VALUE: usize = 8;
const MERGE_KEY: &str = "<<";

/// Reads a file as JSON if its extension says so, else as JSON or YAML.
pub fn read(path: &Path) -> Result<Value> {
    let source = files::read_source(path)?;
    let json = || Value::from_json(source.text()).into_diagnostic();
    let (language, value) = match source.has_extension("json") {
        true => ("JSON", json()),
        false => ("YAML", json().or_else(|_| from_yaml(source.text()))),
    };
    value.wrap_err_with(|| format!("`{}` is not valid {language}", source.name()))
}

/// YAML 1.2, in which the answer `yes` is text, with the merge key of 1.1.
fn from_yaml(text: &str) -> Result<Value> {
    // serde_yaml has a limit on depth too, but takes quadratic time to reach it.
    let fault = granit_parser::Parser::new_from_str(text).find_map(Result::err);
    let is_too_deep = fault.is_some_and(|fault| matches!(fault.kind(), ErrorKind::RecursionLimitExceeded));
    ensure!(!is_too_deep, "its values nest too deep");
    // No text without aliases counts for more than this beside their share.
    let bytes_left = Cell::new(MAX_ALIASED_BYTES + BYTES_PER_VALUE * text.len());
    let mut found = Value::Null;
    for document in serde_yaml::Deserializer::from_str(text) {
        let value = Expanding { bytes_left: &bytes_left }.deserialize(document).into_diagnostic()?;
        if value != Value::Null {
            ensure!(found == Value::Null, "it holds more than one document");
            found = value;
        }
    }
    Ok(found)
}

/// Builds a value within a budget: serde_yaml limits how often aliases are followed, not what they hold.
#[derive(Clone, Copy)]
struct Expanding<'a> {
    bytes_left: &'a Cell<usize>,
}

impl Expanding<'_> {
    fn spend<E: Error>(self, bytes: usize) -> Result<(), E> {
        let spent = || E::custom(format!("aliases expand to more than {} MB", MAX_ALIASED_BYTES >> 20));
        self.bytes_left.set(self.bytes_left.get().checked_sub(bytes).ok_or_else(spent)?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Expanding<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        self.spend(BYTES_PER_VALUE)?;
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Expanding<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a value with no tag")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        Value::deserialize(value.into_deserializer())
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok(Value::Float(value as f64))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(Value::Float(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len()).map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| input.next_element_seed(self).transpose());
        items.collect::<Result<Vec<_>, _>>().map(Value::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let mut fields = Record::default();
        while let Some(key) = input.next_key::<String>()? {
            self.spend(key.len())?;
            let value = input.next_value_seed(self)?;
            let merged = value.as_list().unwrap_or(std::slice::from_ref(&value));
            if key == MERGE_KEY && merged.iter().all(|each| each.as_record().is_some()) {
                for (name, value) in merged.iter().filter_map(Value::as_record).flatten() {
                    fields.entry(name.clone()).or_insert_with(|| value.clone());
                }
            } else {
                fields.insert(key, value);
            }
        }
        Ok(fields.into())
    }
}
