//! The GitHub action and the pre-commit hook.

use std::process::Command;

use crate::corpus::tool;
use crate::support::{Folder, Output, in_checkout, path_with_binary, read};

const BROKEN: &str = "workflow a() {";

fn run(folder: &Folder, command: &mut Command) -> Output {
    Output::of(command.current_dir(folder.path()).env("PATH", path_with_binary()))
}

fn git(folder: &Folder, arguments: &str) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    let output = run(folder, Command::new("git").args(identity).args(arguments.split(' ')));
    assert_eq!(output.status, 0, "{output:?}");
}

#[test]
fn the_manual_uses_the_action_rightly() {
    let folder = Folder::with(&[("wfc/action.yml", &read(in_checkout("action.yml")))]);
    git(&folder, "init --quiet");
    for fence in read(in_checkout("docs/ci.md")).split("```yaml file=").skip(1) {
        let (name, rest) = fence.split_once('\n').unwrap();
        let workflow = rest.split("```").next().unwrap().replace("OWNER/wfc@main", "./wfc");
        folder.write(&format!(".github/workflows/{name}"), workflow);
    }
    let output = run(&folder, &mut Command::new(tool("conda/bin/actionlint")));
    assert_eq!(output.status, 0, "{output:#?}");
}

#[test]
fn the_last_step_of_the_action_annotates_or_writes_sarif() {
    let action: serde_json::Value = serde_yaml::from_str(&read(in_checkout("action.yml"))).unwrap();
    let script = action["runs"]["steps"].as_array().unwrap().last().unwrap()["run"].as_str().unwrap();
    let folder = Folder::with(&[("my flows/a.wf", BROKEN), ("$(b).wf", BROKEN), ("c.wf", BROKEN)]);
    let step = |arguments, sarif_file| {
        let inputs = [("PATHS", "my flows\n$(b).wf\n"), ("ARGS", arguments), ("SARIF_FILE", sarif_file)];
        run(&folder, Command::new("bash").args(["-eo", "pipefail", "-c", script]).envs(inputs))
    };
    let output = step("", "");
    let files: Vec<_> = output.stdout.lines().filter_map(|line| line.split(',').next()).collect();
    assert_eq!((output.status, files), (1, vec!["::error file=$(b).wf", "::error file=my flows/a.wf"]));
    assert_eq!(step("--ignore syntax\n--show-notes", "out.sarif").status, 0);
    assert!(folder.read("out.sarif").contains("\"2.1.0\""));
}

#[test]
fn the_hook_stops_a_broken_workflow_and_passes_over_other_files() {
    let hooks = Folder::with(&[(".pre-commit-hooks.yaml", &read(in_checkout(".pre-commit-hooks.yaml")))]);
    ["init --quiet", "add .", "commit --quiet -m hooks", "tag v1"].iter().for_each(|each| git(&hooks, each));
    let settings =
        format!("repos: [{{repo: {}, rev: v1, hooks: [id: wfc-installed]}}]", hooks.path().display());
    let folder = Folder::with(&[(".pre-commit-config.yaml", &settings), ("README.md", "# Flows")]);
    git(&folder, "init --quiet");
    let commit = || {
        git(&folder, "add .");
        let mut pre_commit = Command::new(tool("python/bin/pre-commit"));
        run(&folder, pre_commit.arg("run").env("PRE_COMMIT_HOME", hooks.path().join("cache")))
    };
    let passed = commit();
    assert!(passed.status == 0 && passed.stdout.contains("Passed"), "{passed:?}");
    folder.write("a.wf", BROKEN);
    let failed = commit();
    assert!(failed.status == 1 && failed.stdout.contains("error[syntax]"), "{failed:?}");
}
