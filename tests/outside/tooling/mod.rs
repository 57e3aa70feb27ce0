//! The command line and the language server against the corpus and against their real consumers.

mod ci;
#[path = "../../suite/cli/fix_audit.rs"]
mod fix_audit;

use std::process::Command;

use crate::corpus::{shared, tool};
use crate::support::{Folder, Output, files_in, in_checkout, path_with_binary, read};

#[test]
fn every_fix_of_a_corpus_file_mends_its_finding_and_breaks_nothing() {
    let mut audit = fix_audit::Audit::default();
    for path in files_in(shared("corpus")) {
        audit.add(&path.to_string_lossy(), &read(&path));
    }
    assert!(audit.faults.is_empty(), "{}", audit.faults.join("\n"));
    assert!(audit.fixes >= 20, "only {} fixes", audit.fixes);
}

#[test]
fn sarif_of_the_corpus_is_valid() {
    const VALIDATE: &str = "import json, sys, jsonschema\n\
        log, schema = (json.load(open(name, encoding='utf-8')) for name in sys.argv[1:])\n\
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())";
    let folder = Folder::with(&[("名 #1.wf", "workflow a() {")]);
    let log = folder
        .wfc(&["check", "--format", "sarif", ".", "missing", shared("corpus").to_str().unwrap()])
        .stdout;
    for part in ["relatedLocations", "codeFlows", "fixes", "logicalLocations"] {
        assert!(log.contains(&format!("\"{part}\":")), "no result has {part}");
    }
    folder.write("log", log);
    let mut python = Command::new(tool("python/bin/python"));
    let output = Output::of(
        python.args(["-c", VALIDATE]).arg(folder.path().join("log")).arg(tool("sarif/schema.json")),
    );
    assert_eq!(output.status, 0, "{}", output.stderr);
}

#[test]
fn neovim_set_up_as_the_manual_says_gets_every_feature() {
    let manual = read(in_checkout("docs/editors.md"));
    let set_up = manual.split("```lua\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let folder =
        Folder::with(&[("init.lua", &set_up.replace("/path/to/wfc/", in_checkout("").to_str().unwrap()))]);
    let mut neovim = Command::new(tool("conda/bin/nvim"));
    neovim
        .args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l"])
        .arg(in_checkout("tests/outside/tooling/neovim.lua"));
    let homes = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"]
        .map(|name| (name, folder.path()));
    let output = Output::of(neovim.current_dir(folder.path()).envs(homes).env("PATH", path_with_binary()));
    assert!(output.status == 0 && output.stderr.contains("all is well"), "{output:#?}");
}

#[test]
fn the_catalog_script_agrees_with_the_built_in_catalog_on_the_toolkits_that_are_installed() {
    let mut script = Command::new(tool("elitea/bin/python"));
    let output = Output::of(script.arg("-B").arg(in_checkout("scripts/elitea_tools.py")));
    assert!(output.status == 1 && output.stderr.contains("the catalog is not whole"), "{output:#?}");
    let built_in = read(in_checkout("src/frontend/elitea/tools.tsv"));
    assert!(output.stdout.lines().count() >= 10, "{output:#?}");
    for line in output.stdout.lines() {
        assert!(built_in.lines().any(|known| known == line), "{line}");
    }
}
