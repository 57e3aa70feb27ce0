//! Finds the failed calls that cost an item or the run, for `wfc resume` to make again.
//!
//! A failure that the workflow got over by itself, by another try or a fallback, is not one of
//! them: to repeat it would do twice what was since done once.

use rustc_hash::FxHashMap;

use crate::ir::SiteId;
use crate::machine::{CallId, Effect, Ending, Failure};

type Site = Option<SiteId>;

#[derive(Default)]
pub struct Blame {
    /// By the loop whose item they cost; the run itself has no site.
    blamed: FxHashMap<Site, Vec<CallId>>,
    /// Those of a loop that has just failed as a whole, which the workflow may yet get over.
    rising: Vec<CallId>,
    /// The call whose reply the machine is handling.
    latest: Option<(CallId, Site)>,
    /// For each site, its last call if that failed.
    failed: FxHashMap<Site, CallId>,
}

impl Blame {
    pub fn returned(&mut self, id: CallId, site: Site, has_failed: bool) {
        self.rising.clear();
        self.latest = Some((id, site));
        if has_failed {
            self.failed.insert(site, id);
        } else {
            self.failed.remove(&site);
        }
    }

    pub fn woke(&mut self) {
        self.rising.clear();
        self.latest = None;
    }

    pub fn see(&mut self, effect: &Effect) {
        match effect {
            Effect::Rejected(_) => self.failed.extend(self.latest.map(|(id, site)| (site, id))),
            Effect::ItemEnded { site, failure: Some(failure), .. } => self.account_for(*site, failure),
            Effect::ItemsKept { site, .. } => {
                self.rising.extend(self.blamed.remove(site).unwrap_or_default())
            }
            Effect::Finished(Ending::Failed(failure)) => self.account_for(None, failure),
            _ => {}
        }
    }

    pub fn calls(&self) -> Vec<CallId> {
        let mut calls: Vec<_> = self.blamed.values().flatten().copied().collect();
        calls.sort_unstable();
        calls
    }

    fn account_for(&mut self, owner: Site, failure: &Failure) {
        let just_failed = self.latest.take().and_then(|(_, site)| self.failed.remove(&site));
        // Where control forks, an item ends only some events after its failure.
        let call = just_failed.or_else(|| self.failed.remove(&failure.site));
        self.blamed.entry(owner).or_default().extend(self.rising.drain(..).chain(call));
    }
}
