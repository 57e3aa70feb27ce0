//! `wfc check` and the commands around it, through the binary.

mod baseline;
mod commands;
mod files;
mod fix_audit;
mod fixes;
mod formats;
#[cfg(unix)]
mod hostile;
mod ignores;
pub mod samples;
mod saving;
mod settings;
#[cfg(target_os = "linux")]
mod writing;

use crate::support::Folder;

/// `file:line rule severity` for each finding of `wfc check`.
#[track_caller]
fn findings(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let found = folder.wfc(&[&["check", "--format", "json"], arguments].concat()).json();
    let line = |each: &serde_json::Value| {
        format!("{}:{} {} {}", each["file"], each["line"], each["rule"], each["severity"]).replace('"', "")
    };
    found.as_array().unwrap().iter().map(line).collect()
}
