//! Finds the files that may be workflows.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use miette::{Report, miette};

use super::files;

/// The extensions under which people keep workflows.
pub const WORKFLOW_EXTENSIONS: &[&str] = &["wf", "yaml", "yml", "json", "md"];

/// Folders of other people's files, which are passed over even where no `.gitignore` says so.
const SKIPPED_FOLDERS: &[&str] = &[".git", ".hg", ".svn", ".venv", "node_modules", "site-packages"];

#[derive(Debug)]
pub struct Found {
    pub path: PathBuf,
    /// Whether the user named this file, as opposed to a folder above it.
    pub is_named: bool,
}

/// Each of `paths` that is no folder, and the files with one of `extensions` under each that is,
/// sorted and each once; and what could not be listed.
pub fn walk(paths: &[PathBuf], extensions: &[&str]) -> (Vec<Found>, Vec<Report>) {
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            found.push(Found { path: tidy(path), is_named: true });
            continue;
        }
        // Outside a repository a `.gitignore` counts too; inside one, none above its root does.
        let is_in_repository = files::canonical(path).ancestors().any(|folder| folder.join(".git").exists());
        let entries = WalkBuilder::new(path)
            .hidden(false)
            .require_git(is_in_repository)
            .filter_entry(|entry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name))
            .build();
        for entry in entries {
            match entry {
                Ok(entry) if is_wanted(&entry, extensions) => {
                    found.push(Found { path: tidy(entry.path()), is_named: false });
                }
                Err(why) if why.is_io() => failures.push(miette!("cannot list a folder: {why}")),
                // A line of a `.gitignore` that git itself would pass over.
                Ok(_) | Err(_) => {}
            }
        }
    }
    found.sort_by(|a, b| (a.path.as_os_str(), b.is_named).cmp(&(b.path.as_os_str(), a.is_named)));
    found.dedup_by(|a, b| a.path == b.path);
    (found, failures)
}

fn is_wanted(entry: &ignore::DirEntry, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| files::has_extension(entry.path(), extension))
        && entry.file_type().is_some_and(|kind| kind.is_file() || entry.path().is_file())
}

fn tidy(path: &Path) -> PathBuf {
    path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("-")).unwrap_or(path).into()
}
