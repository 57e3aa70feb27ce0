//! Which files are checked, and the exit status.

use std::fs::File;

use wfc::source::MAX_FILE_BYTES;

use super::findings;
use super::samples::{CLEAN, UNGUARDED, misspelt};
use crate::support::{Folder, Output};

#[test]
fn the_status_follows_the_worst_finding() {
    let folder =
        Folder::with(&[("clean.yaml", CLEAN), ("error.yaml", &misspelt()), ("warning.wf", UNGUARDED)]);
    let status = |arguments: &[&str]| folder.wfc(&[&["check"], arguments].concat()).status;
    assert_eq!(status(&["clean.yaml"]), 0);
    assert_eq!(status(&["warning.wf"]), 1);
    assert_eq!(status(&["warning.wf", "--fail-on", "error"]), 0);
    assert_eq!(status(&["error.yaml", "--fail-on", "error", "--format", "sarif"]), 1);
    assert_eq!(status(&["error.yaml", "--ignore", "unknown-target"]), 0);
    assert_eq!(status(&["error.yaml", "--select", "scope-leak,syntax"]), 0);
    assert_eq!(status(&["clean.yaml", "--select", "no-such-rule"]), 2);
}

#[test]
fn a_folder_gives_its_workflows_once_and_in_order() {
    let bad = misspelt();
    let folder = Folder::with(&[
        (".gitignore", "built/\n"),
        ("built/a.yaml", &bad),
        ("node_modules/x/a.yaml", &bad),
        (".agents/a.yml", &bad),
        ("z/LOUD.YAML", &bad),
        ("b.wf", UNGUARDED),
        ("compose.yaml", "services: {}"),
        ("broken.json", "{"),
    ]);
    folder.write("latin1.md", b"caf\xe9");
    let expected = [
        ".agents/a.yml:9 unknown-target error",
        "b.wf:3 unguarded-loop warning",
        "z/LOUD.YAML:9 unknown-target error",
    ];
    assert_eq!(findings(&folder, &[]), expected);
    assert_eq!(findings(&folder, &["z", ".", "./b.wf"]), expected);
    assert_eq!(folder.wfc(&["check"]).status, 1);
    assert_eq!(findings(&folder, &["built/a.yaml"]).len(), 1);
}

#[test]
fn a_gitignore_above_the_repository_hides_nothing_in_it() {
    let folder = Folder::with(&[(".gitignore", "*"), ("repo/.git/HEAD", ""), ("repo/a.yaml", &misspelt())]);
    assert_eq!(findings(&folder, &["repo"]).len(), 1);
}

#[test]
fn many_files_keep_their_order() {
    let folder = Folder::with(&[]);
    let names: Vec<_> = (0..600).map(|number| format!("{number:03}.yaml")).collect();
    names.iter().for_each(|name| folder.write(name, "entry_point: a\nnodes: ["));
    let expected: Vec<_> = names.iter().map(|name| format!("{name}:2 syntax error")).collect();
    assert_eq!(findings(&folder, &[]), expected);
}

#[test]
fn a_file_that_cannot_be_checked_says_why_and_does_not_stop_the_others() {
    let folder = Folder::with(&[("z.yaml", &misspelt()), ("compose.yaml", "services: {}")]);
    folder.write(
        "wide.yaml",
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    File::create(folder.path().join("huge.json")).unwrap().set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    for (name, why) in [
        ("compose.yaml", "`compose.yaml` is not a workflow\n  help: expected"),
        ("missing.yaml", "cannot read `missing.yaml`"),
        ("wide.yaml", "`wide.yaml` is not UTF-8"),
        ("huge.json", "larger than 32 MB"),
    ] {
        let output = folder.wfc(&["check", name, "z.yaml", "--format", "json"]);
        assert!(output.status == 2 && output.stderr.contains(why), "{output:?}");
        assert_eq!(output.json()[0]["file"], "z.yaml");
    }
    assert_eq!(folder.wfc(&["check", "--only-workflows", "compose.yaml"]).status, 0);
}

#[test]
fn in_a_folder_an_unreadable_file_fails_the_check_only_if_it_is_surely_a_workflow() {
    let folder = Folder::with(&[("a.yaml", CLEAN)]);
    folder.write("notes.md", b"# Menu\ncaf\xe9");
    let output = folder.wfc(&["check"]);
    let warning = "warning: `notes.md` is not UTF-8 text at line 2, so it is passed over\n";
    assert!(output.status == 0 && output.stderr.starts_with(warning), "{output:?}");
    folder.write("b.WF", b"# caf\xe9");
    assert_eq!(folder.wfc(&["check"]).status, 2);
}

#[test]
fn a_folder_with_no_workflow_says_so() {
    let output = Folder::with(&[("compose.yaml", "services: {}")]).wfc(&["check", "--format", "json"]);
    assert_eq!((output.status, output.stdout.as_str()), (0, "[]\n"));
    assert_eq!(output.stderr, "warning: found no workflow to check\n");
}

#[test]
fn standard_input_takes_the_name_and_settings_that_it_is_given() {
    let folder = Folder::with(&[("in", &misspelt()), ("sub/wfc.toml", "rules.unknown-target = 'note'")]);
    let first = |arguments: &[&str]| {
        let mut command = folder.command(&[&["check", "-", "--format", "json"], arguments].concat());
        let found = Output::of(command.stdin(File::open(folder.path().join("in")).unwrap())).json();
        format!("{} {}", found[0]["file"], found[0]["severity"])
    };
    assert_eq!(first(&[]), r#""<stdin>" "error""#);
    assert_eq!(first(&["--stdin-filename", "sub/a.yaml"]), r#""sub/a.yaml" "note""#);
}
