//! Values as parts of an HTTP request, where each stays a value.

use base64::Engine;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::text;
use crate::ir::{Evaluated, Record, Value};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn url_part(text: &str) -> Evaluated {
    // A URL's reader takes this for a step up even when it is encoded.
    if text == ".." {
        return Err("`..` cannot be a value in a URL".into());
    }
    Ok(utf8_percent_encode(text, RESERVED).to_string().into())
}

pub(super) fn headers(lines: &[Value]) -> Evaluated {
    let mut headers = Record::default();
    for line in lines {
        let line = line.python_text();
        let (name, value) = line.trim().split_once(':').unwrap_or((line.trim(), ""));
        if name.contains(['\r', '\n']) || value.contains(['\r', '\n']) {
            return Err("a value in a header holds a line break".into());
        }
        if !name.is_empty() {
            headers.insert(name.trim().into(), value.trim().into());
        }
    }
    Ok(headers.into())
}

/// Text with no colon is taken to be encoded already.
pub(super) fn basic_credentials(text: &str) -> String {
    if text.contains(':') { base64::engine::general_purpose::STANDARD.encode(text) } else { text.into() }
}

pub(super) fn json_part(value: &Value, is_quoted: bool) -> String {
    if is_quoted {
        let quoted = Value::from(text::plain(value)).to_json();
        return quoted[1..quoted.len() - 1].into();
    }
    match value.as_str() {
        Some(json) if Value::from_json(json).is_ok() => json.into(),
        _ => value.to_json(),
    }
}

pub(super) fn multipart(fields: &[Value]) -> Value {
    // A text cannot well hold its own hash, so no value ends its part early.
    let hash = xxhash_rust::xxh3::xxh3_128(Value::from(fields.to_vec()).to_json().as_bytes());
    let mut body = String::new();
    for [name, value] in fields.as_chunks().0 {
        let name = name.python_text().replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
        let value = value.python_text();
        body += &format!("--{hash:x}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n");
    }
    body += &format!("--{hash:x}--\r\n");
    Value::record([("type", format!("multipart/form-data; boundary={hash:x}").into()), ("body", body.into())])
}
