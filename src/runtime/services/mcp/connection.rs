//! One session with one MCP server.

use std::collections::{BTreeMap, VecDeque};
use std::error::Error;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt, Shared};
use indexmap::IndexMap;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation, ProtocolVersion,
    Tool,
};
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};

use crate::ir::Value;
use crate::runtime::services::key;
use crate::runtime::services::web::{self, Web};
use crate::runtime::settings::{Server, Settings, Transport};

/// All of the environment that a server gets unasked: what any program needs to start.
const INHERITED: &[&str] = &[
    "HOME",
    "LANG",
    "LC_ALL",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TERM",
    "TMPDIR",
    "USER", // Unix
    "APPDATA",
    "LOCALAPPDATA",
    "PATHEXT",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE", // Windows
];
const KEPT_LOG_BYTES: usize = 8 << 10;
/// How long a server that has ended gets to finish its log.
const LOG_WAIT: Duration = Duration::from_millis(200);
/// A short time-out for calls must not keep a slow program from starting.
const LEAST_START_TIME: Duration = Duration::from_secs(30);
/// A workflow's `parallel` is the limit, not the transport's own.
const MOST_REQUESTS_AT_ONCE: usize = 1_000;

pub struct Connection {
    pub timeout: Duration,
    service: RunningService<RoleClient, ClientConfig>,
    tools: IndexMap<String, Tool>,
    log: Log,
}

/// The last line that a program wrote to standard error, once it has ended.
#[derive(Default)]
struct Log(Option<Shared<BoxFuture<'static, Option<String>>>>);

impl Connection {
    pub async fn open(server: &Server, settings: &Settings, web: &Web) -> Result<Self, String> {
        let timeout = settings.timeout(server.timeout_seconds);
        let max_bytes = settings.max_reply_bytes();
        let mut client = ClientConfig::new(
            ClientCapabilities::default(),
            Implementation::new("wfc", env!("CARGO_PKG_VERSION")),
        );
        client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        let (starting, log) = match &server.transport {
            Transport::Stdio { program, arguments, env, pass_keys } => {
                let mut command = command(program, env, pass_keys, settings.folder.as_deref())?;
                command.args(arguments);
                let builder =
                    TokioChildProcess::builder(command).stderr(Stdio::piped()).max_line_length(max_bytes);
                let (transport, log) =
                    builder.spawn().map_err(|why| format!("`{program}` does not start: {why}"))?;
                (client.serve(transport).boxed(), log.map(Log::of).unwrap_or_default())
            }
            Transport::Http { url, key_env } => {
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.0.as_str())
                    .max_concurrent_requests(MOST_REQUESTS_AT_ONCE)
                    .max_sse_event_size(max_bytes)
                    .max_json_response_size(max_bytes);
                config.auth_header = key_env.as_deref().map(key).transpose()?;
                let transport = StreamableHttpClientTransport::with_client(web.client(&url.0)?, config);
                (client.serve(transport).boxed(), Log::default())
            }
        };
        let listing = async {
            let service = starting.await.map_err(|why| match why {
                ClientInitializeError::TransportError { error, .. } => transport_cause(&error),
                ClientInitializeError::ConnectionClosed(_) => "it ended before it answered".into(),
                other => web::cause(&other),
            })?;
            let tools = service.list_all_tools().await.map_err(describe)?;
            Ok((service, tools.into_iter().map(|tool| (tool.name.to_string(), tool)).collect()))
        };
        match web::within(timeout.max(LEAST_START_TIME), listing).await.flatten() {
            Ok((service, tools)) => Ok(Self { timeout, service, tools, log }),
            Err(why) => Err(log.added_to(why).await),
        }
    }

    pub fn is_open(&self) -> bool {
        !self.service.is_transport_closed()
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.get(name)
    }

    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.tools.keys().map(String::as_str)
    }

    /// Its tools as the server lists them.
    pub fn listed(&self) -> Value {
        Value::list(self.tools.values().map(super::result::to_value))
    }

    pub async fn call(&self, name: &str, arguments: &Value) -> Result<CallToolResult, String> {
        let mut parameters = CallToolRequestParams::new(name.to_owned());
        parameters.arguments = serde_json::json!(arguments).as_object_mut().map(std::mem::take);
        match self.service.call_tool(parameters).await {
            Ok(result) => Ok(result),
            Err(why @ ServiceError::TransportClosed) => Err(self.log.added_to(describe(why)).await),
            Err(why) => Err(describe(why)),
        }
    }

    pub async fn close(self) {
        _ = self.service.cancel().await;
    }
}

impl Log {
    fn of(mut stream: ChildStderr) -> Self {
        let reading = tokio::spawn(async move {
            let (mut kept, mut chunk) = (VecDeque::new(), [0; 4096]);
            while let Ok(length @ 1..) = stream.read(&mut chunk).await {
                kept.extend(&chunk[..length]);
                kept.drain(..kept.len().saturating_sub(KEPT_LOG_BYTES));
            }
            String::from_utf8_lossy(kept.make_contiguous()).trim().lines().last().map(String::from)
        });
        Self(Some(reading.map(|line| line.ok().flatten()).boxed().shared()))
    }

    async fn added_to(&self, why: String) -> String {
        let Some(last_line) = self.0.clone() else { return why };
        match tokio::time::timeout(LOG_WAIT, last_line).await {
            Ok(Some(line)) => format!("{why}; it last wrote: {line}"),
            _ => why,
        }
    }
}

fn command(
    program: &str,
    env: &BTreeMap<String, String>,
    pass_keys: &[String],
    folder: Option<&Path>,
) -> Result<Command, String> {
    let folder = folder.unwrap_or(Path::new("."));
    let is_path = Path::new(program).components().count() > 1;
    let mut command = if is_path { Command::new(folder.join(program)) } else { Command::new(program) };
    let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.current_dir(folder).env_clear().envs(inherited).envs(env).kill_on_drop(true);
    for variable in pass_keys {
        command.env(variable, key(variable)?);
    }
    Ok(command)
}

fn describe(failure: ServiceError) -> String {
    match failure {
        ServiceError::McpError(refusal) => refusal.message.into_owned(),
        ServiceError::TransportClosed => "the server has ended".into(),
        ServiceError::TransportSend(why) => transport_cause(&why),
        ServiceError::ResponseTooLarge { max_line_length } => web::too_large(max_line_length),
        other => other.to_string(),
    }
}

/// rmcp's own wording names its types, and the whole URL.
fn transport_cause(failure: &DynamicTransportError) -> String {
    match failure.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(why)) if why.source().is_some() => web::cause(why),
        Some(StreamableHttpError::Client(why)) => {
            why.status().map_or("the request failed".into(), |status| status.to_string())
        }
        _ => web::cause(&*failure.error),
    }
}
