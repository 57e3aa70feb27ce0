//! The compiled machine, and the pure step function that runs it: no IO and no clock.
//!
//! A driver calls [`Run::start`], then [`Run::step`] with [`Event::Continue`], carries out the
//! effects, and hands back each result as an event until [`Effect::Finished`].

mod assign;
mod call;
mod definition;
mod effect;
mod exchange;
mod inputs;
mod items;
mod loaded;
mod routing;
mod run;
mod scope;
mod slab;
mod validate;
mod variables;

pub use definition::{Definition, FORMAT, SiteName, State, StateId, Transition, VERSION};
pub use effect::{CallId, Effect, Ending, Event, Failure, Request};
pub use loaded::Machine;
pub use run::Run;
pub use validate::nests_too_deep;
