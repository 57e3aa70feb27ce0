//! The files of plain values beside a workflow: inputs, replies and tool catalogs.

use std::cell::Cell;
use std::path::Path;

use granit_parser::ErrorKind;
use miette::{IntoDiagnostic, Result, WrapErr, bail, ensure};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

use super::files;
use crate::frontend::tree::{BYTES_PER_VALUE, MAX_ALIASED_BYTES};
use crate::ir::{Record, Value};

/// serde_yaml takes up to a hundred times a file's size in memory.
const MAX_YAML_BYTES: usize = 8 << 20;
const MERGE_KEY: &str = "<<";

/// Reads a file as JSON if its extension says so, else as JSON or YAML.
pub fn read(path: &Path) -> Result<Value> {
    let source = files::read_source(path)?;
    let (name, text) = (source.name(), source.text());
    match Value::from_json(text) {
        Ok(value) => Ok(value),
        Err(why) if source.has_extension("json") => bail!("`{name}` is not valid JSON: {why}"),
        Err(_) if text.len() > MAX_YAML_BYTES => bail!(
            help = "write it as JSON",
            "`{name}` is larger than {} MB, the most that wfc reads of values in YAML",
            MAX_YAML_BYTES >> 20
        ),
        Err(_) => from_yaml(text).wrap_err_with(|| format!("`{name}` is not valid YAML")),
    }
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

macro_rules! as_in_json {
    ($($visit:ident: $scalar:ty),*) => {$(
        fn $visit<E: Error>(self, value: $scalar) -> Result<Value, E> {
            Value::deserialize(value.into_deserializer())
        }
    )*};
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

    as_in_json!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok(Value::Float(value as f64))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(Value::Float(value as f64))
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
