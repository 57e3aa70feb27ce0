//! Serves a task queue.

use std::sync::Arc;

use temporalio_client::Client;
use temporalio_sdk::{Runtime, Worker, WorkerOptions};

use super::activities::{Calls, HEARTBEAT_EVERY};
use super::workflow::MachineRun;
use crate::runtime::interrupt::Interrupt;
use crate::runtime::services::{Services, cause};

/// After an interrupt it takes no more work, and returns when its calls have finished.
pub async fn work(
    client: Client,
    queue: &str,
    services: Arc<Services>,
    interrupt: &Interrupt,
) -> Result<(), String> {
    let runtime = Runtime::from_current_tokio(Default::default()).map_err(|why| cause(&why))?;
    let options =
        WorkerOptions::new(queue).register_activities(Calls(services)).register_workflow::<MachineRun>();
    // Left alone, the SDK holds heartbeats back until just before their time-out.
    let options =
        options.map_err(|why| cause(&why))?.max_heartbeat_throttle_interval(HEARTBEAT_EVERY).build();
    let mut worker = Worker::new(&runtime, client, options).map_err(|why| cause(&why))?;
    let shut_down = worker.shutdown_handle();
    let mut working = std::pin::pin!(worker.run());
    let ended = match interrupt.unless(&mut working).await {
        Some(ended) => ended,
        None => {
            shut_down();
            working.await
        }
    };
    ended.map_err(|why| cause(&why))
}
