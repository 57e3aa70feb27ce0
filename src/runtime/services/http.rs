//! A workflow's own HTTP calls.

use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Method, Request, Response};
use url::Url;

use super::{Services, key, web};
use crate::ir::{Record, Value};
use crate::runtime::settings::Address;

impl Services {
    /// Gives `{status, headers, body}`, whatever the status.
    pub(super) async fn fetch(&self, arguments: &Value) -> Result<Value, String> {
        let request = request(arguments)?;
        let failed = format!("{} {}", request.method(), web::shown(request.url()));
        let exchange = async {
            let response = self.send_following(request).await?;
            let status = Value::Int(response.status().as_u16().into());
            let headers = header_record(response.headers());
            let body = web::body(response, self.settings.max_reply_bytes()).await?;
            Ok(Value::record([("status", status), ("headers", headers), ("body", body.into())]))
        };
        web::within(self.settings.timeout(None), exchange)
            .await
            .flatten()
            .map_err(|why| format!("{failed}: {why}"))
    }

    /// A redirect to another origin is followed with none of the request's headers, nor its body.
    async fn send_following(&self, mut request: Request) -> Result<Response, String> {
        for _ in 0..=web::MAX_REDIRECTS {
            self.add_key(&mut request)?;
            let method = request.method().clone();
            let client = self.web.client(request.url())?;
            let response = client.execute(request).await.map_err(|why| web::cause(&why.without_url()))?;
            let location = response.headers().get(LOCATION).and_then(|location| location.to_str().ok());
            let target = location.and_then(|location| response.url().join(location).ok());
            request = match (response.status().as_u16(), target) {
                (301..=303 | 307 | 308, Some(target)) if method.is_safe() => Request::new(method, target),
                (303, Some(target)) => Request::new(Method::GET, target),
                (status @ (301 | 302 | 307 | 308), Some(target)) => {
                    return Err(format!(
                        "status {status} sends it on to {}, which is another host",
                        web::shown(&target)
                    ));
                }
                _ => return Ok(response),
            };
        }
        Err("too many redirects".into())
    }

    fn add_key(&self, request: &mut Request) -> Result<(), String> {
        let mut hosts = self.settings.hosts.iter();
        let Some((_, host)) = hosts.find(|(address, _)| address.0.origin() == request.url().origin()) else {
            return Ok(());
        };
        let key = key(&host.key_env)?;
        let (name, text) = match &host.header {
            Some(name) => (header_name(name)?, key),
            None => (AUTHORIZATION, format!("Bearer {key}")),
        };
        request.headers_mut().entry(name).or_insert(web::key_header(&text)?);
        Ok(())
    }
}

fn request(arguments: &Value) -> Result<Request, String> {
    let given = |name| arguments.get(name).filter(|value| **value != Value::Null);
    let method = given("method").map_or("GET".into(), |method| method.text_or_json().to_uppercase());
    let method = method.parse().map_err(|_| format!("`{method}` is not an HTTP method"))?;
    let mut request = Request::new(method, url(&given("url").map(Value::text_or_json).unwrap_or_default())?);
    if let Some(headers) = given("headers") {
        let headers =
            headers.as_record().ok_or_else(|| format!("`headers` is {}, not a record", headers.kind()))?;
        for (name, value) in headers.iter().filter(|(_, value)| !matches!(value, Value::Unset | Value::Null))
        {
            let value = HeaderValue::from_bytes(value.text_or_json().as_bytes()).map_err(|_| {
                format!("the header `{name}` holds a line break or another control character")
            })?;
            request.headers_mut().append(header_name(name)?, value);
        }
    }
    if let Some(body) = given("body") {
        if body.as_str().is_none() {
            request.headers_mut().entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        }
        *request.body_mut() = Some(body.text_or_json().into_owned().into());
    }
    Ok(request)
}

fn url(text: &str) -> Result<Url, String> {
    let before_query = text.split(['?', '#']).next().unwrap_or(text);
    // No encoding keeps such a segment from climbing out of the path that a value was put into.
    if before_query
        .split('/')
        .any(|segment| matches!(&*percent_decode_str(segment).decode_utf8_lossy(), "." | ".."))
    {
        return Err("the URL has a segment `.` or `..`, which would lead to another path".into());
    }
    let after_login = before_query.rsplit('@').next().unwrap_or(before_query);
    Ok(Address::try_from(text.to_owned()).map_err(|why| format!("{why}, not `{after_login}`"))?.0)
}

fn header_name(name: &str) -> Result<HeaderName, String> {
    name.parse().map_err(|_| format!("`{name}` cannot be the name of a header"))
}

fn header_record(headers: &HeaderMap) -> Value {
    let joined = |name: &HeaderName| {
        let values = headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        (name.to_string(), Value::from(values.collect::<Vec<_>>().join(", ")))
    };
    headers.keys().map(joined).collect::<Record>().into()
}
