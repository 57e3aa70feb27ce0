//! Input past a limit is refused with the reason, within caps on memory and CPU time.

#![cfg(unix)]

use std::fs::File;
use std::process::Command;

use crate::support::{BINARY, Folder, Output};

const FINE: &str = "workflow main(x: any = 1) {}\n";
const WORKFLOW_READERS: &[&str] = &["check ", "cost ", "graph ", "compile ", "run "];
const VALUE_READERS: &[&str] = &["run a.wf --input @", "run a.wf --replies ", "check a.wf --tools "];

/// Runs `wfc` beside a fine `a.wf`, with the file's name right after `arguments`.
fn capped(name: &str, text: &str, arguments: &str) -> Output {
    capped_in(&Folder::with(&[(name, text), ("a.wf", FINE)]), &format!("{arguments}{name}"))
}

/// The cap on memory counts address space, of which stacks and the allocator reserve 2 GB unused.
fn capped_in(folder: &Folder, line: &str) -> Output {
    let script = format!("ulimit -v 3000000 && ulimit -t 30 && exec \"$0\" {line}");
    Output::of(Command::new("sh").args(["-c", &script, BINARY]).current_dir(folder.path()))
}

fn pipeline(node: &str) -> String {
    format!(
        "entry_point: a\nstate:\n  x: {{type: str}}\nnodes:\n- id: a\n  output: [x]\n  transition: END\n  {node}\n"
    )
}

#[track_caller]
fn assert_refused(output: Output, status: i32, reason: &str) {
    let printed = output.stdout + &output.stderr;
    assert!(
        output.status == status && printed.contains(reason) && printed.len() < 5_000,
        "{}: {printed:.2000}",
        output.status
    );
}

#[test]
fn a_large_or_endless_file_is_refused_wherever_it_is_read() {
    let folder = Folder::with(&[("a.wf", FINE)]);
    File::create(folder.path().join("large.wf")).unwrap().set_len(8 << 30).unwrap();
    let others = &["fmt ", "check a.wf --config ", "check a.wf --baseline "];
    for arguments in [WORKFLOW_READERS, VALUE_READERS, others].concat() {
        assert_refused(capped_in(&folder, &format!("{arguments}large.wf")), 2, "larger than 32 MB");
    }
    assert_refused(capped_in(&folder, "check - < /dev/zero"), 2, "larger than 32 MB");
    assert_refused(capped_in(&folder, "resume large.wf"), 2, "it is not a checkpoint");
}

#[test]
fn every_command_refuses_a_workflow_that_nests_without_end() {
    let deep = format!("workflow main() {{ let x = {} }}", "(".repeat(100_000));
    for arguments in [WORKFLOW_READERS, &["fmt "]].concat() {
        assert_refused(capped("deep.wf", &deep, arguments), 1, "64");
    }
}

#[test]
fn a_side_file_past_a_limit_is_refused() {
    let deep = "[".repeat(100_000);
    let aliased = |value: String| format!("a: &a {value}\nx: [{}]", "*a,".repeat(5_000));
    let long = "x".repeat(100_000);
    let wide =
        [long.clone(), format!("{{? {long} : 1}}"), format!("[{}]", format!("{},", &long[..50]).repeat(500))];
    for (arguments, wide) in VALUE_READERS.iter().zip(wide) {
        assert_refused(capped("deep.json", &deep, arguments), 2, "recursion limit");
        assert_refused(capped("deep.yaml", &deep, arguments), 2, "nest too deep");
        assert_refused(
            capped("wide.yaml", &aliased(wide), arguments),
            2,
            "aliases expand to more than 16 MB",
        );
    }
    let long = format!("x: [{}]", "1,".repeat(10_000_000));
    assert_refused(capped("long.yaml", &long, "run a.wf --input @"), 2, "larger than 8 MB");
    assert_refused(capped("deep.toml", &format!("a = {deep}"), "check a.wf --config "), 2, "recursion depth");
    let baseline = format!(r#"{{"version": 1, "files": {deep}"#);
    assert_refused(capped("deep.json", &baseline, "check a.wf --baseline "), 2, "recursion limit");
}

#[test]
fn large_catalogs_and_many_comments_are_read_within_the_caps() {
    let tools = Vec::from_iter((0..60_000).map(|number| format!(r#"{{"name": "t{number}"}}"#)));
    let catalog = format!(r#"{{"tools": [{}]}}"#, tools.join(","));
    assert_eq!(capped("tools.json", &catalog, "check a.wf --tools tools.json --tools ").status, 0);
    let comments = "# wfc: ignore[unused-ignore]\n\n".repeat(30_000) + "# wfc: " + &"\\\"".repeat(200_000);
    assert_eq!(
        capped("b.yaml", &(pipeline("type: state_modifier\n  template: a") + &comments), "check ").status,
        0
    );
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let check = |name, text: String| capped(name, &text, "check ");
    assert_refused(check("deep.yaml", pipeline(&format!("input: {}", "[".repeat(1_000_000)))), 1, "250");
    assert_refused(
        check("deep.wf", format!("workflow main() {{ let x = {} }}", "(".repeat(1_000_000))),
        1,
        "64",
    );
    let doubling = (1..60).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1));
    assert_refused(
        check("aliases.yaml", pipeline("type: llm") + "k0: &k0 text\n" + &String::from_iter(doubling)),
        1,
        "16 MB",
    );
    let code = format!("type: code\n  code: {{type: fixed, value: '1{}'}}", "+1".repeat(200_000));
    assert_refused(check("python.yaml", pipeline(&code)), 1, "error[syntax]");
    let template = format!("type: state_modifier\n  template: '{{{{ {}x }}}}'", "not ".repeat(200_000));
    assert_refused(check("jinja.yaml", pipeline(&template)), 1, "error[syntax]");
}

#[test]
fn a_runaway_value_fails_the_run() {
    let doubling =
        |start| format!("workflow main() {{\n  var x = {start}\n  repeat max 99 {{ x += x }}\n}}\n");
    assert_refused(capped("text.wf", &doubling("\"ab\""), "run "), 1, "a text grows past 64 MB");
    assert_refused(capped("list.wf", &doubling("[1]"), "run "), 1, "a list grows past");
    let nesting =
        |value| format!("workflow main() {{\n  var x: any = 1\n  repeat max 9999 {{ x = {value} }}\n}}\n");
    assert_refused(capped("wide.wf", &nesting("[x, x]"), "run "), 1, "a value grows past 1 GB");
    assert_refused(capped("deep.wf", &nesting("{inner: x}"), "run "), 1, "nests deeper than 1000");
    assert_refused(
        capped("items.wf", &nesting("x\n let y = x\n x = for n in [1, 2] { yield y }"), "run "),
        1,
        "a value grows past 1 GB",
    );
    assert_refused(capped("number.wf", &doubling("1"), "run "), 1, "64 bits");
}
