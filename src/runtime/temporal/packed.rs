//! Payloads that are compressed where they are large, and whose size is known before they are sent.

use std::io::{Read, Write};
use std::marker::PhantomData;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::runtime::json;
use crate::runtime::world::Halt;

/// A server refuses payloads over 2 MiB.
pub const MAX_PAYLOAD_BYTES: usize = 1_900_000;
/// Up to this size a payload stays JSON, which Temporal's own tools can show.
const MAX_PLAIN_BYTES: usize = 16 << 10;
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const DEFLATED: &str = "deflate:";

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Packed<T> {
    text: String,
    #[serde(skip)]
    holds: PhantomData<fn() -> T>,
}

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn new(value: &T) -> Self {
        let mut text = serde_json::to_string(value).expect("every key in a payload is text or a number");
        if text.len() > MAX_PLAIN_BYTES {
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(3));
            let bytes = encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish());
            text = DEFLATED.to_owned() + &BASE64_STANDARD.encode(bytes.expect("memory takes any write"));
        }
        Self { text, holds: PhantomData }
    }

    /// `what` names the value, should it be too large for Temporal.
    pub fn within_limit(value: &T, what: &str) -> Result<Self, Halt> {
        let packed = Self::new(value);
        if packed.bytes() <= MAX_PAYLOAD_BYTES {
            return Ok(packed);
        }
        Err(Halt::Unable {
            reason: format!("{what} is too large for Temporal, which takes 2 MB after compression"),
            help: Some("run or resume it without `--temporal`".into()),
        })
    }

    pub fn unpack(&self) -> Result<T, Halt> {
        let unpacked = match self.text.strip_prefix(DEFLATED) {
            Some(encoded) => inflate(encoded).and_then(|text| json::parse(&text)),
            None => json::parse(&self.text),
        };
        unpacked.map_err(|why| Halt::Unable {
            reason: format!("a payload from Temporal cannot be read: {why}"),
            help: Some("use one version of `wfc` for the run and all workers".into()),
        })
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

fn inflate(encoded: &str) -> Result<String, String> {
    let bytes = BASE64_STANDARD.decode(encoded).map_err(|why| why.to_string())?;
    let mut text = String::new();
    DeflateDecoder::new(&bytes[..])
        .take(MAX_UNPACKED_BYTES)
        .read_to_string(&mut text)
        .map_err(|why| why.to_string())?;
    Ok(text)
}
