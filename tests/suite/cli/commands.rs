//! What all commands share.

use wfc::diagnostic::Rule;

use super::samples::{CLEAN, misspelt};
use crate::support::{Folder, Output};

#[test]
fn every_command_has_a_summary_and_an_example() {
    let folder = Folder::with(&[]);
    let help = folder.wfc(&["--help"]).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line.strip_prefix("  ")?.split_once(' ')).collect();
    assert!(help.contains("\n  check ") && !help.contains("sandbox"), "{help}");
    assert!(help.contains("Examples:\n  wfc "));
    for (command, summary) in commands.into_iter().filter(|(command, _)| !["", "help"].contains(command)) {
        let help = folder.wfc(&[command, "--help"]).stdout;
        assert!(!summary.trim().is_empty() && help.starts_with(summary.trim()), "{summary:?}: {help}");
        let (_, examples) = help.split_once("Example").unwrap_or_else(|| panic!("{help}"));
        assert!(examples.contains(&format!("wfc {command}")), "{help}");
    }
}

#[test]
fn explain_prints_each_rule_without_the_tags_of_its_fences() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.wfc(&["explain"]).stdout.lines().count(), Rule::ALL.len());
    let page = folder.wfc(&["explain", "unused-ignore"]).stdout;
    assert!(page.starts_with("# unused-ignore\n") && page.contains("```wf\n"), "{page}");
    let slip = folder.wfc(&["explain", "scope-lek"]);
    assert!(slip.status == 2 && slip.stderr.contains("did you mean `scope-leak`?"), "{slip:?}");
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Folder::with(&[]).wfc(&["completions", shell]).stdout.contains("unsafe-fixes"), "{shell}");
    }
}

#[test]
fn colour_is_forced_or_refused_by_the_environment() {
    let folder = Folder::with(&[("bad.yaml", &misspelt())]);
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = folder.command(&["check", "bad.yaml", "missing.yaml"]);
        let output =
            Output::of(command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.to_vec()));
        [output.stdout, output.stderr].map(|text| text.contains('\u{1b}'))
    };
    assert_eq!(is_coloured(&[]), [false; 2]);
    assert_eq!(is_coloured(&[("CLICOLOR_FORCE", "1")]), [true; 2]);
    assert_eq!(is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), [false; 2]);
}

#[test]
fn a_compiled_machine_is_told_apart_from_a_workflow() {
    let folder = Folder::with(&[("a.yaml", CLEAN)]);
    folder.wfc(&["compile", "a.yaml", "-o", "a.json"]);
    let cost = folder.wfc(&["cost", "a.json"]);
    assert!(cost.status == 2 && cost.stderr.contains("`a.json` is a compiled machine"), "{cost:?}");
    assert_eq!(folder.wfc(&["check"]).stderr, "Checked 1 file: no findings.\n");
}

#[test]
fn errors_stop_compile_unless_it_is_told_to_go_on() {
    let folder = Folder::with(&[("bad.yaml", &misspelt())]);
    let refused = folder.wfc(&["compile", "bad.yaml"]);
    assert_eq!((refused.status, refused.stdout.as_str()), (1, ""));
    assert!(refused.stderr.contains("error[unknown-target]") && refused.stderr.contains("--unchecked"));
    assert_eq!(folder.wfc(&["compile", "bad.yaml", "--unchecked"]).status, 0);
    assert_eq!(folder.wfc(&["cost", "bad.yaml"]).status, 0);
    folder.write("wfc.toml", "rules.unknown-target = 'warning'");
    assert_eq!(folder.wfc(&["compile", "bad.yaml"]).status, 0);
}
