//! The baseline.

use super::findings;
use super::samples::{CLEAN, UNGUARDED, misspelt};
use crate::support::{Folder, Output};

const FLAGS: &[&str] = &["--baseline", "ci/known.json"];

fn accepted() -> Folder {
    let folder = Folder::with(&[("a.yaml", &misspelt()), ("b.wf", UNGUARDED), ("ci/keep", "")]);
    let written = folder.wfc(&["check", "--update-baseline", FLAGS[0], FLAGS[1]]);
    assert_eq!((written.status, written.stderr.as_str()), (0, "Wrote 2 findings to ci/known.json.\n"));
    folder
}

#[test]
fn a_finding_stays_known_when_its_lines_move() {
    let folder = accepted();
    folder.write("a.yaml", format!("# new\n\n{}", misspelt()).replace('\n', "\r\n"));
    folder.write("b.wf", format!("\n\n{}", UNGUARDED.replace("  ", "    ")));
    assert_eq!(findings(&folder, FLAGS), [""; 0]);
    let mut from_below = folder.command(&["check", "..", "--baseline", "known.json"]);
    let output = Output::of(from_below.current_dir(folder.path().join("ci")));
    assert_eq!(
        (output.status, output.stderr.as_str()),
        (0, "Checked 2 files: no findings.\nIn the baseline: 2 known.\n")
    );
}

#[test]
fn a_new_finding_shows_even_if_it_looks_like_a_known_one() {
    let folder = accepted();
    folder.write("a.yaml", misspelt().replace("publsh", "pubish"));
    folder.write("b.wf", format!("{UNGUARDED}{}", UNGUARDED.replace("polish", "again")));
    assert_eq!(findings(&folder, FLAGS), ["a.yaml:9 unknown-target error", "b.wf:10 unguarded-loop warning"]);
}

#[test]
fn an_update_drops_what_is_gone_and_keeps_the_files_that_it_was_not_given() {
    let folder = accepted();
    folder.write("wfc.toml", "baseline = 'ci/known.json'");
    folder.write("a.yaml", CLEAN);
    assert!(folder.wfc(&["check"]).stderr.contains("1 known, 1 gone"));
    assert_eq!(
        folder.wfc(&["check", "a.yaml", "--update-baseline"]).stderr,
        "Wrote 1 finding to ci/known.json.\n"
    );
    assert!(folder.wfc(&["check"]).stderr.ends_with("In the baseline: 1 known.\n"));
}

#[test]
fn a_baseline_of_version_1_still_holds_its_findings() {
    let folder = accepted();
    folder.write("ci/known.json", include_str!("baseline-version-1.json"));
    assert_eq!(findings(&folder, FLAGS), [""; 0]);
}

#[test]
fn a_missing_damaged_or_later_baseline_is_refused() {
    let folder =
        Folder::with(&[("a.yaml", CLEAN), ("damaged", "[1"), ("later", r#"{"version": 2, "files": 7}"#)]);
    for (name, why) in
        [("missing", "--update-baseline"), ("damaged", "is not a baseline"), ("later", "version 2")]
    {
        let output = folder.wfc(&["check", "--baseline", name]);
        assert!(output.status == 2 && output.stderr.contains(why), "{output:?}");
    }
    assert_eq!(folder.wfc(&["check", "--baseline", "a.yaml", "--update-baseline"]).status, 2);
    assert_eq!(folder.read("a.yaml"), CLEAN);
}
