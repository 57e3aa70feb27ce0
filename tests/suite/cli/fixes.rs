//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::fs::{self, File};

use wfc::diagnostic::{Finding, Fix, Rule};
use wfc::project::fixes;
use wfc::source::{Source, Span};

use super::fix_audit::Audit;
use super::samples::{CLEAN, misspelt, with_unused_ignore};
use crate::markdown::fences;
use crate::support::{Folder, Output, files_in, in_checkout, read};

#[test]
fn every_fix_of_a_fixture_or_rule_page_mends_its_finding_and_breaks_nothing() {
    let mut audit = Audit::default();
    for path in
        files_in(in_checkout("tests")).iter().filter(|path| path.extension().is_none_or(|kind| kind != "rs"))
    {
        audit.add(&path.to_string_lossy(), &read(path));
    }
    for rule in Rule::ALL {
        for fence in fences(rule.page()) {
            audit.add(&format!("{}-{}.{}", rule.name(), fence.line, fence.language), &fence.text);
        }
    }
    assert!(audit.faults.is_empty(), "{}", audit.faults.join("\n"));
    assert!(audit.fixes >= 20, "only {} fixes", audit.fixes);
}

#[test]
fn only_unsafe_fixes_choose_a_meaning() {
    let folder = Folder::with(&[("a.yaml", &with_unused_ignore(&misspelt()))]);
    assert_eq!(folder.wfc(&["check", "--fix"]).status, 1);
    assert_eq!(folder.read("a.yaml"), misspelt());
    let output = folder.wfc(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(
        (output.status, output.stderr.as_str()),
        (0, "Fixed 1 finding.\nChecked 1 file: no findings.\n")
    );
    assert_eq!(folder.read("a.yaml"), CLEAN);
}

#[test]
fn a_diff_changes_no_file() {
    let folder = Folder::with(&[("a.yaml", &misspelt())]);
    let output = folder.wfc(&["check", "--fix", "--unsafe-fixes", "--diff"]);
    assert!(output.stdout.starts_with("--- a.yaml\n+++ a.yaml\n"), "{output:?}");
    assert!(output.stdout.contains("\n-    transition: publsh\n+    transition: publish\n"));
    assert_eq!((output.status, folder.read("a.yaml")), (1, misspelt()));
}

#[test]
fn fixed_standard_input_goes_to_standard_output() {
    for text in [&with_unused_ignore(CLEAN), CLEAN] {
        let folder = Folder::with(&[("in", text)]);
        let input = File::open(folder.path().join("in")).unwrap();
        assert_eq!(Output::of(folder.command(&["check", "-", "--fix"]).stdin(input)).stdout, CLEAN);
    }
}

#[test]
fn standard_input_that_is_passed_over_comes_out_as_it_went_in() {
    for (name, text) in [("other.yaml", "\u{feff}services: {}\r\n"), ("old.yaml", &with_unused_ignore(CLEAN))]
    {
        let folder = Folder::with(&[("in", text), ("wfc.toml", "exclude = 'old.yaml'")]);
        let mut command =
            folder.command(&["check", "-", "--fix", "--only-workflows", "--stdin-filename", name]);
        let output = Output::of(command.stdin(File::open(folder.path().join("in")).unwrap()));
        assert_eq!((output.status, output.stdout.as_str()), (0, text));
    }
}

#[cfg(unix)]
#[test]
fn a_fixed_file_keeps_its_byte_order_mark_line_breaks_permissions_and_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let folder = Folder::with(&[("real/a.yaml", &saved(&with_unused_ignore(CLEAN)))]);
    let (real, link) = (folder.path().join("real/a.yaml"), folder.path().join("link.yaml"));
    symlink("real/a.yaml", &link).unwrap();

    fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
    let refused = folder.wfc(&["check", "link.yaml", "--fix"]);
    assert!(refused.status == 2 && refused.stderr.contains("read-only"), "{refused:?}");

    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    assert_eq!(folder.wfc(&["check", "link.yaml", "--fix"]).status, 0);
    assert_eq!(read(&real), saved(CLEAN));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(link.is_symlink());
    assert_eq!(files_in(folder.path().join("real")), [real]);
}

#[test]
fn of_two_fixes_that_touch_only_the_first_is_applied() {
    let fix = |start, end, text| Fix::keeping("", Span::new(start, end), text);
    let all = [
        fix(1, 3, "X").and(Span::at(6), "Y"),
        fix(2, 4, "no"),
        fix(6, 6, "no"),
        fix(0, 8, "no"),
        fix(4, 5, ""),
    ];
    let (fixed, count) = fixes::apply(&Source::new("file", "01234567"), &all);
    assert_eq!((fixed.text(), count), ("0X35Y67", 2));
}

#[test]
fn a_round_of_fixes_that_breaks_the_syntax_is_dropped() {
    let finding = Finding::new(Rule::IgnoredKey, Span::at(0), "").fix(Fix::keeping("", Span::at(0), "["));
    let broken = |_: &Source| Ok(Some(vec![Finding::new(Rule::Syntax, Span::at(0), "")]));
    assert!(fixes::fix_all(&Source::new("file", "a"), &[finding], true, broken).unwrap().is_none());
}
