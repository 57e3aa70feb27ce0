//! The ways in which people save files make no difference.

use serde_json::{Value, json};

use super::samples::{CALLS_A_TOOL, CLEAN, TOOLS, UNGUARDED, misspelt};
use crate::support::Folder;

type Way = fn(&str) -> String;

/// None of them moves a line or a column.
const WAYS: &[Way] = &[
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.trim_end().into(),
    |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
];

const GREET: &str = r#"workflow greet(name: str) -> list[str] {
  let said = llm(name)
  let answer = ask("Sure?")
  return [name, said, answer]
}"#;

#[test]
fn every_command_reads_a_workflow_alike() {
    let texts = [("A.YAML", CLEAN.into()), ("A.YML", misspelt()), ("A.WF", UNGUARDED.into())];
    for (name, text) in texts {
        let results = |text: &str| {
            let folder = Folder::with(&[(name, text), ("r.json", r#"{"llm": ["DONE"]}"#)]);
            let input = if name == "A.WF" { r#"{"draft": "名"}"# } else { "{}" };
            [
                &["check", "--format", "json"][..],
                &["check", name],
                &["cost", name],
                &["graph", name],
                &["compile", name],
                &["run", name, "--replies", "r.json", "--input", input, "--format", "json"],
            ]
            .map(|arguments| format!("{:?}", folder.wfc(arguments)))
        };
        let expected = results(&text);
        WAYS.iter().for_each(|saved| assert_eq!(results(&saved(&text)), expected));
    }
}

#[test]
fn a_fix_and_the_formatter_keep_the_way_that_a_file_was_saved() {
    let untidy = UNGUARDED.replace("var text = ", "var   text=");
    for saved in WAYS {
        let folder = Folder::with(&[("a.yaml", &saved(&misspelt())), ("a.wf", &(saved(&untidy)))]);
        folder.wfc(&["check", "a.yaml", "--unsafe-fixes"]);
        folder.wfc(&["fmt"]);
        assert_eq!(folder.read("a.yaml"), saved(CLEAN));
        assert_eq!(folder.read("a.wf").trim_end(), saved(UNGUARDED).trim_end());
    }
}

#[test]
fn inputs_and_replies_read_alike_as_json_or_yaml() {
    let (input, replies) = (json!({"name": "名前 😀"}), json!({"llm": ["a\nb"], "ask": ["yes"]}));
    let pretty = |value: &Value| format!("{value:#}\n");
    let in_yaml = ("name: 名前 😀\n", "llm:\n  - |-\n    a\n    b\nask: [yes]\n");
    let marked =
        |before, after| (format!("{before}{}{after}", in_yaml.0), format!("{before}{}{after}", in_yaml.1));
    for (extension, (input, replies)) in [
        ("JSON", (pretty(&input), pretty(&replies))),
        ("txt", (input.to_string(), replies.to_string())),
        ("YML", marked("", "")),
        ("yaml", marked("%YAML 1.2\n---\n", "...\n")),
        ("yaml", marked("---\n", "---\n")),
    ] {
        let names = [format!("i.{extension}"), format!("r.{extension}")];
        for saved in WAYS {
            let folder =
                Folder::with(&[("a.wf", GREET), (&names[0], &saved(&input)), (&names[1], &saved(&replies))]);
            let ran =
                folder.wfc(&["run", "a.wf", "--input", &format!("@{}", names[0]), "--replies", &names[1]]);
            assert_eq!(ran.json(), json!(["名前 😀", "a\nb", "yes"]), "{input}");
        }
    }
}

#[test]
fn a_yaml_side_file_may_merge_but_not_hold_two_documents() {
    let run = |input| {
        let folder = Folder::with(&[("a.wf", "workflow a(x: any) -> any { return x }"), ("i.yaml", input)]);
        folder.wfc(&["run", "a.wf", "--input", "@i.yaml"])
    };
    let merged =
        run("x:\n  - &usual {size: 1, 7: seven}\n  - {size: 2, <<: *usual}\n  - {<<: [*usual], size: 3}");
    assert_eq!(merged.json(), json!([1, 2, 3].map(|size| json!({"size": size, "7": "seven"}))));
    assert!(run("x: 1\n---\nx: 2").stderr.contains("more than one document"));
}

#[test]
fn settings_catalogs_and_baselines_read_alike() {
    let settings =
        "tools = 'ツール.JSON'\nbaseline = 'known.json'\n[rules]\nunmapped-parameter = 'warning'\n";
    let folder = Folder::with(&[("a.wf", CALLS_A_TOOL), ("ツール.JSON", TOOLS), ("wfc.toml", settings)]);
    folder.wfc(&["check", "--update-baseline"]);
    let files = ["wfc.toml", "ツール.JSON", "known.json"].map(|name| (name, folder.read(name)));
    folder.write("b.wf", CALLS_A_TOOL);
    for saved in WAYS {
        files.iter().for_each(|(name, text)| folder.write(name, saved(text)));
        assert_eq!(folder.wfc(&["check"]).stderr, "Checked 2 files: 1 warning.\nIn the baseline: 1 known.\n");
    }
}

#[test]
fn a_file_that_is_not_utf8_is_called_so_wherever_it_is_read() {
    let folder = Folder::with(&[("a.wf", GREET)]);
    folder.write("old.wf", b"# one\n# caf\xe9\n");
    for line in [
        "check old.wf",
        "cost old.wf",
        "graph old.wf",
        "compile old.wf",
        "run old.wf",
        "fmt old.wf",
        "check a.wf --tools old.wf",
        "check a.wf --config old.wf",
        "check a.wf --baseline old.wf",
        "run a.wf --input @old.wf",
        "run a.wf --replies old.wf",
    ] {
        let output = folder.wfc(&line.split(' ').collect::<Vec<_>>());
        let message = "error: `old.wf` is not UTF-8 text at line 2\n  help: save it as UTF-8\n";
        assert_eq!((output.status, output.stderr.as_str()), (2, message), "{line}");
    }
}
