//! The last lines of `wfc check`.

use std::fmt::{self, Display};
use std::ops::AddAssign;

use crate::diagnostic::words::count;
use crate::diagnostic::{Finding, Severity};

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub files: usize,
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
    pub hidden_notes: usize,
    pub safe_fixes: usize,
    pub unsafe_fixes: usize,
    pub fixed: usize,
    /// Findings that the baseline holds.
    pub known: usize,
    /// Entries of the baseline that no finding matches.
    pub stale: usize,
}

impl Summary {
    pub fn count(&mut self, finding: &Finding, is_shown: bool) {
        match finding.severity {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
            Severity::Note => self.notes += 1,
        }
        self.hidden_notes += usize::from(!is_shown);
        match &finding.fix {
            Some(fix) if fix.safe => self.safe_fixes += 1,
            Some(_) => self.unsafe_fixes += 1,
            None => {}
        }
    }
}

impl AddAssign for Summary {
    fn add_assign(&mut self, other: Self) {
        self.files += other.files;
        self.errors += other.errors;
        self.warnings += other.warnings;
        self.notes += other.notes;
        self.hidden_notes += other.hidden_notes;
        self.safe_fixes += other.safe_fixes;
        self.unsafe_fixes += other.unsafe_fixes;
        self.fixed += other.fixed;
        self.known += other.known;
        self.stale += other.stale;
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.fixed > 0 {
            writeln!(out, "Fixed {}.", count(self.fixed, "finding"))?;
        }
        let levels = [(self.errors, "error"), (self.warnings, "warning"), (self.notes, "note")];
        let found = listed(levels, count).unwrap_or_else(|| "no findings".into());
        let hidden = if self.hidden_notes > 0 { " (see --show-notes)" } else { "" };
        writeln!(out, "Checked {}: {found}{hidden}.", count(self.files, "file"))?;
        let fixes = [(self.safe_fixes, "--fix"), (self.unsafe_fixes, "--unsafe-fixes")];
        if let Some(fixes) = listed(fixes, |number, flag| format!("{number} with {flag}")) {
            writeln!(out, "Fixable: {fixes}.")?;
        }
        let baseline = [(self.known, "known"), (self.stale, "gone (drop with --update-baseline)")];
        if let Some(baseline) = listed(baseline, |number, state| format!("{number} {state}")) {
            writeln!(out, "In the baseline: {baseline}.")?;
        }
        Ok(())
    }
}

/// Words the counts that are not zero, if there is one.
fn listed<const N: usize>(counts: [(usize, &str); N], word: fn(usize, &str) -> String) -> Option<String> {
    let worded: Vec<_> = counts
        .into_iter()
        .filter(|&(number, _)| number > 0)
        .map(|(number, what)| word(number, what))
        .collect();
    (!worded.is_empty()).then(|| worded.join(", "))
}
