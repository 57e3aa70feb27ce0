//! Ignores, in comments and in the settings.

use super::findings;
use super::samples::{CLEAN, UNGUARDED, misspelt};
use crate::support::Folder;

const IGNORE: &str = "# wfc: ignore[unknown-target] on purpose";

fn found_in(name: &str, text: &str) -> Vec<String> {
    findings(&Folder::with(&[(name, text)]), &[])
}

#[test]
fn a_comment_covers_its_line_the_one_below_or_the_block_under_that() {
    for (old, new) in [
        ("publsh", format!("publsh  {IGNORE}")),
        ("publsh", "publsh #wfc:ignore[ unknown-target ]".into()),
        ("    transition: publsh", format!("    {IGNORE}\n    transition: publsh")),
        ("    transition: publsh", format!("{IGNORE}\n    # another comment\n    transition: publsh")),
        ("- id: draft", format!("- id: draft {IGNORE}")),
        ("  - id: draft", format!("  {IGNORE}\n  - id: draft")),
    ] {
        let text = misspelt().replace(old, &new);
        assert_eq!(found_in("a.yaml", &text), [""; 0], "{text}");
        assert_eq!(found_in("a.yaml", &format!("\u{feff}{}", text.replace('\n', "\r\n"))), [""; 0], "{text}");
    }
}

#[test]
fn a_comment_elsewhere_or_in_a_string_silences_nothing() {
    let after_another_key = misspelt().replacen("output: [text]", &format!("output: [text] {IGNORE}"), 1);
    assert_eq!(
        found_in("a.yaml", &after_another_key),
        ["a.yaml:8 unused-ignore warning", "a.yaml:9 unknown-target error"]
    );
    let in_a_string = UNGUARDED.replace("\"DONE\" {", "\"DONE # wfc: ignore[unguarded-loop]\" {");
    assert_eq!(found_in("a.wf", &in_a_string), ["a.wf:3 unguarded-loop warning"]);
}

#[test]
fn the_comment_of_an_outer_loop_does_not_hide_an_inner_one() {
    let inner = "{ # wfc: ignore[unguarded-loop]\n    while text != \"\" { text = llm(text) }\n    text =";
    assert_eq!(
        found_in("a.wf", &UNGUARDED.replace("{\n    text =", inner)),
        ["a.wf:4 unguarded-loop warning"]
    );
}

#[test]
fn an_unused_name_is_reported_and_removed_alone() {
    for (written, fixed) in [
        (" # wfc: ignore[scope-leak, unguarded-loop, syntax] why", " # wfc: ignore[unguarded-loop] why"),
        (" # wfc: ignore[ungarded-loop]", " # wfc: ignore[unguarded-loop]"),
        (" # wfc: ignore[scope-leak, syntax]", ""),
    ] {
        let with = |comment: &str| UNGUARDED.replace("\"DONE\" {", &format!("\"DONE\" {{{comment}"));
        let folder = Folder::with(&[("a.wf", &with(written))]);
        assert!(findings(&folder, &[]).contains(&"a.wf:3 unused-ignore warning".into()));
        folder.wfc(&["check", "--unsafe-fixes", "--select", "unused-ignore"]);
        assert_eq!(folder.read("a.wf"), with(fixed));
    }
    assert_eq!(found_in("a.yaml", &format!("{CLEAN}# wfc: ignore")), ["a.yaml:16 unused-ignore warning"]);
}

#[test]
fn an_ignore_that_may_be_needed_is_not_called_unused() {
    let in_a_prompt = CLEAN.replace("Hello # a comment", &format!("|\n      Write this:\n      {IGNORE}"));
    assert_eq!(found_in("a.yaml", &in_a_prompt), [""; 0]);
    assert_eq!(found_in("a.yaml", &format!("# wfc: ignore[over-budget]\n{CLEAN}")), [""; 0]);
    assert_eq!(found_in("a.yaml", &format!("# wfc: ignore[step-limit, unused-ignore]\n{CLEAN}")), [""; 0]);
    assert_eq!(found_in("a.yaml", &format!("{IGNORE}\n{CLEAN}  - [")), ["a.yaml:17 syntax error"]);
    let folder = Folder::with(&[("a.yaml", &misspelt().replace("publsh", &format!("publsh {IGNORE}")))]);
    assert_eq!(findings(&folder, &["--ignore", "unknown-target"]), [""; 0]);
}

#[test]
fn the_settings_ignore_by_file_and_node() {
    let folder = Folder::with(&[("x/a.yaml", &misspelt()), ("b.yaml", &misspelt())]);
    let with = |entry: &str| {
        folder.write("wfc.toml", format!("[[ignore]]\nrules = ['unknown-target']\n{entry}"));
        findings(&folder, &[])
    };
    assert_eq!(with("file = './x/a.yaml'"), ["b.yaml:9 unknown-target error"]);
    assert_eq!(with("file = 'x/../b.yaml'"), ["x/a.yaml:9 unknown-target error"]);
    assert_eq!(with("file = 'x/a.yaml'\nnode = 'draft'\nreason = 'why'"), ["b.yaml:9 unknown-target error"]);
    assert_eq!(
        with("file = 'b.yaml'\nnode = 'publish'"),
        [
            "b.yaml:9 unknown-target error",
            "b.yaml:10 unused-ignore warning",
            "x/a.yaml:9 unknown-target error"
        ]
    );
}
