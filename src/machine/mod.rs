//! The compiled machine, and the pure step function that runs it: no IO and no clock.
//!
//! A driver calls [`Run::start`], then [`Run::step`] with [`Event::Continue`], carries out the
//! effects, and hands back each result as an event until [`Effect::Finished`].

mod call;
mod effect;
mod exchange;
mod format;
mod inputs;
mod items;
mod routing;
mod run;
mod scope;
mod slab;
mod validate;

pub use effect::{CallId, Effect, Ending, Event, Failure, Request};
pub use format::{Definition, FORMAT, Machine, SiteName, State, StateId, Transition, VERSION};
pub use run::Run;
pub use validate::nests_too_deep;
