//! Ctrl-C and its like, heard even while a machine computes.

use std::io;

use tokio::sync::watch;

/// What a shell reports for a program that Ctrl-C ended.
const KILLED_STATUS: i32 = 130;

/// The default one hears no signal.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    /// The first signal asks the run to stop; a second ends the process.
    pub fn on_signal() -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let mut signals = {
            let _inside = runtime.enter();
            Signals::new()?
        };
        let interrupt = Self::default();
        let heard = interrupt.clone();
        std::thread::spawn(move || {
            runtime.block_on(signals.next());
            heard.raise();
            runtime.block_on(signals.next());
            std::process::exit(KILLED_STATUS);
        });
        Ok(interrupt)
    }

    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn has_come(&self) -> bool {
        *self.0.borrow()
    }

    /// The result of `work`, unless the interrupt comes first.
    pub async fn unless<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut receiver = self.0.subscribe();
        tokio::select! {
            biased;
            result = work => Some(result),
            _ = receiver.wait_for(|has_come| *has_come) => None,
        }
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
