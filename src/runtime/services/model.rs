//! Reaches a model: finds its endpoint, and tries again while that is busy.

use std::time::{Duration, SystemTime};

use reqwest::header::{AUTHORIZATION, HeaderMap, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode};
use url::Url;

use super::chat::{self, Chat};
use super::{Services, key, web};
use crate::ir::{Model, Value};
use crate::machine::Request;
use crate::runtime::settings;
use crate::runtime::world::{Halt, Reply};

const DEFAULT: &str = "default";
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);
/// If a server asks for longer, it is better to stop and resume.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(300);
/// An endpoint that takes no connection is more often misnamed than busy.
const RETRIES_WITHOUT_ANSWER: u32 = 2;

pub(super) struct Endpoint<'a> {
    settings: &'a settings::Model,
    url: Url,
    model: Option<&'a str>,
    headers: HeaderMap,
}

struct Refusal {
    why: String,
    /// How many tries may follow the first.
    retries: u32,
    asked_wait: Option<Duration>,
}

impl Services {
    /// The table of that name, else the default one, which is then asked for the model of that name.
    pub(super) fn endpoint<'a>(&'a self, named: Option<&'a str>) -> Result<Endpoint<'a>, String> {
        let named = named.filter(|name| !name.is_empty() && *name != DEFAULT);
        let own = named.and_then(|name| self.settings.models.get(name));
        let (settings, model) = match (own, self.settings.models.get(DEFAULT), named) {
            (Some(own), _, _) => (own, own.model.as_deref().or(named)),
            (None, Some(default), _) => (default, named.or(default.model.as_deref())),
            (None, None, Some(name)) => {
                return Err(format!(
                    "no model `{name}` is set: add `[run.models.{name:?}]` or `[run.models.{DEFAULT}]`"
                ));
            }
            (None, None, None) => return Err(format!("no model is set: add `[run.models.{DEFAULT}]`")),
        };
        let mut url = settings.url.0.clone();
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{base}/chat/completions"));
        let mut headers = HeaderMap::new();
        if let Some(variable) = &settings.key_env {
            let header = key(variable).and_then(|key| web::key_header(&format!("Bearer {key}")));
            let unusable =
                |why| format!("the model at {} cannot be used: {why}", web::shown(&settings.url.0));
            headers.insert(AUTHORIZATION, header.map_err(unusable)?);
        }
        Ok(Endpoint { settings, url, model, headers })
    }

    pub(super) async fn ask_model(&self, model: &Model, request: &Request) -> Result<Reply, Halt> {
        let endpoint =
            self.endpoint(request.arguments.get("model").and_then(Value::as_str)).map_err(Halt::unable)?;
        let failed = |why| format!("the model at {} failed: {why}", web::shown(&endpoint.settings.url.0));
        let mut tools = Vec::new();
        for tool in model.tools.iter().flat_map(|bound| &bound.tools) {
            match self.find_tool(tool).await {
                Ok((_, listed)) => tools.push(listed),
                Err(why) => return Ok(Err(why).into()),
            }
        }
        let chat = Chat { schema: model.schema.as_ref(), tools };
        let own = model.options.iter().filter(|_| endpoint.settings.workflow_options);
        let options =
            own.chain(&endpoint.settings.options).map(|(name, value)| (name.clone(), value.clone()));
        let body = chat.request(endpoint.model, &request.messages(), &options.collect());
        let mut reply = match self.post_patiently(&endpoint, &body, request.id.0).await {
            Ok(answer) => chat.reply(&answer),
            Err(why) => Err(why).into(),
        };
        reply.error = reply.error.map(failed);
        Ok(reply)
    }

    async fn post_patiently(
        &self,
        endpoint: &Endpoint<'_>,
        body: &serde_json::Value,
        seed: u64,
    ) -> Result<String, String> {
        let client = self.web.client(&endpoint.url)?;
        let timeout = self.settings.timeout(endpoint.settings.timeout_seconds);
        let mut tries = 0;
        loop {
            let post = client.post(endpoint.url.clone()).headers(endpoint.headers.clone()).json(body);
            let Refusal { why, retries, asked_wait } = match web::within(timeout, self.post(post)).await? {
                Ok(answer) => return Ok(answer),
                Err(refusal) => refusal,
            };
            tries += 1;
            if tries > retries.min(endpoint.settings.retries) {
                return Err(if tries == 1 { why } else { format!("{why}, after {tries} tries") });
            }
            let wait = asked_wait.unwrap_or_else(|| back_off(tries, seed));
            if wait > LONGEST_ASKED_WAIT {
                return Err(format!("{why}; it asks to wait {} s", wait.as_secs()));
            }
            (self.notify)(&format!("the model failed: {why}; trying again in {:.1} s", wait.as_secs_f64()));
            tokio::time::sleep(wait).await;
        }
    }

    async fn post(&self, post: RequestBuilder) -> Result<String, Refusal> {
        let refusal = |why, retries| Refusal { why, retries, asked_wait: None };
        let unanswered =
            |why: reqwest::Error| refusal(web::cause(&why.without_url()), RETRIES_WITHOUT_ANSWER);
        let response = post.send().await.map_err(unanswered)?;
        let (status, asked_wait) = (response.status(), asked_wait(response.headers()));
        let body = web::body(response, self.settings.max_reply_bytes()).await;
        if status.is_success() {
            return body.map_err(|why| refusal(why, 0));
        }
        let is_passing = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
        // Keys are masked first, since a part of one would no longer be known for what it is.
        let complaint = chat::complaint(&self.secrets.hide(&self.keys.hide(&body.unwrap_or_default())));
        let why = if complaint.is_empty() { status.to_string() } else { format!("{status}: {complaint}") };
        Err(Refusal { why, retries: if is_passing { u32::MAX } else { 0 }, asked_wait })
    }
}

/// Doubles with each try. `seed` spreads the tries of calls that were refused together.
fn back_off(tries: u32, seed: u64) -> Duration {
    let full = FIRST_WAIT.saturating_mul(2_u32.saturating_pow(tries - 1)).min(LONGEST_BACK_OFF);
    full.mul_f64(0.75 + (seed % 256) as f64 / 1024.0)
}

/// `Retry-After` is a number of seconds or a date.
fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
