//! How to go on with a run that has stopped.

use std::path::Path;

use super::flags::Running;
use super::origin::Origin;
use crate::cli::load::Reading;
use crate::diagnostic::words;
use crate::project::files;
use crate::runtime::{Halt, Journal, Status, Stopped};

pub fn after(stopped: &Stopped, origin: &Origin, journal: &Journal, flags: &Running) -> Option<String> {
    let Stopped { report, halt, to_repeat } = stopped;
    let checkpoint = report.checkpoint.as_ref()?;
    let resume = || command(checkpoint, origin, journal, flags);
    match (halt, report.status) {
        (Some(Halt::Unanswered), _) => Some(format!("to answer: {} --answer TEXT", resume())),
        (Some(_), _) => Some(format!("to go on: {}", resume())),
        (None, Status::StepLimit) => {
            Some(format!("to go on with a higher limit: {} --step-limit N", resume()))
        }
        _ if *to_repeat > 0 => {
            Some(format!("to make {} again: {}", words::count(*to_repeat, "failed call"), resume()))
        }
        (None, Status::Error) => Some(format!("the finished calls are kept in {}", quoted(checkpoint))),
        (None, Status::Done | Status::Paused) => None,
    }
}

/// It names all that this run had and that its checkpoint does not hold.
fn command(checkpoint: &Path, origin: &Origin, journal: &Journal, flags: &Running) -> String {
    let used = origin.settings(&flags.reading).ok().and_then(|settings| settings.path.clone());
    let nearest = Reading::default().settings(checkpoint).ok().and_then(|settings| settings.path.clone());
    let parts = [
        Some(format!("wfc resume {}", quoted(checkpoint))),
        used.filter(|used| Some(used) != nearest.as_ref())
            .map(|used| format!("--config {}", quoted(files::from_here(&used).as_ref()))),
        flags.python.as_deref().map(|python| format!("--python {}", quoted(python))),
        (!journal.withheld().is_empty()).then(|| "--input SECRETS".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// As a shell takes it.
fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    let is_plain = path.chars().all(|letter| letter.is_alphanumeric() || "/\\:._-".contains(letter));
    if is_plain { path.into_owned() } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
