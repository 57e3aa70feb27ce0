//! The examples in the manual are run, and its links lead somewhere.
//!
//! A fence tagged `file=NAME` is written to a scratch folder that holds `examples/` too. The `$ ` lines
//! of a `console` fence are run there and compared with the lines below them, in which `...` stands for
//! any lines. A `wf` fence with no tag must have no error.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use wfc::check::Options;
use wfc::diagnostic::Severity;

use crate::markdown::{Fence, fences};
use crate::support::{Folder, Output, check, files_in, in_checkout, path_with_binary, read};

fn pages() -> Vec<PathBuf> {
    let all = ["docs", "spec"].into_iter().flat_map(|folder| files_in(in_checkout(folder)));
    all.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([in_checkout("README.md")])
        .collect()
}

fn scratch_folder() -> Folder {
    let folder = Folder::with(&[]);
    for file in files_in(in_checkout("examples")) {
        folder.write(file.strip_prefix(in_checkout("")).unwrap().to_str().unwrap(), read(&file));
    }
    folder
}

fn shell(folder: &Folder, line: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(folder.path());
    Output::of(command.env("PATH", path_with_binary()).env("NO_COLOR", "1").stdin(Stdio::null())).stdout
}

fn fits(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        [] => printed.is_empty(),
        [any, rest @ ..] if any.trim() == "..." => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn faults_of_session(folder: &Folder, fence: &Fence) -> Vec<String> {
    let session = format!("\n{}", fence.text.replace("\\\n", ""));
    let run = |exchange: &str| {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let printed = shell(folder, command);
        (!fits(&lines(expected), &lines(&printed))).then(|| format!("`{command}` prints\n{printed}"))
    };
    session.split("\n$ ").skip(1).filter_map(run).collect()
}

fn errors_in(program: &str) -> Vec<String> {
    let findings = check("example.wf", program, &Options::default()).1.findings;
    findings
        .into_iter()
        .filter(|finding| finding.severity == Severity::Error)
        .map(|finding| finding.message)
        .collect()
}

#[test]
fn every_example_does_what_its_page_shows() {
    let mut faults = Vec::new();
    for page in pages() {
        let folder = scratch_folder();
        for fence in fences(&read(&page)) {
            if let Some(name) = fence.setting("file") {
                folder.write(name, &fence.text);
            }
            let found = match fence.language.as_str() {
                "console" => faults_of_session(&folder, &fence),
                "wf" if fence.tags.is_empty() => errors_in(&fence.text),
                _ => continue,
            };
            faults.extend(found.iter().map(|fault| format!("{}:{}: {fault}", page.display(), fence.line)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_link_leads_to_a_file() {
    let link = regex::Regex::new(r"\]\(([\w./-]+\.\w+|[\w./-]+/)[#)]").unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        let text = read(&page);
        let targets = link.captures_iter(&text).map(|found| page.with_file_name(&found[1]));
        broken.extend(targets.filter(|target| !target.exists()).map(|target| (page.clone(), target)));
    }
    assert_eq!(broken, []);
}
