//! Ctrl-C and its like, heard even while a machine computes.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// What a shell reports for a program that Ctrl-C ended.
const KILLED_STATUS: i32 = 130;
/// A waiting run looks this often. To be woken instead, every run would have to start a thread.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// The default one hears no signal.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// The first signal asks the run to stop; a second ends the process.
    pub fn on_signal() -> io::Result<Self> {
        let has_come = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, KILLED_STATUS, has_come.clone())?;
            flag::register(signal, has_come.clone())?;
        }
        Ok(Self(has_come))
    }

    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The result of `work`, unless the interrupt comes first.
    pub async fn unless<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(LOOK_EVERY, &mut work).await {
                Ok(result) => return Some(result),
                Err(_) if self.has_come() => return None,
                Err(_) => {}
            }
        }
    }
}
