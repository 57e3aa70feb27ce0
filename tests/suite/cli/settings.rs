//! `wfc.toml`

use super::findings;
use super::samples::{CALLS_A_TOOL, TOOLS, UNGUARDED, misspelt};
use crate::support::{Folder, Output};

#[test]
fn levels_go_by_rule_and_by_path_and_flags_win() {
    let settings = "\u{feff}exclude = ['drafts/']\r\n[rules]\r\nunguarded-loop = 'error'\r\n\
        [[overrides]]\r\npaths = ['old/*.wf']\r\nrules.unguarded-loop = 'note'\r\n\
        [[overrides]]\r\npaths = 'c.wf'\r\nrules.unguarded-loop = 'off'";
    let names = ["a.wf", "old/b.wf", "old/c.wf", "old/deep/d.wf", "x/drafts/e.wf"];
    let folder = Folder::with(&names.map(|name| (name, UNGUARDED)));
    folder.write("wfc.toml", settings);
    assert_eq!(
        findings(&folder, &[]),
        [
            "a.wf:3 unguarded-loop error",
            "old/b.wf:3 unguarded-loop note",
            "old/deep/d.wf:3 unguarded-loop error"
        ]
    );
    assert_eq!(findings(&folder, &["old/c.wf", "--select", "unguarded-loop"]).len(), 1);
    assert_eq!(findings(&folder, &["x/drafts/e.wf"]).len(), 1);
    assert_eq!(findings(&folder, &["x/drafts/e.wf", "--only-workflows"]).len(), 0);
}

#[test]
fn a_file_takes_the_nearest_settings_wherever_wfc_is_started() {
    let folder = Folder::with(&[
        ("wfc.toml", "rules.unknown-target = 'note'"),
        ("other.toml", "rules.unknown-target = 'off'"),
        ("one/wfc.toml", "rules.unknown-target = 'warning'\nfail-on = 'error'"),
        ("one/a.yaml", &misspelt()),
        ("two/a.yaml", &misspelt()),
    ]);
    assert_eq!(
        findings(&folder, &[]),
        ["one/a.yaml:9 unknown-target warning", "two/a.yaml:9 unknown-target note"]
    );
    assert_eq!(folder.wfc(&["check"]).status, 0);
    assert_eq!(findings(&folder, &["--config", "other.toml"]), [""; 0]);
    let mut from_beside = folder.command(&["check", "../two", "--format", "json"]);
    assert_eq!(Output::of(from_beside.current_dir(folder.path().join("one"))).json()[0]["severity"], "note");
}

#[test]
fn catalogs_count_from_the_settings_and_may_be_yaml() {
    let folder = Folder::with(&[("p/a.wf", CALLS_A_TOOL), ("p/wfc.toml", "tools = 'tools.yaml'")]);
    folder.write("p/tools.yaml", format!("\u{feff}# a comment\n{TOOLS}"));
    assert_eq!(findings(&folder, &[]), ["p/a.wf:3 unmapped-parameter error"]);
    folder.write("relaxed.json", TOOLS.replace(r#"["query"]"#, "[]"));
    assert_eq!(findings(&folder, &["--tools", "relaxed.json"]), [""; 0]);
}

#[test]
fn the_budget_of_a_flag_wins_over_that_of_an_override_and_of_the_file() {
    let folder = Folder::with(&[
        ("a.wf", &UNGUARDED.replace("\"DONE\" {", "\"DONE\" max 4 {")),
        ("wfc.toml", "max-model-calls = 3"),
    ]);
    let is_over = |arguments| findings(&folder, arguments).concat().contains("over-budget");
    assert!(is_over(&[]) && !is_over(&["--max-model-calls", "4"]));
    folder.write("wfc.toml", "max-model-calls = 3\n[[overrides]]\npaths = ['*.wf']\nmax-model-calls = 4");
    assert!(!is_over(&[]) && is_over(&["--max-model-calls", "3"]));
}

#[test]
fn wrong_settings_are_refused_with_their_place() {
    for (settings, why) in [
        ("\nstep_limit = 3", "wfc.toml:2:1: unknown field `step_limit`"),
        (
            "[rules]\nscope-lek = 'off'",
            "wfc.toml:2:1: there is no rule `scope-lek`; did you mean `scope-leak`?",
        ),
        ("[rules]\nscope-leak = 'loud'", "wfc.toml:2:14: unknown variant `loud`"),
        ("[[overrides]]\npaths = ['a']\nlevel = 1", "wfc.toml:3:1: unknown field `level`"),
        ("[[ignore]]\nrules = []", "missing field `file`"),
        ("[run]\nmodel = 1\nmodles = 1", "wfc.toml:"),
        ("exclude = ['a[']", "wfc.toml:1:11: error parsing glob"),
        ("tools = 'a.yaml'", "a.yaml` is not a tool catalog"),
        ("tools = 'none.json'", "cannot read"),
        ("step-limit = '3'", "wfc.toml:1:14: invalid type: string \"3\", expected a whole number"),
        ("= 1", "wfc.toml:1:1"),
    ] {
        let output = Folder::with(&[("a.yaml", &misspelt()), ("wfc.toml", settings)]).wfc(&["check"]);
        assert!(output.status == 2 && output.stderr.contains(why), "{settings}: {output:?}");
    }
}
