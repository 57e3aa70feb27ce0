//! Finds the failed calls that cost an item or the run, for `wfc resume` to make again.
//!
//! A failure that the workflow got over by itself, by another try or a fallback, is not one of
//! them: to repeat it would do twice what was since done once.

use rustc_hash::FxHashMap;

use crate::ir::SiteId;
use crate::machine::{CallId, Failure};

#[derive(Default)]
pub struct Blame {
    pub calls: Vec<CallId>,
    /// The call whose reply the machine is handling.
    latest: Option<(CallId, Option<SiteId>)>,
    /// For each site, its last call if that failed.
    failed: FxHashMap<Option<SiteId>, CallId>,
}

impl Blame {
    pub fn returned(&mut self, id: CallId, site: Option<SiteId>, has_failed: bool) {
        self.latest = Some((id, site));
        if has_failed {
            self.failed.insert(site, id);
        } else {
            self.failed.remove(&site);
        }
    }

    pub fn woke(&mut self) {
        self.latest = None;
    }

    pub fn rejected(&mut self) {
        self.failed.extend(self.latest.map(|(id, site)| (site, id)));
    }

    pub fn account_for(&mut self, failure: &Failure) {
        let just_failed = self.latest.take().and_then(|(_, site)| self.failed.remove(&site));
        // Where control forks, an item ends only some events after its failure.
        self.calls.extend(just_failed.or_else(|| self.failed.remove(&failure.site)));
    }
}
