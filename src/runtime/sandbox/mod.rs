//! Runs the code of a workflow with no files, network or environment.
//!
//! The interpreters have no way to the host. They run in a child process all the same, so that a
//! program that exhausts memory or the stack ends only that.

mod child;
mod javascript;
mod protocol;
mod python;
mod server;

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::ir::{CodeForm, Language, Record, Value};
use child::Child;
use protocol::{Ending, Request};
pub use server::serve;

/// The hidden subcommand that calls [`serve`].
pub const SUBCOMMAND: &str = "sandbox";

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// A real interpreter may wait for the network, so it gets more time and more processes.
const REAL_TIME_LIMIT: Duration = Duration::from_secs(120);
const REAL_PROCESSES: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A real interpreter for Python, which is not confined.
    pub python: Option<PathBuf>,
    /// The `wfc` to start; by default the running one.
    pub executable: Option<PathBuf>,
}

/// A run of a program that came to its own end.
#[derive(Clone, Debug, PartialEq)]
pub struct Ran {
    /// Its result, or its exception as `ValueError: …`.
    pub result: Result<Value, String>,
    pub printed: String,
    /// How long it asked to sleep. The sandbox leaves the waiting to its caller's clock.
    pub slept: Duration,
}

/// A failure of `wfc`, not of the workflow.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{reason}")]
pub struct CannotRun {
    pub reason: String,
    /// The ways on.
    pub help: String,
}

/// Starts no process until it is used.
#[derive(Debug)]
pub struct Sandbox {
    options: Options,
    time_limit: Option<Duration>,
    embedded: Pool,
    real: Pool,
}

#[derive(Debug)]
struct Pool {
    idle: Mutex<Vec<Child>>,
    places: LazyLock<Semaphore>,
}

impl Pool {
    fn new(places: fn() -> Semaphore) -> Self {
        Self { idle: Mutex::default(), places: LazyLock::new(places) }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Child>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sandbox {
    pub fn new(options: Options) -> Self {
        let embedded =
            Pool::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)));
        Self { options, time_limit: None, embedded, real: Pool::new(|| Semaphore::new(REAL_PROCESSES)) }
    }

    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    pub async fn run(
        &self,
        language: Language,
        form: CodeForm,
        source: &str,
        arguments: &Record,
    ) -> Result<Ran, CannotRun> {
        let real = self.options.python.as_deref().filter(|_| language == Language::Python);
        let (pool, usual_limit) =
            if real.is_some() { (&self.real, REAL_TIME_LIMIT) } else { (&self.embedded, TIME_LIMIT) };
        let help = match (language, real) {
            (Language::Python, None) => {
                "give this node a reply in `--replies FILE`, or name a real interpreter with `--python PATH`"
            }
            (Language::Python, Some(_)) => {
                "give this node a reply in `--replies FILE`, or name another interpreter"
            }
            (Language::JavaScript, _) => "give this node a reply in `--replies FILE`",
        };
        let cannot = |reason| CannotRun { reason, help: help.into() };

        let _place = pool.places.acquire().await;
        let idle = pool.idle().pop();
        let mut child = match (idle, real) {
            (Some(child), _) => child,
            (None, Some(python)) => Child::real_python(python).map_err(cannot)?,
            (None, None) => Child::embedded(self.options.executable.as_deref()).map_err(cannot)?,
        };
        let request = Request { language, form, source: source.into(), arguments: arguments.clone() };
        // A child that fails, or whose caller goes away, is dropped and so killed.
        let response = child.ask(&request, self.time_limit.unwrap_or(usual_limit)).await.map_err(cannot)?;
        pool.idle().push(child);
        let result = match response.ending {
            Ending::Result(value) => Ok(value),
            Ending::Raised(exception) => Err(exception),
            Ending::Cannot(reason) => return Err(cannot(reason)),
        };
        Ok(Ran { result, printed: response.printed, slept: Duration::from_millis(response.slept_ms) })
    }
}
