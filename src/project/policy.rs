//! What the settings and the command line together say about one file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use miette::{Result, miette};

use super::baseline::{Baseline, Tally};
use super::settings::{Level, Override, RuleName, Settings};
use super::{catalogs, ignores};
use crate::check::{self, Checked, Options};
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::Context;
use crate::source::Source;

/// What the command line says, which wins over `wfc.toml`.
#[derive(Debug, Default)]
pub struct Flags {
    pub config: Option<PathBuf>,
    pub options: Options,
    /// If not empty, the only rules to report.
    pub select: Vec<Rule>,
    pub ignore: Vec<Rule>,
    pub fail_on: Option<Severity>,
    pub baseline: Option<Baseline>,
}

#[derive(Debug)]
pub struct Policy {
    /// The file's path, in a canonical folder.
    pub path: PathBuf,
    pub settings: Arc<Settings>,
    pub flags: Arc<Flags>,
}

impl Policy {
    /// Checks the file, with its ignores and levels applied. Gives `None` if it is no workflow.
    pub fn check(&self, source: &Source) -> Result<Option<Checked>> {
        guarded(source.name(), || Ok(self.check_unguarded(source)))
    }

    fn check_unguarded(&self, source: &Source) -> Option<Checked> {
        let overrides = self.overrides();
        let options = self.options();
        let mut checked = check::check(source, &options)?;
        let entries = self.settings.ignores.get(&self.path).map_or(&[][..], Vec::as_slice);
        ignores::apply(source, &mut checked, entries, &options);
        checked.findings.retain_mut(|finding| {
            let severity = self.severity_of(finding, &overrides);
            finding.severity = severity.unwrap_or(finding.severity);
            severity.is_some()
        });
        Some(checked)
    }

    pub fn is_excluded(&self) -> bool {
        self.relative_path().is_some_and(|path| self.settings.table.exclude.matches(path))
    }

    pub fn fail_on(&self) -> Severity {
        self.flags.fail_on.or(self.settings.table.fail_on).unwrap_or(Severity::Warning)
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.flags.baseline.as_ref().or(self.settings.baseline.as_ref())
    }

    /// Takes out the findings that the baseline holds.
    pub fn subtract_baseline(&self, source: &Source, findings: &mut Vec<Finding>) -> Tally {
        let tally = self
            .baseline()
            .map(|baseline| baseline.subtract(&self.path, source, findings))
            .unwrap_or_default();
        // The entries of a rule that is left out match nothing, and yet are not gone.
        let has_all_rules = self.flags.select.is_empty() && self.flags.ignore.is_empty();
        Tally { stale: if has_all_rules { tally.stale } else { 0 }, ..tally }
    }

    /// The file's path from the folder of its settings, if it is under that.
    fn relative_path(&self) -> Option<&Path> {
        self.path.strip_prefix(self.settings.root()).ok()
    }

    /// The overrides that match with their places in the settings, the last and so strongest first.
    fn overrides(&self) -> Vec<(usize, &Override)> {
        let matches = |each: &Override| self.relative_path().is_some_and(|path| each.paths.matches(path));
        self.settings.table.overrides.iter().enumerate().rev().filter(|(_, each)| matches(each)).collect()
    }

    pub fn options(&self) -> Options {
        let overrides = self.overrides();
        let (flags, table) = (&self.flags.options, &self.settings.table);
        let overridden = |key: fn(&Override) -> Option<u64>| overrides.iter().find_map(|(_, each)| key(each));
        let overriding = overrides.iter().map(|&(index, _)| &self.settings.override_catalogs[index]);
        let all = [&flags.context.catalog].into_iter().chain(overriding).chain([&self.settings.catalog]);
        let Context { options, wants_index, .. } = &flags.context;
        Options {
            context: Context {
                catalog: catalogs::merged(all),
                options: options.clone(),
                wants_index: *wants_index,
            },
            step_limit: flags.step_limit.or(overridden(|each| each.step_limit)).or(table.step_limit),
            max_model_calls: (flags.max_model_calls)
                .or(overridden(|each| each.max_model_calls))
                .or(table.max_model_calls),
        }
    }

    /// `None` for a finding that is not to be reported.
    fn severity_of(&self, finding: &Finding, overrides: &[(usize, &Override)]) -> Option<Severity> {
        let rule = finding.rule;
        let is_selected = self.flags.select.contains(&rule);
        if self.flags.ignore.contains(&rule) || !(is_selected || self.flags.select.is_empty()) {
            return None;
        }
        let mut tables = overrides.iter().map(|(_, each)| &each.rules).chain([&self.settings.table.rules]);
        match tables.find_map(|levels| levels.get(&RuleName(rule))) {
            None => Some(finding.severity),
            Some(Level::Off) => is_selected.then_some(finding.severity),
            // What its own rule calls harmless is not raised along with the rest.
            Some(level) if finding.severity < rule.severity() => level.severity().min(Some(finding.severity)),
            Some(level) => level.severity(),
        }
    }
}

/// Turns a panic into an error, so that it costs one file and not the whole run or server.
pub fn guarded<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(miette!(help = "this is a fault in wfc, not in the file", "checking `{name}` crashed"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_a_failure_that_names_the_file() {
        let failure = super::guarded::<()>("a.wf", || panic!("on purpose")).unwrap_err();
        assert_eq!(failure.to_string(), "checking `a.wf` crashed");
    }
}
