//! What every command that makes calls needs first.

use std::path::{Path, PathBuf};

use miette::{IntoDiagnostic, Result};
use tokio::runtime::Runtime;

use crate::cli::load::Reading;
use crate::cli::output;
use crate::runtime::Services;
use crate::runtime::sandbox::{self, Sandbox};
use crate::runtime::settings::Settings;

pub fn runtime() -> Result<Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().into_diagnostic()
}

pub fn settings_for(file: &Path, reading: &Reading) -> Result<Settings> {
    Ok(reading.settings(file)?.table.run.clone())
}

/// The settings of `--config`, else of the current folder.
pub fn settings_here(config: Option<PathBuf>) -> Result<Settings> {
    settings_for(Path::new("-"), &Reading { config, ..Reading::default() })
}

pub fn services(settings: Settings, python: Option<PathBuf>) -> Services {
    Services::new(settings, sandbox(python), output::tell_warning)
}

pub fn sandbox(python: Option<PathBuf>) -> Sandbox {
    Sandbox::new(sandbox::Options { python, executable: None })
}

#[cfg(not(feature = "temporal"))]
pub fn without_temporal() -> miette::Report {
    miette::miette!(
        help = "install the wheel, or build with `--features temporal`",
        "this `wfc` was built without Temporal"
    )
}
