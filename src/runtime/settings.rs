//! The part of `wfc.toml` that says where real calls go. It names keys, and never holds one.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use url::Url;

use crate::ir::Record;

/// The table `[run]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub models: BTreeMap<String, Model>,
    pub servers: BTreeMap<String, Server>,
    /// Keys for a workflow's HTTP calls, by origin.
    pub hosts: BTreeMap<Address, Host>,
    pub temporal: Temporal,
    pub timeout_seconds: Seconds,
    pub max_reply_megabytes: NonZeroU32,
    /// The folder of the settings file, in which servers start.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

/// An OpenAI-compatible endpoint.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Model {
    /// What `/chat/completions` is added to.
    pub url: Address,
    /// The endpoint's name for the model.
    pub model: Option<String>,
    pub key_env: Option<String>,
    pub timeout_seconds: Option<Seconds>,
    #[serde(default = "Model::usual_retries")]
    pub retries: u32,
    /// More fields for each request, such as `temperature`.
    #[serde(default)]
    pub options: Record,
    /// Whether a workflow's own sampling settings are sent, where `options` has none of their name.
    #[serde(default = "Model::usually_takes_workflow_options")]
    pub workflow_options: bool,
}

/// An MCP server, whose name is that of its toolkit.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenServer")]
pub struct Server {
    pub transport: Transport,
    pub timeout_seconds: Option<Seconds>,
}

#[derive(Clone, Debug)]
pub enum Transport {
    Stdio { program: String, arguments: Vec<String>, env: BTreeMap<String, String>, pass_keys: Vec<String> },
    Http { url: Address, key_env: Option<String> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenServer {
    command: Option<Vec<String>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    pass_keys: Vec<String>,
    url: Option<Address>,
    key_env: Option<String>,
    timeout_seconds: Option<Seconds>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Host {
    pub key_env: String,
    /// The header that takes the key as it is, in place of `Authorization: Bearer`.
    pub header: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Temporal {
    pub namespace: String,
    pub task_queue: String,
    pub key_env: Option<String>,
}

/// An `http` or `https` URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub Url);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl Default for Settings {
    fn default() -> Self {
        Self {
            models: BTreeMap::new(),
            servers: BTreeMap::new(),
            hosts: BTreeMap::new(),
            temporal: Temporal::default(),
            timeout_seconds: Seconds(Duration::from_secs(300)),
            max_reply_megabytes: const { NonZeroU32::new(16).unwrap() },
            folder: None,
        }
    }
}

impl Default for Temporal {
    fn default() -> Self {
        Self { namespace: "default".into(), task_queue: "wfc".into(), key_env: None }
    }
}

impl Settings {
    pub fn timeout(&self, own: Option<Seconds>) -> Duration {
        own.unwrap_or(self.timeout_seconds).0
    }

    pub fn max_reply_bytes(&self) -> usize {
        (self.max_reply_megabytes.get() as usize).saturating_mul(1 << 20)
    }

    /// Every environment variable that holds a key.
    pub fn key_variables(&self) -> impl Iterator<Item = &String> {
        let of_servers = self.servers.values().flat_map(|server| match &server.transport {
            Transport::Stdio { pass_keys, .. } => &pass_keys[..],
            Transport::Http { key_env, .. } => key_env.as_slice(),
        });
        let of_models = self.models.values().flat_map(|model| &model.key_env);
        let of_hosts = self.hosts.values().map(|host| &host.key_env);
        of_models.chain(of_servers).chain(of_hosts).chain(&self.temporal.key_env)
    }
}

impl Model {
    fn usual_retries() -> u32 {
        4
    }

    fn usually_takes_workflow_options() -> bool {
        true
    }
}

impl TryFrom<WrittenServer> for Server {
    type Error = &'static str;

    fn try_from(written: WrittenServer) -> Result<Self, Self::Error> {
        let WrittenServer { command, env, pass_keys, url, key_env, timeout_seconds } = written;
        let transport = match (command.as_deref(), url) {
            (Some(_), None) if key_env.is_some() => {
                return Err("a server with a `command` gets its keys by `pass-keys`, not `key-env`");
            }
            (Some([program, arguments @ ..]), None) => {
                Transport::Stdio { program: program.clone(), arguments: arguments.to_vec(), env, pass_keys }
            }
            (None, Some(url)) if env.is_empty() && pass_keys.is_empty() => Transport::Http { url, key_env },
            (None, Some(_)) => return Err("`env` and `pass-keys` are for a server with a `command`"),
            _ => return Err("a server needs either a `command` that names a program, or a `url`"),
        };
        Ok(Self { transport, timeout_seconds })
    }
}

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or("expected a URL that starts with `http://` or `https://`")
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        const DAY: f64 = 86_400.0;
        if seconds > 0.0 && seconds <= DAY {
            Ok(Self(Duration::from_secs_f64(seconds)))
        } else {
            Err("expected more than 0 seconds, and at most a day")
        }
    }
}
