//! The HTTP client that all calls share.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Response, redirect};
use url::Url;

pub const MAX_REDIRECTS: usize = 10;

/// Loading the system's certificates takes time and may fail, so plain HTTP does without.
#[derive(Default)]
pub struct Web {
    plain: OnceLock<Result<Client, String>>,
    secure: OnceLock<Result<Client, String>>,
}

impl Web {
    /// It follows a redirect only within one origin, so that no key goes to another.
    pub fn client(&self, url: &Url) -> Result<Client, String> {
        let is_secure = url.scheme() == "https";
        let build = || {
            #[expect(deprecated, reason = "the default provider, aws-lc, adds minutes of C to every build")]
            let provider = rustls::crypto::ring::default_provider();
            _ = provider.install_default();
            let within_origin = redirect::Policy::custom(|attempt| match attempt.previous() {
                earlier if earlier.len() > MAX_REDIRECTS => attempt.error("too many redirects"),
                [first, ..] if first.origin() == attempt.url().origin() => attempt.follow(),
                _ => attempt.stop(),
            });
            let builder = Client::builder()
                .user_agent(concat!("wfc/", env!("CARGO_PKG_VERSION")))
                .redirect(within_origin)
                .referer(false)
                .retry(reqwest::retry::never());
            if is_secure { builder } else { builder.tls_certs_only([]) }.build().map_err(|why| cause(&why))
        };
        if is_secure { &self.secure } else { &self.plain }.get_or_init(build).clone()
    }
}

/// The text of a body, in the charset that its `Content-Type` names.
pub async fn body(mut response: Response, max_bytes: usize) -> Result<String, String> {
    let mut bytes = Vec::new();
    while let Some(chunk) =
        response.chunk().await.map_err(|why| format!("the reply broke off: {}", cause(&why)))?
    {
        if bytes.len() + chunk.len() > max_bytes {
            return Err(too_large(max_bytes));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(charset(response.headers()).unwrap_or(UTF_8).decode(&bytes).0.into_owned())
}

fn charset(headers: &HeaderMap) -> Option<&'static Encoding> {
    let mut parameters =
        headers.get(CONTENT_TYPE)?.to_str().ok()?.split(';').filter_map(|each| each.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label_no_replacement(label.trim().trim_matches('"').as_bytes())
}

pub fn too_large(max_bytes: usize) -> String {
    format!("the reply is larger than {} MB (`max-reply-megabytes`)", max_bytes >> 20)
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Result<T, String> {
    let late = |_| format!("no reply came within {} s (`timeout-seconds`)", limit.as_secs_f64());
    tokio::time::timeout(limit, work).await.map_err(late)
}

pub fn key_header(text: &str) -> Result<HeaderValue, String> {
    let mut value = HeaderValue::from_str(text).map_err(|_| "its key holds a control character")?;
    value.set_sensitive(true);
    Ok(value)
}

/// The innermost cause, which says what happened; the outer ones repeat the URL.
pub fn cause(failure: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(failure), |&each| each.source()).last().unwrap_or(failure).to_string()
}

/// A URL without the parts that may hold a key.
pub fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
