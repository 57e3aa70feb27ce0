//! Tools, over the Model Context Protocol.

mod connection;
mod result;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::Mutex;

use super::{Services, web};
use crate::diagnostic::words;
use crate::ir::{Tool, Type, Value};
use crate::runtime::settings::Settings;
use connection::Connection;

pub struct Servers(BTreeMap<String, Mutex<Link>>);

#[derive(Default)]
enum Link {
    #[default]
    Unused,
    Open(Arc<Connection>),
    /// When and why it could not be opened.
    Failed(Instant, String),
}

impl Servers {
    pub fn new(settings: &Settings) -> Self {
        Self(settings.servers.keys().map(|name| (name.clone(), Mutex::default())).collect())
    }

    pub async fn close(&self) {
        let close = async |link: &Mutex<Link>| {
            if let Link::Open(connection) = std::mem::take(&mut *link.lock().await)
                && let Some(connection) = Arc::into_inner(connection)
            {
                connection.close().await;
            }
        };
        futures::future::join_all(self.0.values().map(close)).await;
    }
}

impl Services {
    /// Never tries again: a call that got no result may have had its effect.
    pub(super) async fn call_tool(
        &self,
        tool: &Tool,
        arguments: &Value,
        wanted: &Type,
    ) -> Result<Value, String> {
        let (connection, listed) = self.find_tool(tool).await?;
        let result = web::within(connection.timeout, connection.call(&tool.name, arguments)).await;
        let result = result.flatten().map_err(|why| format!("`{}` failed: {why}", tool.label))?;
        result::value(&listed, result, wanted)
    }

    /// A tool of a toolkit is on the server of that name; any other is on the one server that has it.
    pub(super) async fn find_tool(
        &self,
        tool: &Tool,
    ) -> Result<(Arc<Connection>, rmcp::model::Tool), String> {
        let Tool { toolkit, name, label } = tool;
        let servers = self.settings.servers.keys().map(String::as_str);
        let servers: Vec<_> = toolkit.as_deref().map_or_else(|| servers.collect(), |toolkit| vec![toolkit]);
        let mut connections = Vec::new();
        for server in &servers {
            connections.push(self.connection(server).await?);
        }
        let mut having = connections
            .iter()
            .zip(&servers)
            .filter_map(|(each, server)| Some((each, each.tool(name)?, server)));
        match (having.next(), having.next()) {
            (Some((connection, listed, _)), None) => Ok((connection.clone(), listed.clone())),
            (Some((_, _, first)), Some((_, _, second))) => Err(format!(
                "both `{first}` and `{second}` have a tool `{name}`: name its toolkit in the workflow"
            )),
            (None, _) if servers.is_empty() => {
                Err(format!("no server is set for the tool `{label}`: add `[run.servers.NAME]`"))
            }
            (None, _) => {
                let close = words::closest(name, connections.iter().flat_map(|each| each.tool_names()));
                let hint = close.map(|close| format!("; did you mean `{close}`?")).unwrap_or_default();
                Err(format!("there is no tool `{name}` on {}{hint}", words::names(&servers, "or")))
            }
        }
    }

    /// A server that has ended is started again.
    pub(super) async fn connection(&self, name: &str) -> Result<Arc<Connection>, String> {
        let (Some(server), Some(link)) = (self.settings.servers.get(name), self.servers.0.get(name)) else {
            let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
            let table = if is_bare { name.to_owned() } else { format!("{name:?}") };
            return Err(format!("no server `{name}` is set: add `[run.servers.{table}]`"));
        };
        let asked = Instant::now();
        let mut link = link.lock().await;
        match &*link {
            Link::Open(connection) if connection.is_open() => return Ok(connection.clone()),
            // All who waited for one attempt share its failure.
            Link::Failed(when, why) if *when >= asked => return Err(why.clone()),
            _ => {}
        }
        let opened = Connection::open(server, &self.settings, &self.web).await;
        let opened = opened.map(Arc::new).map_err(|why| format!("the server `{name}` cannot be used: {why}"));
        *link = opened.clone().map_or_else(|why| Link::Failed(Instant::now(), why), Link::Open);
        opened
    }
}
