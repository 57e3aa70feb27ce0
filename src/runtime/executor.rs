//! Waits for asynchronous work, on a tokio runtime that a run with no such work never starts.

use std::cell::OnceCell;

use tokio::runtime::{Builder, Runtime};

use super::interrupt::Interrupt;
use super::world::Halt;
use crate::check::STACK_BYTES;

#[derive(Debug, Default)]
pub struct Executor {
    pub interrupt: Interrupt,
    runtime: OnceCell<Runtime>,
}

impl Executor {
    pub fn new(interrupt: Interrupt) -> Self {
        Self { interrupt, runtime: OnceCell::new() }
    }

    /// The result of `work`, unless an interrupt comes first.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.runtime()?.block_on(self.interrupt.unless(work)).ok_or(Halt::Interrupted)
    }

    pub fn runtime(&self) -> Result<&Runtime, Halt> {
        if let Some(runtime) = self.started() {
            return Ok(runtime);
        }
        let built = Builder::new_current_thread().enable_all().thread_stack_size(STACK_BYTES).build();
        let runtime = built.map_err(|why| Halt::unable(format!("cannot set up input and output: {why}")))?;
        Ok(self.runtime.get_or_init(|| runtime))
    }

    pub fn started(&self) -> Option<&Runtime> {
        self.runtime.get()
    }
}
