//! Makes real calls: to models, MCP servers, HTTP servers and the sandbox.

mod chat;
mod http;
mod mcp;
mod model;
mod needs;
mod web;

use serde::{Deserialize, Serialize};

use super::sandbox::Sandbox;
use super::secrets::Secrets;
use super::settings::Settings;
use super::world::{Halt, Reply};
use crate::ir::{Callee, Type, Value};
use crate::machine::{Machine, Request};
#[cfg(feature = "temporal")]
pub use web::cause;

pub struct Services {
    settings: Settings,
    keys: Secrets,
    /// The run's own, which the workflow may see and the user's screen may not.
    secrets: Secrets,
    web: web::Web,
    servers: mcp::Servers,
    sandbox: Sandbox,
    /// Tells the user why a call takes long.
    notify: fn(&str),
}

/// A call with all that serving it takes, so that a worker needs no machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Errand {
    key: String,
    callee: Callee,
    /// The type that the workflow expects, by which one form of a tool's result is picked.
    wanted: Type,
    request: Request,
}

impl Errand {
    pub fn new(machine: &Machine, request: &Request) -> Self {
        let typed = request.call(machine).filter(|call| call.adapt.is_none());
        Self {
            key: request.key(machine).into(),
            callee: request.callee(machine).into_owned(),
            wanted: typed.map(|call| call.reply.clone()).unwrap_or_default(),
            request: request.clone(),
        }
    }
}

impl Services {
    /// Connects to nothing until it is needed.
    pub fn new(settings: Settings, sandbox: Sandbox, notify: fn(&str)) -> Self {
        let keys = Secrets::new(settings.key_variables().filter_map(|variable| key(variable).ok()));
        let servers = mcp::Servers::new(&settings);
        Self {
            settings,
            keys,
            secrets: Secrets::default(),
            web: web::Web::default(),
            servers,
            sandbox,
            notify,
        }
    }

    pub fn with_secrets(self, secrets: Secrets) -> Self {
        Self { secrets, ..self }
    }

    /// What the callee gave, before `Call::adapt`, with every key masked.
    pub async fn serve(&self, errand: &Errand) -> Result<Reply, Halt> {
        let Errand { key, callee, wanted, request } = errand;
        let mut reply = match callee {
            Callee::Model(model) => self.ask_model(model, request).await?,
            Callee::Tool(tool) | Callee::Agent { tool, .. } => {
                self.call_tool(tool, &request.arguments, wanted).await.into()
            }
            Callee::Http => self.fetch(&request.arguments).await.into(),
            Callee::Code(code) => {
                let ran = Reply::of_code(&self.sandbox, code, request).await;
                let (reply, slept) = ran.map_err(|why| Halt::cannot_run(key, why))?;
                if !slept.is_zero() {
                    tokio::time::sleep(slept).await;
                }
                reply
            }
            Callee::Person | Callee::Platform { .. } => {
                return Err(Halt::unable(format!("only a reply can answer `{key}`")));
            }
        };
        reply.hide(&self.keys);
        Ok(reply)
    }

    pub fn server_names(&self) -> impl Iterator<Item = &str> {
        self.settings.servers.keys().map(String::as_str)
    }

    /// What the named servers list, in the form of a tool catalog.
    pub async fn catalog(&self, names: &[&str]) -> Result<Value, String> {
        let toolkit = async |name: &&str| {
            let listed =
                self.connection(name).await.map_err(|why| self.keys.hide(&why).into_owned())?.listed();
            Ok::<_, String>((name.to_string(), Value::record([("tools", self.keys.hide_in(&listed))])))
        };
        let toolkits = futures::future::try_join_all(names.iter().map(toolkit)).await?;
        Ok(Value::record([("toolkits", Value::record(toolkits))]))
    }

    /// Lets the servers that it started end by themselves.
    pub async fn close(&self) {
        self.servers.close().await;
    }
}

pub fn key(variable: &str) -> Result<String, String> {
    let key = std::env::var(variable).unwrap_or_default().trim().to_owned();
    if !key.is_empty() {
        return Ok(key);
    }
    // What cannot be the name of a variable may be a key that was written in its place.
    if variable.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')) {
        Err(format!("the environment variable `{variable}` is not set"))
    } else {
        Err("the environment variable that the settings name for its key is not set".into())
    }
}
