//! What every command that makes calls needs first.

use std::path::{Path, PathBuf};

use miette::Result;

use crate::cli::load::Reading;
use crate::cli::output;
use crate::runtime::Services;
use crate::runtime::sandbox::{self, Sandbox};
use crate::runtime::settings::Settings;

/// The settings of `--config`, else of the current folder.
pub fn settings_here(config: Option<PathBuf>) -> Result<Settings> {
    Ok(Reading { config, ..Reading::default() }.settings(Path::new("-"))?.table.run.clone())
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
