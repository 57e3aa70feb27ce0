//! What all tests share: running the binary, checking text, and expectations written in a fixture.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wfc::check::{Checked, Options};
use wfc::source::Source;

pub const BINARY: &str = env!("CARGO_BIN_EXE_wfc");

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// How many rounds a seeded test takes: `WFC_ROUNDS` for a long run, or else a quick default.
pub fn rounds(usual: u64) -> u64 {
    number_in("WFC_ROUNDS").unwrap_or(usual)
}

/// The seeds of so many rounds. `WFC_FIRST_SEED` moves on to those that an earlier run has not tried.
pub fn seeds(rounds: u64) -> std::ops::Range<u64> {
    let first = number_in("WFC_FIRST_SEED").unwrap_or(0);
    first..first + rounds
}

pub fn number_in(variable: &str) -> Option<u64> {
    Some(std::env::var(variable).ok()?.parse().expect(variable))
}

/// `PATH`, with `wfc` on it.
pub fn path_with_binary() -> String {
    format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap())
}

pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    std::fs::read_to_string(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()))
}

/// Every file under a folder, sorted. There must be one, so that no test passes on nothing.
pub fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let folder = folder.as_ref();
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    let mut files: Vec<_> =
        entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect();
    assert!(!files.is_empty(), "{} holds no file", folder.display());
    files.sort();
    files
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|why| panic!("{command:?}: {why}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|why| panic!("{why} in {self:#?}"))
    }
}

/// A temporary folder in which to run `wfc`.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        read(self.path().join(name))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(self.path()).env("NO_COLOR", "1").stdin(Stdio::null());
        command
    }

    pub fn wfc(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }
}

pub fn check(name: &str, text: &str, options: &Options) -> (Source, Checked) {
    let source = Source::new(name, text);
    let checked =
        wfc::check::check(&source, options).unwrap_or_else(|| panic!("{name} is no workflow:\n{text}"));
    (source, checked)
}

/// Holds a fixture to its `# expect: rule, rule` comments: each names the findings, notes too, that
/// start on its line, and no other line has one.
#[track_caller]
pub fn assert_expectations(name: &str, text: &str, options: &Options) {
    let mut expected = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if let Some((_, rules)) = line.split_once("# expect: ") {
            expected.extend(rules.split(',').map(|rule| (index + 1, rule.trim())));
        }
    }
    let (source, checked) = check(name, text, options);
    let mut found: Vec<_> = checked
        .findings
        .iter()
        .map(|finding| (source.line(finding.span.start), finding.rule.name()))
        .collect();
    expected.sort_unstable();
    found.sort_unstable();
    let messages: Vec<_> = checked.findings.iter().map(|finding| &finding.message).collect();
    assert_eq!(found, expected, "in {name}: {messages:#?}");
}

/// Compares with `snapshots/NAME.snap`, which holds the source, a divider and what was printed.
#[track_caller]
pub fn assert_snapshot(name: &str, source: &str, printed: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(in_checkout("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, format!("{}\n\n-----\n\n{printed}", source.trim_end())));
}
