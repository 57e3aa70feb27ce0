//! What a worker does for the workflow.
//!
//! A call that fails is a result like any other, so Temporal repeats an activity only when its
//! worker was lost.

use std::sync::Arc;
use std::time::Duration;

use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};

use super::packed::Packed;
use crate::machine::Machine;
use crate::runtime::services::{Errand, Services};
use crate::runtime::world::{Halt, Reply};

pub const HEARTBEAT_EVERY: Duration = Duration::from_secs(2);

pub type Served = Result<Packed<Reply>, Halt>;

pub struct Calls(pub Arc<Services>);

#[activities]
impl Calls {
    /// The check before the first step, with the worker's settings.
    #[activity(name = "wfc-prepare")]
    pub async fn prepare(
        self: Arc<Self>,
        context: ActivityContext,
        machine: Packed<Machine>,
    ) -> Result<Result<(), Halt>, ActivityError> {
        let prepare = async { self.0.prepare(&aside(move || machine.unpack()).await?).await };
        Ok(with_heartbeat(&context, prepare).await)
    }

    #[activity(name = "wfc-call")]
    pub async fn call(
        self: Arc<Self>,
        context: ActivityContext,
        errand: Packed<Errand>,
    ) -> Result<Served, ActivityError> {
        let serve = async {
            let reply = self.0.serve(&aside(move || errand.unpack()).await?).await?;
            aside(move || Packed::within_limit(&reply, "a call's result")).await
        };
        Ok(with_heartbeat(&context, serve).await)
    }

    /// Stands in for a call of a scripted run, which so takes the same way through the workers.
    #[activity(name = "wfc-scripted-call")]
    pub async fn scripted_call(
        _context: ActivityContext,
        reply: Packed<Reply>,
    ) -> Result<Served, ActivityError> {
        Ok(Ok(reply))
    }
}

/// Long work on the worker's one thread would hold up every heartbeat, and Temporal would repeat the calls.
async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Halt> + Send + 'static,
) -> Result<T, Halt> {
    tokio::task::spawn_blocking(work).await.map_err(|why| Halt::unable(format!("a worker failed: {why}")))?
}

async fn with_heartbeat<T>(context: &ActivityContext, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(HEARTBEAT_EVERY, &mut work).await {
            Ok(result) => return result,
            Err(_) => _ = context.record_heartbeat(()).await,
        }
    }
}
