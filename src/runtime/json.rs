//! Reads the JSON that `wfc` itself stored.

use serde::de::DeserializeOwned;

use crate::machine;

/// It may hold a machine, which nests deeper than serde_json allows by itself.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    if machine::nests_too_deep(json) {
        return Err("it nests too deep".into());
    }
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|why| why.to_string())
}
