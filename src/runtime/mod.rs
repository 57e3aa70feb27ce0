//! Drives a machine: carries out its effects in a [`World`], journals what comes back, and reports.

mod blame;
pub mod checkpoint;
mod clock;
mod digest;
mod driver;
mod executor;
mod interrupt;
mod journal;
mod json;
mod live;
mod person;
pub mod replies;
mod report;
pub mod sandbox;
mod scripted;
mod secrets;
mod services;
pub mod settings;
#[cfg(feature = "temporal")]
pub mod temporal;
mod world;

pub use driver::{Driver, Stopped, Watcher};
pub use executor::Executor;
pub use interrupt::Interrupt;
pub use journal::Journal;
pub use live::Live;
pub use person::{Person, Prompt};
pub use report::{Question, Report, Status};
pub use scripted::{Scripted, run_scripted};
pub use secrets::Secrets;
pub use services::Services;
pub use world::{Halt, Outcome, Reply, Task, Tokens, World};
