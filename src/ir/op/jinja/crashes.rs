//! Makes a panic inside minijinja a failure of the template, and keeps it off standard error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

pub const CRASHED: &str = "the template engine cannot do this";

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn contained<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                report(panic);
            }
        }));
    });
    let was_contained = IS_CONTAINED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(was_contained);
    result.unwrap_or_else(|_| Err(CRASHED.into()))
}
