//! Closed pipes, full disks, read-only files and links.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::samples::{CLEAN, misspelt};
use crate::support::{BINARY, Folder, Output, files_in};

const ECHO: &str = "workflow echo() -> str {\n      return llm(\"Hello\")\n}\n";

/// Each command that prints a result, with its status.
const PRINTING: &[(&str, i32)] = &[
    ("check bad.yaml --format json", 1),
    ("check bad.yaml --unsafe-fixes --diff", 1),
    ("cost good.yaml", 0),
    ("graph good.yaml", 0),
    ("compile good.yaml", 0),
    ("run good.yaml --quiet", 0),
    ("resume done.checkpoint --quiet", 0),
    ("fmt --diff echo.wf", 1),
    ("explain", 0),
    ("completions bash", 0),
];

fn project() -> Folder {
    let replies = format!(r#"{{"llm": ["{}"]}}"#, "long ".repeat(1_000));
    let files =
        [("bad.yaml", &*misspelt()), ("good.yaml", CLEAN), ("echo.wf", ECHO), ("replies.json", &replies)];
    let folder = Folder::with(&files);
    assert_eq!(folder.wfc(&["run", "good.yaml", "--checkpoint", "done.checkpoint"]).status, 0);
    folder
}

fn command(folder: &Folder, line: &str) -> Command {
    folder.command(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let folder = project();
    for &(line, status) in PRINTING {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Output::of(command(&folder, line).stdout(writer.try_clone().unwrap()));
        assert!(output.status == status && !output.stderr.contains("error:"), "{line}: {output:?}");
        let output = Output::of(command(&folder, line).stdout(writer.try_clone().unwrap()).stderr(writer));
        assert_eq!(output.status, status, "{line}");
    }
}

#[test]
fn a_full_standard_output_is_a_failure() {
    let folder = project();
    for (line, _) in PRINTING {
        let output = Output::of(command(&folder, line).stdout(File::create("/dev/full").unwrap()));
        let why = "cannot write to standard output: No space left";
        assert!(output.status == 2 && output.stderr.contains(why), "{line}: {output:?}");
    }
}

#[test]
fn a_disk_that_takes_no_more_is_a_failure_and_leaves_each_file_as_it_was() {
    let folder = project();
    folder.write("old", "kept");
    let contents = || files_in(folder.path()).iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>();
    let before = contents();
    for line in [
        "check bad.yaml --unsafe-fixes",
        "check bad.yaml --baseline new --update-baseline",
        "fmt echo.wf",
        "graph good.yaml -o old",
        "compile good.yaml -o old",
        "run echo.wf --replies replies.json --record old",
        "run echo.wf --replies replies.json --checkpoint new",
    ] {
        let script = format!("trap '' XFSZ && ulimit -f 0 && exec \"$0\" {line}");
        let output = Output::of(Command::new("sh").args(["-c", &script, BINARY]).current_dir(folder.path()));
        assert!(output.status == 2 && output.stderr.contains("error: cannot write"), "{line}: {output:?}");
        assert!(contents() == before, "{line}");
    }
}

#[test]
fn a_read_only_file_is_refused_before_any_call() {
    let folder = project();
    folder.write("old", "kept");
    for name in ["old", "echo.wf"] {
        fs::set_permissions(folder.path().join(name), Permissions::from_mode(0o444)).unwrap();
    }
    for line in ["fmt echo.wf", "compile good.yaml -o old", "run echo.wf --replies replies.json --record old"]
    {
        let output = Output::of(&mut command(&folder, line));
        assert!(output.status == 2 && output.stderr.contains("it is read-only"), "{line}: {output:?}");
        assert!(!output.stderr.contains("llm("), "{line}: {output:?}");
    }
    assert_eq!([folder.read("old"), folder.read("echo.wf")], ["kept", ECHO]);
}

#[test]
fn no_result_replaces_a_file_that_it_was_made_from() {
    let folder = project();
    folder.write("input.json", "{}");
    symlink("good.yaml", folder.path().join("link")).unwrap();
    for line in [
        "compile good.yaml -o link",
        "graph link -o ./good.yaml",
        "run good.yaml --record link",
        "run good.yaml --input @input.json --record input.json",
        "run good.yaml --checkpoint link",
    ] {
        assert_eq!(Output::of(&mut command(&folder, line)).status, 2, "{line}");
    }
    assert_eq!([folder.read("good.yaml"), folder.read("input.json")], [CLEAN, "{}"]);
}

#[test]
fn a_link_stays_a_link_and_a_circle_of_links_ends() {
    let folder = project();
    let link = |target: &str, name: &str| symlink(target, folder.path().join(name)).unwrap();
    link("picture.svg", "latest.svg");
    assert_eq!(folder.wfc(&["graph", "good.yaml", "-o", "latest.svg"]).status, 0);
    assert!(folder.path().join("latest.svg").is_symlink() && folder.read("picture.svg").contains("<svg"));
    link(".", "here");
    link("circle.yaml", "circle.yaml");
    assert!(folder.wfc(&["check"]).stderr.starts_with("Checked 3 files"));
    let named = folder.wfc(&["check", "circle.yaml"]);
    assert!(named.status == 2 && named.stderr.contains("symbolic links"), "{named:?}");
}
