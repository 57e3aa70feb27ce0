//! Runs a machine on Temporal.
//!
//! One workflow type steps the machine, and keeps each outcome for a query. `wfc run` follows by
//! stepping the same machine on those outcomes, so its trace, report and checkpoint are those of a
//! local run, and none of them has to fit into a payload.

mod activities;
mod follower;
mod leg;
mod packed;
mod worker;
mod workflow;

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, TlsOptions};

use super::checkpoint::Place;
use super::services::{cause, key};
use super::settings::{self, Address};
pub use follower::{Follower, Remote};
pub use worker::work;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// `address` is `HOST:PORT`, or a URL; `https` asks for TLS.
pub async fn connect(address: &str, settings: &settings::Temporal) -> Result<Client, String> {
    let failed = |why: &str| format!("cannot reach Temporal at `{address}`: {why}");
    let url = if address.contains("://") { address.into() } else { format!("http://{address}") };
    let Address(url) = url.try_into().map_err(|_| failed("expected `HOST:PORT` or `https://HOST:PORT`"))?;
    let options = ConnectionOptions::new(url.clone())
        .identity(format!("wfc-{}", std::process::id()))
        .maybe_tls_options((url.scheme() == "https").then(TlsOptions::default))
        .maybe_api_key(settings.key_env.as_deref().map(key).transpose().map_err(|why| failed(&why))?)
        .connect_timeout(CONNECT_TIMEOUT)
        .dns_load_balancing(None)
        .build();
    let connection = Connection::connect(options).await.map_err(|why| failed(&cause(&why)))?;
    Client::new(connection, ClientOptions::new(&settings.namespace).build())
        .map_err(|why| failed(&cause(&why)))
}

/// A place with a workflow id that no other run has.
pub fn new_place(address: &str, settings: &settings::Temporal) -> Place {
    Place {
        address: address.into(),
        namespace: settings.namespace.clone(),
        task_queue: settings.task_queue.clone(),
        workflow: format!("wfc-{:016x}", RandomState::new().hash_one(SystemTime::now())),
    }
}
