//! What a run has done so far: kept in memory or in a checkpoint, and replayed to go on.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checkpoint::{Checkpoint, Entry, Place, Start, Withheld};
use super::world::Outcome;
use crate::machine::CallId;

#[derive(Debug, Default)]
pub struct Journal {
    checkpoint: Option<Checkpoint>,
    /// All entries, while there is no checkpoint to take them.
    unsaved: Vec<Entry>,
    /// The tasks that an earlier process finished, and that this one has not asked for yet.
    past: FxHashMap<CallId, Past>,
    /// Those that it has asked for, by their place in the journal.
    due: BTreeMap<usize, Outcome>,
    spent: FxHashSet<u64>,
    attached: Option<Attached>,
    withheld: Withheld,
}

/// A run that is on Temporal.
#[derive(Clone, Debug)]
pub struct Attached {
    pub place: Place,
    /// How many of its outcomes the journal has.
    pub seen: u64,
}

#[derive(Debug)]
struct Past {
    place: usize,
    digest: u64,
    outcome: Outcome,
}

impl Journal {
    /// Goes on from the entries of a checkpoint.
    pub fn resumed(checkpoint: Option<Checkpoint>, entries: Vec<Entry>) -> Self {
        let mut journal = Self { checkpoint, ..Self::default() };
        for (place, entry) in entries.into_iter().enumerate() {
            match entry {
                Entry::Finished { digest, outcome } => {
                    journal.spent.extend(outcome.reply.as_ref().and_then(|reply| reply.entry));
                    journal.attached.iter_mut().for_each(|attached| attached.seen += 1);
                    journal.past.insert(outcome.id, Past { place, digest, outcome });
                }
                Entry::Again(ids) => {
                    ids.iter().for_each(|id| _ = journal.past.remove(id));
                    journal.attached = None;
                }
                Entry::Temporal(place) => journal.attached = place.map(|place| Attached { place, seen: 0 }),
                Entry::StepLimit(_) => {}
            }
        }
        journal
    }

    pub fn withholding(self, withheld: Withheld) -> Self {
        Self { withheld, ..self }
    }

    pub fn withheld(&self) -> &Withheld {
        &self.withheld
    }

    /// Writes all so far to a new checkpoint, which then takes each entry as it comes.
    pub fn save_as(&mut self, path: &Path, start: &Start) -> io::Result<()> {
        self.checkpoint = Some(Checkpoint::create(path, &self.withheld.hide_in_start(start), &self.unsaved)?);
        self.unsaved = Vec::new();
        Ok(())
    }

    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    /// The entries of a replies file that earlier processes used.
    pub fn spent_replies(&self) -> &FxHashSet<u64> {
        &self.spent
    }

    pub fn attached(&self) -> Option<&Attached> {
        self.attached.as_ref()
    }

    /// Where the run is on Temporal, or is about to be. This is journalled first, so that a run
    /// that is killed while it is handed over is not handed over twice.
    pub fn attach(&mut self, new_place: impl FnOnce() -> Place) -> io::Result<Attached> {
        if let Some(attached) = &self.attached {
            return Ok(attached.clone());
        }
        let place = new_place();
        self.add(Entry::Temporal(Some(place.clone())))?;
        Ok(self.attached.insert(Attached { place, seen: 0 }).clone())
    }

    pub fn detach(&mut self) -> io::Result<()> {
        self.attached.take().map_or(Ok(()), |_| self.add(Entry::Temporal(None)))
    }

    pub fn add(&mut self, mut entry: Entry) -> io::Result<()> {
        self.withheld.hide_in_entry(&mut entry);
        match &mut self.checkpoint {
            Some(checkpoint) => checkpoint.append(&entry)?,
            None => self.unsaved.push(entry),
        }
        Ok(())
    }

    pub(super) fn has_past(&self) -> bool {
        !self.past.is_empty() || !self.due.is_empty()
    }

    /// Whether this very task was finished before; if so, [`Journal::replay`] will give its outcome.
    pub(super) fn recalls(&mut self, id: CallId, digest: u64) -> bool {
        let Some(past) = self.past.remove(&id).filter(|past| past.digest == digest) else { return false };
        self.due.insert(past.place, past.outcome);
        true
    }

    /// Outcomes come back in the order in which they came, so that the run takes the same path.
    pub(super) fn replay(&mut self) -> Option<Outcome> {
        self.due.pop_first().map(|(_, outcome)| outcome)
    }
}
